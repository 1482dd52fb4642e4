"""Training for two players, with the default settings, on one core."""

import contextlib
import tempfile
import time
from pathlib import Path

import botcade

from harness import figure, main

EXAMPLES = Path(botcade.__file__).parent / "examples"
PONG, CONNECT_FOUR = EXAMPLES / "pong/pong.py", EXAMPLES / "connect_four/connect_four.py"
SEEDS, GAMES = range(3), 1000


def trained(game, seconds, **options):
    """The champion when training stops or has had this much CPU time, and the time that it took."""
    start = time.process_time()

    def watch_the_clock(generation):
        if time.process_time() - start > seconds:
            raise TimeoutError

    with tempfile.TemporaryDirectory() as folder:
        with contextlib.suppress(TimeoutError):
            botcade.train(
                game, out=folder, workers=1, report=False, on_generation=watch_the_clock, **options
            )
        return botcade.load_bot(folder), time.process_time() - start


def report(name, game, bot, seconds, rival, target=None):
    shares = botcade.evaluate(game, bot, against=rival, episodes=GAMES, workers=1).metrics
    note = f"drawn {shares['drawn']:.1%}, lost {shares['lost']:.1%}; trained for {seconds:.0f} s"
    figure(f"{name}: won against {rival}", 100 * shares["won"], "%", target, note=note)


def pong():
    """A minute of self-play, and then the paddle that follows the ball, which it never met."""
    for seed in SEEDS:
        report(f"self-play, seed {seed}", PONG, *trained(PONG, 60, seed=seed), "follower", 70)


def pong_against():
    """A minute against that paddle."""
    for seed in SEEDS:
        bot, seconds = trained(PONG, 60, seed=seed, against="follower")
        report(f"against the paddle, seed {seed}", PONG, bot, seconds, "follower", 90)


def pong_evolved():
    """A minute of self-play by each evolutionary method."""
    for method in ("neat", "ga", "cma"):
        report(method, PONG, *trained(PONG, 60, method=method), "follower")


def connect_four():
    """Up to a minute and a half of self-play, or of learning from the search."""
    for method in ("ppo", "hybrid", "mimic"):
        bot, seconds = trained(CONNECT_FOUR, 90, method=method)
        for rival in ("random", "careful", "search:100"):
            report(method, CONNECT_FOUR, bot, seconds, rival)


if __name__ == "__main__":
    main(pong, pong_against, pong_evolved, connect_four)
