"""What Minecraft's blocks are to a walker, going by their names. Unknown blocks are solid."""

import re

_AIR = {"air", "cave_air", "void_air"}
_WATER = {"water", "bubble_column", "kelp", "kelp_plant", "seagrass", "tall_seagrass"}
_HURT_WITHIN = {"cobweb", "sweet_berry_bush", "wither_rose", "powder_snow"}
_DEADLY = {"lava", "fire", "soul_fire", "lava_cauldron"}
_HURT_FEET = {"magma_block", "cactus", "campfire", "soul_campfire", "pointed_dripstone"}
_PASSABLE = _AIR | _WATER | _HURT_WITHIN | (_DEADLY - {"lava_cauldron"})
_CLIMBABLE = re.compile(r"ladder|scaffolding|vine|(weeping|twisting|cave)_vines(_plant)?")
_OPENS = re.compile(r"\w+_(door|trapdoor|fence_gate)")
_SLIGHT = re.compile(
    r"""(?!potted_)(
    (\w+_)?(torch|sign|banner|button|pressure_plate|rail|carpet|sapling|tulip|mushroom|fungus
        |coral|coral_fan|coral_wall_fan|fern|bush|eyeblossom|portal)
    |((short|tall)_)?(dry_)?grass|(attached_)?(melon|pumpkin)_stem
    |(crimson|warped|hanging)_roots|(golden_)?dandelion|poppy|blue_orchid|allium|azure_bluet|oxeye_daisy
    |cornflower|lily_of_the_valley|sunflower|lilac|peony|torchflower(_crop)?|pitcher_(plant|crop)
    |pink_petals|wildflowers|leaf_litter|cactus_flower|spore_blossom|small_dripleaf|lily_pad
    |big_dripleaf_stem|mangrove_propagule|nether_sprouts|nether_wart|pale_hanging_moss
    |wheat|carrots|potatoes|beetroots|sugar_cane|glow_lichen|sculk_vein|resin_clump|frogspawn
    |redstone_wire|repeater|comparator|lever|tripwire(_hook)?|light|structure_void|end_gateway
    |moving_piston
    )""",
    re.VERBOSE,
)


def base_name(name: str) -> str:
    """`oak_door` for `minecraft:oak_door[open=true]`."""
    return name.partition("[")[0].rpartition(":")[2].lower()


def is_air(name: str) -> bool:
    return base_name(name) in _AIR


def is_hazard(name: str) -> bool:
    if base_name(name) in _HURT_FEET:
        return "lit=false" not in name and "vertical_direction=down" not in name
    return base_name(name) in _HURT_WITHIN or is_deadly(name)


def is_deadly(name: str) -> bool:
    return base_name(name) in _DEADLY


def opens_by_hand(name: str, kind: str) -> bool:
    """Whether this is a `door` or a `fence_gate` that needs no redstone."""
    return base_name(name).endswith(f"_{kind}") and base_name(name) != "iron_door"


def is_climbable(name: str) -> bool:
    return bool(_CLIMBABLE.fullmatch(base_name(name)))


def is_water(name: str) -> bool:
    return base_name(name) in _WATER or ("waterlogged=true" in name and not is_solid(name))


def is_solid(name: str) -> bool:
    base = base_name(name)
    if _OPENS.fullmatch(base):
        return "open=true" not in name
    if base == "snow":
        return bool(re.search(r"layers=[5-8]", name))
    passable = base in _PASSABLE or is_climbable(name)
    return not (passable or _SLIGHT.fullmatch(base))
