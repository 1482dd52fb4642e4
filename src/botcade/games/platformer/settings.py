"""The side-scroller's settings."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from botcade.core.game import NotARule, Settings

Dialect = Literal["auto", "framework", "vglc", "mariogpt", "mariogan", "gbea"]
Difficulty = Literal["easy", "medium", "hard", "mixed"]


class PlatformerSettings(Settings):
    FORMERLY: ClassVar[Mapping[str, Any]] = {"wall_slip": True}

    mode: int = Field(
        0, ge=0, le=2, description="The player starts small (0), large (1) or fiery (2)"
    )
    seconds: float = Field(0, ge=0, le=100_000, description="On the game's clock; 0 for no clock")
    patience: Annotated[int, NotARule] = Field(
        0, ge=0, le=30_000, description="Ticks without new ground that end a run; 0 for no limit"
    )
    wall_slip: Annotated[bool, NotARule] = Field(
        False, description="Let a rounding error put bodies in walls, as the framework does"
    )
    difficulty: Annotated[Difficulty, NotARule] = Field(
        "easy", description="Of the levels made when none is given"
    )
    columns: Annotated[int, NotARule] = Field(
        150, ge=40, le=20_000, description="Of the levels made when none is given"
    )
    dialect: Annotated[Dialect, NotARule] = Field(
        "auto", description="Whose characters a level is written in"
    )
    trials: Annotated[int, NotARule] = Field(
        20, ge=0, le=10_000, description="Runs by the sloppy player that `check` reports on"
    )
