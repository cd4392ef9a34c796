"""A kind of thing as clients find it: by an id alone, in whichever of their projects it is."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Row, Select, SQLColumnExpression
from sqlalchemy.orm import QueryableAttribute, Session

from myapp.accounts.actors import Actor
from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError, NotFoundError
from myapp.projects.access import require_project, visible_project_ids
from myapp.projects.models import Project, ProjectRole

Record = Row[*tuple[Any, ...]]
Column = SQLColumnExpression[Any]
NO_ID = -1
"""What a text that is no id is compared as. No row has it, and a missing reference counts as 0."""


def row_id(text: str) -> int:
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 19 else NO_ID


@dataclass(frozen=True)
class Table:
    what: str
    rows: Select[*tuple[Any, ...]]
    """Joined with Project. Each has the columns `id` and `project`, which is a name."""
    id: QueryableAttribute[int]
    keys: Mapping[str, Column]
    """What filters and orders may name. None of them is ever NULL."""

    def column(self, key: str) -> Column:
        if key not in self.keys:
            known = ", ".join(sorted(self.keys))
            raise InvalidInputError(f"No {self.what} has a key {excerpt(key)!r} to filter or sort by. Use: {known}.")
        return self.keys[key]

    def get(self, session: Session, own_id: int) -> Record:
        """For callers that have checked the actor's role."""
        return session.execute(self.rows.where(self.id == own_id)).one()

    def require(self, session: Session, actor: Actor, given_id: str, role: ProjectRole = "viewer") -> Record:
        visible = self.rows.where(Project.id.in_(visible_project_ids(actor)))
        found = session.execute(visible.where(self.id == row_id(given_id))).first()
        if found is None:
            raise NotFoundError(f"There is no {self.what} with the id {excerpt(given_id)!r} in your projects.")
        require_project(session, actor, found.project, role)
        return found
