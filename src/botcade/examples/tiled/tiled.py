"""Two Tiled levels and their physics, for `check tilemap`. The second has three mistakes.

Try:

    botcade check tilemap maps --rules rules.toml --report report.html --replays replays
    botcade watch tilemap --replay replays/2-vault.trap-1.json
    botcade play tilemap --level maps/1-meadow.tmx --rules rules.toml
    python tiled.py

This script is the same check from Python, as a game's own tests might run it.
"""

import sys
from pathlib import Path

import botcade

HERE = Path(__file__).parent
LEAST_MARGIN = 0.05  # Your engine's jump may be a little weaker than the checker's.


def problems(verdict):
    if verdict.verdict != "winnable":
        yield verdict.reason
        return
    for coin in verdict.unreached:
        yield f"a coin out of reach at column {coin['column']}, row {coin['row']}"
    for trap in verdict.traps:
        yield f"a trap at column {trap['column']}, row {trap['row']}"
    if verdict.margin < LEAST_MARGIN:
        yield f"a jump with only {verdict.margin:.0%} to spare"


if __name__ == "__main__":
    verdicts = botcade.check("tilemap", HERE / "maps", rules=HERE / "rules.toml")
    found = [f"{Path(it.level).name}: {problem}" for it in verdicts for problem in problems(it)]
    print("\n".join(found) or "All is well.")
    sys.exit(bool(found))
