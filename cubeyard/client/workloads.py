"""Whatever stays up: a notebook, a TensorBoard, a shell."""

import math
import time
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Self, TypedDict, Unpack

from cubeyard.client.errors import NotFoundError, WaitTimeoutError, WorkloadFailedError
from cubeyard.client.records import Field, Instant, Project, Record, addressable
from cubeyard.client.transport import path_of

_POLL_SECONDS = 0.2
_SETTLED = ("Running", "Stopped", "Failed")


class Setup(TypedDict, total=False):
    image: str | None
    resources: Mapping[str, str]
    """Such as {"cpu": "2", "memory": "4Gi", "nvidia.com/gpu": "1"}."""
    cluster: str | None
    group: str | None
    idle_seconds: int | None
    """None is for never."""


class Workload(Record):
    id = Field[str]()
    kind = Field[str]()
    name = Field[str]()
    owner = Field[str | None]()
    phase = Field[str]()
    cause = Field[str | None]()
    next_step = Field[str | None]()
    cluster = Field[str]()
    group = Field[str | None]()
    image = Field[str | None]()
    resources = Field[dict[str, str]]()
    idle_seconds = Field[int | None]()
    stops_at = Instant[datetime | None]()
    created_at = Instant[datetime]()

    @property
    def url(self) -> str:
        """Where a browser opens it. While it does not run, that is its page in the studio."""
        if path := self._view["url"]:
            return self._connection.transport.public_url + str(path)
        return self._project.page("workloads", self.id)

    def refresh(self) -> Self:
        self._view = self._connection.get(self._route())
        return self

    def wait(self, timeout: float | None = None) -> Self:
        """Until it runs or has stopped. A failure raises WorkloadFailedError."""
        until = math.inf if timeout is None else time.monotonic() + timeout
        while self._look(self._route(), until).phase not in _SETTLED:
            if time.monotonic() >= until:
                raise WaitTimeoutError(f"{self.name} is still {self.phase}. {self._why()}".rstrip())
            time.sleep(max(0, min(_POLL_SECONDS, until - time.monotonic())))
        if self.phase == "Failed":
            raise WorkloadFailedError(f"{self.name} failed. {self._why()}".rstrip())
        return self

    def start(self) -> Self:
        """Like `stop` and `restart`, it returns at once."""
        return self._ask("POST", "start", repeatable=True)

    def stop(self) -> Self:
        return self._ask("POST", "stop", repeatable=True)

    def restart(self) -> Self:
        return self._ask("POST", "restart")

    def renew(self, seconds: int | None = None) -> Self:
        """Its idle time begins anew, and with `seconds` it is kept at least that long."""
        return self._ask("POST", "renew", repeatable=True, json={"seconds": seconds})

    def update(self, *, name: str | None = None, **setup: Unpack[Setup]) -> Self:
        """All but `name` and `idle_seconds` need it to be stopped."""
        return self._ask("PATCH", repeatable=True, json={"name": name, **setup})

    def delete(self) -> None:
        """The workspaces stay as they are."""
        self._connection.send("DELETE", self._route())

    def log(self) -> str:
        """Its end."""
        return str(self._connection.get(self._route("log"))["text"])

    def __repr__(self) -> str:
        return f"Workload(name={self.name!r}, kind={self.kind!r}, phase={self.phase!r}, url={self.url!r})"

    def _why(self) -> str:
        return " ".join(filter(None, (self.cause, self.next_step)))

    def _ask(self, method: str, *verb: str, **options: Any) -> Self:
        self._view = self._connection.send(method, self._route(*verb), **options)
        return self

    def _route(self, *parts: str) -> str:
        return path_of("workloads", self.id, *parts)


class Workloads:
    _KINDS: Sequence[str] = ()
    _NOUN = "workload"

    def __init__(self, project: Project) -> None:
        self._project = project

    def get(self, name: str) -> Workload:
        """By its name or its id."""
        if named := self._find(name=name):
            return named[0]
        found = Workload(
            self._project, self._project.connection.get(path_of("workloads", addressable(self._NOUN, name)))
        )
        if self._KINDS and found.kind not in self._KINDS:
            raise NotFoundError(f"There is no {self._NOUN} {name!r}.")
        return found

    def list(self, *, everyone: bool = False) -> Sequence[Workload]:
        """Yours, newest first. Owners of the project and admins may ask for those of `everyone`."""
        return self._find(everyone=everyone)

    def _find(self, **query: object) -> Sequence[Workload]:
        return self._project.listing(Workload, self._project.path("workloads"), kind=self._KINDS, **query)
