"""Changes of a service that need no new revision. The caller has locked it."""

import json
from collections.abc import Iterator
from typing import Any

from sqlalchemy import delete, func, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.errors import AlreadyExistsError, ConflictError, blaming
from myapp.names import check_name, new_uid
from myapp.projects.models import Project
from myapp.serving.models import Service, ServiceKey
from myapp.serving.revisions import end_revision, live_revisions
from myapp.serving.services.checks import check_limits, check_scaling, check_targets
from myapp.serving.services.finding import services_in
from myapp.serving.services.inputs import ServiceChange, merged
from myapp.serving.services.telling import announce
from myapp.serving.specs import Limits, Scaling
from myapp.serving.timeline import label_of, tell

MOST_SERVICES = 500


def create_service(session: Session, actor: Actor, project: Project, name: str, given: ServiceChange) -> Service:
    """With no revision yet, which the same transaction must add."""
    with blaming("name"):
        check_name("service", name)
    if session.execute(select(func.count()).select_from(services_in(project).subquery())).scalar_one() >= MOST_SERVICES:
        raise ConflictError(f"Project {project.name!r} has {MOST_SERVICES} services. Delete some first.")
    defaults = {
        "description": "",
        "needs_key": True,
        "scaling": Scaling().model_dump(),
        "limits": Limits().model_dump(),
    }
    service = Service(uid=new_uid("s"), project=project, name=name, creator_id=actor.id, **_after(defaults, given))
    try:
        with session.begin_nested():
            session.add(service)
    except IntegrityError:
        with blaming("name"):
            raise AlreadyExistsError(
                f"Project {project.name!r} already has a service {name!r}. Deploy to it, or choose another name."
            ) from None
    announce(session, actor, "create", service, needs_key=service.needs_key)
    return service


def change_service(session: Session, actor: Actor, service: Service, given: ServiceChange) -> None:
    added = given.scaling.targets.keys() - service.scaling["targets"].keys()
    for revision in live_revisions(session, service):
        check_targets(sorted(added), revision.spec["resources"], label_of(revision))
    apply_change(session, actor, service, given)


def apply_change(session: Session, actor: Actor, service: Service, given: ServiceChange) -> None:
    before = {field: getattr(service, field) for field in ServiceChange.model_fields}
    after = _after(before, given)
    if not (changes := dict(_differences(before, after))):
        return
    for field, value in after.items():
        setattr(service, field, value)
    told = [
        f"{field} from {json.dumps(change['from'])} to {json.dumps(change['to'])}"
        for field, change in changes.items()
        if field != "description"
    ]
    if told:
        tell(session, service, "changed", f"{actor.username} changed {', '.join(told)}.")
    announce(session, actor, "change", service, **changes)


def stop_service(session: Session, actor: Actor, service: Service) -> None:
    if not service.is_stopped:
        service.is_stopped = True
        tell(session, service, "stopped", f"{actor.username} stopped the service.")
        announce(session, actor, "stop", service)


def start_service(session: Session, actor: Actor, service: Service) -> None:
    if service.is_stopped:
        service.is_stopped = False
        tell(session, service, "started", f"{actor.username} started the service.")
        announce(session, actor, "start", service)


def delete_service(session: Session, actor: Actor, service: Service) -> None:
    """Its address and keys stop working at once. Its replicas drain, and then the leader deletes the row."""
    announce(session, actor, "delete", service)
    for revision in live_revisions(session, service):
        end_revision(session, revision, "Retired", "Deleted", f"{actor.username} deleted the service.")
    session.execute(delete(ServiceKey).filter_by(service_id=service.id))
    service.name = None


def _after(before: dict[str, Any], given: ServiceChange) -> dict[str, Any]:
    scaling, limits = merged(before["scaling"], given.scaling), merged(before["limits"], given.limits)
    if "max_replicas" not in given.scaling.model_fields_set:  # "at least 3" needs no second number
        scaling.max_replicas = max(scaling.max_replicas, scaling.min_replicas)
    if limits.requests_per_second is None and "burst" not in given.limits.model_fields_set:
        limits.burst = None
    check_scaling(scaling)
    check_limits(limits)
    plain = given.model_dump(exclude_unset=True, include={"description", "needs_key"})
    return before | plain | {"scaling": scaling.model_dump(), "limits": limits.model_dump()}


def _differences(before: dict[str, Any], after: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    for field, value in after.items():
        if field in ("scaling", "limits"):
            yield from _differences(before[field], value)
        elif value != before.get(field):
            yield field, {"from": _shortest(before.get(field)), "to": _shortest(value)}


def _shortest(value: object) -> object:
    if isinstance(value, dict):
        return {name: _shortest(each) for name, each in value.items()}
    return int(value) if isinstance(value, float) and value.is_integer() else value
