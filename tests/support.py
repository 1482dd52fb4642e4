"""What several test modules need."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from botcade.cli.output import COMPILING
from botcade.neat.sections import OUR_KEYS

ROOT = Path(__file__).parents[1]


def outside_data(folder):
    """A folder of files that other people wrote, or a skip if there are none here."""
    root = os.environ.get("BOTCADE_DATA")
    if not root or not (Path(root) / folder).is_dir():
        pytest.skip(f"needs outside data: set BOTCADE_DATA to a folder that holds {folder}/")
    return Path(root) / folder


def run_python(*words, **options):
    command = [sys.executable, *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    done.stderr = done.stderr.replace(f"{COMPILING}\n", "")  # it depends on the kernel cache
    return done


class Finished:
    """What a command left behind."""

    def __init__(self, status, out, err):
        self.status, self.out, self.err = status, out, err

    @property
    def results(self):
        return [json.loads(line) for line in self.out.splitlines()]

    def refused(self, *words):
        """Whether it ended as bad input should, with a message that has these words."""
        one_line = self.err.startswith("error: ") and self.err.count("\n") == 1
        assert self.status == 2 and one_line, self.err
        return all(word in self.err for word in words)


def as_peer_config(config):
    """One of our NEAT configs as neat-python reads it."""
    import neat

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "config")
        config.save(path)
        lines = [line for line in path.read_text().splitlines() if not line.startswith(OUR_KEYS)]
        path.write_text("\n".join(lines))
        parts = neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet
        return neat.Config(*parts, neat.DefaultStagnation, path)
