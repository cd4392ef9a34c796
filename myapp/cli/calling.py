"""Calls a route's handler: here on the home folder, or over HTTP on a server. So each verb is written once."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar, cast
from urllib.parse import quote

from pydantic import BaseModel, ValidationError
from starlette.datastructures import Headers

from cubeyard.client.connection import RECONNECT_SECONDS, Connection
from cubeyard.client.transport import ANSWER_SECONDS
from cubeyard.workflow.problems import InvalidDocumentError
from myapp.accounts.actors import home_admin
from myapp.cli.runs.gateway import ServerError
from myapp.cli.runs.over_http import HttpGateway
from myapp.cli.runs.text import remark
from myapp.errors import InvalidInputError, RefusedError
from myapp.home import Installation, open_home
from myapp.rest import Call, Page, PageQuery, Upload
from myapp.rest.routes import Endpoint
from myapp.settings import load_settings

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")
Model = TypeVar("Model", bound=BaseModel)
PAGE = 1000


def _endpoint_of(handler: Callable[..., object]) -> Endpoint:
    """A handler's module has its `router`."""
    endpoints: list[Endpoint] = sys.modules[handler.__module__].router.endpoints
    return next(each for each in endpoints if each.handler is handler)


class AtHome:
    def __init__(self, installation: Installation) -> None:
        self.installation = installation
        with installation.database.read() as session:
            self.actor = home_admin(session)

    def call(
        self, handler: Callable[Concatenate[Call, Arguments], Answer], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Answer:
        database = self.installation.database
        with database.read() if _endpoint_of(handler).method == "GET" else database.write() as session:
            return handler(Call(self.actor, session, self.installation, Headers()), *args, **kwargs)

    def close(self) -> None:
        self.installation.close()


class OnServer(HttpGateway):
    patience: float = ANSWER_SECONDS

    def call(
        self, handler: Callable[Concatenate[Call, Arguments], Answer], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Answer:
        given = inspect.signature(handler).bind(None, *args, **kwargs).arguments
        return cast(Answer, self._send(_endpoint_of(handler), given))

    def download(self, path: str, query: dict[str, str], target: Path) -> None:
        """Raises the client's errors."""
        Connection(self._transport, RECONNECT_SECONDS, remark).download(path, query, target)

    def put(self, path: str, query: dict[str, str], content: bytes) -> None:
        """Again after a lost connection. Raises the client's errors."""
        connection = Connection(self._transport, RECONNECT_SECONDS, remark)
        connection.send("PUT", path, repeatable=True, params=query, content=content)

    def _send(self, endpoint: Endpoint, given: dict[str, Any]) -> object:
        steps = {name: quote(str(given[name]), safe="") for name in endpoint.path_parameters.model_fields}
        path = endpoint.path.removeprefix("/api/v1").format_map(steps)
        options: dict[str, Any] = {}
        if "query" in given:
            options["params"] = given["query"].model_dump(mode="json", exclude_none=True)
        if (body := given.get("body")) is not None:
            if isinstance(body, bytes | Upload):
                options["content"] = body
            else:  # a route may tell what was left out from what is null
                options["json"] = body.model_dump(
                    mode="json", include=body.model_fields_set, exclude_unset=endpoint.method == "PATCH"
                )
        answer = self._json(endpoint.method, path, patience=self.patience, **options)
        return None if endpoint.status == 204 else endpoint.returns.model_validate(answer)


Routes = AtHome | OnServer


@contextmanager
def routes() -> Iterator[Routes]:
    """Also reports refusals, since these may quote a user's text."""
    try:
        settings = load_settings()
        token = settings.token.get_secret_value().strip() if settings.token else ""
        opened: Routes = OnServer(settings.url, token) if settings.url else AtHome(open_home(settings))
        with closing(opened):
            yield opened
    except (RefusedError, InvalidDocumentError, ServerError) as error:
        remark(*str(error).split("\n"))
        raise SystemExit(1 if isinstance(error, ServerError) else 2) from None


def checked(model: type[Model], **fields: Any) -> Model:
    """Its refusal repeats no value, since one may be a credential."""
    try:
        return model(**fields)
    except ValidationError as error:
        lines = (f"{each['loc'][0]}: {each['msg']}." for each in error.errors())
        raise InvalidInputError("\n".join(lines)) from None


def items_of(read: Callable[[str | None], Page[Answer]]) -> Iterator[Answer]:
    """`read` takes a cursor."""
    page = read(None)
    yield from page.items
    while page.next_cursor is not None:
        page = read(page.next_cursor)
        yield from page.items


def every(opened: Routes, handler: Callable[[Call, PageQuery], Page[Answer]]) -> list[Answer]:
    return list(items_of(lambda cursor: opened.call(handler, PageQuery(limit=PAGE, cursor=cursor))))
