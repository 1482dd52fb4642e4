"""`botcade run`, with and without `--fast`."""

import os
from pathlib import Path

import botcade

from support import run_python


def run(tmp_path, program, *options):
    (tmp_path / "game.py").write_text(program)
    done = run_python("-m", "botcade", "run", *options, "game.py", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    return done


def test_a_program_is_told_and_sees_what_it_would_without_fast():
    program = Path(__file__).with_name("scribbles.py")
    plain, fast = run_python(program), run_python("-m", "botcade", "run", "--fast", program)
    assert (plain.returncode, fast.returncode) == (0, 0), plain.stderr + fast.stderr
    assert fast.stdout.splitlines() == plain.stdout.splitlines()


AN_HOUR = """
import subprocess, sys, threading
from time import monotonic, sleep, time
import pygame

pygame.init()
screen, clock = pygame.display.set_mode((40, 30)), pygame.time.Clock()
begun = time(), monotonic(), pygame.time.get_ticks()
pygame.time.set_timer(pygame.USEREVENT, 60_500)
pygame.time.set_timer(pygame.event.Event(pygame.USEREVENT + 1), 1000, loops=3)
events, total = [], 0
for _ in range(1800):
    total += clock.tick(1)
    events += [event.type - pygame.USEREVENT for event in pygame.event.get()]
    screen.fill("red")
    pygame.display.flip()
assert (events.count(0), events.count(1), clock.get_fps()) == (29, 3, 1), events
assert total == 1800_000
assert pygame.event.wait().type == pygame.USEREVENT  # at 1815 seconds
alarm = threading.Thread(target=lambda: sleep(900))
alarm.start()
pygame.time.delay(785_000)
sleep(500)
assert alarm.is_alive()
sleep(500)
alarm.join()
lasted = time() - begun[0], monotonic() - begun[1], (pygame.time.get_ticks() - begun[2]) / 1000
assert all(3599 < seconds < 3620 for seconds in lasted), lasted
# A library's waiting is real.
assert subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(0.2)"]).wait(60) == 0

pygame.event.clear()
pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=pygame.K_F9))
assert not pygame.event.get()
real = os_clock()
clock.tick(), clock.tick(5)
assert os_clock() - real > 0.15
"""


def test_every_clock_advances_as_if_it_had_waited_until_the_key_is_pressed(tmp_path):
    run(tmp_path, "import os; os_clock = lambda: os.times().elapsed" + AN_HOUR, "--fast")


SLOW = """
import os, sys, time
from botcade.show.fast import hint
hint.LEAST_SECONDS = 0.1
import pygame

assert os.path.isabs(__file__) and sys.argv == ["game.py"] and __name__ == "__main__"
clock = pygame.time.Clock()
for _ in range(30):
    clock.tick(60)
"""


def test_a_run_that_mostly_waits_says_so_once(tmp_path):
    assert run(tmp_path, SLOW).stderr.count("--fast") == 1
    assert run(tmp_path, SLOW.replace("tick(60)", "tick()")).stderr == ""


def test_run_as_a_function(tmp_path):
    program = "import sys, time; time.sleep(9999); sys.exit(int(sys.argv[1]))"
    (tmp_path / "nap.py").write_text(program)
    assert botcade.run(os.fspath(tmp_path / "nap.py"), "7", fast=True) == 7
