"""The built-in games, and the kinds of saved bot that they bring. Each is imported when used."""

GAMES = {
    "flappy": "botcade.games.flappy.entry:FlappyEntry",
    "swarm": "botcade.games.swarm.entry:SwarmEntry",
    "platformer": "botcade.games.platformer.entry:PlatformerEntry",
    "tilemap": "botcade.games.tilemap.entry:TilemapEntry",
    "voxel": "botcade.games.voxel.entry:VoxelEntry",
}
BOT_KINDS = {"steering": "botcade.games.swarm.avoidance:SteeringRule.load"}
