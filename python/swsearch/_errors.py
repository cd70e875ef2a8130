"""The library's failures and messages. A word in backticks in them is a keyword argument."""

import errno
import logging
import os
import re
import sys
import warnings

from . import _core

_DETAIL = 2  # in sw_severity
_FILE_FAULT = re.compile(r"(.*?)(?:: line \d+)?: cannot [^:]*: ([^:;]+)(?:;.*)?", re.DOTALL)

# What messages call each temporary file that holds a caller's text, by its path.
LABELS: dict[str, str] = {}

_NO_KEYWORDS = {
    "`shards`": "`shard`: its count",
    "`query_shards`": "`query_shard`: its count",
    "`verify`": "sw-inspect --verify",
}


class Error(Exception):
    """Any failure of the library."""


class InputError(Error, ValueError):
    """Bad input, or a database that is damaged or needs a later version."""


class UsageError(Error, ValueError):
    """The options are wrong."""


class FileError(Error, OSError):
    """The system refused a read or a write. It has the `errno` and `filename` of the message."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        if match := _FILE_FAULT.fullmatch(text):
            self.filename, self.strerror = match.groups()
            self.errno = {os.strerror(code): code for code in errno.errorcode}.get(match[2])

    def __str__(self) -> str:
        return str(self.args[0])


class OutOfMemoryError(Error, MemoryError):
    """The host's memory or threads ran out."""


class DeviceError(Error, RuntimeError):
    """The requested device, or its memory, cannot be had."""


class ClosedError(Error, ValueError):
    """The object was closed or cancelled, or comes from before a fork."""


class SearchWarning(UserWarning):
    """What the programs print as a warning."""


def labelled(text: str) -> str:
    """In the caller's terms."""
    for theirs, ours in _NO_KEYWORDS.items():
        text = text.replace(theirs, ours)
    return re.sub(r"/dev/fd/\d+", lambda path: LABELS.get(path[0], path[0]), text)


def warn(text: str) -> None:
    """From the caller's own line."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(text, SearchWarning, stacklevel=level)


def _tell(severity: int, text: str) -> None:
    if severity == _DETAIL:
        logging.getLogger(__package__).info("%s", labelled(text))
    else:
        warn(labelled(text))


# In the order of sw_status.
_ERRORS: tuple[type[Error], ...] = (
    Error,
    InputError,
    InputError,
    FileError,
    UsageError,
    OutOfMemoryError,
    DeviceError,
    ClosedError,
)
_core.set_up(_tell, lambda status, text: _ERRORS[status](labelled(text)))
