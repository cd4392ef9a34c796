"""Servers that stand where replicas would, and do what a request's path says."""

import json
import queue
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

from tests.harness import PATIENCE


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections.add(self.connection)
        with suppress(OSError):
            if not self.server.is_dead_end:
                super().handle()

    def answer(self):
        server, address = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        server.requests.append(SimpleNamespace(method=self.command, path=self.path, headers=self.headers, body=body))
        action = server.next_actions.pop(0) if server.next_actions else server.action or address.path.strip("/")
        if action == "poison":
            server.die()
        elif action == "hang-up":
            self.close_connection = True
        elif action == "raw":
            self.wfile.write(parse_qs(address.query)["say"][0].encode())
            self.close_connection = True
        elif action == "only-head":
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n")
            server.die()
        elif action == "events":
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\ndata: first\n\n")
            server.gate.wait(PATIENCE)
            self.wfile.write(b"data: last\n\n")
            self.close_connection = True
        elif action == "endless":
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            try:
                while True:
                    self.wfile.write(bytes(2**16))
            finally:
                server.departures.put(self.path)
        elif action == "until-left":
            self.connection.recv(1)
            server.departures.put(self.path)
        else:
            if action == "hold":
                server.gate.wait(PATIENCE)
            told = json.dumps({"port": server.port, "bytes": len(body), "peer": self.client_address[1]}).encode()
            status = int(action) if action.isdigit() else 200
            self.wfile.write(b"HTTP/1.1 %d Said\r\nContent-Length: %d\r\n\r\n%s" % (status, len(told), told))

    do_GET = do_POST = do_PUT = answer


class StandIn(ThreadingHTTPServer):
    request_queue_size = 256
    block_on_close = False

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.port = self.server_address[1]
        self.requests, self.connections, self.departures = [], set(), queue.Queue()
        self.action, self.next_actions = None, []
        """Instead of what the path says: for all requests, and for the next ones."""
        self.is_dead_end = False
        """As a tunnel to a closed port is."""
        self.gate = threading.Event()
        self._closed = socket.socket()
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                self.process_request(*self.socket.accept())

    def die(self):
        """It keeps its port, so that no other test's server can get it."""
        for each in (self.socket, *self.connections):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
        with suppress(OSError):
            self._closed.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            self._closed.bind(self.server_address)

    def close(self):
        self.gate.set()
        self.die()
        self._closed.close()
        self.server_close()
