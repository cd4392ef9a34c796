"""A project's databases and buckets."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any, Self
from uuid import UUID

from cubeyard.client.datasets import Datasets, DatasetVersion
from cubeyard.client.errors import InvalidInputError
from cubeyard.client.operations import Operation
from cubeyard.client.records import Field, Instant, Project, Record, addressable
from cubeyard.client.source_urls import parse_source_url
from cubeyard.client.transport import Json

_PATIENCE_SECONDS = 90
"""The server may wait for a source to connect, and then for its answer."""
_READERS: dict[str, Callable[[str], Any]] = {
    "integer": int,
    "float": float,
    "decimal": Decimal,
    "boolean": lambda text: text in ("true", "1"),
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "timestamp": datetime.fromisoformat,
    "json": json.loads,
    "binary": bytes.fromhex,
}


@dataclass(frozen=True)
class QueryResult:
    columns: list[str]
    rows: list[tuple[Any, ...]]
    is_complete: bool
    """False if there are more rows, or a value was shortened. `notes` says which."""
    notes: list[str]


class Source(Record):
    name = Field[str]()
    kind = Field[str]()
    description = Field[str]()
    address = Field[Json]()
    has_password = Field[bool]()
    updated_at = Instant[datetime]()

    @property
    def url(self) -> str:
        return self._project.page("sources", self.name)

    def check(self) -> str:
        """Connects, and says to what. Raises an InvalidInputError that names the cause."""
        return _verdict(self._ask("POST", "check"))

    def tables(self, search: str = "") -> list[Json]:
        """Up to 1,000, or a bucket's table files."""
        return list(self._ask("GET", "tables", params={"search": search})["items"])

    def table(self, name: str) -> Json:
        """With its `owner`, `description` and `columns`."""
        return self._ask("GET", "table", params={"table": name})

    def describe(
        self,
        table: str,
        *,
        owner: str | None = None,
        description: str | None = None,
        columns: Mapping[str, str] | None = None,
    ) -> Json:
        """Kept by Cubeyard: the source is not changed."""
        notes = {"table": table, "owner": owner, "description": description, "columns": dict(columns or {})}
        return self._ask("PATCH", "table", json=notes)

    def query(
        self,
        sql: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        max_rows: int = 1000,
        max_seconds: int = 30,
        options: Mapping[str, Any] | None = None,
    ) -> QueryResult:
        """The first rows, as Python values. `parameters` fill its `:name`s. Ctrl-C cancels it."""
        limits = {"max_rows": max_rows, "max_seconds": max_seconds}
        started = self._start("queries", parameters, options, sql=sql, **limits)
        try:
            result = started.wait(progress=False)
        except KeyboardInterrupt:
            started.cancel()
            raise
        types = [column["type"] for column in result["columns"]]
        rows = [tuple(map(_value, types, row)) for row in result["rows"]]
        return QueryResult([each["name"] for each in result["columns"]], rows, result["is_complete"], result["notes"])

    def copy(
        self,
        dataset: str,
        *,
        table: str | None = None,
        sql: str | None = None,
        parameters: Mapping[str, Any] | None = None,
        description: str = "",
        options: Mapping[str, Any] | None = None,
        progress: bool | None = None,
    ) -> DatasetVersion:
        """Save all rows of a table or a query as a new version, and wait for it."""
        rows = {"table": table, "sql": sql}
        started = self._start("copies", parameters, options, dataset=dataset, description=description, **rows)
        return Datasets(self._project).version(started.wait(progress=progress)["dataset"])

    def update(
        self,
        *,
        address: str | Mapping[str, Any] | None = None,
        password: str | None = None,
        description: str | None = None,
    ) -> Self:
        """A new address needs the password again."""
        login = {"password": password} if address is None else _login(address, password)
        self._view = self._connection.send("PATCH", self._route, json={**login, "description": description})
        return self

    def delete(self) -> None:
        self._connection.send("DELETE", self._route)

    def __repr__(self) -> str:
        return f"Source({self.name!r}, kind={self.kind!r}, place={self._view['place']!r})"

    @property
    def _route(self) -> str:
        return self._project.path("sources", self.name)

    def _ask(self, method: str, below: str, **options: Any) -> Json:
        route = f"{self._route}/{below}"
        return self._connection.send(method, route, repeatable=True, patience=_PATIENCE_SECONDS, **options)

    def _start(
        self, below: str, parameters: Mapping[str, Any] | None, options: Mapping[str, Any] | None, **body: Any
    ) -> Operation:
        spelled = {
            name: str(value) if isinstance(value, date | time | Decimal | UUID) else value
            for name, value in (parameters or {}).items()
        }
        body |= {"parameters": spelled, "options": dict(options or {})}
        return Operation(self._project, self._connection.send("POST", f"{self._route}/{below}", json=body))


class Sources:
    def __init__(self, project: Project) -> None:
        self._project, self._connection = project, project.connection

    def add(
        self,
        name: str,
        address: str | Mapping[str, Any],
        *,
        password: str | None = None,
        description: str = "",
        check: bool = True,
    ) -> Source:
        """`address` is a URL such as postgresql://reader@db.example.org/shop, or the API's fields.

        With `check`, one that cannot be reached is refused with the cause.
        """
        login = _login(address, password)
        if check:
            route = self._project.path("source-checks")
            _verdict(self._connection.send("POST", route, repeatable=True, patience=_PATIENCE_SECONDS, json=login))
        body = {"name": name, "description": description, **login, "password": login["password"] or ""}
        return Source(self._project, self._connection.send("POST", self._project.path("sources"), json=body))

    def get(self, name: str) -> Source:
        return Source(self._project, self._connection.get(self._project.path("sources", addressable("source", name))))

    def list(self) -> Sequence[Source]:
        """Oldest first."""
        return self._project.listing(Source, self._project.path("sources"))


def _login(address: str | Mapping[str, Any], password: str | None) -> Json:
    try:
        fields, in_url = parse_source_url(address) if isinstance(address, str) else (dict(address), None)
    except ValueError as error:
        raise InvalidInputError(str(error)) from None
    return {"address": fields, "password": in_url if password is None else password}


def _verdict(check: Json) -> str:
    if not check["ok"]:
        raise InvalidInputError(check["message"])
    return str(check["message"])


def _value(type_: str, text: str | None) -> Any:
    """What Python has no value for, such as the date `infinity`, stays text."""
    with suppress(ValueError):
        return _READERS[type_](text) if text is not None and type_ in _READERS else text
    return text
