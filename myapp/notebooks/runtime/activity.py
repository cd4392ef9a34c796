"""A notebook's own account of when it last worked, and its side of the talk with the platform."""

from __future__ import annotations

import json
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .contract import LOOK, PRESENCE, WARNING, Start
from .processes import Processes
from .settling import write

ROUTES = (LOOK, WARNING, PRESENCE)
_SAMPLE_SECONDS = 15
_WARNING_SECONDS = 150  # the platform repeats one each minute while it stands


class Activity:
    def __init__(self, start: Start, scratch: str) -> None:
        self._processes = Processes(start["uid"])
        self._lock = threading.Lock()
        self._active_at = time.time()
        self._stops_at, self._warned_at = 0.0, 0.0
        self._first_url = os.environ.get("CUBEYARD_URL", "")
        self._url_file = os.environ["CUBEYARD_URL_FILE"] = f"{scratch}/server.json"
        self._keep_addresses(self._first_url, start["public_url"])
        self.is_working: Callable[[], bool] = lambda: False
        """What only its server can know."""
        self.show_warning: Callable[[float | None], None] = lambda seconds: None
        threading.Thread(target=self._keep_sampling, daemon=True).start()

    def note(self, at: float | None = None) -> None:
        self._active_at = max(self._active_at, time.time() if at is None else at)

    def answer(self, route: str, body: bytes) -> bytes:
        """A request without a body only asks."""
        given: dict[str, Any] = json.loads(body or "{}")
        if route == PRESENCE:
            self.note()
        elif route == LOOK:
            if given:
                with suppress(OSError):  # a full disk must not make it look dead
                    self._keep_addresses(given["url"], given["public_url"])
            return json.dumps({"busy": self._sample(), "idle_seconds": time.time() - self._active_at}).encode()
        elif given:
            self._warned_at = 0 if given["seconds"] is None else time.time()
            self._stops_at = self._warned_at + (given["seconds"] or 0)
            self._show()
        return json.dumps({"seconds": self._seconds_left()}).encode()

    def _seconds_left(self) -> float | None:
        stands = self._warned_at > max(self._active_at, time.time() - _WARNING_SECONDS)
        return max(0, self._stops_at - time.time()) if stands else None

    def _sample(self) -> bool:
        with self._lock:
            if is_busy := self._processes.are_busy() | self.is_working():
                self.note()
        return is_busy

    def _show(self) -> None:
        with self._lock, suppress(OSError):
            self.show_warning(self._seconds_left())

    def _keep_sampling(self) -> None:
        while True:
            time.sleep(_SAMPLE_SECONDS)
            with suppress(OSError):
                self._sample()
            self._show()

    def _keep_addresses(self, url: str, public_url: str) -> None:
        """`cubeyard.client.moving` reads them."""
        write(self._url_file, json.dumps({"first_url": self._first_url, "url": url, "public_url": public_url}))
