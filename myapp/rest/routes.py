"""Declaring routes. A handler's signature says what it takes and gives, for both validation and OpenAPI."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, TypedDict, TypeVar, Unpack, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, create_model
from sqlalchemy.orm import Session
from starlette.datastructures import Headers

from myapp.accounts.actors import Actor
from myapp.home import Installation
from myapp.rest.dialects import NATIVE, Dialect
from myapp.rest.uploads import Upload

Handler = TypeVar("Handler", bound=Callable[..., Any])
_RowId = Annotated[int, Field(ge=0, lt=2**63)]


class Input(BaseModel):
    """A request's body or query. A misspelt field is refused, not ignored."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class LenientInput(BaseModel):
    """The body or query of another system's client, which sends fields that mean nothing here."""

    model_config = ConfigDict(extra="ignore", populate_by_name=True)


class View(BaseModel):
    """A response. `model_validate` fills it from a database row."""

    model_config = ConfigDict(
        from_attributes=True, use_attribute_docstrings=True, json_schema_serialization_defaults_required=True
    )


@dataclass(frozen=True)
class Call:
    actor: Actor
    session: Session
    """Read-only in a GET; otherwise committed when the handler returns. The transaction, and with it SQLite's one
    write lock, begins at the first query, so do slow work before that."""
    installation: Installation
    headers: Headers

    def last_event_id(self, default: int = 0) -> int:
        """For a stream whose events are numbered. Anything but a number counts as no header."""
        seen = self.headers.get("last-event-id", "")
        return int(seen) if seen.isascii() and seen.isdigit() and len(seen) < 19 else default


class Documented(TypedDict, total=False):
    """What a signature cannot tell the OpenAPI document."""

    headers: tuple[str, ...]
    """The optional request headers that the handler reads."""
    event_data: type[BaseModel]
    """What a stream's events hold."""


class Endpoint:
    """A handler takes `call`, the path's parameters, and optionally `query` (an Input) and `body`.

    A body is an Input, bytes or an Upload. The handler returns a View, None for 204, or a Starlette response such as
    an EventStream. Outside the platform's own dialect, which OpenAPI describes, it may also return a dict.
    """

    def __init__(
        self, method: str, path: str, router: "Router", handler: Callable[..., Any], status: int, documented: Documented
    ) -> None:
        self.method, self.path, self.handler, self.documented = method, path, handler, documented
        self.tag, self.dialect = router.tag, router.dialect
        hints = get_type_hints(handler, include_extras=True)
        self.is_public = isinstance(router, PublicRouter)
        self.is_busy = isinstance(router, BusyRouter)
        self.never_waits = router.never_waits if isinstance(router, BusyRouter) else lambda _: False
        if not self.is_public:
            del hints["call"]
        self.returns: Any = hints.pop("return")
        self.status = 204 if self.returns is type(None) else status
        self.query: type[BaseModel] = hints.pop("query", Input if self.dialect is NATIVE else LenientInput)
        self.body: type[BaseModel] | type[bytes] | type[Upload] | None = hints.pop("body", None)
        if set(hints) != set(re.findall(r"\{(\w+)", path)):
            raise TypeError(f"{handler.__name__} takes {sorted(hints)}, which are not the parameters of {path}")
        fields: dict[str, Any] = {name: (_RowId if hint is int else hint, ...) for name, hint in hints.items()}
        self.path_parameters: type[BaseModel] = create_model("Path", **fields)


class Router:
    """A subject's routes, below their dialect's prefix. All of them need a signed-in user."""

    def __init__(self, tag: str, dialect: Dialect = NATIVE) -> None:
        self.tag, self.dialect = tag, dialect
        self.endpoints: list[Endpoint] = []

    def get(self, path: str, **documented: Unpack[Documented]) -> Callable[[Handler], Handler]:
        return self._register("GET", path, 200, documented)

    def post(self, path: str, *, status: int = 200, **documented: Unpack[Documented]) -> Callable[[Handler], Handler]:
        return self._register("POST", path, status, documented)

    def put(self, path: str, *, status: int = 200) -> Callable[[Handler], Handler]:
        return self._register("PUT", path, status, {})

    def patch(self, path: str) -> Callable[[Handler], Handler]:
        return self._register("PATCH", path, 200, {})

    def delete(self, path: str) -> Callable[[Handler], Handler]:
        return self._register("DELETE", path, 200, {})

    def _register(self, method: str, path: str, status: int, documented: Documented) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            self.endpoints.append(Endpoint(method, self.dialect.prefix + path, self, handler, status, documented))
            return handler

        return register


class BusyRouter(Router):
    """Routes that only read, and that programs call all the time.

    They are matched first, have threads of their own, and their callers' tokens are remembered.
    """

    def __init__(self, tag: str, *, never_waits: Callable[[Installation], bool]) -> None:
        """Where a handler waits for no other server, a small request is spared the way to a thread and back."""
        super().__init__(tag)
        self.never_waits = never_waits


class PublicRouter(Router):
    """Routes that answer anyone. Their handlers take nothing, so they can tell nothing of the installation."""
