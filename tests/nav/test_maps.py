"""Reading Tiled, LDtk, text and CSV maps."""

import base64
import gzip
import json
import zlib

import numpy as np
import pytest

from botcade import nav
from botcade.core.errors import InputError
from botcade.nav.maps.reading import maps_in

from support import outside_data

GIDS = np.array([[0, 0, 2, 0], [1, 0, 0, 3 | 1 << 31], [1, 1, 1, 1]], "<u4")
LEGEND = {"wall": ["Ground"], "coin": ["Ground:1"], "lava": ["lava"], "hero": ["Hero"]}
GRID = [[0, 0, 2, 0], [1, 4, 0, 3], [1, 1, 1, 1]]
TILESET = """<tileset firstgid="1" name="tiles" tilewidth="8" tileheight="8">
<tile id="2" type="lava"/>{}</tileset>"""
HERO = '<objectgroup name="Things"><object name="Hero" x="8" y="8" width="8" height="8"/>'
HERO += "</objectgroup>"


def packed(data):
    return base64.b64encode(data).decode()


CSV, BYTES = ",".join(map(str, GIDS.flat)), GIDS.tobytes()
DATA = {
    "csv": f'<data encoding="csv">\n{CSV}\n</data>',
    "xml": "<data>" + "".join(f'<tile gid="{gid}"/>' for gid in GIDS.flat) + "</data>",
    "base64": f'<data encoding="base64">{packed(BYTES)}</data>',
    "zlib": f'<data encoding="base64" compression="zlib">{packed(zlib.compress(BYTES))}</data>',
    "gzip": f'<data encoding="base64" compression="gzip">{packed(gzip.compress(BYTES))}</data>',
}


def tmx(folder, data=DATA["csv"], objects=HERO, tiles="", size='width="4" height="3"', more=""):
    (folder / "map.tmx").write_text(
        f'<map {size} tilewidth="8" tileheight="8" {more}>{TILESET.format(tiles)}'
        f'<group name="World"><layer name="Ground" {size}>{data}</layer></group>{objects}</map>'
    )
    return folder / "map.tmx"


@pytest.mark.parametrize("encoding", DATA)
def test_every_encoding_gives_the_same_grid(tmp_path, encoding):
    assert nav.read_map(tmx(tmp_path, DATA[encoding])).grid(LEGEND).tolist() == GRID


def test_json_with_an_external_tileset_and_a_template(tmp_path):
    tileset = {"name": "tiles", "tilewidth": 8, "tileheight": 8}
    hero = {"name": "Hero", "gid": 9, "width": 8, "height": 8}  # It stands on its x and y.
    files = {
        "tiles.tsj": tileset | {"type": "tileset", "tiles": [{"id": 2, "class": "lava"}]},
        "hero.tj": {"object": hero, "tileset": {"firstgid": 1, "source": "tiles.tsj"}},
        "map.tmj": {
            "width": 4, "height": 3, "tilewidth": 8, "tileheight": 8,
            "tilesets": [{"firstgid": 1, "source": "tiles.tsj"}],
            "layers": [
                {"type": "tilelayer", "name": "Ground", "width": 4, "height": 3,
                 "data": GIDS.ravel().tolist()},
                {"type": "objectgroup", "name": "Things", "offsetx": 8,
                 "objects": [{"template": "hero.tj", "x": 0, "y": 16}]},
            ],
        },
    }  # fmt: skip
    for name, values in files.items():
        (tmp_path / name).write_text(json.dumps(values))
    assert nav.read_map(tmp_path / "map.tmj").grid(LEGEND).tolist() == GRID
    with pytest.raises(InputError, match="is a Tiled tileset, not a map"):
        nav.read_map(tmp_path / "tiles.tsj")
    (tmp_path / "tiles.tsj").unlink()
    with pytest.raises(InputError, match=r"its tileset 'tiles.tsj' is missing"):
        nav.read_map(tmp_path / "map.tmj")


def test_an_infinite_map_is_as_large_as_what_is_in_it(tmp_path):
    data = f'<data encoding="csv"><chunk x="-16" y="32" width="4" height="3">{CSV}</chunk></data>'
    found = nav.read_map(tmx(tmp_path, data, objects="", more='infinite="1"'))
    assert found.first_cell == (-16, 32) and (found.mask("World") == (GIDS > 0)).all()


def test_a_tiles_collision_box_is_flipped_with_it(tmp_path):
    shape = '<objectgroup><object x="0" y="5" width="2" height="3"/></objectgroup>'
    found = nav.read_map(tmx(tmp_path, tiles=f'<tile id="2">{shape}</tile>'))
    assert [it.boxes.tolist() for it in found.pieces if it.number == 2] == [[[30, 13, 2, 3]]]


def test_a_map_gives_a_grid_its_paths(tmp_path):
    found = nav.read_map(tmx(tmp_path))
    (start,), goal = found.places("Hero"), (0, 0)
    assert tuple(start) == (1, 1) and nav.Grid(~found.mask("Ground")).path(start, goal) is not None


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"lava": []}, None),  # It is still in the layer.
        ({"hero": []}, "does not cover 'Hero'"),
        ({"hero": ["Heor"]}, "did you mean 'Hero'"),
        ({"coin": ["Ground:1", "lava"]}, "'lava' as both"),
        ({"wall": ["Ground:0-2"], "hero": ["things"]}, None),
    ],
)
def test_everything_needs_one_role(tmp_path, change, message):
    found = nav.read_map(tmx(tmp_path))
    if message is None:
        assert (np.sign(found.grid(LEGEND | change)) == np.sign(GRID)).all()
    else:
        with pytest.raises(InputError, match=message):
            found.grid(LEGEND | change)


BOMB = f'<data encoding="base64" compression="zlib">{packed(zlib.compress(bytes(10**7)))}</data>'


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"more": 'orientation="isometric"'}, "is isometric"),
        ({"data": '<data encoding="base64" compression="zstd">AA==</data>'}, "zstd"),
        ({"data": '<data encoding="csv">1,2,x</data>'}, "damaged tile data"),
        ({"data": BOMB}, "should have 4 by 3 tiles"),
        ({"data": BOMB, "size": 'width="90000" height="90000"'}, "more than the limit"),
        ({"objects": "<objectgroup>"}, "not XML"),
        ({"objects": HERO.replace('x="8"', 'x="nan"')}, "impossible place"),
        ({"size": ""}, "lacks 'width'"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(tmp_path, parts, message):
    with pytest.raises(InputError, match=message):
        nav.read_map(tmx(tmp_path, **parts))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "..#\n#.#\n"),
        ("a.txt", "\ufeff  #\r\n# #\r\n\r\n"),
        ("a.csv", "0,0,1\n1,0,1\n"),
        ("a.csv", "sep=;\n0;0;1.0;\n1;0;1;\n;;;\n"),
        ("a.csv", "-1,-1,1\n1,-1,1"),
        ("a.csv", "0.0e+00,0E+00,1.000e+00\n1,0,1"),
        ("a.csv", ",,1\n1,,1\n"),
        ("a.txt", "0, 0, 1,\n1, 0, 1,\n"),
        ("a.json", "[[0, 0, 1], [1, 0, 1]]"),
    ],
)
def test_grids_as_people_save_them(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    grid = nav.read_map(tmp_path / name).grid({"wall": ["#", "1"]})
    assert grid.tolist() == [[0, 0, 1], [1, 0, 1]]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "#\t#\n###", "line 1: has a tab"),
        ("a.csv", "0,0,1\n1,0\n1,1,1", "line 2: has 2 cells"),
        ("a.txt", "", "no cells"),
        ("a.csv", "", "no cells"),
        ("a.tmx", "", "is empty"),
    ],
)
def test_doubtful_grids_are_refused(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        nav.read_map(tmp_path / name)


def ldtk_level(name, x, values, entities=()):
    layer = {
        "__gridSize": 8, "__cWid": 2, "__cHei": 2, "layerDefUid": 1, "gridTiles": [],
        "autoLayerTiles": [], "entityInstances": [], "intGridCsv": [],
    }  # fmt: skip
    layers = [
        layer | {"__identifier": "Things", "__type": "Entities", "entityInstances": entities},
        layer | {"__identifier": "Ground", "__type": "IntGrid", "intGridCsv": values},
    ]
    place = {"worldX": x, "worldY": 0, "pxWid": 16, "pxHei": 16}
    return place | {"identifier": name, "layerInstances": layers}


def test_ldtk_levels_that_share_an_edge_are_one_map(tmp_path):
    hero = {
        "__identifier": "Hero", "px": [4, 8], "__pivot": [0.5, 1], "width": 8, "height": 8,
        "fieldInstances": [{"__identifier": "armed", "__value": True}],
    }  # fmt: skip
    east = ldtk_level("East", 16, [0, 2, 1, 1], [hero])
    (tmp_path / "East.ldtkl").write_text(json.dumps(east))
    values = [{"value": 1, "identifier": "rock"}, {"value": 2, "identifier": None}]
    project = {
        "worldLayout": "Free",
        "defs": {"layers": [{"uid": 1, "intGridValues": values}], "tilesets": []},
        "levels": [
            ldtk_level("West", 0, [0, 0, 1, 0]),
            east | {"layerInstances": None, "externalRelPath": "East.ldtkl"},
            ldtk_level("Far", 160, [1, 1, 1, 1]),
        ],
    }
    (path := tmp_path / "world.ldtk").write_text(json.dumps(project))
    joined, far = maps_in(path)
    assert (joined, far) == (f"{path}#West+East", f"{path}#Far")
    grid = nav.read_map(joined).grid({"rock": "rock", "lava": "Ground:2", "hero": "armed=true"})
    assert grid.tolist() == [[0, 0, 3, 2], [1, 0, 1, 1]]
    for source, message in [
        (path, "2 separate"),
        (f"{path}#Wets", "West"),
        (tmp_path / "East.ldtkl", "give the project"),
    ]:
        with pytest.raises(InputError, match=message):
            nav.read_map(source)


def test_published_maps_read_alike_in_both_forms_or_are_refused():
    refused = {}
    for path in sorted(outside_data("tile-maps").glob("tiled-forms/*/*/map.json")):
        try:
            one, other = nav.read_map(path), nav.read_map(path.with_suffix(".tmx"))
        except InputError as error:
            refused[path.parent.name] = str(error)
            continue
        assert one.names == other.names
        assert all((one.mask(name) == other.mask(name)).all() for name in one.names)
    causes = {
        "b64_zstd": "zstd", "unknown_type": "faketype", "hexagonal": "is hexagonal",
        "json_invalid_tileset": "tileset.garbage",
    }  # fmt: skip
    assert refused.keys() == causes.keys() and all(causes[it] in refused[it] for it in causes)
