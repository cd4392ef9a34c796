"""The workload in which the worker takes the steps of one stage."""

from sqlalchemy.orm import Session

from cubeyard.workflow.models import Template
from myapp.compute.workloads import Spec
from myapp.errors import ConflictError
from myapp.images.kinds import root_container
from myapp.workloads.kinds import Change, Kind, Occasion, Plan
from myapp.workloads.models import Workload

_WAITING = "trap 'exit 0' TERM INT; while :; do sleep 3600 & wait $!; done"


class ImageBuild(Kind):
    name = "image-build"
    noun = "image build"
    is_temporary = True
    loss = "The build fails."

    def plan(self, occasion: Occasion) -> Plan:
        container = root_container(occasion, occasion.workload.image or "")
        container["command"] = ["/bin/sh", "-c", _WAITING]
        template = Template(name="build", container=container)
        return Plan(Spec(template=template, workspaces=False, project_secrets=False))

    def check_change(self, session: Session, workload: Workload, change: Change) -> None:
        if change not in ("stop", "delete"):
            raise ConflictError(f"It belongs to build {workload.options['build']}. Cancel that, and ask for another.")


KINDS = (ImageBuild(),)
