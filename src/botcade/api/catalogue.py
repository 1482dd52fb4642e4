"""The built-in games. Each is imported when first used."""

GAMES = {
    "flappy": "botcade.games.flappy.game:Flappy",
    "swarm": "botcade.games.swarm.game:Swarm",
    "platformer": "botcade.games.platformer.game:Platformer",
    "voxel": "botcade.games.voxel.game:Voxel",
}
