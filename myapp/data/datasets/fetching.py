"""Gives a version's files to the platform's own work. They may be links to the stored ones: read, and never change."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from myapp.data.datasets.blobs import key_of
from myapp.data.datasets.finding import files_of
from myapp.data.datasets.models import Blob, DatasetFile, DatasetVersion
from myapp.errors import InvalidInputError
from myapp.home import Installation
from myapp.storage import FolderStorage

_BLOCK_BYTES = 2**20


def require_table(version: DatasetVersion) -> Blob:
    if version.table_blob is None:
        raise InvalidInputError(f"{version.reference} holds media, and a table is needed here. Choose another dataset.")
    return version.table_blob


def fetch_table(installation: Installation, version: DatasetVersion, target: Path) -> Path:
    """All its rows, as the new Parquet file `target`."""
    return fetch_blob(installation, require_table(version), target)


def fetch_files(
    installation: Installation, version: DatasetVersion, folder: Path, files: Iterable[DatasetFile] | None = None
) -> Path:
    """These of its files, or all, each at its path below `folder`. A table's are as they were given."""
    if files is None:
        with installation.database.read() as session:
            files = session.scalars(files_of(version)).all()
    for file in files:
        fetch_blob(installation, file.blob, folder / file.path)
    return folder


def open_file(installation: Installation, file: DatasetFile, offset: int = 0) -> BinaryIO:
    return installation.storage.open(key_of(file.blob), offset)


def read_text(installation: Installation, file: DatasetFile, most_bytes: int) -> str:
    """The start of a text, in whatever encoding it was saved, without a byte order mark."""
    charset = file.media_type.partition("charset=")[2] or "utf-8"
    with open_file(installation, file) as stream:
        text = stream.read(most_bytes).decode(charset, errors="replace").removeprefix("\ufeff")
    return text.removesuffix("\ufffd") if file.size > most_bytes else text


def fetch_blob(installation: Installation, blob: Blob, target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    storage = installation.patient_storage
    with storage.open(key_of(blob)) as content:
        if isinstance(storage, FolderStorage):
            with suppress(OSError):  # another file system, or one without hard links
                os.link(content.name, target)
                return target
        with target.open("xb") as file:
            shutil.copyfileobj(content, file, _BLOCK_BYTES)
    return target
