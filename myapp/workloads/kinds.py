"""What a subject says to add a kind of workload. Its module `kinds` lists them in `KINDS`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import ClassVar, Literal

from sqlalchemy import ColumnElement
from sqlalchemy.orm import Session

from cubeyard.workflow.models import Container, ResourceRequirements
from myapp.accounts.actors import Actor
from myapp.clusters.models import LOCAL, Cluster
from myapp.compute.capacity import CPU
from myapp.compute.workloads import Spec
from myapp.home import Installation
from myapp.settings import Settings
from myapp.subjects import subject_modules
from myapp.workloads.models import Workload
from myapp.workloads.targets import Target

Way = Literal["process", "container", "pod"]
"""A process of this machine uses no image."""
Change = Literal["stop", "restart", "delete", "image"]


def way_of(settings: Settings, cluster: Cluster) -> Way:
    return "pod" if cluster.kind != LOCAL else "process" if settings.local_containers == "off" else "container"


@dataclass(frozen=True)
class Occasion:
    """One start, inside the transaction that begins it."""

    session: Session
    installation: Installation
    workload: Workload
    entitled: Actor | None
    way: Way
    host: str
    port: int
    """Where a server is to listen."""
    token: str

    @property
    def owner(self) -> Actor:
        """Of any kind that is a person's."""
        assert self.entitled
        return self.entitled

    def container(self, default_image: str) -> Container:
        """With the image and the resources that its owner chose. It may use idle CPU beyond its request."""
        asked = self.workload.resources
        limits = {name: amount for name, amount in asked.items() if name != CPU}
        resources = ResourceRequirements(requests=dict(asked), limits=dict(limits))
        image = self.workload.image or default_image
        return Container(
            name="main", image=image, resources=resources, terminationMessagePolicy="FallbackToLogsOnError"
        )


@dataclass(frozen=True)
class Plan:
    spec: Spec
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Variables besides the token."""


class Kind:
    name: ClassVar[str]
    """Stored data."""
    noun: ClassVar[str]
    """As in "The notebook is waiting"."""
    is_personal: ClassVar[bool] = True
    """Otherwise it has no owner: the platform keeps it for a project, and no route of workloads knows of it."""
    is_temporary: ClassVar[bool] = False
    """Such a workload is deleted a day after it came to rest."""
    loss: ClassVar[str | None] = None
    """What a stop destroys, as a sentence."""
    judges_activity: ClassVar[bool] = False
    """Whether traffic through the proxy is no sign of work, since `active_at` knows better."""

    def plan(self, occasion: Occasion) -> Plan:
        """Quick. A SetupError or a RefusedError fails the start with that cause, and undoes what this wrote."""
        raise NotImplementedError

    def prepare(self, installation: Installation, target: Target) -> None:
        """In a thread, once it is ready and before it counts as Running. It may be repeated, and fails as `plan`."""

    def active_at(self, installation: Installation, target: Target, now: datetime) -> datetime | None:
        """When it last worked, by its own account: `now` while it is busy. It may block briefly."""
        return None

    def warn(self, installation: Installation, target: Target, seconds: float | None) -> None:
        """Shows a person at work in it that it will be stopped as idle in so long. None takes that back."""

    def check_change(self, session: Session, workload: Workload, change: Change) -> None:
        """May refuse what a user asks for."""

    def credentials(self, token: str) -> Mapping[str, str]:
        """The headers that its server takes as proof."""
        return {"authorization": f"Bearer {token}"}

    def upstream_path(self, path: str, base_path: str) -> str:
        """What its server is asked for. `path` begins with `base_path`, which ends with a slash."""
        return path

    def ended(self, session: Session, workload: Workload) -> None:
        """In the transaction that stores the end of a start, however far that came."""

    def deleted(self, installation: Installation, workload_uid: str, owner_id: int | None) -> None:
        """In a thread, once its row and its processes have gone. A crash may skip it."""


KINDS: tuple[Kind, ...] = ()


@cache
def _kinds() -> dict[str, Kind]:
    return {kind.name: kind for module in subject_modules("kinds") for kind in module.KINDS}


def kind_of(name: str) -> Kind:
    return _kinds()[name]


def is_personal() -> ColumnElement[bool]:
    return Workload.kind.not_in([kind.name for kind in _kinds().values() if not kind.is_personal])
