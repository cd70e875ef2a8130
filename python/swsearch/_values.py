"""Python's values as the library takes them. Each kind of option is a type with its converter."""

import numbers
import operator
import os
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from difflib import get_close_matches
from functools import cache
from tempfile import TemporaryFile
from typing import Annotated, Any, cast, get_type_hints

from ._errors import LABELS, UsageError

AnyPath = str | bytes | os.PathLike[str] | os.PathLike[bytes]


def text(value: str | bytes) -> bytes:
    if not isinstance(value, str | bytes):
        raise TypeError(f"expected a string, not {type(value).__name__}")
    return value.encode(errors="surrogateescape") if isinstance(value, str) else value


@contextmanager
def naming(argument: str) -> Iterator[None]:
    """Say which of the caller's arguments a failure is about."""
    try:
        yield
    except TypeError as error:
        raise TypeError(f"`{argument}`: {error}") from None
    except (ValueError, OverflowError) as error:
        raise UsageError(f"`{argument}`: {error}") from None


def _without_nul(value: bytes) -> bytes:
    if 0 in value:
        raise ValueError("it has a NUL character")
    return value


def _word(value: str | bytes) -> bytes:
    return _without_nul(text(value))


def _file(value: AnyPath) -> bytes:
    if not isinstance(value, str | bytes | os.PathLike):
        raise TypeError(f"expected a path, not {type(value).__name__}")
    return _without_nul(os.fsencode(value))


def _each_file(value: AnyPath | Iterable[AnyPath]) -> tuple[bytes, ...]:
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        return (_file(value),)
    return (_file(value),) if isinstance(value, os.PathLike) else tuple(map(_file, value))


def path(value: AnyPath, argument: str) -> bytes:
    with naming(argument):
        return _file(value)


def paths(value: AnyPath | Iterable[AnyPath], argument: str) -> tuple[bytes, ...]:
    with naming(argument):
        return _each_file(value)


def as_file(content: bytes, label: str, files: ExitStack) -> bytes:
    """The path of a file that lasts as long as `files`. Messages call it `label`."""
    file = files.enter_context(TemporaryFile())
    file.write(content)
    file.flush()
    name = f"/dev/fd/{file.fileno()}"
    LABELS[name] = label
    files.callback(LABELS.pop, name)
    return name.encode()


def _flag(value: object) -> bool:
    if value not in (True, False):
        raise TypeError(f"expected True or False, not {value!r}")
    return bool(value)


def _integer(value: int) -> int:
    if abs(operator.index(value)) >= 1 << 63:
        raise ValueError(f"{value} is out of range")
    return operator.index(value)


def _real(value: object) -> float:
    if not isinstance(value, numbers.Real | float):
        raise TypeError(f"expected a number, not {type(value).__name__}")
    return float(value)


def _percentage(value: float | str) -> float:
    if isinstance(value, str) and value.endswith("%"):
        return float(value[:-1])
    number = _real(value)
    if 0 < number < 1:
        raise ValueError(
            f'{value} is ambiguous as a percentage; give {100 * number:g}, or "{value}%"'
        )
    return number


def _size(value: int | str) -> int:
    if isinstance(value, str):
        match = re.fullmatch(r"([\d.]+)(?:([KMGT])(?:I?B)?|B)?", value.upper())
        if not match:
            raise ValueError(f"expected a size such as 512K, 64M or 2G, not {value!r}")
        value = int(float(match[1]) * 1024 ** " KMGT".index(match[2] or " "))
    if _integer(value) < 0:
        raise ValueError(f"{value} is negative")
    return _integer(value)


def _taxa(value: int | str | Iterable[int | str]) -> bytes:
    several = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return _word(",".join(map(str, several)))


def _shares(value: str | Iterable[float]) -> bytes:
    if not isinstance(value, Iterable):
        raise TypeError(f"expected shares such as (80, 10, 10), not {value!r}")
    return _word(value if isinstance(value, str) else ",".join(f"{_real(x):.9f}" for x in value))


def _id(value: Hashable) -> bytes:
    name = _word(str(value) if isinstance(value, numbers.Integral) else cast(str, value)).strip()
    if len(name.splitlines()) > 1:
        raise ValueError("an id holds a line break; give each id as a string of its own")
    if not name.startswith(b">") and len(name.split()) > 1:
        raise ValueError(
            f"{value!r} has a space, at which the id of a record ends; give its first word"
        )
    return name.removeprefix(b">")


def _ids(value: AnyPath | Iterable[Hashable]) -> bytes | list[bytes]:
    if isinstance(value, str | bytes | os.PathLike):
        return _file(value)
    # After "> ", commas and quotes are part of the id.
    return [b"> %s\n" % name for name in map(_id, value) if name]


def _files(value: AnyPath | Iterable[AnyPath]) -> tuple[bytes, ...]:
    if not (found := _each_file(value)):
        raise ValueError("expected the paths of one or more files")
    return found


def _shard(value: str | tuple[int, int]) -> dict[str, int]:
    parts = [int(part) for part in value.split("/")] if isinstance(value, str) else value
    if len(parts) != 2 or not 1 <= parts[0] <= parts[1]:
        raise ValueError(f"expected (I, N) or 'I/N', with I from 1 to N, not {value!r}")
    return {"": _integer(parts[0]), "s": _integer(parts[1])}


Flag = Annotated[bool | None, _flag]
Integer = Annotated[int | None, _integer]
Real = Annotated[float | None, _real]
Percentage = Annotated[float | str | None, _percentage]
Text = Annotated[str | None, _word]
Format = Annotated[int | str | None, lambda spec: _word(str(spec))]
Size = Annotated[int | str | None, _size]
File = Annotated[AnyPath | None, _file]
Files = Annotated[AnyPath | Iterable[AnyPath] | None, _files]
Taxa = Annotated[int | str | Iterable[int | str] | None, _taxa]
Ids = Annotated[AnyPath | Iterable[Hashable] | None, _ids]
Shares = Annotated[str | Iterable[float] | None, _shares]
Shard = Annotated[str | tuple[int, int] | None, _shard]


@cache
def converters(options: type) -> dict[str, Callable[[Any], object]]:
    hints = get_type_hints(options, include_extras=True)
    return {name: hint.__metadata__[0] for name, hint in hints.items()}


def convert(options: type, given: Mapping[str, object], files: ExitStack) -> dict[str, object]:
    """The fields to set. A converter gives a list for the lines of a file, and a dict for several
    fields, by the endings of their names."""
    known = converters(options)
    fields: dict[str, object] = {}
    for name, value in given.items():
        if name not in known:
            advice = "".join(f"; try `{near}`" for near in get_close_matches(name, known, 1))
            raise TypeError(f"`{name}` is not one of swsearch.{options.__name__}{advice}")
        if value is None:
            continue
        with naming(name):
            field = known[name](value)
        if isinstance(field, list):
            field = as_file(b"".join(field), f"the list `{name}`", files)
        for ending, each in (field if isinstance(field, dict) else {"": field}).items():
            fields[name + ending] = each
    return fields
