"""Progress of long work: a bar on a terminal or in a notebook, or if asked for, lines in a log."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from time import monotonic
from typing import Any

from . import _core

FIRST_SECONDS, REDRAW_SECONDS, LOG_SECONDS = 1.0, 0.1, 10.0
_BAR_CELLS = 24


class _Log:
    pause = LOG_SECONDS

    def show(self, line: str) -> None:
        print("swsearch:", line.strip(), file=sys.stderr, flush=True)

    def make_room(self) -> None:
        """For what the caller may print next."""

    def erase(self) -> None:
        pass


class _Terminal(_Log):
    pause = REDRAW_SECONDS
    _drawn = False

    def show(self, line: str) -> None:
        width = 80
        with suppress(OSError):
            width = os.get_terminal_size(sys.stderr.fileno()).columns or width
        self._drawn = True
        print(f"\r{line[: width - 1]}\033[K", end="", file=sys.stderr, flush=True)

    def erase(self) -> None:
        if self._drawn:
            print("\r\033[K", end="", file=sys.stderr, flush=True)
        self._drawn = False

    make_room = erase


class _Notebook(_Log):
    pause = REDRAW_SECONDS
    _output: Any = None

    def show(self, line: str) -> None:
        if self._output:
            self._output.update({"text/plain": line}, raw=True)
        else:
            display = sys.modules["IPython.display"].display
            self._output = display({"text/plain": line}, raw=True, display_id=True)

    def erase(self) -> None:
        if self._output:
            self.show("")


def _in_notebook() -> bool:
    if "IPython.display" not in sys.modules:
        return False
    return hasattr(sys.modules["IPython"].get_ipython(), "kernel")


def _in_worker() -> bool:
    """The bars of several threads or processes would draw over each other."""
    processes = sys.modules.get("multiprocessing")
    in_child = processes is not None and processes.parent_process() is not None
    return in_child or threading.current_thread() is not threading.main_thread()


def _screen(wanted: bool | None) -> _Log | None:
    if wanted not in (None, True, False):
        raise TypeError(f"`progress`: expected True, False or None, not {wanted!r}")
    if not wanted and (wanted is not None or _in_worker()):
        return None
    if _in_notebook():
        return _Notebook()
    with suppress(AttributeError, ValueError):  # there is no standard error, or it is closed
        if sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
            return _Terminal()
        return _Log() if wanted else None
    return None


def _amount(number: float) -> str:
    step = 0
    while number >= 1000 and step < 6:
        number, step = number / 1000, step + 1
    return f"{number:.1f} {' kMGTPE'[step]}" if step else f"{number:.0f} "


class Progress:
    """It shows nothing in its first second, and leaves nothing behind."""

    def __init__(self, wanted: bool | None) -> None:
        self.screen = _screen(wanted)
        self._due = monotonic() + FIRST_SECONDS
        self._phase = ("", monotonic(), 0.0)  # its unit, and when and where it was first seen

    def is_due(self) -> bool:
        return self.screen is not None and monotonic() >= self._due

    def show(self, unit: str, done: float, total: float) -> None:
        """A total of 0 is unknown."""
        if not (self.screen and self.is_due()):
            return
        now = monotonic()
        self._due = now + self.screen.pause
        if unit != self._phase[0] or done < self._phase[2]:
            self._phase = unit, now, done
        line = _amount(done) + unit
        if total > 0:
            share = min(done / total, 1)
            line = f"{int(100 * share):3}% [{'#' * int(share * _BAR_CELLS):.<{_BAR_CELLS}}]  {line}"
        if total > done > self._phase[2]:
            left = int((total - done) / (done - self._phase[2]) * (now - self._phase[1])) + 1
            line += f"  {left // 3600}:{left // 60 % 60:02}:{left % 60:02} left"
        try:
            self.screen.show(line)
        except (OSError, ValueError):  # a lost terminal must not end the work
            self.screen = None

    def make_room(self) -> None:
        if self.screen:
            with suppress(OSError, ValueError):
                self.screen.make_room()

    def close(self) -> None:
        screen, self.screen = self.screen, None
        if screen:
            with suppress(OSError, ValueError):
                screen.erase()


@contextmanager
def watching(wanted: bool | None) -> Iterator[None]:
    """Show the progress of the calls that this thread waits for in the library meanwhile."""
    progress, caller, ended = Progress(wanted), threading.get_ident(), threading.Event()
    if not progress.screen:
        yield
        return

    def watch() -> None:
        while not ended.wait(REDRAW_SECONDS):
            if state := _core.progress(caller):
                progress.show(*state)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()
        progress.close()
