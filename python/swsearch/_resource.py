"""What databases, searchers and searches share."""

from contextlib import AbstractContextManager
from threading import RLock
from typing import TYPE_CHECKING, NoReturn

from . import _core

if TYPE_CHECKING:
    from typing_extensions import Self


class Resource:
    def __init__(self, handle: _core.Handle) -> None:
        self._handle = handle
        self._lock = RLock()

    def _turn(self) -> AbstractContextManager[object]:
        """The check comes first, because after a fork the lock may be held by no thread."""
        self._handle.check()
        return self._lock

    def close(self) -> None:
        """Release it, and cancel what it is doing. Any thread may call this, any time."""
        self._handle.close()

    def __enter__(self) -> "Self":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} cannot be copied; open one in each process")
