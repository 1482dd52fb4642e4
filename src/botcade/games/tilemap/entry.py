"""The tile-map platformer's level files, bots, checker and training."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from botcade.core.bot import Bot, Situation, keep_action
from botcade.core.errors import InputError
from botcade.core.types import Array
from botcade.core.verdict import Verdict
from botcade.games.entry import Entry
from botcade.games.tilemap import checker, routes
from botcade.games.tilemap.bound import Bound
from botcade.games.tilemap.drafts import no_legend
from botcade.games.tilemap.exploring import Explorer
from botcade.games.tilemap.game import Tilemap
from botcade.games.tilemap.levels import level_from
from botcade.games.tilemap.rules import bodies
from botcade.games.tilemap.settings import TilemapSettings
from botcade.learn.defaults import Training
from botcade.learn.validation import Validation
from botcade.nav.maps import reading
from botcade.nav.maps.pieces import Piece

if TYPE_CHECKING:
    from botcade.show.view import View

DRAFTED_MAPS = 200  # that are read for a first legend


def _write_report(verdicts: list[Verdict], path: Path) -> None:
    from botcade.games.tilemap.report import write_report

    write_report(verdicts, path)


def _follow_route(batch: Situation) -> int:
    route = batch.game.route
    batch.episodes.actions[:] = route[batch.tick] if batch.tick < len(route) else 0
    return 1 if batch.tick < len(route) else batch.game.max_steps


class TilemapEntry(Tilemap, Entry):
    summary = "Your own platformer: your Tiled, LDtk or text level, under your physics"
    bots: ClassVar[Mapping[str, str]] = {
        "random": "presses buttons at random",
        "route": "plays the route that `check` finds, or stands still if it finds none",
    }
    featured_bot = "route"
    level_suffixes = reading.SUFFIXES
    write_check_report = staticmethod(_write_report)

    @property
    def training(self) -> Training:  # type: ignore[override]
        # There is no chance in the rules, so one episode says all about a level.
        levels = len(self.given_levels)
        validation = Validation(levels, compared_on=levels) if levels else Validation(50)
        return Training(episodes=min(levels, 8) or 4, validation=validation)

    @classmethod
    def levels_in(cls, source: Any) -> list[Any]:
        return reading.maps_in(source) if isinstance(source, Path) else [source]

    @classmethod
    def check_settings(cls, settings: TilemapSettings, sources: Sequence[Any]) -> None:
        if settings.legend or len(sources) < 2:
            return
        pieces: list[Piece] = []
        for source in sources[:DRAFTED_MAPS]:
            with suppress(InputError):  # It will be named once there is a legend.
                pieces += reading.read_map(source).pieces
        if pieces:
            raise no_legend(f"{len(sources):,} levels", pieces)

    @classmethod
    def read_level(cls, source: Any, settings: TilemapSettings) -> dict[str, Any]:
        return level_from(reading.read_map(source, settings.tile_size), settings)

    @cached_property
    def route(self) -> Array:
        """The actions [step, :] of a way to win; none if none is found."""
        explorer = Explorer(self, checker.default_nodes(self), 0)
        for halvings in range(checker.GRAINS):
            if (route := routes.find_route(explorer, halvings)) is not None:
                return route
            if routes.is_refuted(self, Bound(self.rules, bodies(explorer.start))):
                break
        return np.zeros((0, self.actions.width))

    def make_bot(self, name: str) -> Bot:
        return (
            Bot(keep_action, 0, plan=_follow_route) if name == "route" else super().make_bot(name)
        )

    def check(self, nodes: int | None, seed: int) -> Verdict:
        return checker.check(self.for_episode(0, seed), nodes, seed)

    def view(self) -> "View":
        from botcade.games.tilemap.view import TilemapView

        return TilemapView(self)
