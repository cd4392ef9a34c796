"""What the objects that stand for the server's things have in common."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any, Generic, Self, TypeVar, cast, overload
from urllib.parse import urlencode

from cubeyard.client.connection import Connection
from cubeyard.client.errors import NotFoundError, UnreachableError
from cubeyard.client.transport import ANSWER_SECONDS, Json, path_of

Value = TypeVar("Value")
_PAGE = 100
_SHOWN = 20
_LAST_LOOK_SECONDS = 2


@dataclass(frozen=True)
class Project:
    connection: Connection
    name: str

    def path(self, *parts: object) -> str:
        return path_of("projects", self.name, *parts)

    def page(self, *parts: object, **query: object) -> str:
        """An address in the studio."""
        return self.connection.transport.public_url + self.path(*parts) + (f"?{urlencode(query)}" if query else "")

    def listing(self, make: Callable[["Project", Json], Value], route: str, /, **query: Any) -> Sequence[Value]:
        return _Listing(partial(self.connection.get, route, **query), partial(make, self))


class Record:
    """Holds the server's last answer about one thing. Fields that a newer server adds do no harm."""

    def __init__(self, project: Project, view: Json) -> None:
        self._project, self._connection, self._view = project, project.connection, view

    def __eq__(self, other: object) -> bool:
        """They stand for the same thing, whenever each was read."""
        return type(other) is type(self) and other._identity() == self._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> object:
        return self._connection.transport.first_url, self._view["id"]

    def _look(self, route: str, until: float) -> Self:
        """A refresh that, for a server that is away, does not wait much past `until`."""
        patience = min(max(until - time.monotonic(), _LAST_LOOK_SECONDS), ANSWER_SECONDS)
        try:
            self._view = self._connection.send("GET", route, repeatable=True, until=until, patience=patience)
        except UnreachableError:
            if time.monotonic() < until:
                raise
        return self


class Field(Generic[Value]):
    """An attribute of a record, which cannot be set."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    @overload
    def __get__(self, record: None, owner: type) -> Self: ...
    @overload
    def __get__(self, record: Record, owner: type) -> Value: ...
    def __get__(self, record: Record | None, owner: type) -> Any:
        return self if record is None else self._read(record._view[self._name])

    def __set__(self, record: Record, value: object) -> None:
        raise AttributeError(f"{self._name} is what the server said, and cannot be set.")

    def _read(self, value: Any) -> Any:
        return value


class Instant(Field[Value]):
    def _read(self, value: Any) -> Any:
        return value and datetime.fromisoformat(value)


def addressable(what: str, name: str) -> str:
    """Nothing has a name that would lead to another route."""
    if name in ("", ".", "..") or "/" in name:
        raise NotFoundError(f"There is no {what} {name!r}.")
    return name


class _Listing(Sequence[Value]):
    """Reads the first page at once, and the others when they are needed."""

    def __init__(self, read_page: Callable[..., Json], make: Callable[[Json], Value]) -> None:
        self._read_page, self._make = read_page, make
        self._read: list[Value] = []
        self._cursor = self._add_page(None)

    def _add_page(self, cursor: str | None) -> str | None:
        page = self._read_page(limit=_PAGE, cursor=cursor)
        self._read += map(self._make, page["items"])
        return cast(str | None, page["next_cursor"])

    def _reach(self, count: int | None) -> None:
        while self._cursor is not None and (count is None or len(self._read) < count):
            self._cursor = self._add_page(self._cursor)

    @overload
    def __getitem__(self, index: int) -> Value: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Value]: ...
    def __getitem__(self, index: int | slice) -> Value | Sequence[Value]:
        if isinstance(index, slice):
            is_from_start = min(index.start or 0, index.stop or 0, index.step or 0) >= 0
            self._reach(index.stop if is_from_start else None)
        else:
            self._reach(index + 1 if index >= 0 else None)
        return self._read[index]

    def __len__(self) -> int:
        self._reach(None)
        return len(self._read)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | _Listing) and list(self) == list(other)

    def __bool__(self) -> bool:
        return bool(self._read)

    def __repr__(self) -> str:
        first = self[: _SHOWN + 1]
        return "[" + ",\n ".join([*map(repr, first[:_SHOWN]), *["..."] * len(first[_SHOWN:])]) + "]"
