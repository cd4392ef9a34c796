"""A deploy step: it makes a revision, passes on why that waits, and ends as its rollout does."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from cubeyard.workflow.duties import DEPLOY
from myapp.clusters.models import LOCAL
from myapp.compute.capacity import CPU, GPU
from myapp.errors import ConflictError
from myapp.home import Installation
from myapp.leases.status import watch_is_running
from myapp.projects.access import require_project
from myapp.runs.attending import TaskKey, finish_step, is_told, locked_step, once_key, owner_of, parameters_of, report
from myapp.runs.models import Run, RunNode
from myapp.runs.queueing.entering import destination_of
from myapp.runs.step_arguments import checked, given_of, json_object, required
from myapp.serving.addresses import address_of
from myapp.serving.in_pipelines.topics import TOPICS
from myapp.serving.models import Replica, Revision
from myapp.serving.revisions import live_revisions
from myapp.serving.services.deploying import deploy
from myapp.serving.services.finding import base_revision, find_service, stable_among
from myapp.serving.services.inputs import Deployment
from myapp.serving.services.states import outcome_of
from myapp.serving.timeline import label_of

_PARTS = {
    "rollout": {"mode": "mode", "percent": "percent"},
    "scaling": {"min_replicas": "min_replicas", "max_replicas": "max_replicas"},
    "resources": {"cpu": CPU, "memory": "memory", "gpu": GPU},
}
"""By the part of a deployment, the field that each argument sets."""


def advance(installation: Installation, key: TaskKey) -> bool:
    """Says whether it is done with the step."""
    # Beside a worker, a `watch` that is missing is only being started again.
    is_unattended = not (installation.wake.has_listeners(TOPICS[DEPLOY]) or watch_is_running(installation))
    with installation.database.write() as session:
        if (node := locked_step(session, key)) is None:
            return True
        run = session.get_one(Run, node.run_id)
        if node.supplied is None:
            if is_unattended:
                raise ConflictError("A service needs a server to keep it up. Start `cubeyard up`, and retry the run.")
            _begin(session, installation, run, node)
            return False
        return _follow(session, run, node, node.supplied)


def _begin(session: Session, installation: Installation, run: Run, node: RunNode) -> None:
    actor, given = owner_of(session, run), given_of(parameters_of(run, node))
    project = require_project(session, actor, run.project.name, "developer")
    name = given.get("service") or required(given, "model").strip().partition("@")[0]
    deployment = checked(Deployment, _fields(session, run, name, given))
    revision = deploy(
        session, installation.cipher, actor, project, name, deployment, run_id=run.id, once_key=once_key(run, node)
    )
    address = address_of(installation.settings, revision.service)
    node.supplied = {"url": address, "service": name, "revision": str(revision.number)}
    report(session, run, node, f"{node.label} is rolling {label_of(revision)} out to the service {name}.")


def _fields(session: Session, run: Run, name: str, given: Mapping[str, str]) -> dict[str, Any]:
    service = find_service(session, run.project, name)
    live = live_revisions(session, service) if service else []
    base = base_revision(session, service, live) if service else None
    fields = {**json_object(given, "settings"), "model": required(given, "model").strip()}
    for part, names in _PARTS.items():
        own = {field: given[argument].strip() for argument, field in names.items() if argument in given}
        inherited = base.spec["resources"] if base and part == "resources" else {}
        if own and isinstance(stated := fields.get(part, inherited), dict):
            fields[part] = stated | own
    if stable_among(live) is None and isinstance(rollout := fields.get("rollout"), dict):
        # A pipeline that deploys canaries must work on its first run too.
        fields["rollout"] = {key: value for key, value in rollout.items() if key not in ("mode", "percent", "header")}
    if base is None and not {"cluster", "group"} & fields.keys():
        groups = () if run.cluster.kind == LOCAL else destination_of(session, run).groups
        fields |= {"group": groups[0]} if groups else {"cluster": run.cluster.name}
    return fields


def _follow(session: Session, run: Run, node: RunNode, outputs: Mapping[str, str]) -> bool:
    revision = session.scalar(select(Revision).filter_by(once_key=once_key(run, node)))
    if revision is None or revision.service.name is None:
        raise ConflictError(f"The service {outputs['service']} was deleted.")
    outcome = outcome_of(revision)
    if outcome == "Succeeded":
        message = f"{node.label} deployed {label_of(revision)} to {outputs['url']}"
        finish_step(session, node, outputs, message)
    elif outcome != "Pending":
        raise ConflictError(f"{revision.cause} {revision.next_step or ''}")
    else:
        _pass_on_wait(session, run, node, revision)
    return outcome != "Pending"


def _pass_on_wait(session: Session, run: Run, node: RunNode, revision: Revision) -> None:
    held = select(Replica).where(Replica.revision_id == revision.id, Replica.phase.in_(("Pending", "Starting")))
    obstacle = session.scalar(held.where(Replica.cause.is_not(None)).limit(1)) or revision
    cause, next_step = obstacle.cause, obstacle.next_step
    if revision.service.is_stopped:
        cause, next_step = f"The service {revision.service.name} is stopped.", "Start it, and the rollout goes on."
    if cause and not is_told(session, node, cause):
        report(session, run, node, cause, next_step)
