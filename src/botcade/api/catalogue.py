"""The built-in games. Each is imported when first used."""

GAMES = {
    "flappy": "botcade.games.flappy.game:Flappy",
}
