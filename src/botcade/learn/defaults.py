"""How a game is best trained when the user does not say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from botcade.learn.dagger import Expert
from botcade.learn.policy import Policy
from botcade.learn.validation import Validation


@dataclass(frozen=True)
class MethodDefaults:
    options: Mapping[str, Any] = field(default_factory=dict)
    observation: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)  # where the user chose none
    training: Mapping[str, Any] = field(default_factory=dict)  # changes to the game's `Training`


@dataclass(frozen=True)
class Training:
    method: str = "neat"
    generations: int = 300
    episodes: int = 1  # for each candidate, each generation
    most_episodes: int = 0  # to which they rise while luck decides which candidates come first
    stops_early: bool = True  # on a plateau, unless the user asks for a number of generations
    patience: int = 0  # generations of evolution with no gain that make a plateau; 0: none do
    # An episode's length at first. It doubles, up to the game's `max_steps`, whenever the best
    # candidate has `succeeded` in all of its own. None: `max_steps` from the start.
    first_steps: int | None = None
    validation: Validation = field(default_factory=Validation)
    # Changes of settings under which the game's rare hard moments are common. Candidates play as
    # many episodes again with each, and so does a champion at the start of its validation.
    variants: Sequence[Mapping[str, Any]] = ()
    # Settings for the candidates' episodes that speed up learning, such as longer steps.
    shortcuts: Mapping[str, Any] = field(default_factory=dict)
    methods: Mapping[str, MethodDefaults] = field(default_factory=dict)
    # For an observation that a dense network does not suit, the family of networks that does.
    networks: Mapping[str, type[Policy]] = field(default_factory=dict)
    expert: Expert | None = None  # for DAgger
