"""Brings a model's files into a pod before its server starts: `python -m cubeyard.serving.fetching ORDER FOLDER`.

It needs only the standard library. A second run keeps what the first has fetched.
"""

import gzip
import hashlib
import http.client
import json
import shutil
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypedDict

BROKEN, UNREACHABLE = 2, 3
"""Exit codes: the model cannot be had, or the platform does not answer. The last line of the log says why."""
PATIENCE_SECONDS = 30
"""Without a new byte."""
_AT_ONCE = 4
_BLOCK_BYTES = 1024 * 1024


class WantedFile(TypedDict):
    path: str
    size: int
    sha256: str


class Order(TypedDict):
    """Running Deployments hold it, so its keys are stored data."""

    url: str
    """A file's checksum is added to it."""
    token: str
    files: list[WantedFile]
    generated: dict[str, str]


class FetchError(Exception):
    def __init__(self, message: str, code: int = BROKEN) -> None:
        super().__init__(message)
        self.code = code


def packed(order: Order) -> bytes:
    """Compressed, since a Secret holds 1 MiB at most."""
    return gzip.compress(json.dumps(order).encode(), mtime=0)


def fetch(order: Order, folder: Path, patience_seconds: float = PATIENCE_SECONDS) -> None:
    for path, text in order["generated"].items():
        _place(folder, path).write_bytes(text.encode())
    places: dict[str, list[WantedFile]] = {}
    for file in order["files"]:
        places.setdefault(file["sha256"], []).append(file)
    pool = ThreadPoolExecutor(_AT_ONCE)
    try:
        list(pool.map(lambda alike: _fetch_alike(order, alike, folder, patience_seconds), places.values()))
    finally:
        pool.shutdown(cancel_futures=True)


def _fetch_alike(order: Order, files: Sequence[WantedFile], folder: Path, patience_seconds: float) -> None:
    """Only a whole file that was checked ever has its own name."""
    source, part = _place(folder, files[0]["path"]), folder / f".{files[0]['sha256']}.part"
    if not source.exists():
        _download(order, files[0], part, patience_seconds)
        if _checksum(part) != files[0]["sha256"]:
            part.unlink()
            raise FetchError(f"The file {files[0]['path']!r} does not match its checksum: the stored copy is damaged.")
        part.rename(source)
    for file in files[1:]:
        shutil.copyfile(source, part)
        part.rename(_place(folder, file["path"]))


def _download(order: Order, file: WantedFile, part: Path, patience_seconds: float) -> None:
    part.touch()
    progress_at, pause = time.monotonic(), 0.1
    while (have := part.stat().st_size) < file["size"]:
        try:
            _append(order, file, part, have)
            fault = "the answer ended early"
        except urllib.error.HTTPError as error:
            fault = _refusal(error)
            if error.code in (401, 403, 404, 409, 416):
                raise FetchError(f"The file {file['path']!r} is not given out: {fault}.") from None
        except (urllib.error.URLError, http.client.HTTPException, ConnectionError, TimeoutError) as error:
            fault = str(getattr(error, "reason", error))
        if part.stat().st_size > have:
            progress_at, pause = time.monotonic(), 0.1
        elif time.monotonic() - progress_at >= patience_seconds:
            raise FetchError(f"{order['url']} does not give the model's files: {fault}.", UNREACHABLE)
        else:
            time.sleep(pause := min(2 * pause, 3))


def _append(order: Order, file: WantedFile, part: Path, have: int) -> None:
    request = urllib.request.Request(order["url"] + file["sha256"], headers={"Range": f"bytes={have}-"})
    request.add_unredirected_header("Authorization", f"Bearer {order['token']}")
    with urllib.request.urlopen(request, timeout=PATIENCE_SECONDS) as answer:
        if answer.headers.get("ETag", "").removeprefix("W/") != f'"{file["sha256"]}"':
            raise ConnectionError("something other than Cubeyard answers, such as a page for signing in")
        with part.open("ab" if answer.status == 206 else "wb") as target:  # a proxy may have dropped the range
            while block := answer.read1(_BLOCK_BYTES):
                target.write(block)


def _refusal(error: urllib.error.HTTPError) -> str:
    with error:
        try:
            return str(json.loads(error.read(10_000))["error"]["message"]).rstrip(".")
        except (OSError, http.client.HTTPException, ValueError, LookupError, TypeError):
            return f"HTTP {error.code} {error.reason}"


def _place(folder: Path, path: str) -> Path:
    if path.startswith("/") or ".." in path.split("/"):
        raise FetchError(f"The path {path!r} leads out of the model's folder.")
    (folder / path).parent.mkdir(parents=True, exist_ok=True)
    return folder / path


def _checksum(file: Path) -> str:
    digest = hashlib.sha256()
    with file.open("rb") as source:
        while block := source.read(_BLOCK_BYTES):
            digest.update(block)
    return digest.hexdigest()


def main(order_file: str, folder: str) -> int:
    order: Order = json.loads(gzip.decompress(Path(order_file).read_bytes()))
    print(f"Fetching the model: {sum(file['size'] for file in order['files']):,} bytes.", flush=True)
    try:
        fetch(order, Path(folder))
    except FetchError as error:
        print(error, file=sys.stderr)
        return error.code
    except OSError as error:
        print(f"The model's files cannot be written: {error}.", file=sys.stderr)
        return BROKEN
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
