"""The gateway, as an ASGI application for the paths below /serve/."""

import asyncio
import logging

from starlette.types import Receive, Scope, Send

from myapp.errors import RefusedError
from myapp.home import Installation
from myapp.proxy.forwarding import BadGatewayError, UntilDeparture
from myapp.serving.gateway.admission import check_is_no_script, check_rates, identify
from myapp.serving.gateway.bodies import Bodies
from myapp.serving.gateway.delivering import Delivery
from myapp.serving.gateway.directory import Directory
from myapp.serving.gateway.paths import check_is_confined
from myapp.serving.gateway.refusals import refuse
from myapp.serving.gateway.reporting import Reporter
from myapp.serving.gateway.routes import Route
from myapp.serving.gateway.shadowing import Shadows
from myapp.serving.gateway.visits import Visit

_log = logging.getLogger(__name__)


class Gateway:
    """Made on the event loop, where its background jobs begin at once."""

    def __init__(self, installation: Installation) -> None:
        self._cipher = installation.cipher
        self.directory = Directory(installation)
        self._reporter = Reporter(installation.database, self.directory)
        self._bodies, self._shadows = Bodies(), Shadows(self._reporter)
        self._jobs = asyncio.create_task(self._run_jobs())

    async def _run_jobs(self) -> None:
        directory, reporter = self.directory, self._reporter
        await reporter.report()  # first, so that no replica is stopped while this gateway may still send to it
        await asyncio.gather(
            directory.listen(),
            directory.refresh_for_ever(),
            reporter.count_for_ever(),
            reporter.follow_changes(),
            reporter.report_for_ever(),
        )

    @property
    def is_alive(self) -> bool:
        return not self._jobs.done()

    async def close(self) -> None:
        """Once its requests have ended. If the database hangs, gunicorn's master ends the wait."""
        self._jobs.cancel()
        await asyncio.wait([self._jobs])
        await self._reporter.leave()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        visit = Visit(scope, receive, send)
        try:
            await self._serve(visit, await self._admit(visit))
        except RefusedError as error:
            if not visit.has_begun:  # or else the answer is left incomplete, which ends the connection
                await refuse(visit, error)
        except Exception:
            if visit.has_begun:
                raise
            _log.exception("%s %r failed", visit.method, scope["path"])
            await refuse(visit, BadGatewayError("The gateway failed to handle this request. Its log has the cause."))

    async def _admit(self, visit: Visit) -> Route:
        check_is_confined(visit.path)
        check_is_no_script(visit)
        try:
            route, key = identify(visit, self.directory, self._cipher)
        except RefusedError:
            await self.directory.confirm()
            route, key = identify(visit, self.directory, self._cipher)
        if key:
            self._reporter.note_use(key.id, visit.began)
        if route.bucket or (key and key.bucket):
            check_rates(route, key, asyncio.get_running_loop().time())
        return route

    async def _serve(self, visit: Visit, route: Route) -> None:
        if visit.is_socket:
            await Delivery(visit, route, self.directory, self._reporter).run()
            return
        try:
            if not await self._bodies.read(visit, route):
                return
            if route.shadows and not visit.pinned:
                self._shadows.copy(visit, route)
            async with UntilDeparture(visit.receive):
                await Delivery(visit, route, self.directory, self._reporter).run()
        finally:
            self._bodies.release(route, visit)
