"""Expires what a run's tasks saved in the run's own folder.

The decision is committed before the first file goes. From then on nothing new comes to rely on the files, and after a
kill the next sweep deletes the rest.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from cubeyard.workflow.duties import duty_of
from myapp.audit.models import AuditEntry
from myapp.cleanup.due import Due, Ended, Note, Survey, after_days
from myapp.cleanup.references import Horizon, References, horizon_now, references_in
from myapp.engine.artifacts import stored_key
from myapp.engine.state import NodeType
from myapp.runs.artifacts import folder_of, keys_named, staging_key
from myapp.runs.metrics.reading import METRICS
from myapp.runs.models import Run, RunDocument, RunNode
from myapp.runs.retention.expiry import has_expired, may_expire
from myapp.runs.retention.models import RunExpiry
from myapp.runs.timeline import Entry, record
from myapp.storage import InvalidKeyError
from myapp.storage.keys import artifact_key, project_prefix

_CLOCKS_DIFFER_BY = timedelta(minutes=1)


@dataclass(frozen=True)
class DueFiles(Due):
    keys: tuple[str, ...]


class Artifacts:
    def __init__(self, survey: Survey, days: int | None) -> None:
        self._survey, self._days = survey, days
        self._database, self._storage = survey.installation.database, survey.installation.storage
        self._horizon = Horizon()

    def find(self) -> Iterator[DueFiles]:
        if self._days is None:
            return
        for run in self._survey.runs("artifacts", self._survey.older_than(self._days), ~has_expired("artifacts")):
            if keeper := self._references.keeper_of(run.id, run.artifact_folder):
                self._survey.kept["artifacts", keeper] += 1
            else:
                yield self._files_of(run)

    def suppose_removed(self, due: Due) -> None:
        """What only this run reused is free to go."""
        self._references.forget(due.run.id)

    def remove(self, due: DueFiles, note: Note) -> None:
        with self._database.write() as session:
            is_decided = self._decide(session, due)
        if is_decided:
            self.suppose_removed(due)
        if is_decided and due.count:
            self.delete(due, note)

    def interrupted(self) -> Iterator[DueFiles]:
        """For `delete`. Also if the setting was cleared or the run pinned since, as some files are gone already."""
        begun = select(RunExpiry.run_id).filter_by(is_done=False)
        return map(self._files_of, self._survey.runs(None, Run.id.in_(begun)))

    def delete(self, due: DueFiles, note: Note) -> None:
        self._delete_files(due)
        with self._database.write() as session:
            begun = update(RunExpiry).filter_by(run_id=due.run.id, kind="artifacts", is_done=False)
            if session.connection().execute(begun.values(is_done=True)).rowcount:
                note(session, due)

    def are_in_use(self, run: Ended) -> bool:
        return self._references.keeper_of(run.id, run.artifact_folder) is not None

    def discard(self, run: Ended) -> bool:
        """For a deleted run, whose metrics go too. False if others still use its files."""
        due = self._files_of(run, with_metrics=True)
        if due.count:
            if self.are_in_use(run):
                return False
            with self._database.write() as session:
                if not may_expire(session, run.id, run.attempt, "artifacts") or self._is_reused_of_late(session, run):
                    return False
                session.merge(RunExpiry(run_id=run.id, kind="artifacts", at=self._survey.now, is_loss=True))
            self._delete_files(due)
        self.suppose_removed(due)
        return True

    def _delete_files(self, due: DueFiles) -> None:
        for key in due.keys:  # one by one, or an upload that came just now would go with its folder
            self._storage.delete(key)
        self._drop_empty_folders(due.run)

    @cached_property
    def _references(self) -> References:
        with self._database.read() as session:
            self._horizon = horizon_now(session, self._survey.project_id)
            return references_in(session, self._survey.project_id, Horizon())

    def _decide(self, session: Session, due: DueFiles) -> bool:
        run, now = due.run, self._survey.now
        if not may_expire(session, run.id, run.attempt, "artifacts", ~has_expired("artifacts")):
            return False
        if due.count and self._is_reused_of_late(session, run):
            return False
        is_loss = bool(due.count) or self._reused_a_run(session, run)
        session.add(RunExpiry(run_id=run.id, kind="artifacts", at=now, is_loss=is_loss, is_done=not due.count))
        if is_loss:
            message = f"The run's artifacts expired. The project removes them {after_days(self._days or 0)}."
            record(session, run.id, run.attempt, [Entry("expired", now, message)])
        return True

    def _is_reused_of_late(self, session: Session, run: Ended) -> bool:
        since = references_in(session, self._survey.project_id, self._horizon)
        return since.keeper_of(run.id, run.artifact_folder) is not None

    def _reused_a_run(self, session: Session, run: Ended) -> bool:
        """Then it no longer keeps that one's artifacts, and cannot count on them."""
        folders = self._references.borrowed.get(run.id, set()) - {run.artifact_folder}
        sources = select(Run.id).filter_by(project_id=self._survey.project_id).where(Run.artifact_folder.in_(folders))
        return bool(folders) and session.scalar(sources.limit(1)) is not None

    def _files_of(self, run: Ended, *, with_metrics: bool = False) -> DueFiles:
        """Not what a user uploaded among them, nor what was written before or after the run."""
        keys = sorted(self._keys_of(run, with_metrics))
        uploads, lasting = (self._uploads_to(run), self._lasting_prefixes(run)) if keys else (set(), ())
        earliest, latest = run.created_at - _CLOCKS_DIFFER_BY, run.finished_at + _CLOCKS_DIFFER_BY
        sizes = {
            each.key: each.size
            for key in keys
            for each in self._storage.list(key)
            if earliest <= each.modified <= latest and each.key not in uploads and not each.key.startswith(lasting)
        }
        sizes |= {each.key: each.size for key in self._staged_by(run) for each in self._storage.list(key)}
        return DueFiles("artifacts", run, len(sizes), sum(sizes.values()), tuple(sizes))

    def _staged_by(self, run: Ended) -> list[str]:
        """Also by a step that was cut short. They may be links, whose times say nothing."""
        steps = select(RunNode.number, RunNode.details).filter_by(run_id=run.id, type=str(NodeType.SUSPEND))
        with self._database.read() as session:
            duties = {number: duty_of(details.get("inputs")) for number, details in session.execute(steps)}
        keys = (staging_key(run.artifact_folder, number) for number, duty in duties.items() if duty and duty.staged)
        return [artifact_key(self._survey.project_id, key) for key in keys]

    def _keys_of(self, run: Ended, with_metrics: bool) -> set[str]:
        """Metrics are history. A key outside the run's folder is one that its author chose to last."""
        keys = set()
        with self._database.read() as session:
            for details in session.scalars(select(RunNode.details).filter_by(run_id=run.id)):
                for artifact in details.get("outputs", {}).get("artifacts", []):
                    key = stored_key(artifact) if with_metrics or artifact["name"] != METRICS else None
                    if key and folder_of(key) == run.artifact_folder:
                        with suppress(InvalidKeyError):
                            keys.add(artifact_key(self._survey.project_id, key))
        return keys

    def _lasting_prefixes(self, run: Ended) -> tuple[str, ...]:
        """A Workflow `churn` that saves to `churn/best.tgz` means that to last, though it is its first run's folder."""
        with self._database.read() as session:
            document = session.get_one(RunDocument, run.id)
        spelt_out = (key.partition("{{")[0] for key in keys_named([document.workflow, document.library]))
        prefixes = []
        for key in (each for each in spelt_out if folder_of(each) == run.artifact_folder):
            with suppress(InvalidKeyError):
                prefixes.append(artifact_key(self._survey.project_id, key))
        return tuple(prefixes)

    def _uploads_to(self, run: Ended) -> set[str]:
        project_id = self._survey.project_id
        uploads = select(AuditEntry.target).filter_by(action="artifact.upload", project_id=project_id)
        inside = AuditEntry.target.startswith(f"artifacts/{run.artifact_folder}", autoescape=True)
        with self._database.read() as session:
            return {f"{project_prefix(project_id)}/{path}" for path in session.scalars(uploads.where(inside))}

    def _drop_empty_folders(self, run: Ended) -> None:
        """A bucket has none."""
        top = self._survey.installation.home.storage / artifact_key(self._survey.project_id, run.artifact_folder)
        for folder, _, _ in os.walk(top, topdown=False):
            with suppress(OSError):
                os.rmdir(folder)
