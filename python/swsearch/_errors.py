"""The library's failures and messages. A word in backticks in them is a keyword argument."""

import logging
import sys
import warnings

from . import _core

_DETAIL = 2  # in sw_severity


class Error(Exception):
    """Any failure of the library."""


class InputError(Error, ValueError):
    """Bad input, or a database that is damaged or needs a later version."""


class UsageError(Error, ValueError):
    """The options are wrong."""


class FileError(Error, OSError):
    """The system refused a read or a write."""


class OutOfMemoryError(Error, MemoryError):
    """The host's memory or threads ran out."""


class DeviceError(Error, RuntimeError):
    """The requested device, or its memory, cannot be had."""


class ClosedError(Error, ValueError):
    """The object was closed or cancelled, or comes from before a fork."""


class SearchWarning(UserWarning):
    """What the programs print as a warning."""


def _tell(severity: int, text: str) -> None:
    if severity == _DETAIL:
        logging.getLogger(__package__).info("%s", text)
        return
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(text, SearchWarning, stacklevel=level)


# In the order of sw_status.
_core.set_up(
    _tell,
    (
        Error,
        InputError,
        InputError,
        FileError,
        UsageError,
        OutOfMemoryError,
        DeviceError,
        ClosedError,
    ),
)
