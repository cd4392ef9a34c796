"""Inference services: deploy one, steer its traffic, and ask it for a prediction."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from typing import Any, Self, TypeVar, Unpack
from urllib.parse import urljoin

import httpx

from cubeyard.client.calling import Caller
from cubeyard.client.errors import ConflictError, RolloutFailedError, WaitTimeoutError
from cubeyard.client.records import Field, Instant, Project, Record, addressable
from cubeyard.client.results import Event
from cubeyard.client.revisions import Deployment, Replica, Revision, ServiceKey, ServiceSettings
from cubeyard.client.transport import Json, path_of

Part = TypeVar("Part", Revision, Replica, ServiceKey)
_POLL_SECONDS = 0.2


class Service(Record):
    name = Field[str]()
    description = Field[str]()
    state = Field[str]()
    cause = Field[str | None]()
    next_step = Field[str | None]()
    failed_rollout = Field[dict[str, Any] | None]()
    needs_key = Field[bool]()
    ready_replicas = Field[int]()
    wanted_replicas = Field[int]()
    scaling = Field[dict[str, Any]]()
    limits = Field[dict[str, Any]]()
    created_at = Instant[datetime]()
    key: str | None
    """Its first API key, only on the object of the `deploy` that made the service."""

    def __init__(self, project: Project, view: Json) -> None:
        super().__init__(project, view)
        self.key = view.get("key")
        self._awaited: int | None = None

    @property
    def address(self) -> str:
        """Where callers reach it. It ends with a slash."""
        return urljoin(self._connection.transport.public_url, str(self._view["address"]))

    @property
    def url(self) -> str:
        """Its page in the studio."""
        return self._project.page("services", self.name)

    @property
    def live(self) -> list[Revision]:
        """The revisions that have not ended, oldest first."""
        return [self._part(Revision, "revisions", each["number"], each) for each in self._view["revisions"]]

    def refresh(self) -> Self:
        self._view = self._connection.get(self._route())
        return self

    def wait(self, timeout: float | None = None) -> Self:
        """Until the rollout that this object began is over, or else until nothing is starting.

        A rollout that fails or is withdrawn raises RolloutFailedError.
        """
        until = math.inf if timeout is None else time.monotonic() + timeout
        while not self._look(self._route(), until)._has_settled():
            if time.monotonic() >= until:
                raise WaitTimeoutError(_sentences(f"{self.name} is still {self.state}.", self.cause, self.next_step))
            time.sleep(max(0, min(_POLL_SECONDS, until - time.monotonic())))
        return self

    def deploy(self, model: str | None = None, **deployment: Unpack[Deployment]) -> Self:
        """Like all that change it, it returns at once."""
        body = {**deployment, **({} if model is None else {"model": model})}
        self._awaited = self._connection.send("POST", self._route("revisions"), json=body)["number"]
        return self.refresh()

    def set_traffic(self, percent: float, revision: int | None = None) -> Self:
        """Of a canary or a shadow. The revision may be left out if there is only one, as in the next two."""
        route = self._route("revisions", revision or self._on_trial("canary", "shadow"))
        self._connection.send("PATCH", route, repeatable=True, json={"percent": percent})
        return self.refresh()

    def promote(self, revision: int | None = None) -> Self:
        route = self._route("revisions", revision or self._on_trial("canary", "shadow"), "promote")
        self._awaited = self._connection.send("POST", route, repeatable=True)["number"]
        return self.refresh()

    def withdraw(self, revision: int | None = None) -> Self:
        route = self._route("revisions", revision or self._on_trial("canary", "shadow", "next"))
        self._connection.send("DELETE", route, repeatable=True)
        self._awaited = None
        return self.refresh()

    def rollback(self, to: int | None = None) -> Self:
        return self._ask("rollback", json={"to": to})

    def restart(self) -> Self:
        return self._ask("restart")

    def stop(self) -> Self:
        return self._ask("stop", repeatable=True)

    def start(self) -> Self:
        return self._ask("start", repeatable=True)

    def update(self, **settings: Unpack[ServiceSettings]) -> Self:
        self._view = self._connection.send("PATCH", self._route(), repeatable=True, json=settings)
        return self

    def delete(self) -> None:
        self._connection.send("DELETE", self._route())

    def revisions(self) -> Sequence[Revision]:
        """Newest first, as the replicas."""
        return self._parts(Revision, "revisions", "number")

    def replicas(self, *, ended: bool | None = False) -> Sequence[Replica]:
        return self._parts(Replica, "replicas", "id", ended=ended)

    def timeline(self) -> list[Event]:
        return [Event._of(each | {"node_id": None}) for each in self._connection.items(self._route("events"))]

    def keys(self) -> Sequence[ServiceKey]:
        return self._parts(ServiceKey, "keys", "name")

    def create_key(
        self, name: str, *, expires_at: datetime | None = None, requests_per_second: float | None = None
    ) -> str:
        """The key itself, which cannot be had again."""
        expiry = expires_at.astimezone().isoformat() if expires_at else None
        body = {"name": name, "expires_at": expiry, "requests_per_second": requests_per_second}
        return str(self._connection.send("POST", self._route("keys"), json=body)["key"])

    def revoke_key(self, name: str) -> None:
        self._connection.send("DELETE", self._route("keys", addressable("key", name)))

    def predict(self, inputs: Any, *, revision: int | None = None) -> dict[str, Any]:
        """The outputs by name, as nested lists. `inputs` has lists or arrays by name, or is the only one."""
        return self._caller.predict(self._answering(revision), inputs, revision)

    def chat(self, messages: str | Sequence[Mapping[str, str]], *, revision: int | None = None, **options: Any) -> str:
        """A language model's answer. The options are OpenAI's, such as `max_tokens`."""
        return self._caller.chat(self._answering(revision), messages, revision, options)

    def request(self, method: str, path: str = "", *, revision: int | None = None, **options: Any) -> httpx.Response:
        """Any request below its address, with the options of httpx. It gives the answer whatever its status."""
        return self._caller.request(method, path, revision, **options)

    def __repr__(self) -> str:
        return f"Service(name={self.name!r}, state={self.state!r}, address={self.address!r})"

    @cached_property
    def _caller(self) -> Caller:
        return Caller(self._project, self.name, needs_key=self.needs_key)

    def _answering(self, number: int | None) -> Json:
        return dict(self._view["current"]) if number is None else self._revision(number)

    def _revision(self, number: int) -> Json:
        known = (each for each in (*self._view["revisions"], self._view["latest"]) if each["number"] == number)
        return next(known, None) or self._connection.get(self._route("revisions", number))

    def _has_settled(self) -> bool:
        if self._awaited is None:
            if self.state == "Failed":
                raise RolloutFailedError(_sentences(f"{self.name} has failed.", self.cause, self.next_step))
            return self.state not in ("RollingOut", "Waiting")
        revision, subject = self._revision(self._awaited), f"Revision {self._awaited} of {self.name}"
        if revision["outcome"] in ("Failed", "Withdrawn"):
            said = _sentences(f"{subject} was not rolled out.", revision["cause"], revision["next_step"], self.url)
            raise RolloutFailedError(said)
        if revision["outcome"] == "Pending" and self.state == "Stopped":
            raise ConflictError(f"{subject} waits, since the service is stopped. Start it.")
        self._awaited = self._awaited if revision["outcome"] == "Pending" else None
        return self._awaited is None

    def _on_trial(self, *roles: str) -> int:
        numbers = [each.number for each in self.refresh().live if each.role in roles]
        if len(numbers) != 1:
            advice = f"Name one of the revisions {', '.join(map(str, numbers))}." if numbers else "Deploy one first."
            raise ConflictError(f"{self.name} has {len(numbers) or 'no'} canaries or shadows. {advice}")
        return numbers[0]

    def _ask(self, verb: str, **options: Any) -> Self:
        self._view = self._connection.send("POST", self._route(verb), **options)
        coming = [each.number for each in self.live if each.role == "next"]
        self._awaited = coming[0] if coming and verb != "stop" else None
        return self

    def _parts(self, kind: Callable[[str, Project, Json], Part], route: str, key: str, **query: Any) -> Sequence[Part]:
        return self._project.listing(
            lambda _, view: self._part(kind, route, view[key], view), self._route(route), **query
        )

    def _part(self, kind: Callable[[str, Project, Json], Part], route: str, key: object, view: Json) -> Part:
        return kind(self._route(route) + path_of(key), self._project, view)

    def _route(self, *parts: object) -> str:
        return self._project.path("services", self.name, *parts)

    def _identity(self) -> object:
        return self._connection.transport.first_url, self._route(), self._view["created_at"]


class Services:
    def __init__(self, project: Project) -> None:
        self._project = project

    def deploy(self, name: str, model: str | None = None, **deployment: Unpack[Deployment]) -> Service:
        """Make the service, or give it a new revision. `model` is NAME, NAME@NUMBER or NAME@ALIAS."""
        body = {"name": name, "exist_ok": True, **deployment, **({} if model is None else {"model": model})}
        view = self._project.connection.send("POST", self._project.path("services"), json=body)
        service = Service(self._project, view)
        service._awaited = view["latest"]["number"]
        return service

    def get(self, name: str) -> Service:
        route = self._project.path("services", addressable("service", name))
        return Service(self._project, self._project.connection.get(route))

    def list(self, *, model: str | None = None, version: int | None = None) -> Sequence[Service]:
        """Newest first. With a model's name, only those that serve it."""
        return self._project.listing(Service, self._project.path("services"), model=model, version=version)


def _sentences(*said: str | None) -> str:
    return " ".join(filter(None, said))
