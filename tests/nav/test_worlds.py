"""World files: ours, written here from the formats' specifications, and other people's."""

import csv
import gzip
import io
import struct
import tracemalloc

import numpy as np
import pytest

from botcade import InputError, nav
from botcade.nav.worlds import materials, reading

from support import outside_data

NAMES = [f"minecraft:stone_{number}" for number in range(200)]
NAMES[3], NAMES[7] = "minecraft:air", "minecraft:wall_torch[facing=east]"
INDICES = np.random.default_rng(0).integers(200, size=(5, 4, 7))  # [x, y, z]
INDICES[0, 0, :2] = 3, 7


def tag(value):
    """An NBT tag's type and payload."""
    if isinstance(value, int):
        return 3, struct.pack(">i", value)
    if isinstance(value, str):
        return 8, struct.pack(">H", len(value)) + value.encode()
    if isinstance(value, bytes):
        return 7, struct.pack(">i", len(value)) + value
    if isinstance(value, np.ndarray):
        return 12, struct.pack(">i", len(value)) + value.astype(">u8").tobytes()
    if isinstance(value, list):
        kind = tag(value[0])[0] if value else 0
        return 9, struct.pack(">bi", kind, len(value)) + b"".join(tag(item)[1] for item in value)
    members = (bytes([tag(item)[0]]) + tag(name)[1] + tag(item)[1] for name, item in value.items())
    return 10, b"".join(members) + b"\0"


def nbt(root):
    return b"\x0a\0\0" + tag(root)[1]


def listed(indices):
    return indices.transpose(1, 2, 0).ravel().tolist()


def schem(version, **changes):
    data = b"".join(bytes([n] if n < 128 else [n & 127 | 128, n >> 7]) for n in listed(INDICES))
    palette = {name: index for index, name in enumerate(NAMES)}
    head = {"Version": version, "Width": 5, "Height": 4, "Length": 7, **changes}
    if version == 2:
        return nbt({**head, "Palette": palette, "BlockData": data})
    return nbt({"Schematic": {**head, "Blocks": {"Palette": palette, "Data": data}}})


def oversized():
    return nbt(
        {"BlockData": bytes(40 << 20), "Version": 2, "Width": 999, "Height": 999, "Length": 999}
    )


def region(indices, names, position, size):
    bits = max(2, (len(names) - 1).bit_length())
    packed = sum(index << (bits * at) for at, index in enumerate(listed(indices)))
    return {
        "Position": dict(zip("xyz", position, strict=True)),
        "Size": dict(zip("xyz", size, strict=True)),
        "BlockStatePalette": [{"Name": name} for name in names],
        "BlockStates": np.frombuffer(
            packed.to_bytes(8 * (bits * indices.size // 64 + 1), "little"), "<u8"
        ),
    }


def litematic(far=0):
    regions = {
        "near": region(INDICES[:3] % 20, NAMES[:20], (-10, 0, 0), (3, 4, 7)),
        "reversed": region(INDICES[3:] % 20, NAMES[:20], (far - 6, 3, 6), (-2, -4, -7)),
    }
    return nbt({"Regions": regions})


def mcedit(**changes):
    """3 x 2 x 2, by y, z and x: a door, an upper birch slab, lava, and red wool on a fence."""
    blocks = bytes([64, 126, 11, 0, 0, 85, 64, 0, 0, 0, 0, 35])
    data = bytes([5, 10, 0, 0, 0, 0, 9, 0, 0, 0, 0, 14])
    head = {"Width": 3, "Height": 2, "Length": 2, "Materials": "Alpha"}
    return nbt({**head, "Blocks": blocks, "Data": data, **changes})


def structure(names=NAMES[:20], **changes):
    blocks = [
        {"pos": list(cell), "state": int(index) % len(names)}
        for cell, index in np.ndenumerate(INDICES)
    ]
    palette = [{"Name": name} if isinstance(name, str) else name for name in names]
    return nbt({"size": [5, 4, 7], "palette": palette, "blocks": blocks, **changes})


def ints(*numbers):
    return struct.pack(f"<{len(numbers)}i", *numbers)


def chunk(kind, content):
    return kind + ints(len(content), 0) + content


def attributes(**pairs):
    texts = [text.encode() for pair in pairs.items() for text in pair]
    return ints(len(pairs)) + b"".join(ints(len(text)) + text for text in texts)


def transform(number, child, own=(), **frame):
    content = ints(number) + attributes(**dict(own)) + ints(child, -1, 0, 1) + attributes(**frame)
    return chunk(b"nTRN", content)


def vox(*scene):
    """A model 3 x 2 x 1 with colours 1, 2 and 3 in three of its corners."""
    voxels = bytes([0, 0, 0, 1, 2, 0, 0, 2, 0, 1, 0, 3])
    chunks = chunk(b"SIZE", ints(3, 2, 1)) + chunk(b"XYZI", ints(3) + voxels) + b"".join(scene)
    return b"VOX " + ints(150) + b"MAIN" + ints(0, len(chunks)) + chunks


def scene(shift="0 0 2", last=5):
    return vox(
        transform(0, 1, _t="7 7 7"),
        chunk(b"nGRP", ints(1, 0, 3, 2, 3, 4)),
        transform(2, 5),
        transform(3, last, _t=shift, _r="17"),  # a quarter turn: x becomes y, and y becomes -x
        transform(4, 5, {"_hidden": "1"}, _t="50 0 0"),
        chunk(b"nSHP", ints(5, 0, 1, 0, 0)),
        chunk(b"RGBA", bytes([10, 20, 30, 255]) * 256),
    )


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


SAMPLES = {
    "v2.schem": schem(2),
    "v3.schem": gzip.compress(schem(3)),
    "two.litematic": litematic(),
    "old.schematic": mcedit(),
    "new.schematic": schem(2),
    "house.nbt": structure(),
    "scene.vox": scene(),
    "ids.npy": npy(INDICES),
}


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, data):
        (tmp_path / name).write_bytes(data)
        return nav.read_world(tmp_path / name)

    return write_and_read


@pytest.mark.parametrize(
    "name", ["v2.schem", "v3.schem", "new.schematic", "two.litematic", "house.nbt"]
)
def test_a_schematic_puts_each_block_in_its_place(read, name):
    world = read(f"é {name.upper()}", SAMPLES[name])
    indices = INDICES % 20 if name.endswith(("litematic", "nbt")) else INDICES
    expected = np.array(NAMES)[indices]
    expected[indices == 3] = "air"
    assert np.array_equal(np.array(world.names)[world.blocks], expected)
    assert np.array_equal(world.blocks == 0, indices == 3)
    assert np.array_equal(world.solid, (indices != 3) & (indices != 7))


@pytest.mark.parametrize("name", ["old.schematic", "old.schem"])
def test_numbered_blocks_get_todays_names(read, name):
    world = read(name, gzip.compress(mcedit()))
    names = np.char.replace(np.array(world.names)[world.blocks], "minecraft:", "")
    door = "oak_door[facing=south,half={},hinge=right,open=true]"
    assert names[:, :, 0].tolist() == [
        [door.format("lower"), door.format("upper")],
        ["birch_slab[type=top]", "air"],
        ["lava", "air"],
    ]
    assert names[2, :, 1].tolist() == ["oak_fence", "red_wool"]


def test_a_structure_from_before_the_flattening_gets_todays_names(read):
    old = ["snow", "flowing_lava", {"Name": "wooden_slab", "Properties": {"half": "top"}}]
    world = read("old.nbt", structure(old, DataVersion=1343))
    assert world.names == ("air", "snow_block", "lava", "wooden_slab[type=top]")


def test_a_structure_takes_its_first_palette_and_its_jigsaw_blocks_final_state(read):
    jigsaw = {"pos": [1, 0, 0], "state": 0, "nbt": {"final_state": "minecraft:oak_stairs"}}
    blocks = [{"pos": [0, 0, 0], "state": 0}, jigsaw]
    palettes = [[{"Name": "oak_log"}], [{"Name": "birch_log"}]]
    world = read("ship.nbt", nbt({"size": [3, 1, 1], "palettes": palettes, "blocks": blocks}))
    names = [world.names[kind] for kind in world.blocks.flat]
    assert names == ["oak_log", "minecraft:oak_stairs", "air"]


def test_a_vox_model_is_turned_upright_without_mirroring(read):
    world = read("one.vox", vox())
    assert world.blocks[:, 0].tolist() == [[3, 1], [0, 0], [0, 2]]
    assert (world.names[1], world.names[2], world.names[255]) == ("#ffffff", "#ffffcc", "#111111")


def test_a_vox_scene_places_and_turns_its_visible_models(read):
    world = read("scene.vox", scene())
    assert world.blocks.shape == (3, 3, 3)
    assert world.blocks[:, 0].tolist() == [[0, 3, 1], [0, 0, 0], [0, 0, 2]]
    assert world.blocks[:, 2].tolist() == [[0, 0, 3], [2, 0, 1], [0, 0, 0]]
    assert world.names[1] == "#0a141e"


@pytest.mark.parametrize("array", [INDICES > 90, np.asfortranarray(INDICES), INDICES.astype(">f4")])
def test_an_array_gives_its_ids(read, array):
    world = read("ids.npy", npy(array))
    assert np.array_equal(world.blocks, array)
    assert np.array_equal(world.solid, array != 0)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_cut_short_is_refused(read, name):
    data = SAMPLES[name]
    for length in [*range(0, len(data), len(data) // 40), len(data) - 1]:
        with pytest.raises(InputError, match=name):
            read(name, data[:length])


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # NumPy's, about damaged headers
@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_gives_a_world_or_our_own_error(read, name):
    random, refused = np.random.default_rng(0), 0
    for _ in range(150):
        data = np.frombuffer(SAMPLES[name], np.uint8).copy()
        places = random.integers(random.choice([120, 400, len(data)]), size=2) % len(data)
        data[places] = random.integers(256, size=2)
        try:
            assert read(name, data.tobytes()).solid.ndim == 3
        except InputError:
            refused += 1
    assert refused > 10


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("huge.schem", schem(2, Width=30_000, Height=30_000), "limit"),
        ("full.schem", gzip.compress(oversized(), 1), "limit"),
        ("hollow.schem", schem(3, Width=500, Height=500, Length=500), "does not match"),
        ("array.schem", b"\x0a\0\0\x07\0\0" + struct.pack(">i", 200 << 20), "cut short"),
        ("list.schem", b"\x0a\0\0\x09\0\0\0\x7f\xff\xff\xff", "limit"),
        ("deep.schem", b"\x0a\0\0" * 5000, "deep"),
        ("pocket.schematic", mcedit(Materials="Pocket"), "WorldEdit"),
        ("modded.schematic", mcedit(AddBlocks=b"\0\1\0\0\0\0"), "mods.*WorldEdit"),
        ("short.schematic", mcedit(Data=b"\0"), "does not match"),
        ("huge.nbt", structure(size=[9000, 9000, 9000]), "limit"),
        ("small.nbt", structure(size=[1, 1, 1]), "does not match"),
        ("level.nbt", nbt({"Data": {}}), "structure block"),
        ("r.0.0.mca", b"", "WorldEdit"),
        ("house.mcstructure", b"", "Bedrock"),
        ("apart.litematic", litematic(far=10**9), "limit"),
        ("apart.vox", scene(shift="20000 20000 0"), "limit"),
        ("loop.vox", scene(last=1), "loop"),
        (
            "huge.npy",
            npy(INDICES).replace(b"(5, 4, 7), }      ", b"(9999,9999,999), }"),
            "cut short",
        ),
        ("flat.npy", npy(INDICES[0]), "shape"),
        ("negative.npy", npy(-INDICES), "whole numbers"),
        ("objects.npy", npy(INDICES.astype(object)), "numbers"),
        ("world.txt", b"", "must end in"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_past_a_limit_or_of_the_wrong_kind_is_refused_in_little_memory(
    monkeypatch, read, name, data, words
):
    # Reading a file reserves, but does not touch, room for the largest allowed.
    monkeypatch.setattr(reading, "MAX_FILE", 1 << 20)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=words):
            read(name, data)
        assert tracemalloc.get_traced_memory()[1] < 30 << 20
    finally:
        tracemalloc.stop()


def test_which_blocks_are_walls():
    walls = """grass_block oak_leaves mushroom_stem red_mushroom_block brain_coral_block potted_fern
        oak_door[open=false] snow_block crimson_stem mangrove_roots mod:unknown sea_lantern
        oak_stairs[waterlogged=true] light_blue_wool"""
    ways = """torch redstone_wall_torch short_grass grass tall_grass poppy red_tulip oak_wall_sign
        oak_door[half=lower,open=true] snow[layers=1] rail ladder water[level=0] wheat[age=7]"""
    assert [name for name in walls.split() if not materials.is_solid(name)] == []
    assert [name for name in ways.split() if materials.is_solid(f"minecraft:{name}")] == []


def test_a_worlds_terrain_climbs_its_ladders():
    blocks = np.ones((2, 6, 1), np.uint16)
    blocks[0, 1:] = 2
    world = nav.World(blocks, ("air", "minecraft:stone", "minecraft:ladder[facing=west]"))
    assert world.terrain().path((0, 1, 0), (1, 6, 0)).reached
    assert not nav.Terrain(world.solid).path((0, 1, 0), (1, 6, 0)).reached


def test_other_peoples_files_give_their_listed_block_counts():
    folder = outside_data("voxel-worlds")
    rows = list(csv.DictReader((folder / "SOURCES.tsv").read_text().splitlines(), delimiter="\t"))
    assert rows
    for row in rows:
        world = nav.read_world(folder / row["file"])
        assert np.count_nonzero(world.blocks) == int(row["non_air_blocks"]), row["file"]
