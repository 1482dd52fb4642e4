"""The designer's numbers, in pixels and seconds, and the legend of their maps."""

from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from botcade.core.errors import unknown
from botcade.core.game import NotARule, Settings

ROLES = ("start", "exit", "solid", "one_way", "coin", "hazard", "ladder", "key", "door", "spring")
LOCKS = ("key", "door")  # These come in kinds: a key_red opens only a door_red.
USUAL_JUMP_SPEED = 310.0
_UNSUPPORTED = {"slope": "slopes", "ramp": "slopes", "moving": "moving platforms"}


def plain_role(role: str) -> str:
    """A legend's role without the kind that a key or a door may have."""
    head = role.partition("_")[0]
    return head if head in LOCKS else role


def _amount(default: float | None, description: str, low: float = 0.0, high: float = 1e6) -> Any:
    return Field(default, ge=low, le=high, description=description)


class TilemapSettings(Settings):
    fps: int = Field(60, ge=5, le=240, description="Steps of the physics in a second")
    width: float | None = _amount(None, "Of the body; 3/4 of a tile if left out", 0.01)
    height: float | None = _amount(None, "Of the body; 7/8 of a tile if left out", 0.01)
    gravity: float = _amount(900, "Pixels a second gained each second", 0.01)
    fall_gravity: float | None = _amount(None, "The same on the way down, if it differs", 0.01)
    max_fall: float | None = _amount(None, "The fastest fall", 0.01)
    run_speed: float = _amount(110, "The fastest run", 0.01)
    acceleration: float | None = _amount(None, "At once if left out", 0.01)
    deceleration: float | None = _amount(None, "With no key held; as acceleration if left out")
    air_control: float = _amount(1, "The share of both that applies in the air", high=10)
    jump_speed: float | None = _amount(None, f"Upward, at take-off; {USUAL_JUMP_SPEED:g} if unset")
    jump_height: float | None = _amount(None, "In place of jump_speed")
    jump_cut: float = _amount(1, "The share of upward speed kept on letting go of jump", high=1)
    coyote_time: float = _amount(0, "After leaving a ledge, in which a jump still works", high=10)
    air_jumps: int = Field(0, ge=0, le=100, description="Further jumps before landing")
    air_jump_speed: float | None = _amount(None, "As the first jump's if left out")
    dash_speed: float = _amount(0, "Of a level dash, once for each landing; 0 for none")
    dash_time: float = _amount(0.15, "That a dash lasts", high=10)
    wall_jump: bool = Field(False, description="Jump off a wall that the body is pushing against")
    wall_jump_push: float | None = _amount(None, "Speed away from it; run_speed if left out")
    wall_jump_lock: float = _amount(0, "Time without steering after a wall jump", high=10)
    climb_speed: float = _amount(0, "On ladders; 0 for no climbing")
    spring_speed: float = _amount(0, "Upward, on touching a spring; 0 for none")
    drop_through: bool = Field(False, description="Down drops through a one-way platform")
    keep_keys: bool = Field(False, description="A key opens every door of its kind, not just one")
    tile_size: Annotated[float, NotARule] = _amount(16, "For text and CSV levels", 1, 4096)
    tile_shapes: Annotated[bool, NotARule] = Field(
        True, description="Use the collision shapes of Tiled's tiles; if false, whole tiles"
    )
    start_number: Annotated[int | None, NotARule] = Field(
        None, ge=1, description="Which start to use, of several, counted from 1 left to right"
    )
    legend: Annotated[dict[str, list[str]], NotARule] = Field(
        {}, description="For each role, what in the map has it"
    )

    @field_validator("*", mode="before")
    @classmethod
    def _no_truth_for_number(cls, value: Any, about: Any) -> Any:
        if isinstance(value, bool) and cls.model_fields[about.field_name].annotation is not bool:
            raise ValueError("should be a number")
        return value

    @field_validator("legend", mode="before")
    @classmethod
    def _as_lists(cls, legend: Any) -> Any:
        if not isinstance(legend, dict):
            return legend
        lists: dict[str, list[Any]] = {}
        for given, entries in legend.items():
            role = str(given).lower().replace("-", "_")
            for word, what in _UNSUPPORTED.items():
                if role.startswith(word):
                    raise ValueError(f"{what} are not supported")
            if role in cls.model_fields:
                raise ValueError(f"{role} is a setting; move it above the line [legend]")
            if plain_role(role) not in (*ROLES, "ignore"):
                raise ValueError(unknown("role", role, (*ROLES, "ignore")))
            entries = entries if isinstance(entries, list | tuple) else [entries]
            lists.setdefault(role, []).extend(str(it) if type(it) is int else it for it in entries)
        return lists

    @model_validator(mode="after")
    def _one_kind_of_jump(self) -> Self:
        if self.jump_speed is not None and self.jump_height is not None:
            raise ValueError("give jump_speed or jump_height, not both")
        return self

    def with_weaker_jump(self, share: float) -> Self:
        """The jump's height if that is what was given, or else its speed, is less by this share."""
        jumps = {name: getattr(self, name) for name in ("jump_speed", "jump_height")}
        if set(jumps.values()) == {None}:
            jumps["jump_speed"] = USUAL_JUMP_SPEED
        jumps["air_jump_speed"] = self.air_jump_speed
        return self.model_copy(update={name: it * (1 - share) for name, it in jumps.items() if it})
