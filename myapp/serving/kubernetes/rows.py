"""Writes what became of a revision's pods as its replicas' rows, and tells the timeline."""

import secrets
from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.compute.kubernetes import pods
from myapp.compute.kubernetes.causes.ending import POD_DELETED
from myapp.database import notify_after_commit
from myapp.engine.diagnosis import Diagnosis
from myapp.serving.kubernetes import lives
from myapp.serving.kubernetes.names import name_of
from myapp.serving.kubernetes.sighting import Known, Sighting
from myapp.serving.models import Replica, Revision
from myapp.serving.roster import Roster
from myapp.serving.timeline import label_of
from myapp.serving.topics import NEWS

_VACANT = "vacant"
"""Stands for the pod's uid in the `life` of a replica that has no pod yet."""


class Rows(Roster):
    def __init__(self, session: Session, revision: Revision, now: datetime) -> None:
        super().__init__(session, revision, now)
        self.own_faults = 0

    @property
    def vacant(self) -> list[Replica]:
        return [row for row in self.going if pod_uid_of(row) == _VACANT]

    @property
    def of_pods(self) -> dict[str, Replica]:
        return {pod_uid_of(row): row for row in self.going if pod_uid_of(row) != _VACANT}

    def known(self) -> dict[str, Known]:
        return {
            uid: Known(
                int(row.life.partition("/")[2]),
                was_ready=row.ready_at is not None,
                is_unready=row.reason == lives.UNREADY.reason,
                is_draining=row.phase == "Draining",
                has_log=row.phase == "Draining" and row.log_tail is not None,
            )
            for uid, row in self.of_pods.items()
        }

    def follow(self, seen: Sighting, *, is_meant_to_go: bool) -> None:
        """A pod that is left without a row has nothing more to give."""
        if (row := self.of_pods.get(seen.uid)) is None:
            if not seen.is_active or self._had_row(seen.uid):
                return
            row = self._begin(seen, seen.life - bool(seen.restart))
        if seen.restart:
            self._keep_log(row, seen.log)
            self.fail(row, seen.restart)
            row = self._begin(seen, seen.life)
        row.host, row.address = seen.pod["spec"].get("nodeName"), lives.address_of(seen.pod) or row.address
        if seen.end:
            self._keep_log(row, seen.log)
            self._leave(row, seen, seen.end, is_meant_to_go=is_meant_to_go)
        elif row.phase == "Draining":
            row.log_tail = row.log_tail or ""
            self._keep_log(row, seen.log)
        elif lives.is_ready(seen.pod):
            self.make_ready(row)
        else:
            self.move(row, "Starting" if row.host and seen.wait != lives.RESTING else "Pending")
            self.explain(row, seen.wait)

    def lose(self, uid: str, *, is_meant_to_go: bool) -> None:
        """Its pod has gone."""
        row = self.of_pods[uid]
        if row.phase == "Draining" or is_meant_to_go:
            self.stop(row)
        else:
            self.fail(row, POD_DELETED)

    def set_vacancies(self, causes: Sequence[Diagnosis | None]) -> None:
        while len(self.vacant) > len(causes):
            self.forget(self.vacant[-1])
        while len(self.vacant) < len(causes):
            self.add(name_of(self._revision.uid), f"{_VACANT}/{secrets.token_hex(12)}")
        for row, why in zip(self.vacant, causes, strict=True):
            self.explain(row, why)

    def fail(self, row: Replica, why: Diagnosis) -> None:
        self._blame(row, why)
        self.end(row, "Failed")

    def subject(self, row: Replica) -> str:
        return f"A replica of {label_of(self._revision)}" if pod_uid_of(row) == _VACANT else super().subject(row)

    def _blame(self, row: Replica, why: Diagnosis) -> None:
        self.blame(row, why, is_own_fault=lives.is_own_fault(why))
        self.own_faults += row.is_own_fault

    def _leave(self, row: Replica, seen: Sighting, why: Diagnosis, *, is_meant_to_go: bool) -> None:
        is_being_removed = "deletionTimestamp" in seen.pod["metadata"]
        if row.phase != "Draining":
            if not is_being_removed:
                return self.fail(row, why)
            self.drain(row)
            if not (is_meant_to_go and why == POD_DELETED):
                self._blame(row, why)
        if pods.has_ended(seen.pod):
            self.stop(row)
        return None

    def _begin(self, seen: Sighting, life: int) -> Replica:
        name, key = seen.pod["metadata"]["name"], f"{seen.uid}/{life}"
        row = self.vacant[0] if self.vacant and not seen.restart else self.add(name, key)
        row.name, row.life = name, key
        notify_after_commit(self._session, NEWS)
        return row

    def _had_row(self, uid: str) -> bool:
        its = select(Replica.id).where(Replica.revision_id == self._revision.id, Replica.life.startswith(f"{uid}/"))
        return self._session.scalar(its.limit(1)) is not None

    def _keep_log(self, row: Replica, log: bytes) -> None:
        if log:
            row.log_tail = log.decode(errors="replace").replace("\0", "")


def pod_uid_of(row: Replica) -> str:
    return row.life.partition("/")[0]
