"""The parts of a service, and what can be chosen for it."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, TypedDict

from cubeyard.client.records import Field, Instant, Project, Record
from cubeyard.client.transport import Json


class ServiceSettings(TypedDict, total=False):
    """docs/services.md has the fields of `scaling` and `limits`. Those that are left out stay."""

    description: str
    scaling: Mapping[str, Any]
    limits: Mapping[str, Any]
    needs_key: bool


class Deployment(ServiceSettings, total=False):
    """What is left out is inherited from the stable revision."""

    rollout: Mapping[str, Any]
    """Such as {"mode": "canary", "percent": 20}."""
    server: str | None
    image: str | None
    command: Sequence[str]
    arguments: Sequence[str]
    environment: Mapping[str, str]
    packages: Sequence[str]
    port: int | None
    ready_path: str | None
    ready_seconds: int
    drain_seconds: int
    device: str
    batching: Mapping[str, float]
    features: Sequence[str]
    """VIEW or VIEW:FEATURE. Callers then send entities' keys in place of these inputs."""
    missing_features: str
    resources: Mapping[str, str]
    cluster: str | None
    group: str | None


class _Part(Record):
    def __init__(self, route: str, project: Project, view: Json) -> None:
        """`route` is its own."""
        super().__init__(project, view)
        self._route = route

    def _identity(self) -> object:
        return self._connection.transport.first_url, self._route, self._view["created_at"]


class Revision(_Part):
    number = Field[int]()
    role = Field[str]()
    phase = Field[str]()
    outcome = Field[str]()
    cause = Field[str | None]()
    next_step = Field[str | None]()
    model = Field[str | None]()
    version = Field[int | None]()
    spec = Field[dict[str, Any]]()
    rollout = Field[dict[str, Any]]()
    traffic_percent = Field[float]()
    ready_replicas = Field[int]()
    wanted_replicas = Field[int]()
    provider = Field[str | None]()
    signature = Field[dict[str, Any] | None]()
    created_at = Instant[datetime]()

    def __repr__(self) -> str:
        return f"Revision(number={self.number}, model={self.spec['model']!r}, role={self.role!r}, phase={self.phase!r})"


class Replica(_Part):
    revision = Field[int]()
    name = Field[str]()
    phase = Field[str]()
    cause = Field[str | None]()
    millicores = Field[int | None]()
    memory_bytes = Field[int | None]()
    gpu_percent = Field[float | None]()

    def log(self) -> str:
        """Its end."""
        return str(self._connection.get(f"{self._route}/log")["text"])

    def __repr__(self) -> str:
        return f"Replica(name={self.name!r}, revision={self.revision}, phase={self.phase!r})"


class ServiceKey(_Part):
    name = Field[str]()
    hint = Field[str]()
    requests_per_second = Field[float | None]()
    expires_at = Instant[datetime | None]()
    used_at = Instant[datetime | None]()

    def __repr__(self) -> str:
        return f"ServiceKey(name={self.name!r}, hint={self.hint!r})"
