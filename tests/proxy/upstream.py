"""A small real server that stands for a workload's. Like one, it refuses whoever lacks its token."""

import asyncio
import hashlib
import json
import queue
import threading

from tornado import httpserver, netutil, web, websocket
from tornado.iostream import StreamClosedError

TOKEN = "token-of-the-upstream-0123456789"
BLOCK = bytes(range(256)) * 256


class Guarded:
    def prepare(self):
        self.upstream = self.settings["upstream"]
        self.upstream.requests.append(self.request)
        if self.request.headers.get("Authorization") != f"Bearer {TOKEN}":
            raise web.HTTPError(403)


@web.stream_request_body
class Echo(Guarded, web.RequestHandler):
    """Tells what it was asked, and answers with the headers in `X-Answer-With`."""

    def initialize(self):
        self._digest = hashlib.sha256()

    def data_received(self, chunk):
        self._digest.update(chunk)
        self.upstream.received += len(chunk)

    def get(self):
        request = self.request
        for name, value in json.loads(request.headers.get("X-Answer-With", "[]")):
            self.add_header(name, value)
        port = request.connection.context.address[1]
        self.finish({"method": request.method, "uri": request.uri, "sha256": self._digest.hexdigest(), "port": port})

    head = post = put = patch = delete = options = get


class Page(Guarded, web.RequestHandler):
    async def get(self):
        for part in (f"<title>Page</title><p>{TOKEN[:9]}", f"{TOKEN[9:]}</p><p>{TOKEN[:5]}"):
            self.write(part)
            await self.flush()
            await asyncio.sleep(0.02)


class Endless(Guarded, web.RequestHandler):
    async def get(self, kind):
        try:
            while True:
                self.write(BLOCK if kind == "flood" else b"tick\n")
                await self.flush()
                self.upstream.sent += len(BLOCK) * (kind == "flood")
                await asyncio.sleep(0 if kind == "flood" else 0.05)
        except StreamClosedError:
            self.upstream.ends.put("stream closed")


class Raw(Guarded, web.RequestHandler):
    """Sends the bytes in `say`, and hangs up."""

    async def get(self):
        stream = self.detach()
        await stream.write(self.get_argument("say", "", strip=False).encode())
        stream.close()

    post = get


class Socket(Guarded, websocket.WebSocketHandler):
    def select_subprotocol(self, subprotocols):
        return "second" if "second" in subprotocols else None

    async def on_message(self, message):
        if message == "vanish":
            self.ws_connection.stream.close()
        elif message == "leave":
            await self.write_message("last words")
            self.close(4321, "re 好")
        elif message == "much":
            await self.write_message(BLOCK * 320, binary=True)
        else:
            await self.write_message(message, binary=isinstance(message, bytes))

    def on_close(self):
        self.upstream.ends.put((self.close_code, self.close_reason))


class Upstream:
    def __init__(self):
        self.requests, self.ends, self.sent, self.received = [], queue.Queue(), 0, 0
        self._sockets = netutil.bind_sockets(0, "127.0.0.1")
        self.port = self._sockets[0].getsockname()[1]
        self._loop, self._closing = asyncio.new_event_loop(), asyncio.Event()
        self._thread = threading.Thread(target=self._loop.run_until_complete, args=(self._serve(),), daemon=True)
        self._thread.start()

    def close(self):
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()
        self._loop.close()

    def drop_connections(self):
        asyncio.run_coroutine_threadsafe(self._server.close_all_connections(), self._loop).result()

    async def _serve(self):
        routes = [
            (".*/page", Page),
            (".*/(flood|ticks)", Endless),
            (".*/raw", Raw),
            (".*/socket", Socket),
            (".*", Echo),
        ]
        application = web.Application(routes, upstream=self, log_function=lambda handler: None)
        self._server = httpserver.HTTPServer(application)
        self._server.add_sockets(self._sockets)
        await self._closing.wait()
        self._server.stop()
        await self._server.close_all_connections()
