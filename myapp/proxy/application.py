"""Answers what is asked below /open/, and everything on workloads' own hosts."""

import time
from collections.abc import Callable
from urllib.parse import quote, urlencode

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.responses import RedirectResponse, Response
from starlette.types import Message, Receive, Scope, Send

from myapp.errors import ForbiddenError, NotFoundError, RefusedError, UnauthenticatedError
from myapp.home import Installation
from myapp.proxy.addresses import ENTRANCE, Addresses
from myapp.proxy.admission import Admission, Claim, Gate, NotServingError
from myapp.proxy.pages import onward_page, refusal_page
from myapp.proxy.relaying import Relay
from myapp.proxy.tickets import host_cookie, issue_ticket, redeem_ticket
from myapp.proxy.visits import Visit
from myapp.rest.sockets import OWN_CLOSE_CODES, until_one_ends
from myapp.workloads.targets import base_path


class Proxy:
    def __init__(self, installation: Installation, read_session_cookie: Callable[[str], str | None]) -> None:
        self._database = installation.database
        self._addresses = Addresses(installation.settings)
        self._gate = Gate(installation, read_session_cookie)
        self._relay = Relay(installation)

    async def serve(self, scope: Scope, receive: Receive, send: Send) -> Response | None:
        """Returns the proxy's own answer, or None if the workload answered. It raises only while nothing is sent."""
        visit = Visit(scope, self._addresses)
        try:
            return await self._serve(visit, receive, send)
        except RefusedError as error:
            if not visit.is_navigation:
                raise
            return self._guide(visit, error)

    async def _serve(self, visit: Visit, receive: Receive, send: Send) -> Response | None:
        if visit.host_label and visit.is_navigation:
            if visit.path == ENTRANCE:
                return await self._let_in(visit, visit.host_label)
            if visit.path == "/":
                return RedirectResponse(base_path(visit.host_label), 302)
        claim = visit.claim()
        admission = await self._gate.admit(claim)
        if not visit.path.startswith(base := base_path(claim.uid)):
            if visit.is_socket:
                raise NotFoundError(f"The workload's addresses begin with {base}.")
            return RedirectResponse(base + visit.query, 308)
        if self._addresses.domain and claim.by == "session cookie":
            return await self._hand_over(visit, admission)
        await self._pass_on(visit, claim, admission, receive, send)
        return None

    async def _pass_on(self, visit: Visit, claim: Claim, admission: Admission, receive: Receive, send: Send) -> None:
        has_begun = False

        async def send_and_note(message: Message) -> None:
            nonlocal has_begun
            has_begun = True
            await send(message)

        carrying = self._relay.carry(visit, admission.target, receive, send_and_note)
        try:
            await until_one_ends(carrying, self._gate.guard(claim))
        except RefusedError as error:
            if not has_begun:
                if error.status >= 500:  # if it has ended meanwhile, that is the better cause
                    await self._gate.admit(claim, since=time.monotonic())
                raise
            if visit.is_socket:
                await send({"type": "websocket.close", "code": OWN_CLOSE_CODES + error.status, "reason": error.code})

    async def _hand_over(self, visit: Visit, admission: Admission) -> Response:
        """Whatever a workload served on the platform's host could act there in its visitor's name."""
        uid, session_key = admission.target.uid, admission.actor.session_key
        origin = self._addresses.origin_of(uid)
        if not (visit.is_navigation and session_key):
            raise ForbiddenError(f"Browsers reach this workload at {origin}{base_path(uid)}.")

        def issue() -> str:
            with self._database.write() as session:
                return issue_ticket(session, uid, session_key)

        query = urlencode({"ticket": await run_in_threadpool(issue), "next": visit.path + visit.query})
        return onward_page(visit, f"{origin}{ENTRANCE}?{query}")

    async def _let_in(self, visit: Visit, uid: str) -> Response:
        query = QueryParams(visit.scope["query_string"])

        def redeem() -> str:
            with self._database.write() as session:
                return redeem_ticket(session, uid, query.get("ticket", ""))

        cookie = host_cookie(self._gate.signing_key, uid, await run_in_threadpool(redeem))
        wanted = query.get("next", "")
        response = RedirectResponse(wanted if wanted.startswith(base_path(uid)) else base_path(uid), 302)
        response.set_cookie(self._addresses.host_cookie_name, cookie, secure=self._addresses.is_secure, httponly=True)
        return response

    def _guide(self, visit: Visit, error: RefusedError) -> Response:
        """Takes a person to where they can do something about it."""
        platform = "" if visit.host_label is None else self._addresses.platform
        here = visit.path + visit.query
        if isinstance(error, UnauthenticatedError) and "authorization" not in visit.headers:
            return RedirectResponse(platform + here if platform else f"/login/?next={quote(here, safe='')}", 302)
        if isinstance(error, NotServingError):
            query = f"?{urlencode({'open': 1, 'next': here})}" if error.serves_when_up else ""
            return RedirectResponse(platform + error.page + query, 302)
        return refusal_page(visit, error, f"{platform}/")
