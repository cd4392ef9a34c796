"""Carries an admitted visit to its workload's server and back."""

from functools import partial
from weakref import WeakValueDictionary

from starlette.types import Message, Receive, Send

from myapp.home import Installation
from myapp.proxy.activity import Activity
from myapp.proxy.forwarding import Upstream, forward_request, forward_socket
from myapp.proxy.headers import for_browser, for_upstream
from myapp.proxy.masking import Mask
from myapp.proxy.visits import Visit
from myapp.rest.sockets import is_secure
from myapp.workloads import reaching
from myapp.workloads.kinds import kind_of
from myapp.workloads.targets import Target, base_path


class Relay:
    def __init__(self, installation: Installation) -> None:
        self._installation = installation
        self._activity = Activity(installation)
        # An upstream lives as long as it has a connection, in use or idle.
        self._upstreams: WeakValueDictionary[tuple[int, int, str], Upstream] = WeakValueDictionary()

    async def carry(self, visit: Visit, target: Target, receive: Receive, send: Send) -> None:
        kind, base, token = kind_of(target.kind), base_path(target.uid), target.token.encode()
        headers = for_upstream(visit.scope["headers"], kind.credentials(target.token), base, is_secure(visit.scope))
        if visit.is_navigation:  # or the token could not be found in the page
            headers = [(name, value) for name, value in headers if name != b"accept-encoding"]
        if visit.is_navigation or not kind.judges_activity:
            self._activity.see(target.id, is_page_load=visit.is_navigation)
        mask: Mask | None = None

        async def receive_and_note() -> Message:
            message = await receive()
            if message["type"] == "websocket.receive":
                self._activity.see(target.id, is_page_load=False)
            return message

        async def send_confined(message: Message) -> None:
            nonlocal mask
            if "headers" in message:
                root = kind.upstream_path(base, base).encode()
                message["headers"] = for_browser(message["headers"], base.encode(), root, token)
                if dict(message["headers"]).get(b"content-type", b"").startswith(b"text/html"):
                    mask = Mask(token)
            elif mask and "body" in message:
                message["body"] = mask.apply(message["body"], is_last=not message["more_body"])
            await send(message)

        forward = forward_socket if visit.is_socket else forward_request
        await forward(
            self._upstream(target, kind.noun),
            (kind.upstream_path(visit.path, base) + visit.query).encode("latin-1"),
            headers,
            visit.scope,
            receive if kind.judges_activity else receive_and_note,
            send_confined,
        )

    def _upstream(self, target: Target, noun: str) -> Upstream:
        key = target.id, target.start, target.address
        if (upstream := self._upstreams.get(key)) is None:
            upstream = self._upstreams[key] = Upstream(
                f"The {noun}", partial(reaching.dial, self._installation, target)
            )
        return upstream
