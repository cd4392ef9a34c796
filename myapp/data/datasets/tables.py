"""Tells a table from media, and reads its files into a version."""

import json
import posixpath
from collections.abc import Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from cubeyard.tables.options import ReadOptions, TableFile, is_table_name
from cubeyard.tables.results import ReadNote, TableSummary
from myapp.data.datasets import limits
from myapp.data.datasets.blobs import Holder, content_of
from myapp.data.datasets.fetching import fetch_blob
from myapp.data.datasets.models import DatasetFile, DatasetKind, DatasetVersion
from myapp.data.operations.failures import explaining_tables
from myapp.data.operations.work import Work

_BESIDE_A_TABLE = ("readme", "license", "licence", "_", ".")
"""How the names begin of files such as README.md and _SUCCESS."""


def _is_beside_a_table(path: str) -> bool:
    return not is_table_name(path) and posixpath.basename(path).lower().startswith(_BESIDE_A_TABLE)


def likely_kind(files: Mapping[str, Path], options: ReadOptions) -> DatasetKind:
    from myapp.data.datasets.media import is_seen_or_heard

    paths = [path for path in files if not _is_beside_a_table(path)] or list(files)
    if options != ReadOptions() or all(map(is_table_name, paths)):
        return "table"
    if len(paths) != 1 or is_seen_or_heard(paths[0]):
        return "media"
    if not paths[0].lower().endswith((".txt", ".md")):
        return "table"
    with files[paths[0]].open("rb") as stream:  # as Excel saves "Unicode Text"
        return "table" if b"\t" in stream.readline(2**16).strip() else "media"


def table_files(
    work: Work, added: Mapping[str, Path], kept: Mapping[str, DatasetFile], scratch: Path
) -> list[TableFile]:
    """The base's rows come first."""
    places = {path: fetch_blob(work.installation, file.blob, scratch / "kept" / path) for path, file in kept.items()}
    places |= added
    read = [path for path in places if not _is_beside_a_table(path)] or list(places)
    return [TableFile(places[path], path) for path in read]


def add_table(
    work: Work, holder: Holder, version: DatasetVersion, files: Sequence[TableFile], given: ReadOptions, target: Path
) -> list[ReadNote]:
    summary = _converted(work, files, target, given)
    holder.store([content := content_of(target)])
    stored = summary.model_dump(mode="json")
    version.table_blob_id, version.row_count = holder.ids[content.sha256], summary.row_count
    version.columns, version.statistics = stored["columns"], stored["statistics"]
    version.first_rows = _those_that_fit(stored["rows"])
    version.options, version.skipped_rows = given.model_dump(exclude_none=True), summary.skipped_rows
    version.read_as = summary.read_as.model_dump(exclude_none=True)
    return summary.notes


def _those_that_fit(rows: list[list[Any]]) -> list[list[Any]]:
    """A hundred rows of pictures are more than MySQL takes in one statement, or a page should be sent."""
    sizes = accumulate(len(json.dumps(row)) for row in rows)
    return [row for row, size in zip(rows, sizes, strict=True) if size <= limits.FIRST_ROWS_BYTES]


def _converted(work: Work, files: Sequence[TableFile], target: Path, options: ReadOptions) -> TableSummary:
    from cubeyard.tables.reading import convert

    size = sum(file.path.stat().st_size for file in files)

    def report(share: float) -> None:
        work.progress("Reading rows", round(share * size), size, "bytes")

    report(0)
    with explaining_tables():
        return convert(files, target, options, progress=report)
