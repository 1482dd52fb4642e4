"""The sandbox's settings and presets."""

from typing import Any, Literal

from pydantic import Field

from botcade.core.game import Settings


class VoxelSettings(Settings):
    task: Literal["follow", "flee"] = Field("follow", description="what the mobs are rewarded for")
    mobs: int = Field(1, ge=1, le=100_000, description="how many there are at the start")
    player: Literal["auto", "stand", "wander", "chase", "build", "person"] = Field(
        "auto",
        description="what the player does; auto wanders if the task is follow, and else chases",
    )
    player_speed: float = Field(5.0, gt=0, le=30, description="blocks a second, on foot")
    world: Literal["hills", "flat", "rough", "maze", "stairs", "wall"] = Field(
        "hills", description="the world that is made when no level is given"
    )
    size: int = Field(161, ge=21, le=1024, description="its side, in blocks")
    world_seed: int = Field(0, ge=0, lt=2**64, description="its hills or its maze")
    distance: float = Field(
        24.0, ge=4, le=2000, description="mobs start between half this far and this far away"
    )
    seconds: int = Field(120, ge=1, le=86_400, description="where an episode is cut off")
    ticks_per_step: Literal[1, 2, 4, 8, 16] = Field(
        1, description="of the 60 a second; with 16, a mob moves on every step"
    )
    play_bot: Literal["routes", "greedy"] = Field(
        "routes", description="how mobs follow and flee in `play`"
    )


PRESETS: dict[str, dict[str, Any]] = {
    "follow": {},
    "flee": {"task": "flee"},
    "rough": {"world": "rough", "size": 64, "player": "stand", "distance": 40},
    "maze": {"world": "maze", "size": 31, "player": "stand"},
    "stairs": {"world": "stairs", "size": 31, "player": "stand"},
    "wall": {"world": "wall", "size": 31, "player": "stand"},
    "builder": {"world": "flat", "size": 41, "player": "build"},
}
