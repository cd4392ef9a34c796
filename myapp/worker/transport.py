"""Kombu's file-system transport, made atomic. In the original a reader can take a file before it is written."""

import os
import time
import uuid
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem, virtual
from kombu.utils.json import dumps, loads

from myapp.wake import Listener

TOPIC = "worker"


class Channel(filesystem.Channel):
    # Tasks need only direct queues, and the shared table of bindings has the same race.
    supports_fanout = False
    get_table = virtual.Channel.get_table

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:
        partial = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4().hex}")
        partial.write_text(dumps(payload), encoding="utf-8")
        partial.rename(f"{partial}.{queue}.msg")
        self.transport_options["wake"].notify(TOPIC)

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for name in sorted(os.listdir(self.data_folder_in)):
            if name.partition(".")[2] != f"{queue}.msg":
                continue
            file = Path(self.data_folder_in, name)
            try:
                text = file.read_text(encoding="utf-8")
                file.unlink()  # of several readers, only one can do this
            except FileNotFoundError:
                continue
            if text:  # a power cut can leave a renamed file empty
                return loads(text)
        raise Empty


class Transport(filesystem.Transport):
    Channel = Channel
    client: Any
    _listener: Listener | None = None

    def drain_events(self, connection: Any, timeout: float | None = None) -> None:
        """Sleep until woken, where the original polls. Celery's loop answers an early timeout by calling again."""
        self._listener = self._listener or self.client.transport_options["wake"].listen(TOPIC)
        try:
            super().drain_events(connection, timeout=0)
        except TimeoutError:
            self._listener.wait(timeout)
            raise

    def close_connection(self, connection: Any) -> None:
        if self._listener:
            self._listener.close()
            self._listener = None
        super().close_connection(connection)
