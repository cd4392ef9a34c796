"""HTTP/1.1 as bytes: a request's head, and the parts of an answer."""

import re

import httptools

from myapp.errors import InvalidInputError
from myapp.proxy.forwarding.headers import RawHeaders

_TOKEN = re.compile(rb"[-!#$%&'*+.^_`|~0-9A-Za-z]+")
_TARGET = re.compile(rb"[!-~]+")
_BREAK = re.compile(rb"[\0\n\v\f\r]")
_MOST_HEAD_BYTES = 256 * 1024


class MalformedError(Exception):
    pass


def request_head(method: str, target: bytes, headers: RawHeaders) -> bytes:
    verb = method.encode()
    is_sound = all(_TOKEN.fullmatch(name) and not _BREAK.search(value) for name, value in headers)
    if not (is_sound and _TOKEN.fullmatch(verb) and _TARGET.fullmatch(target)):
        raise InvalidInputError("The address or a header holds characters that HTTP does not allow.")
    return b"%s %s HTTP/1.1\r\n%s\r\n" % (verb, target, b"".join([b"%s: %s\r\n" % header for header in headers]))


class Answer:
    """What has come of it so far. Informational answers and trailers are left out."""

    def __init__(self, method: str) -> None:
        self.status = 0
        """Until the head is whole."""
        self.headers: RawHeaders = []
        self.length: int | None = None
        self.parts: list[bytes] = []
        self.received = 0
        self.is_whole = self.keeps_alive = False
        self._has_body = method != "HEAD"
        self._ends_with_connection = False
        self._parser = httptools.HttpResponseParser(self)
        # Small hand-written servers do both. The framing is written anew for the client, so neither can smuggle.
        self._parser.set_dangerous_leniencies(lenient_optional_cr_before_lf=True, lenient_chunked_length=True)

    def feed(self, data: bytes) -> None:
        """Nothing stands for the end of the connection."""
        self.received += len(data)
        if not data:
            if not self._ends_with_connection:
                raise MalformedError
            self.is_whole = True
            return
        try:
            self._parser.feed_data(data)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade):
            self.keeps_alive = False
            if not self.is_whole:
                raise MalformedError from None
        if not self.status and self.received > _MOST_HEAD_BYTES:
            raise MalformedError

    def take_body(self) -> bytes:
        body = b"".join(self.parts)
        self.parts.clear()
        return body

    def close(self) -> None:
        del self._parser  # the two refer to each other, and would wait for the collector

    def on_message_begin(self) -> None:
        if self.is_whole:
            raise MalformedError  # nobody asked for a second

    def on_header(self, name: bytes, value: bytes) -> None:
        if not self.status:
            self.headers.append((name.lower(), value.strip(b" \t")))

    def on_headers_complete(self) -> None:
        status = self._parser.get_status_code()
        if status < 200:
            self.headers.clear()
            return
        codings = [value.lower() for name, value in self.headers if name == b"transfer-encoding"]
        if codings not in ([], [b"chunked"]):
            raise MalformedError
        if not codings:
            self.length = next((int(value) for name, value in self.headers if name == b"content-length"), None)
            self._ends_with_connection = self.length is None
        self.status, self.keeps_alive = status, self._parser.should_keep_alive()
        self.is_whole = not self._has_body

    def on_body(self, body: bytes) -> None:
        if self.is_whole:
            raise MalformedError
        self.parts.append(body)

    def on_message_complete(self) -> None:
        self.is_whole = bool(self.status)
