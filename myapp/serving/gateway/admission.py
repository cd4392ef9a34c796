"""Whether a request may go on. Nothing here waits."""

import hashlib
import math
import time

from myapp.cipher import Cipher
from myapp.errors import ForbiddenError, NotFoundError, ThrottledError, UnauthenticatedError, UnavailableError
from myapp.serving.gateway import tickets
from myapp.serving.gateway.directory import Directory
from myapp.serving.gateway.lanes import REVISION_HEADER
from myapp.serving.gateway.routes import Key, Route
from myapp.serving.gateway.visits import Visit

_TICKET = tickets.PREFIX.encode()
_SCRIPTS = frozenset({b"script", b"serviceworker", b"sharedworker", b"worker", b"audioworklet", b"paintworklet"})


def identify(visit: Visit, directory: Directory, cipher: Cipher) -> tuple[Route, Key | None]:
    """A caller without a right to a service cannot tell whether it exists."""
    if not directory.is_loaded:
        raise UnavailableError("The gateway cannot read its routes from the database. Try again shortly.")
    scheme, _, given = visit.named.get(b"authorization", b"").partition(b" ")
    given = given.strip() if scheme.lower() == b"bearer" else b""
    route, key, now = directory.routes.get(visit.names), None, time.time()
    has_ticket = bool(route and given.startswith(_TICKET) and tickets.is_valid_ticket(cipher, route.uid, given, now))
    if route and given and not has_ticket:
        found = directory.keys.get(hashlib.sha256(given).hexdigest())
        key = found if found and found.service_id == route.id and found.expires > now else None
    if route is None or (route.needs_key and not (key or has_ticket)):
        raise UnauthenticatedError(
            "The key is unknown, has expired or is another service's, or no service has this address."
            if given
            else "Send one of the service's keys as `Authorization: Bearer KEY`, and check its address."
        )
    if route.closure:
        raise UnavailableError(route.closure)
    if has_ticket and (number := visit.named.get(REVISION_HEADER)):
        visit.pinned = next((lane for lane in route.lanes if lane.label[1] == number), None)
        if visit.pinned is None:
            raise NotFoundError(f"The service {route.name!r} has no live revision {number.decode('latin-1')!r}.")
    return route, key


def check_is_no_script(visit: Visit) -> None:
    """The studio's pages trust the scripts of their own origin, which a service may share."""
    if visit.named.get(b"sec-fetch-dest") in _SCRIPTS or b"service-worker" in visit.named:
        raise ForbiddenError("A browser cannot load a service's answer as a script.")


def check_rates(route: Route, key: Key | None, now: float) -> None:
    """What one limit turns away costs nothing under the other."""
    limits = [(key and key.bucket, "This key"), (route.bucket, f"The service {route.name!r}")]
    for bucket, subject in limits:
        if bucket and (seconds := math.ceil(bucket.seconds_to_wait(now))):
            route.meter.count("shed")
            message = f"{subject} is limited to {bucket.rate:g} requests a second. Try again in {seconds} s."
            raise ThrottledError(message, seconds)
    for bucket, _ in limits:
        if bucket:
            bucket.spend()
