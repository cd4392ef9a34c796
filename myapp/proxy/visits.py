"""What one request to the proxy says of itself."""

import re

from starlette.datastructures import Headers
from starlette.types import Scope

from myapp.errors import ForbiddenError, NotFoundError, UnauthenticatedError
from myapp.proxy.addresses import PREFIX, SESSION_COOKIE, Addresses
from myapp.proxy.admission import Claim
from myapp.proxy.headers import cookies_in
from myapp.rest.sockets import is_own_origin

_WORKLOAD_PATH = re.compile(rf"{PREFIX}([a-z0-9-]{{1,63}})(/|\Z)")


class Visit:
    def __init__(self, scope: Scope, addresses: Addresses) -> None:
        self.scope, self._addresses = scope, addresses
        self.headers = Headers(scope=scope)
        self.path: str = scope["raw_path"].decode("latin-1")
        """As it was sent, with its escapes."""
        self.query = f"?{scope['query_string'].decode('latin-1')}" if scope["query_string"] else ""
        self.host_label = addresses.host_label(scope)
        self.is_socket: bool = scope["type"] == "websocket"

    @property
    def is_navigation(self) -> bool:
        """A browser is about to show the answer. Over plain HTTP it tells only this machine its mode."""
        if self.is_socket or self.scope["method"] != "GET":
            return False
        if "sec-fetch-mode" in self.headers:
            return self.headers["sec-fetch-mode"] == "navigate"
        return self.headers.get("accept", "").startswith("text/html")

    def uid(self) -> str:
        found = _WORKLOAD_PATH.match(self.path)
        if found is None or self.host_label not in (None, found[1]):
            raise NotFoundError("There is nothing at this address. Open the workload from the studio.")
        return found[1]

    def cookie(self, name: str) -> str | None:
        start = f"{name}=".encode()
        pairs = cookies_in(self.scope["headers"])
        return next((pair.removeprefix(start).decode("latin-1") for pair in pairs if pair.startswith(start)), None)

    def claim(self) -> Claim:
        uid = self.uid()
        scheme, _, token = self.headers.get("authorization", "").partition(" ")
        is_own_host = self.host_label is not None
        cookie = self.cookie(self._addresses.host_cookie_name if is_own_host else SESSION_COOKIE)
        # Jupyter's clients call the scheme `token`. Its own page sends that too, with nothing of ours in it.
        if scheme.lower() == "bearer" or (scheme.lower() == "token" and not cookie):
            claim = Claim(uid, "token", token.strip())
        elif cookie:
            claim = Claim(uid, "host cookie" if is_own_host else "session cookie", cookie)
        else:
            raise UnauthenticatedError(
                "Sign in, or send `Authorization: Bearer TOKEN`. `cubeyard token` makes a token."
            )
        if self._may_change_things and not self._is_from_own_page(is_presumed=claim.by == "token"):
            raise ForbiddenError("Only the workload's own pages may send this, and the request's Origin is another.")
        return claim

    @property
    def _may_change_things(self) -> bool:
        return self.is_socket or self.scope["method"] not in ("GET", "HEAD", "OPTIONS")

    def _is_from_own_page(self, *, is_presumed: bool) -> bool:
        """A workload's page has no CSRF token of ours, and a browser adds the cookie for whichever page asks."""
        if "origin" not in self.headers:
            return is_presumed
        if self.headers["origin"] == "null":  # also of a form on a page that withholds its address
            return self.headers.get("sec-fetch-site") == "same-origin"
        return is_own_origin(self.scope)
