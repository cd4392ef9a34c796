"""Mutexes and semaphores. Their holders and queues are rows, so they bind every driver of the installation."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache

from sqlalchemy import delete, insert, select, update
from sqlalchemy.orm import Session

from myapp.engine.actions import AcquireLocks, Lock
from myapp.engine.diagnosis import Diagnosis, SetupError, excerpt
from myapp.engine.events import LocksAnswered
from myapp.runs.driving.driven import DrivenRun
from myapp.runs.models import LockRequest, Run


@dataclass(eq=False)
class _Waiter:
    run: DrivenRun
    holder: str
    locks: dict[str, Lock]
    """By digest."""


class Locks:
    """A lock goes to the run of highest priority, then to the oldest, then to whoever asked first."""

    def __init__(self) -> None:
        self._waiters: dict[tuple[int, str], _Waiter] = {}
        self._by_lock: dict[str, dict[_Waiter, None]] = {}
        self._unanswered: list[_Waiter] = []
        self._stale: set[str] = set()
        """The locks that may have a slot to give since the last `grant`."""
        self.freed = False
        """Whether one was released, which other drivers may wait for."""

    @property
    def waiting(self) -> bool:
        return bool(self._waiters)

    def request(self, session: Session, run: DrivenRun, action: AcquireLocks) -> None:
        waiter = _Waiter(run, action.holder, {_digest(run.project_id, lock): lock for lock in action.locks})
        try:
            for lock in action.locks:
                _size(session, run, lock)
        except SetupError as error:
            run.tell(LocksAnswered(action.holder, "refused", error.diagnosis))
            return
        stored = session.scalars(select(LockRequest.slot).filter_by(run_id=run.id, holder=action.holder)).all()
        if not waiter.locks or (stored and None not in stored):
            run.tell(LocksAnswered(action.holder, "granted"))
            return
        if not stored:
            row = {"run_id": run.id, "holder": action.holder, "turn": -run.priority}
            session.execute(insert(LockRequest), [{**row, "lock_digest": digest} for digest in waiter.locks])
        self._waiters[run.id, action.holder] = waiter
        for digest in waiter.locks:
            self._by_lock.setdefault(digest, {})[waiter] = None
        self._unanswered.append(waiter)
        self._stale.update(waiter.locks)

    def release(self, session: Session, run: DrivenRun, holder: str) -> None:
        self._stale.update(session.scalars(select(LockRequest.lock_digest).filter_by(run_id=run.id, holder=holder)))
        session.execute(delete(LockRequest).filter_by(run_id=run.id, holder=holder))
        if waiter := self._waiters.get((run.id, holder)):
            self._forget(waiter)
        self.freed = True

    def look_again(self, session: Session) -> None:
        """Another driver may have released any lock, and a semaphore may have grown."""
        if self._waiters:
            held = set(session.scalars(select(LockRequest.lock_digest).where(LockRequest.slot.is_not(None))))
            for digest, waiters in self._by_lock.items():
                if digest not in held or next(iter(waiters)).locks[digest].kind == "semaphore":
                    self._stale.add(digest)

    def grant(self, session: Session) -> None:
        """Give free slots to this driver's waiters whose turn it is, and tell new ones why they wait."""
        offers = cache(lambda digest: self._offers(session, digest))
        stale, self._stale = self._stale & self._by_lock.keys(), set()
        for key in dict.fromkeys(key for digest in stale for key in offers(digest)):
            waiter = self._waiters.get(key)
            if waiter and all(key in offers(digest) for digest in waiter.locks):
                for digest in waiter.locks:
                    row = update(LockRequest).filter_by(run_id=key[0], holder=key[1], lock_digest=digest)
                    session.execute(row.values(slot=offers(digest)[key]))
                self._forget(waiter)
                waiter.run.tell(LocksAnswered(waiter.holder, "granted"))
        explanations: dict[str, Diagnosis] = {}
        for waiter in self._unanswered:
            key = (waiter.run.id, waiter.holder)
            if key in self._waiters:
                digest = next(digest for digest in waiter.locks if key not in offers(digest))
                if digest not in explanations:
                    explanations[digest] = _explain(session, digest, waiter.locks[digest])
                waiter.run.tell(LocksAnswered(waiter.holder, "waiting", explanations[digest]))
        self._unanswered.clear()

    def _offers(self, session: Session, digest: str) -> dict[tuple[int, str], int]:
        """A free slot for each of those at the head of the lock's queue, whichever driver has them."""
        waiter = next(iter(self._by_lock[digest]))
        try:
            size = _size(session, waiter.run, waiter.locks[digest])
        except SetupError:
            return {}  # its ConfigMap was there when they asked, and may come back
        slot, requests = LockRequest.slot, LockRequest.lock_digest == digest
        held = set(session.scalars(select(slot).where(requests, slot.is_not(None))))
        queue = select(LockRequest.run_id, LockRequest.holder).where(requests, slot.is_(None))
        first = queue.order_by(LockRequest.turn, LockRequest.run_id, LockRequest.id).limit(max(0, size - len(held)))
        free = (number for number in range(size + len(held)) if number not in held)
        return {(run_id, holder): next(free) for run_id, holder in session.execute(first)}

    def _forget(self, waiter: _Waiter) -> None:
        del self._waiters[waiter.run.id, waiter.holder]
        for digest in waiter.locks:
            del self._by_lock[digest][waiter]
            if not self._by_lock[digest]:
                del self._by_lock[digest]


def _digest(project_id: int, lock: Lock) -> str:
    return hashlib.sha256(json.dumps([project_id, lock.kind, lock.name, lock.key]).encode()).hexdigest()


def _size(session: Session, run: DrivenRun, lock: Lock) -> int:
    if lock.kind == "mutex":
        return 1
    config_map = run.objects.find(session, "ConfigMap", lock.name)
    text = str(((config_map or {}).get("data") or {}).get(lock.key, "")).strip()
    if text.isascii() and text.isdigit() and len(text) < 10:
        return int(text)
    fault = f"has no whole number under `{excerpt(lock.key)}`" if config_map else "does not exist"
    cause = f"the size of its semaphore comes from the ConfigMap `{excerpt(lock.name)}`, which {fault}"
    raise SetupError("BadLock", cause, "Pass the ConfigMap with --with, or store it with `cubeyard apply FILE`.")


def _explain(session: Session, digest: str, lock: Lock) -> Diagnosis:
    holding = select(LockRequest.run_id).where(LockRequest.lock_digest == digest, LockRequest.slot.is_not(None))
    names = session.scalars(select(Run.name).where(Run.id.in_(holding)).limit(3)).all()
    name = excerpt(f"{lock.name}/{lock.key}" if lock.key else lock.name)
    state = f"is held by {', '.join(names)}" if names else "has no slot for it"
    return Diagnosis("Lock", f"the {lock.kind} `{name}` {state}", "It goes on by itself when its turn comes.")
