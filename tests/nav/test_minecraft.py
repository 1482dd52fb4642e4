"""Walking among Minecraft's blocks."""

import pickle

import numpy as np
import pytest

from botcade import InputError, nav

START, END = (0, 1, 0), (6, 1, 0)
DOOR = {(3, y, 0): "oak_door[facing=east,open=false]" for y in (1, 2)}
POND = {(x, y, 0): "water" for x in (2, 3, 4) for y in (1, 2)}
MIXED = """stone oak_slab oak_slab[type=top] oak_stairs[facing=east] oak_fence water water
    lava ladder[facing=west] oak_trapdoor[open=true] oak_trapdoor[half=top] white_carpet cactus
    oak_door[facing=west] cobweb dirt_path cauldron""".split()  # noqa: SIM905


def lane(put, shape=(7, 12, 1), floor=1, **options):
    """A floor of stone with these blocks on it."""
    names = ("air", "stone", *(f"minecraft:{name}" for name in put.values()))
    blocks = np.zeros(shape, np.uint16)
    blocks[:, :floor] = 1
    for kind, cell in enumerate(put, 2):
        blocks[cell] = kind
    return nav.World(blocks, names).terrain(**options)


def moves(terrain):
    graph = terrain.atlas.graph
    cells, links = list(map(tuple, graph.cells.tolist())), graph.links.tolist()
    return {
        (cells[node], cells[node + offset], code, graph.weights[node + offset])
        for node, (first, count, _) in enumerate(graph.leaving.tolist())
        for offset, code in links[first : first + count]
    }


@pytest.mark.parametrize(
    ("put", "options", "passes"),
    [
        ({(3, 1, 0): "oak_fence"}, {}, False),
        ({(3, 1, 0): "oak_fence", (2, 1, 0): "oak_slab"}, {}, True),
        ({(3, 1, 0): "oak_fence", (3, 2, 0): "red_carpet"}, {}, True),
        ({(3, 1, 0): "cobblestone_wall"}, {}, False),
        ({(3, 1, 0): "oak_fence_gate[facing=east]"}, {"doors": True}, False),
        ({(3, 1, 0): "oak_fence_gate[facing=east]"}, {"gates": True}, True),
        ({(3, 1, 0): "oak_fence_gate[open=true]"}, {}, True),
        (DOOR, {}, False),
        (DOOR, {"doors": True}, True),
        (dict.fromkeys(DOOR, "iron_door[facing=east]"), {"doors": True}, False),
        (dict.fromkeys(DOOR, "oak_door[facing=east,open=true]"), {}, True),
        (dict.fromkeys(DOOR, "oak_door[facing=north,open=true]"), {}, False),
        (dict.fromkeys(DOOR, "oak_trapdoor[facing=east,open=true]"), {}, False),
        ({(3, 1, 0): "oak_slab", (4, 1, 0): "stone", (4, 2, 0): "stone"}, {}, False),
        ({(3, 1, 0): "oak_slab", (3, 3, 0): "oak_slab[type=top]"}, {"height": 2}, True),
        ({(3, 1, 0): "red_carpet", (3, 3, 0): "stone"}, {}, True),
        ({(3, 1, 0): "red_carpet", (3, 3, 0): "stone"}, {"height": 1.95}, False),
        ({(3, 1, 0): "stone"}, {"step": 0}, False),
        ({(2, 1, 0): "oak_stairs[facing=east]", (3, 1, 0): "stone"}, {"step": 0}, True),
        ({(2, 1, 0): "oak_stairs[facing=west]"}, {"step": 0}, False),
        ({(2, 1, 0): "oak_stairs[facing=west]"}, {"drop": 0}, True),
        ({(2, 1, 0): "oak_stairs[facing=east]"}, {"drop": 0}, False),
        ({(3, 1, 0): "lava"}, {}, False),
        ({(3, 2, 0): "fire"}, {}, False),
        ({(3, 0, 0): "lava"}, {}, False),
        ({(3, 0, 0): "lava"}, {"gap": 1}, True),
        ({(3, 0, 0): "lava", (3, 1, 0): "oak_trapdoor"}, {}, True),
        ({(3, 0, 0): "magma_block"}, {}, True),
    ],
)
def test_what_a_mob_gets_past(put, options, passes):
    assert lane(put, **options).path(START, END).reached == passes


@pytest.mark.parametrize(
    "put",
    [
        {(3, 0, 0): "magma_block"},
        {(3, 0, 0): "cactus"},
        {(3, 1, 0): "campfire[lit=true]"},
        {(3, 1, 0): "sweet_berry_bush"},
        {(3, 2, 0): "cobweb"},
        {(3, 0, 0): "lava_cauldron"},
    ],
    ids=str,
)
@pytest.mark.parametrize("smooth", [False, True])
def test_a_mob_goes_round_what_hurts_without_brushing_it(put, smooth):
    terrain = lane(put, shape=(7, 5, 2))
    path = terrain.path(START, END, smooth=smooth)
    corners = terrain.positions(path.cells)
    x, _, z = np.linspace(corners[:-1], corners[1:], 50).reshape(-1, 3).T
    assert path.reached and z[abs(x - 3.5) < 0.8].min() >= 1.3


def test_a_smooth_path_does_not_pass_through_a_shut_door():
    path = lane(DOOR, shape=(7, 5, 2)).path(START, END, smooth=True)
    assert path.reached and path.cells[:, 2].max() == 1


def test_a_mob_swims_a_pond_and_walks_on_lily_pads():
    pads = {(x, 3, 0): "lily_pad" for x in (2, 3, 4)}
    for put, level in ((POND, 2), (POND | pads, 3)):
        assert lane(put, floor=3).path((0, 3, 0), (6, 3, 0)).cells[3].tolist() == [3, level, 0]


def test_water_breaks_any_fall():
    tower = {(0, y, 0): "stone" for y in range(10)}
    assert not lane(tower).path((0, 10, 0), END).reached
    assert lane(tower | {(1, 1, 0): "water"}).path((0, 10, 0), END).reached


@pytest.mark.parametrize(
    ("block", "position", "feet"),
    [
        ("oak_slab", (3.2, 1.5, 0.6), (3.5, 1.5, 0.5)),
        ("oak_slab", (3, 1, 0), (3.5, 1.5, 0.5)),
        ("oak_slab", (3, 2, 0), (3.5, 1.5, 0.5)),
        ("dirt_path", (3.5, 1.9375, 0.5), (3.5, 1.9375, 0.5)),
        ("dirt_path", (3, 1, 0), (3.5, 1.9375, 0.5)),
        ("oak_stairs[facing=east]", (3.1, 1.5, 0.5), (3.5, 2, 0.5)),
        ("oak_stairs[facing=east]", (3, 1, 0), (3.5, 2, 0.5)),
        ("oak_fence", (3.07, 1.0, 0.5), (2.5, 1, 0.5)),
        ("oak_fence", (3.5, 2.5, 0.5), (3.5, 2.5, 0.5)),
        ("stone", (4.25, 2.0, 0.5), (3.5, 2, 0.5)),
        ("air", (3.5, 0.9999999, 0.5), (3.5, 1, 0.5)),
        ("air", (3.5, 1.75, 0.5), (3.5, 1, 0.5)),
    ],
)
def test_a_mobs_real_position_is_a_start_a_goal_and_a_place_in_a_field(block, position, feet):
    terrain = lane({(3, 1, 0): block}, step=2)
    assert tuple(terrain.positions(terrain.path(position, START).cells[0])) == feet
    assert terrain.path(START, position).reached
    assert terrain.field_to(START).distances([position]) < np.inf


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda terrain: terrain.path((3.5, 1.0, 0.5), END), "lava or fire"),
        (lambda terrain: terrain.path((1, 0, 0), END), "inside a wall"),
        (lambda terrain: terrain.path((1.5, 6.5, 0.5), END), "mid-air"),
        (lambda terrain: terrain.path((1.5, np.nan, 0.5), END), "finite"),
        (lambda terrain: terrain.path((-0.5, 1, 0.5), END), "out of range"),
        (lambda terrain: terrain.path((0.5, 1), END), "3 whole numbers"),
        (lambda terrain: terrain.edit([START, END], blocks=["stone"]), "one name"),
        (lambda terrain: terrain.edit(START, blocks=3), "one name"),
        (lambda terrain: lane({}, height=0), "height"),
        (lambda terrain: nav.WorldTerrain([[[2]]], ["air", "stone"]), "ids from 0 to 1"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(InputError, match=words):
        call(lane({(3, 1, 0): "lava"}))


@pytest.mark.parametrize(
    "body",
    [{}, {"height": 1, "step": 3, "drop": None}, {"width": 2, "gap": 2}, {"step": 0, "drop": 0}],
    ids=str,
)
def test_among_cubes_the_moves_are_those_of_a_plain_terrain(body):
    for seed in range(6):
        solid = np.random.default_rng(seed).random((12, 9, 12)) < (0.04, 0.15, 0.3)[seed % 3]
        solid[:, 0] = True
        shaped = nav.World(solid.astype(np.uint8), ("air", "stone")).terrain(**body)
        assert moves(shaped) == moves(nav.Terrain(solid, **body))


@pytest.mark.parametrize("body", [{}, {"height": 0.7, "step": 2, "gap": 1}, {"width": 2}], ids=str)
def test_an_edited_terrain_is_as_one_built_anew(body):
    random, names = np.random.default_rng(0), ("air", *MIXED)
    blocks = random.integers(len(names), size=(7, 9, 7)) * (random.random((7, 9, 7)) < 0.2)
    terrain = pickle.loads(pickle.dumps(nav.WorldTerrain(blocks, names, **body)))
    for _ in range(150):
        cell, kind = tuple(random.integers(blocks.shape)), random.integers(len(names))
        blocks[cell] = kind = kind * (random.random() < 0.3)
        terrain.edit(cell, **({"solid": True} if kind == 1 else {"blocks": names[kind]}))
        if kind == 1:
            terrain.edit(cell, ladders=False, water=False)
        fresh = nav.WorldTerrain(blocks, names, **body)
        assert moves(terrain) == moves(fresh)
        ends = random.choice(fresh.standing_cells(), 2)
        ours, theirs = terrain.path(*ends), fresh.path(*ends)
        assert ours.reached == theirs.reached
        assert not ours.reached or ours.cost == pytest.approx(theirs.cost)
