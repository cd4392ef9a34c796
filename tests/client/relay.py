"""A relay on loopback to the test's own server, which loses answers on request."""

import select
import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer


class Relay(ThreadingTCPServer):
    """`requests` has the first block of each. The client sends one on a connection."""

    daemon_threads = True

    def __init__(self, server):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.target, self.url = ("127.0.0.1", server.port), f"http://127.0.0.1:{self.server_address[1]}"
        self.requests, self.cuts = [], []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def cut(self, marker, *, after=0, times=1):
        """Of the answer to a request that holds `marker`, pass on only so many bytes."""
        self.cuts += [(marker.encode(), after)] * times

    def count(self, marker):
        return sum(marker.encode() in request for request in self.requests)

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseRequestHandler):
    def handle(self):
        relay, client = self.server, self.request
        relay.requests.append(head := client.recv(65536))
        cut = next((each for each in relay.cuts if each[0] in head), None)
        if cut:
            relay.cuts.remove(cut)
        left = cut[1] if cut else float("inf")
        with suppress(OSError), socket.create_connection(relay.target) as server:
            server.sendall(head)
            while True:
                source = select.select([client, server], [], [])[0][0]
                if not (block := source.recv(65536)):
                    return
                if source is client:
                    server.sendall(block)
                elif len(block) > left:
                    client.sendall(block[:left])
                    return
                else:
                    client.sendall(block)
                    left -= len(block)
