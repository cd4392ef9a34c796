"""Single requests to the API, for the client and the command line."""

import ipaddress
import json
import ssl
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import httpx

from cubeyard.client import errors
from cubeyard.client.moving import addresses_now
from cubeyard.workflow.problems import Problem

Json = dict[str, Any]

ANSWER_SECONDS = 120
_CONNECT_SECONDS = 10
_REFUSALS: dict[int, type[errors.RefusedError]] = {
    400: errors.InvalidInputError,
    401: errors.UnauthenticatedError,
    403: errors.ForbiddenError,
    404: errors.NotFoundError,
    409: errors.ConflictError,
    413: errors.InvalidInputError,
}


class LostError(errors.UnreachableError):
    """Worth another try."""

    def __init__(self, message: str, *, sent: bool = True, silent: bool = False) -> None:
        super().__init__(message)
        self.sent = sent
        """The server may have acted on the request."""
        self.silent = silent
        """The connection stood, but nothing came in time."""


class Transport:
    """Each request has a connection of its own, so threads and forks share none, and there is nothing to close."""

    def __init__(self, url: str, token: str, url_name: str = "CUBEYARD_URL", token_name: str = "CUBEYARD_TOKEN"):
        """The names are what messages call the two."""
        parts = urlsplit(url.rstrip("/"))
        self.first_url = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
        self.headers = {"Authorization": f"Bearer {token}"}
        self.uses_proxy = parts.scheme == "https" or not _is_loopback(parts.hostname or "")  # none could reach it
        self._url_name, self._token_name = url_name, token_name
        # Loading the authorities takes longer than most requests.
        self._tls = httpx.create_ssl_context() if parts.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)

    @property
    def url(self) -> str:
        return addresses_now(self.first_url).url

    @property
    def public_url(self) -> str:
        return addresses_now(self.first_url).public_url

    def address(self, path: str, query: Mapping[str, Any] | None = None) -> httpx.URL:
        """What is None is left out of the query."""
        given = {name: value for name, value in (query or {}).items() if value is not None}
        return httpx.URL(f"{self.url}/api/v1{path}", **({"params": given} if given else {}))

    @contextmanager
    def open(
        self,
        method: str,
        path: str,
        *,
        params: Mapping[str, Any] | None = None,
        patience: float = ANSWER_SECONDS,
        **options: Any,
    ) -> Iterator[httpx.Response]:
        """A successful answer, with its body still to be read. `patience` is the longest silence, in seconds."""
        timeout = httpx.Timeout(patience, connect=min(patience, _CONNECT_SECONDS))
        try:
            with httpx.Client(
                headers=self.headers, timeout=timeout, verify=self._tls, trust_env=self.uses_proxy
            ) as http:
                request = http.build_request(method, self.address(path, params), **options)
                with closing(http.send(request, stream=True)) as response:
                    if not response.is_success:
                        raise self._failure(response)
                    yield response
        except (UnicodeEncodeError, httpx.InvalidURL) as error:
            raise errors.InvalidInputError(f"The request cannot be sent: {error}.") from None
        except httpx.TransportError as error:
            cause = str(error).rstrip(".") or type(error).__name__
            raise LostError(
                f"The server at {self.url} does not answer: {cause}. Check {self._url_name}, and that it is up.",
                sent=not isinstance(error, httpx.ConnectError | httpx.ConnectTimeout),
                silent=isinstance(error, httpx.ReadTimeout),
            ) from None

    def json(self, method: str, path: str, **options: Any) -> Json:
        """Empty if the route gives nothing."""
        with self.open(method, path, **options) as response:
            if response.status_code == httpx.codes.NO_CONTENT:
                return {}
            with suppress(ValueError):
                if isinstance(body := json.loads(response.read()), dict):
                    return body
            raise self._stranger(response)

    def _failure(self, response: httpx.Response) -> errors.CubeyardError:
        try:
            error = json.loads(response.read())["error"]
            code, message = error["code"], error["message"]
            problems = [problem_from(each) for each in error["problems"]]
        except (ValueError, KeyError, TypeError):
            code, message, problems = None, "", []
        status = response.status_code
        if status in (502, 503, 504):
            return LostError(f"The server at {self.url} is unavailable ({status}). {message}".rstrip())
        if code is None:
            return self._stranger(response)
        if not response.is_client_error:
            return errors.ServerError(message)
        if code == "unauthenticated":
            message = f"{self.url} refused {self._token_name}. {message}"
        return _REFUSALS.get(status, errors.RefusedError)(message, problems, code)

    def _stranger(self, response: httpx.Response) -> errors.ServerError:
        status = f"{response.status_code} {response.reason_phrase}"
        return errors.ServerError(f"{self.url} answered {status}, but not as Cubeyard does. Check {self._url_name}.")


def is_sendable(token: str) -> bool:
    return bool(token) and token.isascii() and token.isprintable()


def path_of(*parts: object) -> str:
    return "".join(f"/{quote(str(part), safe='', errors='replace')}" for part in parts)


def problem_from(fields: Json) -> Problem:
    told = {name: fields[name] for name in ("message", "fix", "severity", "file", "line")}
    return Problem(**told, path=tuple(fields.get("path", ())))


def file_name_of(response: httpx.Response) -> str:
    return unquote(response.headers.get("content-disposition", "").partition("UTF-8''")[2])


def server_events(blocks: Iterable[bytes]) -> Iterator[dict[bytes, bytes]]:
    """Only whole events. httpx's `iter_lines` will not do: it also breaks at U+2028, which JSON may hold."""
    pending = bytearray()
    for block in blocks:
        searched = max(len(pending) - 1, 0)
        pending += block
        while (end := pending.find(b"\n\n", searched)) >= 0:
            lines = bytes(pending[:end]).split(b"\n")
            del pending[: end + 2]
            searched = 0
            yield {name: value for name, _, value in (line.partition(b": ") for line in lines)}


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
