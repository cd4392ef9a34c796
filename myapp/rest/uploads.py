"""Request bodies of any size."""

import io
from collections.abc import Callable
from typing import Any


class Upload(io.RawIOBase):
    """As a handler's `body`: nothing is received until the handler reads, so it can check access first.

    Check in a `database.read()` of your own and leave `call.session` alone until the body is stored, or the write lock
    would be held for as long as the client takes. Reading raises if the client goes before the end.
    """

    def __init__(self, receive: Callable[[], bytes], size: int | None) -> None:
        self._receive = receive
        self._pending = memoryview(b"")
        self.size = size
        """As the client announced it."""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._pending = self._pending or memoryview(self._receive())
        count = min(len(buffer), len(self._pending))
        buffer[:count], self._pending = self._pending[:count], self._pending[count:]
        return count
