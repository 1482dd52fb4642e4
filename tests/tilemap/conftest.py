import pytest

import botcade

LEGEND = {
    "start": "P", "exit": "E", "solid": "#", "one_way": "=", "coin": "o", "hazard": "^",
    "ladder": "H", "key": "k", "door": "D", "spring": "s", "key_red": "r", "door_red": "R",
}  # fmt: skip


@pytest.fixture
def legend():
    return LEGEND


@pytest.fixture
def check():
    """Check a level whose rows are the words of a text. A jump is 2.5 tiles high and 3.7 long."""

    def run(text, **settings):
        physics = {"gravity": 900, "jump_height": 40, "run_speed": 100, "legend": LEGEND}
        return botcade.check("tilemap", text.split(), **physics | settings)

    return run
