"""Begins a start: has its kind plan it, and asks for room."""

import json
import logging
import secrets

from sqlalchemy import select
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor, find_actor
from myapp.accounts.models import User
from myapp.clusters.access import require_cluster
from myapp.compute.workloads import TOKEN_VARIABLE
from myapp.engine.diagnosis import Diagnosis, SetupError
from myapp.errors import RefusedError
from myapp.home import Installation
from myapp.projects.access import role_in
from myapp.workloads.kinds import Occasion, kind_of, way_of
from myapp.workloads.leading.room import Room
from myapp.workloads.local.ports import free_port
from myapp.workloads.models import AT_REST, Workload
from myapp.workloads.timeline import forget_old_starts

log = logging.getLogger(__name__)

OWNER_LEFT = "its owner is no longer a developer of the project"
_POD_PORT = 8888
_LOOPBACK = "127.0.0.1"


def begin(session: Session, installation: Installation, workload: Workload, room: Room) -> Diagnosis | None:
    """Leaves it Pending, and returns why it cannot start, if so."""
    assert workload.wanted_start
    workload.start, workload.phase, workload.spec = workload.wanted_start, "Pending", None
    workload.reason = workload.cause = workload.next_step = workload.stop_cause = workload.log_tail = None
    workload.started_at = workload.ready_at = workload.stopped_at = None
    workload.active_at = workload.kept_until = workload.warned_at = None
    forget_old_starts(session, workload)
    try:
        with session.begin_nested():
            _plan(session, installation, workload)
            room.ask(session, workload)
    except OperationalError:
        raise
    except Exception as error:
        return explain(error, workload.uid)
    return None


def has_lost_its_owner(session: Session, workload: Workload) -> bool:
    return kind_of(workload.kind).is_personal and _entitled_owner(session, workload) is None


def _entitled_owner(session: Session, workload: Workload) -> Actor | None:
    owner = find_actor(session, User.id == workload.owner_id)
    return owner if owner and role_in(session, owner, workload.project_id) in ("developer", "owner") else None


def explain(error: Exception, uid: str) -> Diagnosis:
    if isinstance(error, SetupError):
        return error.diagnosis
    if isinstance(error, RefusedError):
        cause, _, next_step = str(error).partition(". ")
        is_word = cause[1:2].islower()
        return Diagnosis("Refused", (cause[0].lower() if is_word else cause[0]) + cause[1:].rstrip("."), next_step)
    log.error("The workload %s met a fault", uid, exc_info=error)
    cause = f"Cubeyard itself failed ({type(error).__name__})"
    return Diagnosis("InternalError", cause, "The log of `watch` has the details. Please report them.")


def _plan(session: Session, installation: Installation, workload: Workload) -> None:
    if (owner := _entitled_owner(session, workload)) is None and kind_of(workload.kind).is_personal:
        raise SetupError("OwnerLeft", OWNER_LEFT, "An owner of the project can give the role back.")
    require_cluster(session, workload.project, workload.cluster.name)
    way, token = way_of(installation.settings, workload.cluster), secrets.token_hex(24)
    host, port = ("0.0.0.0", _POD_PORT) if way == "pod" else (_LOOPBACK, free_port(_LOOPBACK, _ports(session)))
    plan = kind_of(workload.kind).plan(Occasion(session, installation, workload, owner, way, host, port, token))
    variables = json.dumps({**plan.secrets, TOKEN_VARIABLE: token})
    workload.spec = {"format": 1, **plan.spec}
    workload.encrypted_secrets = installation.cipher.encrypt(variables.encode())


def _ports(session: Session) -> set[int]:
    """Those of servers that may not be listening yet."""
    specs = select(Workload.spec).where(Workload.phase.not_in((*AT_REST, "Running")))
    return {spec["port"] for spec in session.scalars(specs) if spec and "port" in spec}
