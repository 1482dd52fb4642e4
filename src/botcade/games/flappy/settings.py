"""Flappy's settings and presets, in pixels. y points down; positions are top-left corners."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from botcade.core.documents import Word
from botcade.core.game import Settings

Length = Annotated[int, Field(ge=1, le=4000)]
Place = Annotated[int, Field(ge=-4000, le=8000)]
Speed = Annotated[float, Field(ge=-200, le=200)]
Slant = Annotated[int, Field(ge=-1000, le=1000)]
Coordinate = Annotated[float, Field(ge=-4000, le=4000)]
Corners = tuple[tuple[Coordinate, Coordinate], ...]

MOST_LATENESS = 60


def _simple(corners: Corners) -> Corners:
    import shapely

    polygon = shapely.Polygon(corners)
    if not polygon.is_valid:
        raise ValueError(
            "a polygon must enclose an area and not cross itself; list its corners in order "
            f"({shapely.is_valid_reason(polygon)})"
        )
    return corners


Polygon = Annotated[Corners, Field(min_length=3, max_length=1000), AfterValidator(_simple)]


class Obstacle(Settings):
    """A pair of pipes or, if any are given, polygons. x runs from 0 to `pipe_width`."""

    slant: Slant = 0
    upper: Annotated[tuple[Polygon, ...], Field(max_length=32)] = ()  # y from the gap's top
    lower: Annotated[tuple[Polygon, ...], Field(max_length=32)] = ()  # y from the gap's bottom

    @property
    def is_pipes(self) -> bool:
        return not (self.upper or self.lower)

    @model_validator(mode="before")
    @classmethod
    def _keys_in_any_case(cls, values: Any) -> Any:
        if isinstance(values, dict):
            lowered = {str(key).lower(): value for key, value in values.items()}
            return lowered if len(lowered) == len(values) else values
        return values


class FlappySettings(Settings):
    width: Annotated[Length, Field(ge=64)] = Field(500, description="of the screen")
    height: Annotated[Length, Field(ge=64)] = Field(800, description="of the screen")
    ground: Annotated[float, Field(ge=1, le=4000)] = Field(730, description="y of the ground")
    fps: Annotated[int, Field(ge=1, le=240)] = Field(60, description="frames a second")
    ceiling: Place = Field(-50, description="y above which `above_ceiling` applies")
    above_ceiling: Annotated[Literal["dies", "no_tap"], Word] = Field(
        "dies", description="dies or no_tap"
    )

    bird: Annotated[Literal["mask", "box", "round"], Word] = Field(
        "mask", description="what collides: mask (the drawn pixels), box or round"
    )
    bird_width: Annotated[Length, Field(ge=2, le=256)] = 68
    bird_height: Annotated[Length, Field(ge=2, le=256)] = 48
    bird_x: Place = 210
    bird_y: Place = Field(320, description="at the start")
    touching_collides: bool = Field(False, description="whether contact without overlap is a hit")

    motion: Annotated[Literal["tutorial", "classic", "gymnasium"], Word] = Field(
        "tutorial", description="the formula for a frame's move: tutorial, classic or gymnasium"
    )
    tap_speed: Speed = Field(-10, description="pixels a frame that a tap sets; up is negative")
    start_speed: Speed = 0
    gravity: Annotated[float, Field(ge=0, le=200)] = Field(3, description="pixels a frame squared")
    max_fall: Annotated[Speed, Field(gt=0)] = Field(14, description="pixels a frame")
    max_tap_rate: Annotated[float, Field(ge=0, le=1000)] = Field(
        0, description="taps a second; a tap that comes sooner is ignored. 0 is no limit"
    )
    lateness: Annotated[int, Field(ge=0, le=MOST_LATENESS)] = Field(
        0, description="each tap lands up to this many frames late"
    )

    gap: Length = Field(220, description="height of the opening in a pipe")
    gap_edge: Annotated[Literal["top", "bottom"], Word] = Field(
        "top", description="the edge of the gap that the next three place"
    )
    gap_min_y: Place = 40
    gap_max_y: Place = 449
    gap_step: Length = 1
    pipe_width: Annotated[Length, Field(le=1000)] = 104
    pipe_lip: Annotated[int, Field(ge=0, le=100)] = Field(
        4, description="how far the rim sticks out on each side of the shaft"
    )
    slant: Slant = Field(0, description="how much higher the gap ends than it begins")
    obstacles: Annotated[tuple[Obstacle, ...], Field(max_length=8)] = Field(
        (), description="shapes to draw from, each with a slant, or upper and lower polygons"
    )
    course: Annotated[Literal["random", "adversary"], Word] = Field(
        "random", description="what picks each obstacle and each tap's lateness: random, adversary"
    )
    pipe_speed: Annotated[int, Field(ge=1, le=100)] = Field(4, description="pixels a frame")
    first_pipe_x: Place = 600
    spacing: Annotated[tuple[Length, ...], Field(min_length=1, max_length=16)] = Field(
        (344,), description="from each pipe to the next, in turn"
    )
    first_spacing: Annotated[
        tuple[Annotated[float, Field(ge=1, le=4000)], ...], Field(max_length=16)
    ] = Field((), description="used once before `spacing`")
    score_x: Place = Field(210, description="a pipe counts once it is left of this")

    frame_reward: float = 0.2
    pipe_reward: float = 4
    hit_reward: float = -1

    human_error_ms: Annotated[float, Field(ge=0, le=1000)] = Field(
        45, description="standard deviation of the `human` bot's timing"
    )

    @property
    def shapes(self) -> tuple[Obstacle, ...]:
        return self.obstacles or (Obstacle(slant=self.slant),)

    def frames_between(self, taps_a_second: float) -> int:
        """The fewest frames from one tap to the next at this rate."""
        return max(1, math.ceil(round(self.fps / taps_a_second, 6))) if taps_a_second else 1

    @model_validator(mode="before")
    @classmethod
    def _one_spacing_needs_no_list(cls, values: Any) -> Any:
        if isinstance(values, dict) and isinstance(values.get("spacing"), int | float):
            return values | {"spacing": [values["spacing"]]}
        return values

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        room = self.pipe_width + self.bird_width + 2
        if min(self.spacing + self.first_spacing) < max(room, self.pipe_speed):
            raise ValueError(
                f"spacing must be at least {max(room, self.pipe_speed)}, so that the bird meets "
                "one pipe at a time"
            )
        if self.gap_min_y > self.gap_max_y:
            raise ValueError("gap_min_y is above gap_max_y")
        if 2 * self.pipe_lip >= self.pipe_width:
            raise ValueError("pipe_lip must be less than half of pipe_width")
        if not self.ceiling <= self.bird_y < int(self.ground) - self.bird_height:
            raise ValueError("the bird must start between ceiling and ground; change bird_y")
        if self.first_pipe_x <= max(self.bird_x + self.bird_width, self.score_x):
            raise ValueError("first_pipe_x must be to the right of the bird and of score_x")
        if 0 < self.max_tap_rate < 0.5:
            raise ValueError("max_tap_rate must be at least 0.5, or 0 for no limit")
        if self.slant and self.obstacles:
            raise ValueError("with obstacles, give each its own slant")
        for shape in self.obstacles:
            if shape.slant and not shape.is_pipes:
                raise ValueError("an obstacle has either a slant or polygons, not both")
            corners = [corner for polygon in shape.upper + shape.lower for corner in polygon]
            if any(not 0 <= x <= self.pipe_width for x, _ in corners):
                raise ValueError(f"a polygon's x must be from 0 to pipe_width ({self.pipe_width})")
        return self


PRESETS: dict[str, dict[str, Any]] = {
    # The pygame and neat-python tutorial that many learners start from.
    "tutorial": {},
    # Constants reported for the 2013 game, not checked against it.
    "classic": {
        "width": 288, "height": 512, "ground": 400, "ceiling": 0, "above_ceiling": "no_tap",
        "bird": "box", "bird_width": 20, "bird_height": 20, "bird_x": 80, "bird_y": 246,
        "touching_collides": True,
        "motion": "classic", "tap_speed": -5, "gravity": 0.3, "max_fall": 8,
        "gap": 96, "gap_edge": "bottom", "gap_min_y": 180, "gap_max_y": 359,
        "pipe_width": 52, "pipe_lip": 0, "pipe_speed": 2, "first_pipe_x": 288, "spacing": (157,),
        "score_x": 80,
    },
    # flappy-bird-gymnasium 0.4.0.
    "gymnasium": {
        "width": 288, "height": 512, "ground": 404.48, "fps": 30,
        "ceiling": -47, "above_ceiling": "no_tap",
        "bird": "box", "bird_width": 34, "bird_height": 24, "bird_x": 57, "bird_y": 244,
        "motion": "gymnasium", "tap_speed": -9, "start_speed": -9, "gravity": 1, "max_fall": 10,
        "gap": 100, "gap_min_y": 100, "gap_max_y": 170, "gap_step": 10,
        "pipe_width": 52, "pipe_lip": 0, "first_pipe_x": 288,
        "first_spacing": (144, 144, 165.6), "spacing": (144, 144, 164), "score_x": 45,
        "frame_reward": 0.1, "pipe_reward": 0.9, "hit_reward": -1.1,
    },
}  # fmt: skip
