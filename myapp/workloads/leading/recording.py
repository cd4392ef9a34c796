"""Stores what happens to one start of a workload: its phase, its cause and its timeline."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy.orm import Session

from myapp.compute.workloads import LogKept, Noted, Placed
from myapp.database import notify_after_commit
from myapp.engine.diagnosis import Diagnosis
from myapp.engine.events import Ended, Held, InputsStaged, Ready, Report, Started, Warned
from myapp.engine.values import in_words
from myapp.runs.models import EventLevel
from myapp.runs.timeline import waiting_sentence
from myapp.wake import ACCESS
from myapp.workloads.idling import LOOK
from myapp.workloads.kinds import kind_of
from myapp.workloads.leading.room import give_back, reservation_of
from myapp.workloads.models import Workload
from myapp.workloads.timeline import NEWS, subject_of, tell, was_told

_UNEXPLAINED = Diagnosis("Failed", "no cause was given", "Read its log.")
_ORDINARY_EXITS = ("NonZeroExit", "ProgramNotFound", "ProgramNotExecutable")
_HOLD_UP_A_STOP = ("ClusterUnavailable", "InternalError")
"""Any other cause is that of the start, and came late."""
_IN_PLACE_OF_A_RUN = {"Retry the run": "Start it again", "retry the run": "start it again"}


@dataclass(frozen=True)
class Prepared(Report):
    """Its kind has done what comes between readiness and use."""

    fault: Diagnosis | None


class Record:
    def __init__(self, session: Session, workload: Workload) -> None:
        self._session, self._workload, self._subject = session, workload, subject_of(workload)

    def take(self, report: Report) -> None:
        """A report that is repeated changes nothing."""
        workload, at = self._workload, report.at
        match report:
            case Ended():
                self.end(at, self._failure(report))
            case LogKept():
                workload.log_tail = report.tail
            case Held() if workload.phase == "Stopping" and report.diagnosis.reason in _HOLD_UP_A_STOP:
                self._delay_stop(report.diagnosis, at)
            case _ if workload.phase == "Stopping":
                pass
            case Held(diagnosis=Diagnosis(reason="NotReady")) if not workload.ready_at:
                pass  # that is what Starting means
            case Held() if not (workload.ready_at and at <= workload.ready_at):
                self.wait(report.diagnosis, at)
            case Placed() if reservation := reservation_of(self._session, workload):
                reservation.host = report.host
                self.note("scheduled", f"{self._subject} was given the node {report.host}.", at)
            case Noted():
                self.note("progress", report.text, at)
            case Warned():
                self.note("warning", f"{report.text[:1].upper()}{report.text[1:].rstrip('.')}.", at, "warning")
            case InputsStaged():
                self.note("staged", f"{self._subject} has its inputs.", at)
            case Started() if workload.started_at is None:
                workload.started_at = at
                self._set_cause(None)
                self.note("started", f"{self._subject} started.", at)
            case Ready():
                workload.address, workload.started_at = report.address, workload.started_at or at
                self._set_cause(None)
            case Prepared(fault=Diagnosis() as fault):
                self.give_up(fault)
            case Prepared() if workload.phase == "Starting":
                workload.phase, workload.ready_at, workload.active_at = "Running", at, at
                self.note("ready", f"{self._subject} is ready.", at)
                notify_after_commit(self._session, LOOK)

    def wait(self, why: Diagnosis, at: datetime) -> None:
        sentence = waiting_sentence(self._subject, why)
        if sentence != self._workload.cause:
            self._set_cause(why, sentence)
            if not was_told(self._session, self._workload, sentence):
                self._tell_cause("waiting", at, "info")

    def note(self, type: str, message: str, at: datetime, level: EventLevel = "info") -> None:
        if not was_told(self._session, self._workload, message):
            tell(self._session, self._workload, type, message, level=level, at=at)

    def stop(self) -> None:
        self._workload.phase = "Stopping"
        self._set_cause(None)

    def give_up(self, why: Diagnosis) -> None:
        """It is stopped, and then counts as failed."""
        self._workload.phase = "Stopping"
        self._set_cause(why, self._failed(why))

    def end(self, at: datetime, failure: Diagnosis | None = None) -> None:
        workload, was_wanted = self._workload, self._workload.wanted_start == self._workload.start
        if failure:
            self._set_cause(failure, self._failed(failure))
        if failure or (workload.phase == "Stopping" and workload.reason):
            workload.phase = "Failed"
            self._tell_cause("ended", at, "error")
        else:
            after = f" after {in_words(at - workload.ready_at)}" if workload.ready_at and at > workload.ready_at else ""
            cause = "Its program ended." if was_wanted else workload.stop_cause
            workload.phase = "Stopped"
            self._set_cause(None, cause)
            tell(self._session, workload, "ended", f"{self._subject} stopped{after}. {cause or ''}".rstrip(), at=at)
        if was_wanted:
            workload.wanted_start = None
        workload.stopped_at, workload.address, workload.encrypted_secrets, workload.warned_at = at, None, None, None
        give_back(self._session, workload)
        kind_of(workload.kind).ended(self._session, workload)
        notify_after_commit(self._session, ACCESS)

    def _delay_stop(self, why: Diagnosis, at: datetime) -> None:
        sentence = f"{self._subject} cannot be stopped yet: {why.cause}."
        self.note("waiting", sentence, at, "warning")
        if self._workload.reason is None:  # one that was given up keeps the cause of its failure
            self._workload.cause, self._workload.next_step = sentence, why.next_step

    def _failure(self, report: Ended) -> Diagnosis | None:
        workload, why = self._workload, report.diagnosis or _UNEXPLAINED
        if workload.phase == "Stopping":
            return None
        if workload.ready_at is None and report.phase == "Succeeded":
            return Diagnosis("EndedEarly", "its program ended before it was ready", "Read its log.")
        # A shell exits with the code of its last command.
        left_shell = workload.ready_at and (workload.spec or {}).get("console") and why.reason in _ORDINARY_EXITS
        return None if report.phase == "Succeeded" or left_shell else why

    def _failed(self, why: Diagnosis) -> str:
        return f"{self._subject} failed: {why.cause}."

    def _set_cause(self, why: Diagnosis | None, sentence: str | None = None) -> None:
        next_step = why.next_step if why else ""
        for old, new in _IN_PLACE_OF_A_RUN.items():  # the backends word their advice for tasks
            next_step = next_step.replace(old, new)
        workload = self._workload
        workload.reason, workload.cause, workload.next_step = why.reason if why else None, sentence, next_step or None
        notify_after_commit(self._session, NEWS)

    def _tell_cause(self, type: str, at: datetime, level: EventLevel) -> None:
        row = self._workload
        tell(self._session, row, type, row.cause or "", level=level, reason=row.reason, next_step=row.next_step, at=at)
