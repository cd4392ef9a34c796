"""Expires the folders of local runs: the claims that a failed run keeps for a retry, and whatever a crash left."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.cleanup.due import Due, Note, Survey, after_days
from myapp.cleanup.owned import drop_owned, owned_by_run
from myapp.compute.local.runner.files import remove_tree
from myapp.home import DISCARDED, Home, put_aside
from myapp.runs.kubernetes.observing.upserting import in_batches
from myapp.runs.models import Run
from myapp.runs.retention.expiry import may_expire
from myapp.runs.retention.models import RunExpiry
from myapp.runs.timeline import Entry, record

log = logging.getLogger(__name__)

_UID = "([0-9a-f-]{36})"


@dataclass(frozen=True)
class DueFolders(Due):
    folders: list[Path]


class Scratch:
    def __init__(self, survey: Survey, days: int) -> None:
        self._survey, self._days, self._home = survey, days, survey.installation.home

    def find(self) -> Iterator[DueFolders]:
        """A folder that is named for no run of this installation is left alone."""
        if self._survey.now < _claims_age_from(self._home) + timedelta(days=self._days):
            return
        folders = _folders_by_run(self._home)
        with self._survey.installation.database.read() as session:
            objects = owned_by_run(session, self._home, self._survey.project_id)
        for uids in in_batches(folders.keys() | objects.keys()):
            for run in self._survey.runs("scratch", self._survey.older_than(self._days), Run.uid.in_(uids)):
                own, owned = folders[run.uid], objects[run.uid]
                size = sum(map(_size_of, (*own, *(each.folder for each in owned if each.folder))))
                yield DueFolders("scratch", run, len(own) + len(owned), size, own)

    def remove(self, due: DueFolders, note: Note) -> None:
        """The folders are renamed while the run is locked, so a retry finds either all of them or none."""
        run, now = due.run, self._survey.now
        with self._survey.installation.database.write() as session:
            if not may_expire(session, run.id, run.attempt, "scratch"):
                return
            owned = drop_owned(session, self._home, self._survey.project_id, run.uid)
            folders = (*due.folders, *(each.folder for each in owned if each.folder))
            aside = [renamed for folder in folders if (renamed := put_aside(folder))]
            if aside or owned:
                note(session, due)
            if owned or any(folder.parent == self._home.volumes for folder in aside):
                session.merge(RunExpiry(run_id=run.id, kind="scratch", at=now))
                what = "claims and other objects" if owned else "claims"
                message = f"The run's {what} expired. The project removes them {after_days(self._days)}."
                record(session, run.id, run.attempt, [Entry("expired", now, message)])
        for folder in aside:
            remove_tree(str(folder))


def projects_with_folders(session: Session, home: Home) -> set[int]:
    owners = select(Run.project_id).where(Run.finished_at.is_not(None)).distinct()
    batches = in_batches(_folders_by_run(home).keys() | owned_by_run(session, home).keys())
    return {project_id for uids in batches for project_id in session.scalars(owners.where(Run.uid.in_(uids)))}


def put_owned_aside(session: Session, home: Home, project_id: int, run_uid: str) -> list[Path]:
    """Drops the objects that a deleted run owns. Returns their folders, to be removed after the commit."""
    owned = drop_owned(session, home, project_id, run_uid)
    return [renamed for each in owned if each.folder and (renamed := put_aside(each.folder))]


def remove_discarded(home: Home) -> None:
    """What a driver or a sweep had put aside when it was killed."""
    for parent in (home.scratch, home.volumes):
        for folder in parent.glob(f"{DISCARDED}*"):
            try:
                remove_tree(str(folder))
            except OSError as error:
                log.warning("%s could not be removed: %s", folder, error)


def _claims_age_from(home: Home) -> datetime:
    return datetime.fromtimestamp(int(home.claims_age_from.read_text()), UTC)


def _folders_by_run(home: Home) -> dict[str, list[Path]]:
    found = defaultdict(list)
    for parent, pattern in ((home.scratch, _UID), (home.volumes, rf"run-{_UID}\..+")):
        for name in os.listdir(parent):
            if match := re.fullmatch(pattern, name):
                found[match[1]].append(parent / name)
    return found


def _size_of(folder: Path) -> int:
    size = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                size += os.lstat(os.path.join(parent, name)).st_size
    return size
