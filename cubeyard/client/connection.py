"""Requests, lists, streams and downloads that outlast a lost connection."""

import math
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from cubeyard.client.errors import UnreachableError
from cubeyard.client.transport import Json, LostError, Transport, file_name_of, server_events

RECONNECT_SECONDS = 300
LARGEST_PAGE = 1000
_STREAM_SILENCE_SECONDS = 45  # three of the server's signs of life
_SHORTEST_SILENCE_SECONDS = 0.25


class Connection:
    def __init__(self, transport: Transport, reconnect_seconds: float, tell: Callable[[str], object]) -> None:
        """`tell` is given one line for each outage."""
        self.transport = transport
        self._reconnect_seconds, self._tell = reconnect_seconds, tell

    def get(self, path: str, /, **query: Any) -> Json:
        return self.send("GET", path, repeatable=True, params=query)

    def send(
        self, method: str, path: str, *, repeatable: bool = False, until: float = math.inf, **options: Any
    ) -> Json:
        """Unless it is `repeatable`, a request is sent again only if it surely never arrived."""
        outage = self._outage()
        while True:
            try:
                return self.transport.json(method, path, **options)
            except LostError as error:
                if error.sent and not repeatable:
                    raise UnreachableError(f"{error} The request may have been carried out all the same.") from None
                if time.monotonic() >= until:
                    raise UnreachableError(str(error)) from None
                outage.sit_out(error, until)

    def items(self, path: str, /, limit: int = LARGEST_PAGE, **query: Any) -> Iterator[Json]:
        """All of a list, in pages of `limit`."""
        cursor = None
        while True:
            page = self.get(path, **query, limit=limit, cursor=cursor)
            yield from page["items"]
            if (cursor := page["next_cursor"]) is None:
                return

    def updates(self, path: str, query: Mapping[str, Any], until: float = math.inf) -> Generator[bytes, None, None]:
        """The data of each `update` event, once. It ends with the stream, or when `time.monotonic` reaches `until`."""
        with closing(self.events(path, query, until)) as events:
            yield from (data for kind, data in events if kind == b"update")

    def events(self, path: str, query: Mapping[str, Any], until: float) -> Generator[tuple[bytes, bytes], None, None]:
        """The kind and data of each. One without an id comes again after a lost connection."""
        resuming: dict[str, str] = {}
        outage = self._outage()
        while (left := until - time.monotonic()) > 0:
            # A request's timeout is fixed, so as `until` comes near the stream is opened anew with shorter ones.
            patience = min(_STREAM_SILENCE_SECONDS, max(left / 2, _SHORTEST_SILENCE_SECONDS))
            try:
                with self.transport.open("GET", path, params=query, headers=resuming, patience=patience) as response:
                    for event in server_events(response.iter_bytes()):
                        if event.get(b"event") == b"end":
                            return
                        if b"data" in event:
                            outage.end()
                            resuming = {"Last-Event-ID": event[b"id"].decode()} if b"id" in event else resuming
                            yield event[b"event"], event[b"data"]
                        if until - time.monotonic() < patience - _SHORTEST_SILENCE_SECONDS:
                            break
                    else:
                        raise LostError(f"The server at {self.transport.url} keeps cutting the stream.")
            except LostError as error:
                if not (error.silent and patience < _STREAM_SILENCE_SECONDS):
                    outage.sit_out(error, until)

    def download(self, path: str, query: Mapping[str, Any], target: Path) -> str:
        """Gives the name that the server suggests. A cut download goes on if the route allows, or else starts again."""
        outage, version, furthest = self._outage(), "", 0
        with target.open("wb") as file:
            while True:
                rest = {"Range": f"bytes={file.tell()}-", "If-Range": version} if version and file.tell() else {}
                try:
                    with self.transport.open("GET", path, params=query, headers=rest) as response:
                        if "content-range" not in response.headers:
                            file.seek(0)
                            file.truncate()
                        version = response.headers.get("etag", "")
                        for block in response.iter_bytes():
                            file.write(block)
                        return file_name_of(response)
                except LostError as error:
                    if file.tell() > furthest:
                        furthest = file.tell()
                        outage.end()
                    outage.sit_out(error)

    def _outage(self) -> "_Outage":
        return _Outage(self._reconnect_seconds, self._tell)


class _Outage:
    def __init__(self, longest: float, tell: Callable[[str], object]) -> None:
        self._longest, self._tell = longest, tell
        self._since: float | None = None

    def sit_out(self, error: LostError, until: float = math.inf) -> None:
        """Returns when the next try is due, or gives up."""
        now = time.monotonic()
        waited = 0 if self._since is None else now - self._since
        if waited >= self._longest:
            raise UnreachableError(str(error)) from None
        if self._since is None:
            self._since = now
            self._tell("The connection to the server was lost. Reconnecting.")
        time.sleep(max(0, min(0.1 + waited / 2, 5, self._longest - waited, until - now)))

    def end(self) -> None:
        self._since = None
