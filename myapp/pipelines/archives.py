"""Finds the pipeline in an uploaded zip or tar.gz, without unpacking anything to disk."""

import io
import posixpath
import tarfile
import zipfile
import zlib
from collections.abc import Iterable
from gzip import GzipFile

from cubeyard.workflow.limits import MAX_FILE_BYTES
from myapp.errors import InvalidInputError, TooLargeError

MAX_ENTRIES = 1000
MAX_UNPACKED_BYTES = 64 * 2**20
_ENDINGS = (".yaml", ".yml", ".json")
_DAMAGED = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError, ValueError, RecursionError)


def pipeline_file(data: bytes, name: str) -> tuple[bytes, str]:
    """The document's bytes, and what to call it. An archive is told by its content, not its name."""
    try:
        if data.startswith(b"PK\x03\x04") or data.startswith(b"PK\x05\x06"):
            return _from_zip(data)
        if data.startswith(b"\x1f\x8b"):
            with GzipFile(fileobj=io.BytesIO(data)) as stream:
                data = stream.read(MAX_UNPACKED_BYTES + 1)
            if len(data) > MAX_UNPACKED_BYTES:
                raise TooLargeError(f"The archive unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MiB.")
        return _from_tar(data) if data[257:262] == b"ustar" else (data, name)
    except _DAMAGED as error:
        raise InvalidInputError(f"The archive is damaged: {error}. Pack it again, or upload the YAML.") from None


def _from_zip(data: bytes) -> tuple[bytes, str]:
    _check_count(data.count(b"PK\x01\x02"))  # before the directory is read, since that takes memory for each entry
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        entry = archive.getinfo(_choose(archive.namelist()))
        # Only for these does Python bound what one read inflates.
        if entry.flag_bits & 0x61 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InvalidInputError("The zip is encrypted or not compressed by deflate. Upload the YAML instead.")
        with archive.open(entry) as stream:
            return stream.read(MAX_FILE_BYTES + 1), entry.filename


def _from_tar(data: bytes) -> tuple[bytes, str]:
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:", errors="replace") as archive:
        files = {}
        for count, member in enumerate(archive, start=1):
            _check_count(count)
            if member.isfile():
                files[member.name] = member
        name = _choose(files)
        stream = archive.extractfile(files[name])
        assert stream
        return stream.read(MAX_FILE_BYTES + 1), name


def _check_count(entries: int) -> None:
    if entries > MAX_ENTRIES:
        raise TooLargeError(f"The archive has more than the limit of {MAX_ENTRIES:,} entries.")


def _choose(names: Iterable[str]) -> str:
    """KFP calls it pipeline.yaml. macOS adds `._` twins, which are not documents."""
    found = [
        name
        for name in names
        if name.lower().endswith(_ENDINGS) and not posixpath.basename(name).startswith(".") and "__MACOSX/" not in name
    ]
    chosen = [name for name in found if posixpath.basename(name) == "pipeline.yaml"] or found
    if not chosen:
        raise InvalidInputError("The archive holds no .yaml, .yml or .json file.")
    if len(chosen) > 1:
        listed = ", ".join(repr(name[-80:]) for name in chosen[:5])
        raise InvalidInputError(f"The archive holds several documents ({listed}). Name only one pipeline.yaml.")
    return chosen[0]
