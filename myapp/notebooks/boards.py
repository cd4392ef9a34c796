"""Opens a TensorBoard. A user has one for each source."""

import hashlib
import json
import posixpath

from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.compute.tasks import PRIVATE_WORKSPACE
from myapp.errors import AlreadyExistsError
from myapp.notebooks.sources import LogSource
from myapp.projects.models import Project
from myapp.workloads.finding import EXISTING
from myapp.workloads.keeping import change_workload, create_workload, renew_workload, start_workload
from myapp.workloads.models import AT_REST, Workload
from myapp.workloads.setups import Setup

_KIND = "tensorboard"


def open_board(session: Session, actor: Actor, project: Project, source: LogSource, setup: Setup) -> Workload:
    if (found := _find(session, actor, project, source)) is None:
        try:
            return create_workload(session, actor, project, _KIND, _name_for(source), setup, source)
        except AlreadyExistsError:  # of two requests at once, the name lets one through
            found = _find(session, actor, project, source)
    if found is None:
        return create_workload(session, actor, project, _KIND, None, setup, source)
    if found.shown_phase in AT_REST and setup.model_fields_set & set(Setup.model_fields):
        change_workload(session, actor, found, None, setup)
    if found.wanted_start is None:
        start_workload(session, actor, found)
    else:
        renew_workload(session, actor, found)
    return found


def _find(session: Session, actor: Actor, project: Project, source: LogSource) -> Workload | None:
    own = EXISTING.filter_by(project_id=project.id, owner_id=actor.id, kind=_KIND)
    return next((each for each in session.scalars(own).all() if each.options == source), None)


def _name_for(source: LogSource) -> str:
    folder = "".join(filter(str.isprintable, posixpath.basename(source["folder"].rstrip("/")))).strip()
    if source.get("workspace") == PRIVATE_WORKSPACE:  # admins see the name, and so does the audit log
        folder = "private"
    return f"{folder[:48] or _KIND}-{hashlib.sha256(json.dumps(source, sort_keys=True).encode()).hexdigest()[:5]}"
