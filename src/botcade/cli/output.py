"""Printing results, for people and for programs."""

import json
import logging
import math
import sys
from collections.abc import Iterable, Sequence
from typing import Any

COMPILING = "Compiling, which takes some seconds; later runs will reuse it."
PAUSE = 15  # seconds without compiling, after which more of it is announced again


class _CompileNotice(logging.Handler):
    _last = -math.inf

    def emit(self, record: logging.LogRecord) -> None:
        if record.created - self._last > PAUSE:
            print(COMPILING, file=sys.stderr, flush=True)
        self._last = record.created


def announce_compiling() -> None:
    log = logging.getLogger("botcade.compiling")
    log.setLevel(logging.INFO)
    log.propagate = False
    log.addHandler(_CompileNotice())


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(_finite(result)), flush=True)


def number(value: float) -> str:
    """Three significant figures, or all of a larger number's whole part."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def metrics_line(metrics: dict[str, float]) -> str:
    return ", ".join(f"{name} {number(value)}" for name, value in metrics.items())


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]], title: str = "") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    columns = (Column(header, overflow="fold") for header in headers)
    table = Table(*columns, title=title, title_justify="left", box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*row)
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 160
    console.print(table)
