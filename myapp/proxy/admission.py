"""Decides who gets through, and remembers it briefly, since one page asks for hundreds of files."""

import asyncio
import time
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass, field
from functools import partial
from typing import Literal
from urllib.parse import quote

from sqlalchemy.orm import Session
from starlette.concurrency import run_in_threadpool

from myapp.accounts.actors import Actor
from myapp.accounts.sessions import actor_for_session
from myapp.accounts.tokens import actor_for_token
from myapp.errors import ConflictError, UnauthenticatedError
from myapp.home import Installation, installation_key
from myapp.proxy.tickets import session_key_in
from myapp.rest.streams import RECHECK_SECONDS, wake_ups
from myapp.wake import ACCESS
from myapp.workloads.finding import require_own, require_running
from myapp.workloads.targets import Target, target_of
from myapp.workloads.timeline import subject_of

_REMEMBERED_SECONDS = 2  # for rights that end with nobody's doing, and wake-ups that are lost
_BRIEF_SECONDS = 1
_GATHERING_SECONDS = 0.05


@dataclass(frozen=True)
class Claim:
    """To be the owner of a workload."""

    uid: str
    by: Literal["token", "session cookie", "host cookie"]
    proof: str = field(repr=False)


@dataclass(frozen=True)
class Admission:
    actor: Actor
    target: Target


class NotServingError(ConflictError):
    """Its owner learns more on its page in the studio."""

    def __init__(self, message: str, page: str, *, serves_when_up: bool) -> None:
        super().__init__(message)
        self.page, self.serves_when_up = page, serves_when_up


class Gate:
    def __init__(self, installation: Installation, read_session_cookie: Callable[[str], str | None]) -> None:
        self._installation, self._read_session_cookie = installation, read_session_cookie
        self.signing_key = installation_key(installation.settings, "session")
        self._revocations = installation.wake.listen(ACCESS)
        self._decisions: dict[Claim, tuple[float, asyncio.Task[Admission]]] = {}

    async def admit(self, claim: Claim, *, since: float = 0) -> Admission:
        """By a decision that began after `since`. Those who ask at the same time share one."""
        now = time.monotonic()
        if self._revocations.drain():
            self._decisions.clear()
        began, decision = self._decisions.get(claim, (0, None))
        if decision is None or began < max(since, now - _REMEMBERED_SECONDS):
            self._decisions = {key: old for key, old in self._decisions.items() if now - old[0] < _REMEMBERED_SECONDS}
            decision = asyncio.create_task(run_in_threadpool(self._decide, claim))
            decision.add_done_callback(partial(self._forget_if_refused, claim))
            self._decisions[claim] = now, decision
        return await asyncio.shield(decision)

    async def guard(self, claim: Claim) -> None:
        """Raises once the claim no longer holds."""
        await asyncio.sleep(_BRIEF_SECONDS)  # most requests are over by then, and need no listener
        changes = wake_ups(self._installation.wake, ACCESS, at_most=0.25, at_least=RECHECK_SECONDS)
        async with aclosing(changes):
            async for _ in changes:
                woken = time.monotonic()
                await asyncio.sleep(_GATHERING_SECONDS)  # so that all the streams of a page share one decision
                await self.admit(claim, since=woken)

    def _forget_if_refused(self, claim: Claim, decision: asyncio.Task[Admission]) -> None:
        if decision.cancelled() or decision.exception():
            self._decisions.pop(claim, None)

    def _decide(self, claim: Claim) -> Admission:
        with self._installation.database.read() as session:
            actor = self._claimant(session, claim)
            workload = require_own(session, actor, claim.uid)
            page = f"/projects/{quote(workload.project.name, safe='')}/workloads/{workload.uid}"
            try:
                require_running(session, actor, claim.uid)
            except ConflictError as error:
                raise NotServingError(str(error), page, serves_when_up=True) from None
            target = target_of(session, self._installation.cipher, workload)
            if "port" not in target.spec:
                raise NotServingError(f"{subject_of(workload)} serves no pages.", page, serves_when_up=False)
            return Admission(actor, target)

    def _claimant(self, session: Session, claim: Claim) -> Actor:
        if claim.by == "token":
            if actor := actor_for_token(session, claim.proof):
                return actor
            raise UnauthenticatedError("The token is unknown, expired or revoked. `cubeyard token` makes a new one.")
        if claim.by == "host cookie":
            key = session_key_in(self.signing_key, claim.uid, claim.proof)
        else:
            key = self._read_session_cookie(claim.proof)
        if key and (actor := actor_for_session(session, key)):
            return actor
        raise UnauthenticatedError("You are no longer signed in. Reload the page.")
