"""A connection to a pod's port through the API server, as an ordinary socket."""

import asyncio
import socket
import threading
from concurrent.futures import Future
from contextlib import suppress

from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed

from myapp.compute.kubernetes.client import Endpoint
from myapp.compute.kubernetes.executing import open_channels, receive
from myapp.compute.kubernetes.resources import PODS

_DATA = b"\0"  # the other channel is for errors
_PORT_BYTES = 2  # with which each channel begins
_BLOCK_BYTES = 32 * 1024

_loop: asyncio.AbstractEventLoop | None = None
_loop_lock = threading.Lock()
_tunnels: set[Future[None]] = set()


async def forward(endpoint: Endpoint, namespace: str, pod: str, port: int) -> socket.socket:
    """It does not block, outlives the caller's event loop, and ends its tunnel when it is closed. Raises KubeError.

    Kubernetes does not say when the port has accepted, so one that refuses shows as a connection that ends at once.
    """
    near, far = socket.socketpair()
    opened: Future[None] = Future()
    opened.set_running_or_notify_cancel()  # a caller that gives up closes its end instead
    path = f"{PODS.path(namespace, pod, 'portforward')}?ports={port}"
    tunnel = asyncio.run_coroutine_threadsafe(_tunnel(endpoint, path, far, opened), _tunnels_loop())
    _tunnels.add(tunnel)
    tunnel.add_done_callback(_tunnels.discard)
    try:
        await asyncio.wrap_future(opened)
    except BaseException:
        near.close()
        raise
    near.setblocking(False)
    return near


def _tunnels_loop() -> asyncio.AbstractEventLoop:
    global _loop
    with _loop_lock:
        if _loop is None:
            _loop = asyncio.new_event_loop()
            threading.Thread(target=_loop.run_forever, name="port-forwards", daemon=True).start()
        return _loop


async def _tunnel(endpoint: Endpoint, path: str, far: socket.socket, opened: Future[None]) -> None:
    with far:
        far.setblocking(False)
        try:
            connection = await open_channels(endpoint, path, ends_input=False)
        except Exception as error:
            opened.set_exception(error)
            return
        opened.set_result(None)
        async with connection:
            pumps = [asyncio.create_task(pump(far, connection)) for pump in (_send, _receive)]
            await asyncio.wait(pumps, return_when=asyncio.FIRST_COMPLETED)
            for each in pumps:
                each.cancel()
            await asyncio.wait(pumps)
            far.close()  # now, as the farewell may take a second


async def _send(far: socket.socket, connection: ClientConnection) -> None:
    loop = asyncio.get_running_loop()
    with suppress(OSError):
        while data := await loop.sock_recv(far, _BLOCK_BYTES):
            with suppress(ConnectionClosed):  # what came before the end may not have been passed on yet
                await connection.send(_DATA + data)


async def _receive(far: socket.socket, connection: ClientConnection) -> None:
    loop, begun = asyncio.get_running_loop(), set()
    with suppress(OSError, ConnectionClosed):
        while True:
            message = await receive(connection)
            channel, data = message[:1], message[1:]
            if channel not in begun:
                begun.add(channel)
                data = data[_PORT_BYTES:]
            if data and channel != _DATA:
                return
            await loop.sock_sendall(far, data)
