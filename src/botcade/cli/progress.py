"""A progress bar on a terminal's last line, below the results as they come.

Rich's would redraw itself round every result, which takes as long as checking a small level.
"""

import shutil
import sys
import time

BAR = 30  # characters
SETTLING = 2.0  # seconds before the time left is worth a guess


class ProgressBar:
    """Shows nothing unless standard error is a terminal."""

    def __init__(self, afterwards: str = "") -> None:
        self._afterwards, self._shown = afterwards, ""
        self._room = (shutil.get_terminal_size().columns - 1) * sys.stderr.isatty()
        self._first_done = 0.0  # Time is counted from then, as the first may have had to compile.

    def show(self, done: int, total: int) -> None:
        if done <= 1:
            self._first_done = time.monotonic()
        text = f"{'#' * (BAR * done // total):.<{BAR}} {done:,} of {total:,}"
        if (seconds := time.monotonic() - self._first_done) > SETTLING:
            minutes, rest = divmod(round(seconds * (total - done) / (done - 1)), 60)
            text += f", {minutes}:{rest:02} left"
        self._write(self._afterwards if done == total else text * (total > 1))

    def clear(self) -> None:
        self._write("")

    def _write(self, text: str) -> None:
        text = text[: self._room]
        if text or self._shown:
            print(text.ljust(len(self._shown)), end="\r", file=sys.stderr, flush=True)
        self._shown = text
