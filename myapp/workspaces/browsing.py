"""What a user may do in a workspace. Changes take their own short transactions, and the slow part lies outside them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.audit.recording import record_change
from myapp.compute.tasks import PRIVATE_WORKSPACE, SHARED_WORKSPACE
from myapp.home import Installation
from myapp.projects.access import require_project
from myapp.projects.models import ProjectRole
from myapp.rest import Upload
from myapp.workspaces.folders import Workspace
from myapp.workspaces.listings import FileEntry
from myapp.workspaces.paths import Names, parse_entry_path, parse_new_path, spell
from myapp.workspaces.places import private_folder, shared_folder
from myapp.workspaces.staging import Staging, explaining_full_disk


@dataclass(frozen=True)
class Browser:
    installation: Installation
    actor: Actor
    project: str | None
    """None for the actor's private workspace. There is no way to name anybody else's."""

    def workspace(self, role: ProjectRole = "viewer") -> Workspace:
        top = self.installation.home.workspaces
        if self.project is None:
            return Workspace(top / private_folder(self.actor.id), PRIVATE_WORKSPACE)
        with self.installation.database.read() as session:
            project = require_project(session, self.actor, self.project, role)
            return Workspace(top / shared_folder(project.id), SHARED_WORKSPACE)

    def upload(self, path: str, upload: Upload, *, overwrite: bool) -> FileEntry:
        workspace, names = self.workspace("developer"), parse_new_path(path)
        workspace.check_free(names, overwrite=overwrite)
        with (
            explaining_full_disk(spell(*names)),
            self._staging.received(upload) as draft,
            self._recorded("file.upload", names, size=draft.stat().st_size),
        ):
            return workspace.store(draft, names, overwrite=overwrite)

    def make_folder(self, path: str) -> FileEntry:
        workspace, names = self.workspace("developer"), parse_new_path(path)
        with self._recorded("folder.create", names):
            return workspace.make_folder(names)

    def move(self, path: str, to: str, *, overwrite: bool) -> FileEntry:
        workspace, source, target = self.workspace("developer"), parse_entry_path(path), parse_new_path(to)
        with self._recorded("file.move", source, to=spell(*target)):
            return workspace.move(source, target, overwrite=overwrite)

    def delete(self, path: str) -> None:
        workspace, names = self.workspace("developer"), parse_entry_path(path)
        with self._staging.place() as place:
            # Before the entry is written: on a full disk, only the deletion makes room for it.
            workspace.take_out(names, place)
        with self.installation.database.write() as session:
            self._record(session, "file.delete", names, {})

    @property
    def _staging(self) -> Staging:
        return Staging(self.installation.home.staging)

    @contextmanager
    def _recorded(self, action: str, names: Names, **details: object) -> Iterator[None]:
        with self.installation.database.write() as session:
            self._record(session, action, names, details)
            session.flush()
            yield

    def _record(self, session: Session, action: str, names: Names, details: dict[str, object]) -> None:
        if self.project is None:  # admins read the audit log, and the names of private files are not theirs to see
            record_change(session, self.actor, action, PRIVATE_WORKSPACE)
        else:  # checked again, since an upload may have outlasted the actor's role
            project = require_project(session, self.actor, self.project, "developer")
            record_change(session, self.actor, action, f"{SHARED_WORKSPACE}/{spell(*names)}", project.id, **details)
