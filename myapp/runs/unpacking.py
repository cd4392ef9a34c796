"""Reads the one small file that an artifact or an address stands for, whether it is packed or not."""

import gzip
import io
import json
import posixpath
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any, TypeVar

from myapp.errors import NotFoundError
from myapp.runs.artifacts import open_artifact
from myapp.storage import Storage

Member = TypeVar("Member")
DAMAGED = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, ValueError, RuntimeError)
"""zipfile raises a RuntimeError for a password or an unknown method, and tarfile for endless headers."""
_PACKING_BYTES = 64 * 1024


class UnreadableError(Exception):
    """What a task wrote is not what it should be. The message is a sentence for its author."""


def read_output(storage: Storage, project_id: int, outputs: Mapping[str, Any] | None, name: str, limit: int) -> bytes:
    data = bytearray()
    try:
        with closing(open_artifact(storage, project_id, outputs, name).blocks) as blocks:
            for block in blocks:
                data += block
                if len(data) > limit + _PACKING_BYTES:
                    raise too_large(limit)
    except NotFoundError as error:
        raise UnreadableError(str(error)) from None
    except OSError as error:
        raise UnreadableError(f"The storage could not be read: {error.strerror or error}.") from None
    return unpacked(bytes(data), limit)


def unpacked(data: bytes, limit: int) -> bytes:
    """The content of a plain file, a gzip, or a tar, .tgz or zip that holds one file."""
    try:
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + _PACKING_BYTES + 1)
            if len(data) > limit + _PACKING_BYTES:
                raise too_large(limit)
        if data[257:263] in (b"ustar\0", b"ustar "):
            data = _from_tar(data, limit)
        elif data.startswith(b"PK\x03\x04"):
            data = _from_zip(data, limit)
    except DAMAGED:
        raise UnreadableError("The archive is damaged.") from None
    if len(data) > limit:
        raise too_large(limit)
    return data


def too_large(limit: int) -> UnreadableError:
    return UnreadableError(f"The file is larger than the limit of {limit >> 20} MiB.")


def listed_in(data: bytes, key: str, **options: Any) -> list[Any]:
    """The list in a JSON document of the form `{key: [...]}`."""
    if not data.strip():
        raise UnreadableError("The file is empty.")
    try:
        document = json.loads(data, **options)
    except json.JSONDecodeError as error:
        raise UnreadableError(
            f"The file is not JSON: {error.msg} (line {error.lineno}, column {error.colno})."
        ) from None
    except UnicodeDecodeError:
        raise UnreadableError("The file is not UTF-8 text.") from None
    except (RecursionError, ValueError):
        raise UnreadableError("The file is nested too deeply, or has a number of thousands of digits.") from None
    if not isinstance(document, dict) or not isinstance(found := document.get(key), list):
        raise UnreadableError(f'The file must have the form {{"{key}": [...]}}.')
    return found


def storable(text: str) -> str:
    """JSON can spell a NUL or half of a surrogate pair, which databases and UTF-8 cannot hold."""
    return text.encode(errors="replace").decode().replace("\0", "\ufffd")


def _from_tar(data: bytes, limit: int) -> bytes:
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
        content = archive.extractfile(_sole([each for each in archive if each.isfile()], lambda each: each.name))
        return content.read(limit + 1) if content else b""


def _from_zip(data: bytes, limit: int) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        member = _sole([each for each in archive.infolist() if not each.is_dir()], lambda each: each.filename)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # zipfile cannot bound the others
            raise UnreadableError("The zip is compressed with a method other than Deflate.")
        with archive.open(member) as content:
            return content.read(limit + 1)


def _sole(members: list[Member], name_of: Callable[[Member], str]) -> Member:
    files = [each for each in members if not posixpath.basename(name_of(each)).startswith("._")]  # macOS adds these
    if len(files) != 1:
        raise UnreadableError(f"One file is expected, and this is a folder or an archive of {len(files)}.")
    return files[0]
