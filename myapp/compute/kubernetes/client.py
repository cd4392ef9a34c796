"""Requests to one Kubernetes API server, in raw JSON. Methods block, and are safe across threads."""

import json
import socket
import ssl
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import httpx

from myapp.compute.kubernetes.lending import Lender
from myapp.compute.kubernetes.resources import KubeObject, Resource

PAGE_SIZE = 500
_CONNECT_SECONDS = 5
_ANSWER_SECONDS = 20
_FIELD_MANAGER = "cubeyard"
_PATCH_TYPES = {"merge": "merge-patch+json", "json": "json-patch+json", "apply": "apply-patch+yaml"}

Query = Mapping[str, str | int | None]


class KubeError(Exception):
    """The server's refusal, or with `status` 0, the lack of an answer."""

    def __init__(self, status: int, message: str, reason: str = "", retry_after: float | None = None) -> None:
        super().__init__(message)
        self.status, self.message, self.reason, self.retry_after = status, message, reason, retry_after

    @property
    def is_passing(self) -> bool:
        """Whether the same request may succeed later with nothing mended."""
        return self.status in (0, 408, 429) or self.status >= 500


@dataclass(frozen=True)
class Endpoint:
    server: str
    tls: ssl.SSLContext
    authorization: Callable[[], str | None] = field(repr=False)
    """Asked before each request, because tokens rotate."""
    server_name: str | None = None
    proxy: str | None = field(default=None, repr=False)


class Stream:
    """An answer that goes on: a watch or a log."""

    def __init__(self, response: httpx.Response) -> None:
        self._response = response

    def blocks(self) -> Iterator[bytes]:
        return self._response.iter_bytes()

    def abort(self) -> None:
        """From another thread. Closing would not wake a blocked read."""
        with suppress(OSError):
            connection = self._response.extensions["network_stream"].get_extra_info("socket")
            socket.socket.shutdown(connection, socket.SHUT_RDWR)


class KubeApi:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._lender = Lender(
            lambda: httpx.Client(
                base_url=endpoint.server,
                verify=endpoint.tls,
                proxy=endpoint.proxy,
                trust_env=False,
                headers={"User-Agent": "cubeyard"},
            )
        )

    def get(self, resource: Resource, namespace: str | None, name: str) -> KubeObject | None:
        with _absence_allowed():
            return self.request("GET", resource.path(namespace, name))
        return None

    def list(self, resource: Resource, namespace: str | None = None, **query: str | None) -> Iterator[KubeObject]:
        token = None
        while True:
            page = self.request("GET", resource.path(namespace), {**query, "limit": PAGE_SIZE, "continue": token})
            yield from page.get("items") or ()
            if not (token := page["metadata"].get("continue")):
                return

    def serves(self, resource: Resource) -> bool:
        """Whether a custom kind is installed. Asking needs no right."""
        with _absence_allowed():
            kinds = self.request("GET", f"/apis/{resource.api_version}").get("resources", ())
            return any(each["name"] == resource.plural for each in kinds)
        return False

    def create(self, resource: Resource, body: KubeObject, **query: str) -> KubeObject:
        return self.request("POST", resource.path(body["metadata"].get("namespace")), query, body)

    def replace(self, resource: Resource, body: KubeObject) -> KubeObject:
        return self.request("PUT", _path_of(resource, body), body=body)

    def apply(self, resource: Resource, body: KubeObject) -> KubeObject:
        """Create or update. Fields that an earlier `apply` set, and this one does not, are removed."""
        query = {"fieldManager": _FIELD_MANAGER, "force": "true"}
        return self.request("PATCH", _path_of(resource, body), query, body, _PATCH_TYPES["apply"])

    def patch(self, resource: Resource, namespace: str | None, name: str, change: object) -> KubeObject:
        """A list is a JSON Patch, and a dict a merge patch."""
        kind = _PATCH_TYPES["merge" if isinstance(change, dict) else "json"]
        return self.request("PATCH", resource.path(namespace, name), body=change, content_type=kind)

    def delete(
        self, resource: Resource, namespace: str | None, name: str, uid: str | None = None, *, at_once: bool = False
    ) -> None:
        """Does nothing if it is gone, or another object than `uid` has the name. `at_once` waits for no kubelet."""
        options: KubeObject = {"propagationPolicy": "Background", **({"gracePeriodSeconds": 0} if at_once else {})}
        options |= {"preconditions": {"uid": uid}} if uid else {}
        with _absence_allowed(409):
            self.request("DELETE", resource.path(namespace, name), body=options)

    def delete_as_read(self, resource: Resource, item: KubeObject) -> None:
        """After all that it owns. Raises a KubeError of 409 if it has changed since."""
        as_read = {key: item["metadata"][key] for key in ("uid", "resourceVersion")}
        options = {"propagationPolicy": "Foreground", "preconditions": as_read}
        with _absence_allowed():
            self.request("DELETE", _path_of(resource, item), body=options)

    def request(
        self, method: str, path: str, query: Query | None = None, body: object = None, content_type: str = "json"
    ) -> KubeObject:
        content = None if body is None else json.dumps(body, ensure_ascii=False).encode()
        with self._answer(method, path, query, content, content_type, _ANSWER_SECONDS) as response:
            try:
                answer = json.loads(response.read())
            except ValueError:
                answer = None
        if not isinstance(answer, dict):
            raise KubeError(0, f"{self.endpoint.server} does not answer as a Kubernetes API server does")
        return answer

    @contextmanager
    def stream(self, path: str, query: Query, silence_seconds: float) -> Iterator[Stream]:
        """Reading raises KubeError when the connection breaks, or after this much silence."""
        with self._answer("GET", path, query, None, "json", silence_seconds) as response:
            yield Stream(response)

    def close(self) -> None:
        """Requests that are under way go on to their end."""
        self._lender.close()

    @contextmanager
    def _answer(
        self, method: str, path: str, query: Query | None, content: bytes | None, content_type: str, seconds: float
    ) -> Iterator[httpx.Response]:
        headers = {"Content-Type": f"application/{content_type}"} if content else {}
        if authorization := self.endpoint.authorization():
            headers["Authorization"] = authorization
        try:
            with (
                self._lender.client() as http,
                http.stream(
                    method,
                    path,
                    params={name: value for name, value in (query or {}).items() if value is not None},
                    content=content,
                    headers=headers,
                    timeout=httpx.Timeout(seconds, connect=_CONNECT_SECONDS),
                    extensions={"sni_hostname": self.endpoint.server_name} if self.endpoint.server_name else None,
                ) as response,
            ):
                if not response.is_success:
                    raise _refusal(response)
                yield response
        except httpx.RequestError as error:
            raise KubeError(0, f"no answer from {self.endpoint.server}: {str(error) or 'it timed out'}") from error


def _path_of(resource: Resource, body: KubeObject) -> str:
    return resource.path(body["metadata"].get("namespace"), body["metadata"]["name"])


@contextmanager
def _absence_allowed(*also: int) -> Iterator[None]:
    try:
        yield
    except KubeError as error:
        if error.status not in (404, *also):
            raise


def _refusal(response: httpx.Response) -> KubeError:
    status: Any = None
    with suppress(ValueError):
        status = json.loads(response.read())
    if not isinstance(status, dict) or status.get("kind") != "Status":
        status = {}  # not Kubernetes speaking, so its words are not shown
    wait = response.headers.get("Retry-After", "")
    message = str(status.get("message") or f"HTTP {response.status_code} {response.reason_phrase}")
    return KubeError(response.status_code, message, status.get("reason", ""), float(wait) if wait.isdigit() else None)
