import os
import subprocess
import sys

from botcade.cli.output import COMPILING

SCRIPT = """
from botcade.show.paint import pixels_of
import pygame
print(pixels_of(pygame.Surface((2, 2), depth=32)).shape)
"""


def test_a_command_says_once_that_it_compiles_and_not_when_it_need_not(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, "-m", "botcade", "run", str(tmp_path / "script.py")]
    options = {"env": os.environ | {"BOTCADE_CACHE": str(tmp_path / "cache")}, "text": True}
    cold, warm = (subprocess.run(command, capture_output=True, **options) for _ in range(2))
    assert cold.stdout == warm.stdout == "(2, 2, 3)\n"
    assert (cold.stderr, warm.stderr) == (f"{COMPILING}\n", "")
