"""Today's names for the blocks of Minecraft 1.12 and earlier.

A block was then a number and four bits of data. Of those bits, the ones that tell kinds apart or
change a shape are kept. Fences are left unjoined and stairs straight, which no path can tell.
"""

import re

import numpy as np

from botcade.core.types import Array

FLATTENING = 1451  # the first data version with today's names

_COLOURS = """white orange magenta light_blue yellow lime pink gray light_gray cyan purple blue
    brown green red black""".split()  # noqa: SIM905
_WOODS = "oak", "spruce", "birch", "jungle", "acacia", "dark_oak"
_STONES = "stone/sandstone/petrified_oak/cobblestone/brick/stone_brick/nether_brick/quartz"
_STONE_SLABS = _STONES.replace("/", "_slab/") + "_slab"


def _each(kinds: tuple[str, ...] | list[str], thing: str, between: str = "/") -> str:
    return between.join(f"{kind}_{thing}" for kind in kinds)


# By number, from 0. The data's low bits choose among names that are joined by slashes.
_NAMES = f"""
    air stone/granite/polished_granite/diorite/polished_diorite/andesite/polished_andesite
    grass_block dirt/coarse_dirt/podzol cobblestone {_each(_WOODS, "planks")}
    {_each(_WOODS, "sapling")} bedrock water water lava lava sand/red_sand gravel gold_ore iron_ore
    coal_ore {_each(_WOODS[:4], "log")} {_each(_WOODS[:4], "leaves")} sponge/wet_sponge glass
    lapis_ore lapis_block dispenser sandstone note_block red_bed powered_rail detector_rail
    sticky_piston cobweb dead_bush/grass/fern dead_bush piston piston_head {_each(_COLOURS, "wool")}
    moving_piston dandelion poppy brown_mushroom red_mushroom gold_block iron_block {_STONE_SLABS}
    {_STONE_SLABS} bricks tnt bookshelf mossy_cobblestone obsidian torch fire spawner oak_stairs
    chest redstone_wire diamond_ore diamond_block crafting_table wheat farmland furnace furnace
    oak_sign oak_door ladder rail cobblestone_stairs oak_wall_sign lever stone_pressure_plate
    iron_door oak_pressure_plate redstone_ore redstone_ore redstone_torch redstone_torch
    stone_button snow ice snow_block cactus clay sugar_cane jukebox oak_fence carved_pumpkin
    netherrack soul_sand glowstone nether_portal jack_o_lantern cake repeater repeater
    {_each(_COLOURS, "stained_glass")} oak_trapdoor infested_stone stone_bricks brown_mushroom_block
    red_mushroom_block iron_bars glass_pane melon pumpkin_stem melon_stem vine oak_fence_gate
    brick_stairs stone_brick_stairs mycelium lily_pad nether_bricks nether_brick_fence
    nether_brick_stairs nether_wart enchanting_table brewing_stand cauldron end_portal
    end_portal_frame end_stone dragon_egg redstone_lamp redstone_lamp {_each(_WOODS, "slab")}
    {_each(_WOODS, "slab")} cocoa sandstone_stairs emerald_ore ender_chest tripwire_hook tripwire
    emerald_block {_each(_WOODS[1:4], "stairs", " ")} command_block beacon
    cobblestone_wall/mossy_cobblestone_wall flower_pot carrots potatoes oak_button skeleton_skull
    anvil trapped_chest light_weighted_pressure_plate heavy_weighted_pressure_plate comparator
    comparator daylight_detector redstone_block nether_quartz_ore hopper quartz_block quartz_stairs
    activator_rail dropper {_each(_COLOURS, "terracotta")} {_each(_COLOURS, "stained_glass_pane")}
    {_each(_WOODS[4:], "leaves")} {_each(_WOODS[4:], "log")} {_each(_WOODS[4:], "stairs", " ")}
    slime_block barrier iron_trapdoor prismarine/prismarine_bricks/dark_prismarine sea_lantern
    hay_block {_each(_COLOURS, "carpet")} terracotta coal_block packed_ice
    sunflower/lilac/tall_grass/large_fern/rose_bush/peony white_banner white_wall_banner
    daylight_detector red_sandstone red_sandstone_stairs red_sandstone_slab red_sandstone_slab
    spruce_fence_gate birch_fence_gate jungle_fence_gate dark_oak_fence_gate acacia_fence_gate
    spruce_fence birch_fence jungle_fence dark_oak_fence acacia_fence
    {_each(_WOODS[1:], "door", " ")}
    end_rod chorus_plant chorus_flower purpur_block purpur_pillar purpur_stairs purpur_slab
    purpur_slab end_stone_bricks beetroots dirt_path end_gateway repeating_command_block
    chain_command_block frosted_ice magma_block nether_wart_block red_nether_bricks bone_block
    structure_void observer {_each(_COLOURS, "shulker_box", " ")}
    {_each(_COLOURS, "glazed_terracotta", " ")} {_each(_COLOURS, "concrete")}
    {_each(_COLOURS, "concrete_powder")} unknown unknown structure_block
""".split()
_DOUBLE_SLABS = 43, 125, 181, 204
_DOORS = [number for number, name in enumerate(_NAMES) if name.endswith("_door")]

# For each property: the lowest of its bits, and its values by those bits.
_SIX_WAYS, _FOUR_WAYS = (0, "down up north south west east"), (0, "south west north east")
_PROPERTIES = {
    r"\w+_slab": {"type": (3, "bottom top")},
    r"\w+_stairs": {"facing": (0, "east west south north"), "half": (2, "bottom top")},
    r"\w+_door": {
        "facing": (0, "east south west north"), "half": (3, "lower upper"),
        "hinge": (4, "left right"), "open": (2, "false true"),
    },
    r"\w+_trapdoor": {
        "facing": (0, "north south west east"), "half": (3, "bottom top"),
        "open": (2, "false true"),
    },
    r"\w+_fence_gate": {"facing": _FOUR_WAYS, "open": (2, "false true")},
    "red_bed": {"facing": _FOUR_WAYS, "part": (3, "foot head")},
    "(sticky_)?piston": {"extended": (3, "false true"), "facing": _SIX_WAYS},
    "ladder|piston_head|hopper|end_rod|skeleton_wall_skull": {"facing": _SIX_WAYS},
    "anvil": {"facing": _FOUR_WAYS},
    "cocoa": {"age": (2, "0 1 2"), "facing": _FOUR_WAYS},
    "end_portal_frame": {"eye": (2, "false true")},
    "snow": {"layers": (0, "1 2 3 4 5 6 7 8")},
    "cake": {"bites": (0, "0 1 2 3 4 5 6")},
}  # fmt: skip

# Of the names that the same versions gave to blocks, those that would now mean another shape.
_RENAMED = {
    "fence": "oak_fence", "fence_gate": "oak_fence_gate", "trapdoor": "oak_trapdoor",
    "bed": "red_bed", "carpet": "white_carpet", "skull": "skeleton_skull", "waterlily": "lily_pad",
    "snow": "snow_block", "snow_layer": "snow", "grass": "grass_block", "tallgrass": "grass",
    "flowing_water": "water", "flowing_lava": "lava", "magma": "magma_block", "web": "cobweb",
    "deadbush": "dead_bush", "reeds": "sugar_cane", "yellow_flower": "dandelion",
    "red_flower": "poppy", "double_plant": "tall_grass", "stone_slab2": "red_sandstone_slab",
    "powered_repeater": "repeater", "unpowered_repeater": "repeater",
    "powered_comparator": "comparator", "unpowered_comparator": "comparator",
    "daylight_detector_inverted": "daylight_detector",
}  # fmt: skip


def _chosen(values: list[str], data: int) -> str:
    index = data & ((1 << (len(values) - 1).bit_length()) - 1)
    return values[index if index < len(values) else 0]


def state_of(number: int, data: int) -> tuple[str, dict[str, str]]:
    """A numbered block's name and properties. A door's hinge is a fifth bit of data."""
    base = _chosen(_NAMES[number].split("/"), data)
    if base == "skeleton_skull" and data & 7 > 1:
        base = "skeleton_wall_skull"
    fields = next((at for pattern, at in _PROPERTIES.items() if re.fullmatch(pattern, base)), {})
    found = {key: _chosen(values.split(), data >> bit) for key, (bit, values) in fields.items()}
    return f"minecraft:{base}", {"type": "double"} if number in _DOUBLE_SLABS else found


def complete_doors(numbers: Array, data: Array) -> None:
    """Give both halves of each door [x, y, z] what only the lower or the upper one was told."""
    lower, upper = data[:, :-1], data[:, 1:]
    pairs = (numbers[:, :-1] == numbers[:, 1:]) & (lower < 8) & (upper >= 8)
    pairs &= np.isin(numbers[:, 1:], _DOORS)
    lower[pairs] |= (upper[pairs] & 1) << 4
    upper[pairs] = lower[pairs] | 8


def renamed(name: str, properties: dict[str, str]) -> tuple[str, dict[str, str]]:
    """A block that was named before the flattening, as it is named now."""
    namespace, colon, base = name.rpartition(":")
    base = _RENAMED.get(base, base)
    if "_slab" in base:
        properties = {"type": "double" if "double_" in base else properties.get("half", "bottom")}
    return namespace + colon + base, properties
