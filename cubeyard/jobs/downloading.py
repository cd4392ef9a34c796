"""The download template: a file from a URL, a workspace or the samples."""

import hashlib
import os
import re
import shutil
import ssl
import time
from pathlib import Path

import httpx

from cubeyard.jobs.errors import JobError, first_line, in_bytes, quoted
from cubeyard.jobs.samples import write_sample
from cubeyard.jobs.workspaces import in_workspace

_SILENT_SECONDS = 120
_PROGRESS_SECONDS = 2
_ADVICE = {401: "check the bearer token", 403: "check the bearer token and its rights", 404: "check the URL"}


def download(url: str, path: str, sample: str, sha256: str, data_to: Path) -> None:
    url, expected = url.strip(), sha256.strip().lower().removeprefix("sha256:")
    if (given := sum(map(bool, (url, path, sample)))) != 1:
        amount = "Give only one" if given else "There is nothing to fetch: give one"
        raise JobError(f"{amount} of a URL, a workspace file and a sample data set.")
    if expected and not re.fullmatch("[0-9a-f]{64}", expected):
        raise JobError(f"A SHA-256 checksum is 64 hexadecimal digits, which {quoted(sha256)} is not.")
    if url:
        _fetch(url, data_to)
    elif path:
        _copy(path, data_to)
    else:
        write_sample(sample, data_to)
    if expected:
        _verify(data_to, expected)


def _copy(path: str, destination: Path) -> None:
    source = in_workspace(path)
    if source.is_dir():
        shutil.copytree(source, destination, symlinks=True)
        print(f"Copied the folder {path}.")
    elif source.is_file():
        shutil.copyfile(source, destination)
        print(f"Copied {path} ({in_bytes(destination.stat().st_size)}).")
    else:
        raise JobError(f"There is no file {path}: upload it on the Files page, or correct the path.")


def _fetch(text: str, destination: Path) -> None:
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL as error:
        raise JobError(f"The URL is not valid: {first_line(error)}.") from None
    if url.scheme not in ("http", "https") or not url.host:
        raise JobError("The URL must start with http:// or https:// and name a host.")
    shown = url.copy_with(userinfo=b"", query=None, fragment=None)  # those parts may hold credentials
    print(f"Downloading {shown}")
    try:
        # httpx drops the Authorization header when a redirect leads to another origin.
        with httpx.stream(
            "GET",
            url,
            headers={"Accept-Encoding": "identity", **_authorization()},
            follow_redirects=True,
            timeout=_SILENT_SECONDS,
            verify=ssl.create_default_context() if _has_system_roots() else True,
        ) as response:
            if not response.is_success:
                status = f"{response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}".strip()
                advice = _ADVICE.get(response.status_code, "check the URL, or retry later")
                raise JobError(f"{shown} answered {status}: {advice}.")
            _save(response, destination)
    except httpx.TimeoutException:
        raise JobError(f"{shown} sent nothing for {_SILENT_SECONDS} seconds: retry later.") from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise JobError(f"Could not download {shown}: {first_line(error)}.") from None


def _has_system_roots() -> bool:
    """The machine's own store knows a company's authority. Where Python finds none, httpx brings its own."""
    return ssl.get_default_verify_paths().cafile is not None


def _authorization() -> dict[str, str]:
    token = os.environ.get("CUBEYARD_BEARER_TOKEN", "").strip()
    if not (token.isascii() and token.isprintable()):
        raise JobError("The bearer token holds a line break or another character that a header cannot carry.")
    return {"Authorization": f"Bearer {token}"} if token else {}


def _save(response: httpx.Response, destination: Path) -> None:
    length = response.headers.get("Content-Length", "")
    total = int(length) if length.isdecimal() else 0
    started = reported = time.monotonic()
    with destination.open("wb") as file:
        for block in response.iter_bytes():
            file.write(block)
            if time.monotonic() - reported >= _PROGRESS_SECONDS:
                reported, done = time.monotonic(), response.num_bytes_downloaded
                share = f" of {in_bytes(total)} ({done / total:.0%})" if total else ""
                print(f"{in_bytes(done)}{share}, {in_bytes(done / (reported - started))}/s")
        print(f"Downloaded {in_bytes(file.tell())} in {time.monotonic() - started:.1f} s.")


def _verify(path: Path, expected: str) -> None:
    if path.is_dir():
        raise JobError("A folder has no SHA-256 checksum: clear the checksum, or name a file.")
    with path.open("rb") as file:
        actual = hashlib.file_digest(file, "sha256").hexdigest()
    if actual != expected:
        path.unlink()
        raise JobError(f"The file's SHA-256 is {actual}, not {expected}: it has changed, or is not the one meant.")
    print("The SHA-256 checksum matches.")
