"""The shell in which an image is changed by hand."""

from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from cubeyard.workflow.models import Container, Template
from myapp.compute.workloads import Spec
from myapp.errors import ConflictError
from myapp.home import Installation
from myapp.images import snapshots
from myapp.images.models import UNDER_WAY, Build
from myapp.workloads.idling import in_words
from myapp.workloads.kinds import Change, Kind, Occasion, Plan
from myapp.workloads.models import Workload
from myapp.workloads.shells import SHELL_SETTINGS, shell_active_at
from myapp.workloads.targets import Target

NEEDS_CONTAINERS = (
    "Making an image needs a container, and the local cluster runs plain processes. Choose a resource group on "
    "Kubernetes, or ask an admin to set CUBEYARD_LOCAL_CONTAINERS to podman or docker."
)
# The container ends with its main process, so a slip of Ctrl-D would otherwise destroy what was not saved.
_LASTING_SHELL = f"""{SHELL_SETTINGS}
trap : INT
while :; do
  if command -v bash >/dev/null; then bash; else /bin/sh; fi
  echo 'Your changes are still here. To end this shell, save it and stop it.'
  sleep 1
done"""
_TO_ALL_TERMINALS = r"""for each in /dev/pts/[0-9]*; do printf '\n%s\n' "$1" > "$each"; done"""


def root_container(occasion: Occasion, image: str) -> Container:
    if occasion.way == "process":
        raise ConflictError(NEEDS_CONTAINERS)
    container = occasion.container(image)
    container["image"], container["securityContext"] = image, {"runAsUser": 0, "runAsGroup": 0}
    return container


def save_under_way(session: Session, workload_id: int) -> int | None:
    return session.scalar(select(Build.id).where(Build.workload_id == workload_id, Build.phase.in_(UNDER_WAY)).limit(1))


class ImageShell(Kind):
    name = "image-shell"
    noun = "image shell"
    loss = "Whatever was changed since the last save is lost."

    def plan(self, occasion: Occasion) -> Plan:
        container = root_container(occasion, occasion.workload.state["base"])
        container["command"] = ["/bin/sh", "-c", _LASTING_SHELL]
        return Plan(Spec(template=Template(name="shell", container=container), console=True))

    def prepare(self, installation: Installation, target: Target) -> None:
        from myapp.images.saving import take_snapshot

        take_snapshot(installation, target, target.spec["template"]["container"]["image"])

    def active_at(self, installation: Installation, target: Target, now: datetime) -> datetime | None:
        with installation.database.read() as session:
            if save_under_way(session, target.id):
                return now
        return shell_active_at(installation, target, now)

    def warn(self, installation: Installation, target: Target, seconds: float | None) -> None:
        from myapp.images.commands import WorkloadShell, within

        if seconds is not None:
            when = in_words(seconds // 60 * 60 or max(seconds, 1))
            text = f"This shell is idle, and stops in {when} unless you press a key. {self.loss}"
            with WorkloadShell(installation, target, within(seconds=10)) as shell:
                for _ in shell(["/bin/sh", "-c", _TO_ALL_TERMINALS, "sh", text]).output():
                    pass

    def check_change(self, session: Session, workload: Workload, change: Change) -> None:
        if change == "image":
            raise ConflictError("An image shell keeps to its image and what is saved from it. Start another shell.")
        if going := save_under_way(session, workload.id):
            raise ConflictError(f"The shell is being saved, by build {going}. Wait for that, or cancel it.")

    def ended(self, session: Session, workload: Workload) -> None:
        snapshots.discard_all(session, workload.id)


KINDS = (ImageShell(),)
