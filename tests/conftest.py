import os
import sys

import pytest
from hypothesis import settings

from botcade.cli.main import main

from support import Finished

os.environ["SDL_VIDEODRIVER"] = "dummy"
# No deadline, as the first example pays for compiling.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
# For a longer search for faults: pytest --hypothesis-profile thorough
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=1000)
settings.load_profile("seeded")


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Run the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["botcade", *map(str, words)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return Finished(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def screen(monkeypatch):
    """Let windows open unseen. Append lists of events to it: one list is taken each frame."""
    import pygame

    from botcade.show import window

    class Unpaced:
        def tick(self, rate):
            pass

    script = []
    quit_event = [pygame.event.Event(pygame.QUIT)]
    monkeypatch.setattr(window, "BLIND_DRIVERS", ())
    monkeypatch.setattr(pygame.time, "Clock", Unpaced)
    monkeypatch.setattr(pygame.event, "get", lambda: script.pop(0) if script else quit_event)
    return script
