"""A server in front of a real registry, which answers some requests itself, as registries' own proxies do."""

import http.client
import json
import ssl
import threading
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    method: str
    path: str
    headers: object
    body: bytes


@dataclass
class Front:
    behind: str
    host: str = ""
    rule: object = None
    """Takes a request, and gives a status, headers and a body, or None to pass it on."""
    seen: list = field(default_factory=list)

    def pass_on(self, request):
        with closing(http.client.HTTPConnection(self.behind, timeout=60)) as connection:
            connection.request(request.method, request.path, request.body, dict(request.headers))
            answer = connection.getresponse()
            return answer.status, dict(answer.getheaders()), answer.read()


def error(status, code, message):
    return status, {}, json.dumps({"errors": [{"code": code, "message": message}]}).encode()


@contextmanager
def fronting(behind, certificate=None):
    """`certificate` is the file of one with its key."""
    front = Front(behind)

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if certificate:
                self.headers["X-Forwarded-Proto"] = "https"
            front.seen.append(request := Request(self.command, self.path, self.headers, body))
            status, headers, body = (front.rule and front.rule(request)) or front.pass_on(request)
            with suppress(ConnectionError):
                self.send_response(status)
                for name, value in ({"Content-Length": len(body)} | headers).items():
                    if name != "Transfer-Encoding":
                        self.send_header(name, value)
                self.end_headers()
                self.wfile.write(b"" if self.command == "HEAD" else body)

        do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = answer

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        front.host = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield front
        server.shutdown()
