"""The swarm's settings and presets, in pixels and seconds. y points down."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from botcade.core.documents import Word
from botcade.core.game import Settings

MAX_COUNT = 1_000_000
ELBOW_ROOM = 1.04  # diameters between any two UFOs at the start, at least

Side = Annotated[int, Field(ge=16, le=10_000_000)]
Length = Annotated[float, Field(ge=0.5, le=100_000)]
Cost = Annotated[float, Field(ge=0, le=1e6)]


class SwarmSettings(Settings):
    count: Annotated[int, Field(ge=1, le=MAX_COUNT)] = Field(80, description="UFOs")
    width: Side = Field(1920, description="of the arena")
    height: Side = Field(1080, description="of the arena")
    margin: Annotated[float, Field(ge=0)] = Field(
        50, description="how near a wall a UFO's centre may come"
    )
    radius: Length = Field(25, description="UFOs touch when their centres are two of these apart")
    sight: Length = Field(100, description="how far from its centre a UFO sees another's")
    speed: Annotated[float, Field(ge=0.01, le=1e6)] = Field(80, description="at most")
    speed_limit: Annotated[Literal["each_axis", "total"], Word] = Field(
        "each_axis", description="what `speed` limits: each_axis or total"
    )
    fps: Annotated[int, Field(ge=1, le=240)] = Field(60, description="steps a second")
    seconds: Annotated[float, Field(ge=1, le=1e6)] = Field(120, description="of an episode")

    mortal: bool = Field(True, description="whether walls kill, and touching drains energy")
    drain: Cost = Field(100, description="energy, of 100, lost a second to each UFO that touches")
    stubborn: Annotated[float, Field(ge=0, le=0.9)] = Field(
        0, description="the share that fly straight at their goals, and are left out of the metrics"
    )

    aim: Annotated[Literal["roam", "goals"], Word] = Field(
        "roam", description="what is rewarded: roam (getting anywhere) or goals (getting there)"
    )
    cruise: Annotated[float, Field(gt=0, le=2)] = Field(
        0.5, description="the share of `speed` beyond which roaming earns no more"
    )
    contact_cost: Cost = Field(0, description="reward lost on first touching another UFO")
    energy_cost: Cost = Field(0.1, description="reward lost with each unit of energy")
    death_cost: Cost = Field(50, description="reward lost on dying")

    def room(self) -> tuple[int, int]:
        """The most columns and rows of UFOs that fit inside the margin."""
        pitch = 2 * self.radius * ELBOW_ROOM
        columns, rows = (max(0, (side - 2 * self.margin) // pitch) for side in self.arena)
        return int(columns), int(rows)

    @property
    def arena(self) -> tuple[int, int]:
        return self.width, self.height

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if self.sight < 2 * self.radius:
            raise ValueError(f"sight must be at least {2 * self.radius:g}, twice the radius")
        if self.count > (most := math.prod(self.room())):
            # As roomy as the presets are: about twelve squares of a diameter for each UFO.
            unit = 2 * self.radius * math.sqrt(12 * self.count / (16 * 9))
            width, height = (math.ceil(parts * unit + 2 * self.margin) for parts in (16, 9))
            raise ValueError(
                f"{self.count:,} UFOs of radius {self.radius:g} cannot fit an arena of "
                f"{self.width:,} by {self.height:,}, which holds {most:,}; lower count, or try "
                f"--set width={width} --set height={height}"
            )
        return self


PRESETS: dict[str, dict[str, Any]] = {
    # The tutorial in which each UFO has a small network, and collisions kill.
    "tutorial": {},
    # Nobody dies: each UFO has somewhere to be, and contacts are counted.
    "traffic": {
        "count": 60, "speed_limit": "total", "fps": 10, "mortal": False, "aim": "goals",
        "contact_cost": 10,
    },
}  # fmt: skip
