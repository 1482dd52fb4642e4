"""`botcade.check`: can this game, or these levels, be won?"""

import itertools
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, get_args

import numpy as np

from botcade.api.executors import WorkersSpec, open_workers
from botcade.api.registry import Changes, GameSpec, find_game, level_sources, merge_changes
from botcade.api.replays import Recording
from botcade.core import rng
from botcade.core.errors import InputError, unknown, whole_number
from botcade.core.files import PathLike, check_target
from botcade.core.game import Settings, class_made_by
from botcade.core.settings import parse_assignments, parse_value, resolve_settings
from botcade.core.verdict import Verdict
from botcade.games.entry import Entry

SWEEP_POINTS = 30
MAX_SWEEP = 10_000
REPORT_SUFFIXES = (".html", ".png")


class _Task(NamedTuple):
    """What all the levels of one call share."""

    kind: type[Entry]
    nodes: int | None
    seed: int
    keep_going: bool  # after a level that cannot be read
    in_full: bool  # the details will be shown, so the workers may as well find them all

    def __reduce__(self) -> tuple[Any, ...]:
        """A game file's class cannot be imported, but says how it is made."""
        return _task_for, (self.kind.made_by or self.kind, *self[1:])


def _task_for(kind: Any, *rest: Any) -> _Task:
    return _Task(class_made_by(kind), *rest)


def check(
    game: GameSpec,
    level: Any = None,
    *,
    levels: Iterable[Any] | None = None,
    nodes: int | None = None,
    sweep: Mapping[str, Any] | Iterable[str] | None = None,
    report: PathLike | None = None,
    replays: PathLike | None = None,
    rules: PathLike | None = None,
    set: Changes = None,
    seed: int = 0,
    workers: WorkersSpec = None,
    cluster: str | None = None,
    on_verdict: Callable[[Verdict], None] | None = None,
    on_progress: Callable[[int, int], None] | None = None,
    **settings: Any,
) -> Any:
    """A `Verdict` on one `level` or on the rules; a list of them for a folder, `levels` or a sweep.

    In a list, a level that cannot be read gets the verdict "error" and the rest are still
    checked. `sweep` maps one or two settings to (low, high) or (low, high, points). `replays` is a
    folder in which to save each route, and the way into each trap. `on_progress` is told how many
    are done, and of how many.
    """
    kind, changes, seed = find_game(game), merge_changes(set, settings), rng.check_seed(seed)
    if nodes is not None:
        nodes = whole_number("nodes", nodes, 1, 2**40)
    if report is not None and Path(report).suffix.lower() not in REPORT_SUFFIXES:
        raise InputError(f"{report}: a report's name must end in {' or '.join(REPORT_SUFFIXES)}")
    if level is None and levels is None:
        level = getattr(kind, "default_level", None)
    if levels is None and isinstance(level, list | tuple) and any(map(_is_whole_level, level)):
        level, levels = None, level
    if isinstance(levels, str | os.PathLike):
        levels = [levels]
    given = [*([] if level is None else [level]), *(() if levels is None else levels)]
    sources = [source for each in given for source in level_sources(kind, each)]
    if levels is not None and not sources:
        return []
    write_report = kind.write_check_report
    if report is not None:
        check_target(report, inputs=[rules, *sources, *kind.inputs])
        if write_report is None:
            raise InputError(f"{kind.name} has no report for its checks")
    points = (
        _sweep_points(resolve_settings(kind, kind.presets, rules, changes), sweep)
        if sweep
        else [{}]
    )
    many = bool(sweep) or levels is not None or (_is_file_or_folder(level) and Path(level).is_dir())
    variants = [
        (resolve_settings(kind, kind.presets, rules, changes | point), point) for point in points
    ]
    kind.check_settings(variants[0][0], sources)
    task = _Task(kind, nodes, seed, many, in_full=on_verdict is not None or report is not None)
    verdicts: list[Verdict] = []
    names: Counter[str] = Counter()
    total = max(1, len(sources)) * len(variants)
    if on_progress is not None:
        on_progress(0, total)
    with open_workers(workers, cluster) as pool:
        # Workers elsewhere may not have the files.
        read = _level if pool.remote else lambda *given: None
        jobs = (
            (task, source, settings.model_dump(), point, read(kind, source, settings))
            for source in sources or [None]
            for settings, point in variants
        )
        for verdict in pool.for_game(kind).map(_judge, jobs):
            verdict.write_report = write_report
            verdicts.append(verdict)
            if replays is not None:
                _save_replays(verdict, Path(replays), kind.name, names)
            if on_verdict is not None:
                on_verdict(verdict)
            if on_progress is not None:
                on_progress(len(verdicts), total)
    if report is not None and write_report:
        write_report(verdicts, Path(report))
    return verdicts if many else verdicts[0]


def _save_replays(verdict: Verdict, folder: Path, game: str, names: Counter[str]) -> None:
    """As LEVEL.route.json and the like. `names` counts those that are taken."""
    level = re.sub(r"\.\w+(?=#|$)", "", Path(verdict.level or game).name)
    parts = [level, *(f"{key}={value}" for key, value in verdict.swept.items())]
    name = re.sub(r"[^\w.=+-]", "-", "-".join(parts))[:150]
    names[name.lower()] += 1
    if names[name.lower()] > 1:
        name += f"~{names[name.lower()]}"
    for what, replay in {"route": verdict.replay, **verdict.replays}.items():
        if replay is not None:
            replay.save(folder / f"{name}.{what}.json")


def _is_file_or_folder(level: Any) -> bool:
    return isinstance(level, str | os.PathLike) and os.path.exists(level)  # noqa: PTH110


def _is_whole_level(item: Any) -> bool:
    """Whether a list's item is a level, and not one row of one."""
    has_lines = isinstance(item, str) and "\n" in item.strip()
    return has_lines or isinstance(item, os.PathLike) or _is_file_or_folder(item)


def _level(kind: type[Entry], source: Any, settings: Settings) -> Any:
    """The level, or the error in reading it."""
    try:
        return None if source is None else kind.read_level(source, settings)
    except InputError as error:
        return error


def _judge(
    task: _Task, source: Any, values: dict[str, Any], swept: dict[str, Any], level: Any
) -> Verdict:
    """`level` is None unless it has been read already."""
    kind, settings = task.kind, task.kind.settings_type(**values)
    is_name = isinstance(source, os.PathLike) or (isinstance(source, str) and "\n" not in source)
    try:
        level = _level(kind, source, settings) if level is None else level
        if isinstance(level, InputError):
            raise level
        game = kind(settings, level)
        verdict = game.check(task.nodes, task.seed)
        verdict.game, verdict.swept = verdict.game or game, swept
        if verdict.replay is not None:
            verdict.replay = Recording.on(verdict.game, verdict.replay)
        verdict.replays = {
            name: Recording.on(verdict.game, replay) for name, replay in verdict.replays.items()
        }
        if task.in_full:
            verdict.complete()
    except InputError as error:
        if not task.keep_going:
            raise
        is_named = not is_name or Path(source).name.partition("#")[0] in str(error)
        reason = str(error) if is_named else f"{source}: {error}"
        verdict = Verdict("error", reason=reason, swept=swept)
    verdict.level = str(source) if is_name else None
    return verdict


def _sweep_points(base: Settings, sweep: Mapping[str, Any] | Iterable[str]) -> list[dict[str, Any]]:
    if not isinstance(sweep, Mapping):
        texts = parse_assignments([sweep] if isinstance(sweep, str) else sweep, "--sweep", str)
        sweep = {
            key: [parse_value(part) for part in text.split(":")] for key, text in texts.items()
        }
    if len(sweep) > 2:
        raise InputError("a sweep varies one or two settings")
    axes = {key.lower(): _sweep_values(base, key.lower(), span) for key, span in sweep.items()}
    if np.prod([len(values) for values in axes.values()]) > MAX_SWEEP:
        raise InputError(f"a sweep may have at most {MAX_SWEEP:,} points")
    return [dict(zip(axes, point, strict=True)) for point in itertools.product(*axes.values())]


def _sweep_values(base: Settings, key: str, bounds: Any) -> list[Any]:
    fields = type(base).model_fields
    if key not in fields:
        raise InputError(f"--sweep: {unknown('setting', key, fields)}")
    value = getattr(base, key)
    if isinstance(value, tuple) and value:  # Such a setting may also take one number.
        value = value[0]
    if isinstance(value, str | bool | list | tuple):
        raise InputError(f"--sweep {key}: that setting is not a number")
    try:
        low, high, points = (*bounds, SWEEP_POINTS)[:3]
        if len(bounds) > 3 or not -1e18 < low <= high < 1e18:
            raise ValueError
    except (TypeError, ValueError):
        raise InputError(
            f"--sweep {key}: write it as {key}=LOW:HIGH or {key}=LOW:HIGH:POINTS"
        ) from None
    values = np.linspace(low, high, whole_number("a sweep's points", points, 1, MAX_SWEEP))
    annotation = fields[key].annotation
    whole = float not in (annotation, *get_args(annotation))
    return np.unique(values.round().astype(int) if whole else values.round(6)).tolist()
