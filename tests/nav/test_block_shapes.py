"""Our block shapes against the collision boxes in PrismarineJS's minecraft-data.

BOTCADE_DATA/minecraft-data is the `data/pc` folder of that npm package, or any part of it.
"""

import json
import re
from itertools import product

import numpy as np
import pytest

from botcade import nav
from botcade.nav.worlds import legacy, materials, shapes

from support import outside_data

# The list has scaffolding as a body meets it from above only. We climb through it.
LISTED_OTHERWISE = ("scaffolding",)
CUBE = (0, 0, 0, 16, 16, 16)


def block_states(folder):
    """Each state's name and boxes in sixteenths. A block's default state is also named bare."""
    listed = json.loads((folder / "blockCollisionShapes.json").read_text())
    boxes = {
        int(number): tuple(
            tuple(np.clip(np.multiply(box, 16), 0, (16, 24, 16) * 2)) for box in shape
        )
        for number, shape in listed["shapes"].items()
    }
    for block in json.loads((folder / "blocks.json").read_text()):
        values = [
            [f"{state['name']}={value}" for value in state.get("values", ("true", "false"))]
            for state in block["states"]
        ]
        numbers = listed["blocks"][block["name"]]
        for index, chosen in enumerate(product(*values)):
            shape = boxes[numbers if isinstance(numbers, int) else numbers[index]]
            yield f"minecraft:{block['name']}[{','.join(chosen)}]", shape
            if index == block["defaultState"] - block["minStateId"]:
                yield block["name"], shape


@pytest.fixture(scope="module")
def states():
    folder = max(outside_data("minecraft-data").glob("*/blockCollisionShapes.json")).parent
    found = dict(block_states(folder))
    assert len(found) > 20_000
    return {
        name: boxes
        for name, boxes in found.items()
        if materials.base_name(name) not in LISTED_OTHERWISE
    }


def walks(boxes, height, jump):
    """Whether a body gets along the middle of a lane, a fortieth of a block at a time.

    It rises as little as it must, by steps of 0.6 and at most one jump from one cell's middle to
    the next, where it drops to the ground.
    """
    feet = 16.0
    boxes = [box for box in boxes if box[2] < 12.8 and box[5] > 3.2]
    for cell in range(4):
        rise, last = jump, []
        for x in 16 * cell + 8 + np.linspace(0, 16, 41):
            near = [(box[1], box[4]) for box in boxes if box[0] < x + 4.79 and box[3] > x - 4.79]
            over = feet
            while tops := [top for low, top in near if low < over + height and top > over]:
                over = max(tops)
            bumps = any(low < over + height and top > feet for low, top in last)
            if over - feet > rise or bumps:
                return False
            feet, rise, last = over, 9.6 if over - feet > 9.6 else rise, near
        feet = max(top for _, top in near if top <= feet)
    return True


def test_walking_over_through_and_under_each_state_agrees_with_its_boxes(states):
    harmless = {name: boxes for name, boxes in states.items() if not materials.is_deadly(name)}
    # States that have the same boxes in the list, and are the same to us, need one walk.
    kinds = {(boxes, shapes.shape_of(name)): name for name, boxes in harmless.items()}
    # The block's level, and those of stone above it: over, through, under, and out of a dip.
    scenes = [(1, ()), (1, (3, 4)), (1, (2, 3, 4)), (2, (3, 4)), (0, ())]
    wrong = []
    for (height, step), along_z in product([(1.8, 1), (1.95, 1), (0.7, 0)], (False, True)):
        blocks = np.zeros((5, 6, 2 * len(kinds) * len(scenes)), np.uint16)
        lanes = list(product(enumerate(kinds, 2), scenes))
        blocks[:, 0, ::2] = 1
        for lane, ((kind, _), (level, stone)) in enumerate(lanes):
            blocks[2, level, 2 * lane], blocks[2, stone, 2 * lane] = kind, 1
        order = slice(None, None, -1 if along_z else 1)
        terrain = nav.WorldTerrain(
            blocks.T if along_z else blocks, ("air", "stone", *kinds.values()),
            height=height, step=step, ladders=False, water=False, landmarks=0,
        )  # fmt: skip
        for lane, ((_, kind), (level, stone)) in enumerate(lanes):
            own = [(*box[:3][order], *box[3:][order]) for box in kind[0]]
            placed = [(own, 2, level), *(([CUBE], 2, y) for y in stone)]
            placed += [([CUBE], x, 0) for x in range(5) if level or x != 2]
            boxes = [
                np.add(box, (16 * x, 16 * y, 0) * 2).tolist()
                for parts, x, y in placed
                for box in parts
            ]
            has_floor = level or any(
                max(box[0], box[2]) < 12.8 and min(box[3], box[5]) > 3.2 for box in own
            )
            expected = has_floor and walks(boxes, 16 * height, 20 if step else 9.6)
            found = terrain.path((0, 1, 2 * lane)[order], (4, 1, 2 * lane)[order]).reached
            if found != expected:
                wrong.append((kinds[kind], height, along_z, level, stone, found))
    # We see one height in a block's middle, so a mob that cannot jump does not climb their tiers.
    assert all(
        re.search("bell|lantern", name) and height == 0.7 and not found
        for name, height, *_, found in wrong
    ), wrong


def test_each_state_fills_the_strips_that_its_boxes_do(states):
    def middles(packed):
        strips = np.frombuffer(packed, np.int8).reshape(3, 3, 2)
        return strips[1].tolist(), strips[:, 1].tolist()

    wrong = {
        materials.base_name(name): name
        for name, boxes in states.items()
        if middles(shapes.shape_of(name)) != middles(shapes.strips(boxes))
    }
    assert set(wrong) == {"bamboo", "pointed_dripstone"}, "listed shifted, as they are by position"


def test_each_numbered_block_has_the_shape_of_its_listed_name():
    listed = json.loads((outside_data("minecraft-data") / "common/legacy.json").read_text())
    wrong = []
    for key, expected in listed["blocks"].items():
        name, properties = legacy.state_of(*map(int, key.split(":")))
        ours = f"{name}[{','.join(map('='.join, properties.items()))}]"
        # The list makes up what a block's own number leaves to its neighbours.
        expected = expected.replace("shape=outer_right", "").replace("up=false", "")
        expected = expected.replace("hinge=right", "")
        if not ("_door" in name and "upper" in ours) and (
            shapes.shape_of(ours) != shapes.shape_of(expected)
            or materials.is_hazard(ours) != materials.is_hazard(expected)
        ):
            wrong.append((key, ours, expected))
    assert wrong == []
