"""The objects that local runs own through `setOwnerReference`. They go with the run's scratch."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Text, delete, select, type_coerce
from sqlalchemy.orm import Session

from myapp.compute.local.resources.requests import CLAIM, KINDS
from myapp.home import Home
from myapp.projects.made import OWNER, label_of, project_claim_folder
from myapp.projects.models import ProjectObject


class Owned(NamedTuple):
    id: int
    folder: Path | None
    """A claim's. It is made when the claim is first mounted."""


def owned_by_run(session: Session, home: Home, project_id: int | None = None) -> dict[str, list[Owned]]:
    may_be_owned = type_coerce(ProjectObject.document, Text).contains(OWNER)  # spares parsing the others
    query = select(ProjectObject).where(ProjectObject.kind.in_(KINDS), may_be_owned)
    found = defaultdict(list)
    for row in session.scalars(query.filter_by(project_id=project_id) if project_id else query):
        if owner := label_of(row.document, OWNER):
            folder = home.volumes / project_claim_folder(row.scope, row.name) if row.kind == CLAIM else None
            found[owner].append(Owned(row.id, folder))
    return found


def drop_owned(session: Session, home: Home, project_id: int, run_uid: str) -> list[Owned]:
    """The caller removes their folders, before the commit."""
    owned = owned_by_run(session, home, project_id).get(run_uid, [])
    for each in owned:
        session.execute(delete(ProjectObject).filter_by(id=each.id))
    return owned
