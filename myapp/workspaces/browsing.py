"""What a user may do in a workspace. No lock of the database is held while the disk works."""

from dataclasses import dataclass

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

    def workspace(self) -> Workspace:
        return self._workspace(self._authorize("viewer"))

    def upload(self, path: str, upload: Upload, *, overwrite: bool) -> FileEntry:
        project_id, names = self._authorize("developer"), parse_new_path(path)
        workspace = self._workspace(project_id)
        workspace.check_free(names, overwrite=overwrite)
        with explaining_full_disk(spell(*names)), self._staging.received(upload) as draft:
            self._authorize("developer")  # an upload may have outlasted the actor's role
            entry = workspace.store(draft, names, overwrite=overwrite)
        self._record(project_id, "file.upload", names, size=entry.size)
        return entry

    def make_folder(self, path: str) -> FileEntry:
        project_id, names = self._authorize("developer"), parse_new_path(path)
        entry = self._workspace(project_id).make_folder(names)
        self._record(project_id, "folder.create", names)
        return entry

    def move(self, path: str, to: str, *, overwrite: bool) -> FileEntry:
        project_id, source, target = self._authorize("developer"), parse_entry_path(path), parse_new_path(to)
        entry = self._workspace(project_id).move(source, target, overwrite=overwrite)
        self._record(project_id, "file.move", source, to=spell(*target))
        return entry

    def delete(self, path: str) -> None:
        project_id, names = self._authorize("developer"), parse_entry_path(path)
        with self._staging.place() as place:
            self._workspace(project_id).take_out(names, place)
        self._record(project_id, "file.delete", names)

    @property
    def _staging(self) -> Staging:
        return Staging(self.installation.home.staging)

    def _authorize(self, role: ProjectRole) -> int | None:
        """The project's id."""
        if self.project is None:
            return None
        with self.installation.database.read() as session:
            return require_project(session, self.actor, self.project, role).id

    def _workspace(self, project_id: int | None) -> Workspace:
        top = self.installation.home.workspaces
        if project_id is None:
            return Workspace(top / private_folder(self.actor.id), PRIVATE_WORKSPACE)
        return Workspace(top / shared_folder(project_id), SHARED_WORKSPACE)

    def _record(self, project_id: int | None, action: str, names: Names, **details: object) -> None:
        with self.installation.database.write() as session:
            if project_id is None:  # admins read the audit log, and the names of private files are not theirs to see
                record_change(session, self.actor, action, PRIVATE_WORKSPACE)
            else:
                record_change(session, self.actor, action, f"{SHARED_WORKSPACE}/{spell(*names)}", project_id, **details)
