"""Finds a visualisation's content: inline, at an http address, or in the project's own storage."""

import time
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import unquote

from myapp.engine.diagnosis import excerpt
from myapp.results.visualizations.fetching import fetch
from myapp.runs.unpacking import UnreadableError, read_output, too_large, unpacked
from myapp.storage import Storage, StorageError
from myapp.storage.keys import artifact_key

MAX_SOURCE_BYTES = 16 * 1024 * 1024
FETCH_SECONDS = 10
_REQUEST_BYTES = 64 * 1024 * 1024
_REQUEST_FETCH_SECONDS = 25
_BUCKET_SCHEMES = ("minio", "s3", "gs")


class Sources:
    """Serves one request, and bounds what all of its sources may cost together."""

    def __init__(self, storage: Storage, project_id: int, allowed_hosts: Sequence[str]) -> None:
        self._storage, self._project_id, self._allowed_hosts = storage, project_id, allowed_hosts
        self._bytes_left = _REQUEST_BYTES
        self._seconds_left: float = _REQUEST_FETCH_SECONDS

    def output(self, outputs: Mapping[str, Any] | None, name: str) -> bytes:
        if self._bytes_left <= 0:
            raise _spent(f"{_REQUEST_BYTES >> 20} MiB")
        try:
            data = read_output(self._storage, self._project_id, outputs, name, MAX_SOURCE_BYTES)
        except UnreadableError:
            self._bytes_left -= MAX_SOURCE_BYTES // 16  # or any number of oversized files could be read in vain
            raise
        self._bytes_left -= len(data)
        return data

    def text(self, output: Mapping[str, Any]) -> str:
        source = source_of(output)
        if output.get("storage") == "inline":
            return source.removeprefix("\ufeff")
        try:
            return self._at(source.strip()).decode("utf-8-sig")
        except UnicodeDecodeError:
            raise UnreadableError("The source is not UTF-8 text. Save it in that encoding.") from None

    def _at(self, address: str) -> bytes:
        scheme, separator, rest = address.partition("://")
        if separator and scheme.lower() in ("http", "https"):
            return self._fetched(address)
        if separator and scheme.lower() in _BUCKET_SCHEMES:
            return self._stored(rest.partition("/")[2])
        raise UnreadableError(
            f"The source {excerpt(address, 60)!r} is no http, https, minio, s3 or gs address. A task's own files are "
            'gone when it ends: put the content itself into `source`, and add "storage": "inline".'
        )

    def _fetched(self, address: str) -> bytes:
        if self._seconds_left < 1 or self._bytes_left <= 0:
            raise _spent(f"{_REQUEST_FETCH_SECONDS} s or {_REQUEST_BYTES >> 20} MiB")
        start = time.monotonic()
        try:
            data = fetch(address, self._allowed_hosts, MAX_SOURCE_BYTES, min(FETCH_SECONDS, self._seconds_left))
        finally:
            self._seconds_left -= time.monotonic() - start
        data = unpacked(data, MAX_SOURCE_BYTES)
        self._bytes_left -= len(data)
        return data

    def _stored(self, key: str) -> bytes:
        """Every bucket stands for the project's storage. Kubeflow puts its runs' artifacts below `artifacts/`."""
        for candidate in (key, unquote(key), key.removeprefix("artifacts/")):
            try:
                found = self._storage.stat(artifact_key(self._project_id, candidate))
            except StorageError as error:
                raise UnreadableError(f"The source is not in the project's storage: {excerpt(str(error))}.") from None
            if found and found.size > MAX_SOURCE_BYTES:
                raise too_large(MAX_SOURCE_BYTES)
            if found:
                return self.output({"artifacts": [{"name": "source", "s3": {"key": candidate}}]}, "source")
        raise UnreadableError(f"The project's storage has no file with the key {excerpt(key)!r}.")


def source_of(output: Mapping[str, Any]) -> str:
    if not isinstance(source := output.get("source"), str):
        raise UnreadableError("It needs a `source`, as text.")
    return source


def _spent(amount: str) -> UnreadableError:
    return UnreadableError(
        f"The visualisations before this one took the {amount} allowed at once. Open its task alone."
    )
