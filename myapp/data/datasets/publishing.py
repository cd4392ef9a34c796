"""Makes a version, within an operation. No transaction is open while files are read or copied."""

import posixpath
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from sqlalchemy.orm import Session

from cubeyard.tables.options import ReadOptions
from cubeyard.tables.results import ReadNote
from myapp.data.datasets import limits
from myapp.data.datasets.blobs import Holder, holding
from myapp.data.datasets.entries import Entry, contents_of, new_entries, shared_entry, store_with_progress
from myapp.data.datasets.finding import (
    LATEST,
    check_dataset_name,
    check_kind,
    files_of,
    find_dataset,
    require_version,
)
from myapp.data.datasets.gathering import gather
from myapp.data.datasets.models import DatasetFile, DatasetKind, DatasetVersion
from myapp.data.datasets.origins import DatasetOrigin
from myapp.data.datasets.recording import Draft, made_by, record
from myapp.data.datasets.tables import add_table, likely_kind, table_files
from myapp.data.operations.work import Work
from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError, OutdatedError
from myapp.workspaces.trees import checksum_of_tree

_MOST_PASSES = 10
_REPLACED = "Its rows take the place of those of the base's file of this name. To keep both, give it another name."


@dataclass(frozen=True)
class Publication:
    dataset: str
    """It is made if it is missing."""
    origin: DatasetOrigin
    """If a step waits for the operation, its run and task are filled in."""
    description: str = ""
    kind: DatasetKind | None = None
    """Otherwise the dataset's, or what the files look like."""
    options: ReadOptions = field(default_factory=ReadOptions)
    unpack: bool = True
    """Whether archives that come alone stand for their files."""
    folder: str = ""
    """Where in the version the new files go."""
    base: str | None = None
    """A version whose files it has too, but for those that are replaced or `removed`."""
    removed: Sequence[str] = ()
    """Files or folders of the base."""
    notes: Sequence[str] = ()


def published(work: Work) -> DatasetVersion | None:
    """What an earlier attempt of this operation made."""
    with work.installation.database.read() as session:
        return made_by(session, work)


def result_of(version: DatasetVersion) -> dict[str, Any]:
    """For an operation that ends with this version."""
    counts = {"files": version.file_count, "size": version.size, "rows": version.row_count}
    return {"dataset": version.reference, "name": version.dataset.name, "number": version.number, **counts}


def publish(
    work: Work, wanted: Publication, place: Path | None, shared: Mapping[str, DatasetFile] | None = None
) -> DatasetVersion:
    """A new version of the file or folder `place`, or the one that an earlier attempt made.

    `shared` adds files of the project's versions under these paths, and copies nothing. A file below `work.scratch`
    must not change afterwards.
    """
    check_dataset_name(wanted.dataset)
    for _ in range(_MOST_PASSES - 1):
        with suppress(OutdatedError):  # it would lack the files of a version that came meanwhile
            return _make(work, wanted, place, shared or {})
    return _make(work, wanted, place, shared or {})


def _make(work: Work, wanted: Publication, place: Path | None, shared: Mapping[str, DatasetFile]) -> DatasetVersion:
    follows = None
    with work.installation.database.read() as session:
        if earlier := made_by(session, work):
            return earlier
        dataset = find_dataset(session, work.project, wanted.dataset)
        check_kind(dataset, wanted.kind)
        kind, kept = dataset.kind if dataset else wanted.kind, dict(shared)
        if wanted.base:
            base = require_version(session, work.project, wanted.base)
            kind, kept = kind or base.dataset.kind, _kept_of(session, base, wanted.removed) | kept
            follows = base.number if wanted.base == f"{wanted.dataset}@{LATEST}" else None
            wanted = _built_on(wanted, base)
    scratch = Path(mkdtemp(dir=work.scratch))
    work.progress("Finding files")
    found = gather(place, scratch, unpack=wanted.unpack) if place else {}
    added = {posixpath.join(wanted.folder.strip("/"), path): content for path, content in sorted(found.items())}
    replaced = [path for path in added if path in kept]
    kept = {path: file for path, file in kept.items() if path not in added}
    _check_files(added, kept)
    kind = kind or ("media" if kept else likely_kind(added, wanted.options))

    with holding(work) as holder:
        entries = {path: shared_entry(file) for path, file in kept.items()}
        holder.store(contents_of(entries))
        version = DatasetVersion(description=wanted.description, skipped_rows=0)
        notes = [ReadNote(message=each) for each in wanted.notes]
        if kind == "table":
            notes += [ReadNote(message=_REPLACED, file=path) for path in replaced]
            files = table_files(work, added, kept, scratch)
            notes += add_table(work, holder, version, files, wanted.options, scratch / "table.parquet")
        entries |= new_entries(work, added, scratch if kind == "media" else None)
        store_with_progress(work, holder, contents_of(entries))
        if kind == "media":  # a table's stay in the order of their rows
            entries = dict(sorted(entries.items()))
        notes += [ReadNote(message=entry.remark, file=path) for path, entry in entries.items() if entry.remark]
        _summarise(version, entries, holder, notes)
        return record(work, holder, Draft(wanted.dataset, kind, wanted.origin, version, entries, follows))


def _kept_of(session: Session, base: DatasetVersion, removed: Sequence[str]) -> dict[str, DatasetFile]:
    doomed, met, kept = {path.strip("/") for path in removed}, set(), {}
    for file in session.scalars(files_of(base)):
        names = file.path.split("/")
        if hits := doomed.intersection("/".join(names[: depth + 1]) for depth in range(len(names))):
            met |= hits
        else:
            kept[file.path] = file
    if missing := sorted(doomed - met):
        raise InvalidInputError(f"{base.reference} has no file or folder {excerpt(missing[0])!r} to remove.")
    return kept


def _built_on(wanted: Publication, base: DatasetVersion) -> Publication:
    """The base's files are read again, and so need the choices that were made for them."""
    options = ReadOptions.model_validate((base.options or {}) | wanted.options.model_dump(exclude_none=True))
    origin = wanted.origin.model_copy(update={"datasets": [*wanted.origin.datasets, base.reference]})
    return replace(wanted, options=options, origin=origin)


def _check_files(added: Mapping[str, Path], kept: Mapping[str, DatasetFile]) -> None:
    if not added and not kept:
        raise InvalidInputError(
            "The version would have no files: the folder or the archive is empty, or all is removed."
        )
    size = sum(place.stat().st_size for place in added.values()) + sum(file.size for file in kept.values())
    limits.check_amounts(len(added) + len(kept), size)
    limits.check_tree([*added, *kept])


def _summarise(version: DatasetVersion, entries: Mapping[str, Entry], holder: Holder, notes: list[ReadNote]) -> None:
    sizes = {entry.content.sha256: entry.content.size for entry in entries.values()}
    version.file_count, version.file_kinds = len(entries), dict(Counter(entry.kind for entry in entries.values()))
    version.size = sum(entry.content.size for entry in entries.values())
    version.new_size = sum(sizes[each] for each in holder.new & sizes.keys())
    version.checksum = checksum_of_tree((path, entries[path].content.sha256) for path in sorted(entries))
    if (more := len(notes) - limits.MOST_NOTES) > 0:
        notes = [*notes[: limits.MOST_NOTES], ReadNote(message=f"There were {more:,} more notes.")]
    version.notes = [note.model_dump() for note in notes]
