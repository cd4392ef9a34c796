"""The daemon task that stands for one start of a workload."""

from typing import cast

from sqlalchemy.orm import Session

from cubeyard.workflow.library import Library, effective_spec
from cubeyard.workflow.models import Template
from cubeyard.workflow.normalizing import normalized
from myapp.cipher import Cipher
from myapp.compute.tasks import Task
from myapp.compute.workloads import Launch
from myapp.engine.actions import Pod
from myapp.engine.diagnosis import Diagnosis
from myapp.engine.pods import claim_volumes
from myapp.errors import ConflictError
from myapp.projects.made import claim_folder
from myapp.runs.documents import stored_document
from myapp.runs.driving.objects import Mounted, RunObjects
from myapp.runs.models import Run, RunDocument

_GRACE_SECONDS = 10
_UNREADABLE = Diagnosis(
    "UnreadableSecret",
    "a Secret that it needs was encrypted with another key than this home's",
    "Restore the home's keys folder from a backup, or store the Secret again.",
)


def task_for(session: Session, cipher: Cipher, launch: Launch) -> tuple[Task, Diagnosis | None]:
    """Also what it lacks to start, which does not matter to one that runs already."""
    spec = launch.spec
    template = cast(Template, {**spec["template"], "daemon": True})
    pod = Pod(launch.uid, template, spec.get("volumes", []), {}, {}, False, False, _GRACE_SECONDS, {})
    try:
        mounted = _objects(session, cipher, launch).for_pod(session, pod)
    except ConflictError:
        mounted = Mounted(missing=_UNREADABLE)
    own = {name: value.encode() for name, value in launch.secrets.items()}
    task = Task(
        id=launch.task_id,
        run_id=launch.uid,
        project_id=launch.project_id,
        pod_name=pod.name,
        template=template,
        volumes=pod.volumes,
        artifact_folder=launch.uid,
        config_maps=mounted.config_maps,
        secrets=mounted.secrets,
        claims=mounted.claims,
        workspaces=mounted.workspaces if spec.get("workspaces", True) else (),
        secret_environment={**(mounted.secret_environment if spec.get("project_secrets", True) else {}), **own},
        masked=[*mounted.masked, *own.values()],
        gpus=launch.gpus,
        grace_seconds=_GRACE_SECONDS,
        console=spec.get("console", False),
        keeps_logs=False,  # the project's members could read them
        is_awaited=True,
    )
    return task, mounted.missing


def _objects(session: Session, cipher: Cipher, launch: Launch) -> RunObjects:
    run = session.get(Run, launch.spec["run_id"]) if "run_id" in launch.spec else None
    document = stored_document(session, run) if run else RunDocument(library=[])
    objects = RunObjects(document, launch.project_id, launch.owner_id, cipher)
    objects.own_claims |= launch.spec.get("claims", {})
    if run:
        spec = effective_spec(normalized(document.workflow), Library(map(normalized, document.library)))
        for volume in claim_volumes(run.name, spec):
            claim = volume["persistentVolumeClaim"]["claimName"]
            objects.own_claims[claim] = claim_folder(f"run-{run.uid}", volume["name"])
    return objects
