"""Makes a version, within an operation. No transaction is open while files are read or copied."""

import posixpath
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from sqlalchemy import insert, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session, undefer

from cubeyard.tables.options import ReadOptions, TableFile, is_table_name
from cubeyard.tables.problems import TableError
from cubeyard.tables.results import ReadNote, TableSummary
from myapp.audit.recording import record_change
from myapp.data.datasets import limits
from myapp.data.datasets.blobs import Content, Holder, batches, content_of, holding
from myapp.data.datasets.fetching import fetch_blob
from myapp.data.datasets.finding import (
    check_dataset_name,
    check_kind,
    files_of,
    find_dataset,
    find_row,
    require_version,
)
from myapp.data.datasets.gathering import gather
from myapp.data.datasets.models import Blob, Dataset, DatasetFile, DatasetKind, DatasetVersion, FileKind
from myapp.data.datasets.origins import DatasetOrigin
from myapp.data.operations.failures import OperationError
from myapp.data.operations.work import Work
from myapp.database import utc_now
from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError
from myapp.projects.access import require_project
from myapp.runs.models import Run, RunNode
from myapp.workspaces.trees import checksum_of_tree

_THREADS = 3
_BESIDE_A_TABLE = ("readme", "license", "licence", "_", ".")
"""How the names begin of files such as README.md and _SUCCESS."""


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


@dataclass(frozen=True)
class _Entry:
    content: Content
    kind: FileKind = "other"
    media_type: str = "application/octet-stream"
    width: int | None = None
    height: int | None = None
    thumbnail: Content | None = None
    remark: str | None = None


@dataclass(frozen=True)
class _Table:
    files: Sequence[TableFile]
    target: Path


def published(work: Work) -> DatasetVersion | None:
    """What an earlier attempt of this operation made."""
    with work.installation.database.read() as session:
        return _earlier(session, work)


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
    with work.installation.database.read() as session:
        if earlier := _earlier(session, work):
            return earlier
        dataset = find_dataset(session, work.project, wanted.dataset)
        check_kind(dataset, wanted.kind)
        kind, kept = dataset.kind if dataset else wanted.kind, dict(shared or {})
        if wanted.base:
            base = require_version(session, work.project, wanted.base)
            kind, kept = kind or base.dataset.kind, _kept_of(session, base, wanted.removed) | kept
            wanted = _built_on(wanted, base)
    scratch = Path(mkdtemp(dir=work.scratch))
    work.progress("Finding files")
    found = gather(place, scratch, unpack=wanted.unpack) if place else {}
    added = {posixpath.join(wanted.folder.strip("/"), path): content for path, content in found.items()}
    kept = {path: file for path, file in kept.items() if path not in added}
    _check_files(added, kept)
    kind = kind or ("media" if kept else _likely_kind(added, wanted.options))

    with holding(work) as holder:
        entries = {path: _shared_entry(file) for path, file in kept.items()}
        holder.store(_contents(entries))
        version = DatasetVersion(description=wanted.description, skipped_rows=0)
        notes = [ReadNote(message=each) for each in wanted.notes]
        if kind == "table":
            notes += _add_table(work, holder, version, wanted.options, _table_files(work, added, kept, scratch))
        entries |= _new_entries(work, added, scratch if kind == "media" else None)
        _store(work, holder, _contents(entries))
        entries = dict(sorted(entries.items()))
        notes += [ReadNote(message=entry.remark, file=path) for path, entry in entries.items() if entry.remark]
        _summarise(version, entries, holder, notes)
        _ensure_row(work, wanted.dataset, kind)
        with work.installation.database.write() as session:
            return _add(session, work, wanted, kind, version, entries, holder)


def _earlier(session: Session, work: Work) -> DatasetVersion | None:
    return session.scalar(select(DatasetVersion).filter_by(once_key=work.key).options(undefer("*")))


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


def _is_beside_a_table(path: str) -> bool:
    return not is_table_name(path) and posixpath.basename(path).lower().startswith(_BESIDE_A_TABLE)


def _likely_kind(files: Mapping[str, Path], options: ReadOptions) -> DatasetKind:
    from myapp.data.datasets.media import is_seen_or_heard

    paths = [path for path in files if not _is_beside_a_table(path)]
    if options != ReadOptions() or (paths and all(map(is_table_name, paths))):
        return "table"
    if len(paths) != 1 or is_seen_or_heard(paths[0]):
        return "media"
    if not paths[0].lower().endswith((".txt", ".md")):
        return "table"
    with files[paths[0]].open("rb") as stream:  # as Excel saves "Unicode Text"
        return "table" if b"\t" in stream.readline(2**16).strip() else "media"


def _table_files(work: Work, added: Mapping[str, Path], kept: Mapping[str, DatasetFile], scratch: Path) -> _Table:
    """The base's rows come first."""
    places = {path: fetch_blob(work.installation, file.blob, scratch / "kept" / path) for path, file in kept.items()}
    places |= dict(sorted(added.items()))
    read = [path for path in places if not _is_beside_a_table(path)] or list(places)
    return _Table([TableFile(places[path], path) for path in read], scratch / "table.parquet")


def _add_table(
    work: Work, holder: Holder, version: DatasetVersion, given: ReadOptions, table: _Table
) -> list[ReadNote]:
    summary = _converted(work, table, given)
    holder.store([content := content_of(table.target)])
    stored = summary.model_dump(mode="json")
    version.table_blob_id, version.row_count = holder.ids[content.sha256], summary.row_count
    version.columns, version.first_rows, version.statistics = stored["columns"], stored["rows"], stored["statistics"]
    version.options, version.skipped_rows = given.model_dump(exclude_none=True), summary.skipped_rows
    version.read_as = summary.read_as.model_dump(exclude_none=True)
    return summary.notes


def _converted(work: Work, table: _Table, options: ReadOptions) -> TableSummary:
    from cubeyard.tables.reading import convert

    size = sum(file.path.stat().st_size for file in table.files)

    def report(share: float) -> None:
        work.progress("Reading rows", round(share * size), size, "bytes")

    report(0)
    try:
        return convert(table.files, table.target, options, progress=report)
    except TableError as error:
        raise OperationError(
            error.message,
            error.next_step,
            choices=[{"label": choice.label, "options": choice.options} for choice in error.choices],
            details={"file": error.file, "line": error.line},
        ) from None


def _shared_entry(file: DatasetFile) -> _Entry:
    def content(blob: Blob) -> Content:
        return Content(blob.sha256, blob.size)

    thumbnail = content(file.thumbnail) if file.thumbnail else None
    return _Entry(content(file.blob), file.kind, file.media_type, file.width, file.height, thumbnail)


def _new_entries(work: Work, added: Mapping[str, Path], thumbnails: Path | None) -> dict[str, _Entry]:
    """Without a folder for thumbnails, they are a table's files, and nobody looks at them."""
    entries: dict[str, _Entry] = {}

    def entry_of(numbered: tuple[int, str]) -> _Entry:
        number, path = numbered
        work.check()
        if thumbnails is None:
            return _Entry(content_of(added[path]))
        from myapp.data.datasets.media import describe

        seen = describe(path, added[path], thumbnails / f"{number}.webp")
        small = content_of(seen.thumbnail) if seen.thumbnail else None
        return _Entry(content_of(added[path]), seen.kind, seen.media_type, seen.width, seen.height, small, seen.remark)

    with ThreadPoolExecutor(_THREADS) as pool:
        for batch in batches(list(enumerate(added))):
            for (number, path), entry in zip(batch, pool.map(entry_of, batch), strict=True):
                entries[path] = entry
                work.progress("Reading files", number + 1, len(added), "files")
    return entries


def _contents(entries: Mapping[str, _Entry]) -> list[Content]:
    return [each for entry in entries.values() for each in (entry.content, entry.thumbnail) if each]


def _store(work: Work, holder: Holder, contents: Sequence[Content]) -> None:
    done, total = 0, sum({each.sha256: each.size for each in contents if each.sha256 not in holder.ids}.values())

    def stored(size: int) -> None:
        nonlocal done
        work.progress("Storing files", done := done + size, total, "bytes")

    holder.store(contents, stored)


def _summarise(version: DatasetVersion, entries: Mapping[str, _Entry], holder: Holder, notes: list[ReadNote]) -> None:
    sizes = {entry.content.sha256: entry.content.size for entry in entries.values()}
    version.file_count, version.file_kinds = len(entries), dict(Counter(entry.kind for entry in entries.values()))
    version.size = sum(entry.content.size for entry in entries.values())
    version.new_size = sum(sizes[each] for each in holder.new & sizes.keys())
    version.checksum = checksum_of_tree((path, entry.content.sha256) for path, entry in entries.items())
    if (more := len(notes) - limits.MOST_NOTES) > 0:
        notes = [*notes[: limits.MOST_NOTES], ReadNote(message=f"There were {more:,} more notes.")]
    version.notes = [note.model_dump() for note in notes]


def _ensure_row(work: Work, name: str, kind: DatasetKind) -> None:
    """So that there is a row to lock. It counts as deleted until it has its first version."""
    try:
        with work.installation.database.write() as session:
            if find_row(session, work.project, name) is None:
                session.add(Dataset(project_id=work.project.id, name=name, kind=kind, deleted_at=utc_now()))
    except IntegrityError:  # another publication made it at the same moment
        pass


def _add(
    session: Session,
    work: Work,
    wanted: Publication,
    kind: DatasetKind,
    version: DatasetVersion,
    entries: Mapping[str, _Entry],
    holder: Holder,
) -> DatasetVersion:
    project = require_project(session, work.actor, work.project.name, "developer")  # the copy may outlast the role
    dataset, now = find_row(session, project, wanted.dataset, lock=True), utc_now()
    assert dataset is not None  # no row is ever deleted
    if earlier := _earlier(session, work):
        return earlier
    if dataset.deleted_at:
        dataset.kind, dataset.description, dataset.created_at, dataset.deleted_at = kind, "", now, None
    check_kind(dataset, kind)
    dataset.last_number, dataset.updated_at = dataset.last_number + 1, now
    origin = _with_step(session, work, wanted.origin)
    version.origin = origin.model_dump(mode="json", exclude_none=True)
    version.run_id = session.scalar(select(Run.id).filter_by(uid=origin.run_id, project_id=project.id))
    version.dataset, version.number = dataset, dataset.last_number
    version.creator_id, version.once_key = work.actor.id, work.key
    session.add(version)
    session.flush()
    rows = [
        {
            "version_id": version.id,
            "position": position,
            "path": path,
            "blob_id": holder.ids[entry.content.sha256],
            "thumbnail_id": entry.thumbnail and holder.ids[entry.thumbnail.sha256],
            **{name: getattr(entry, name) for name in ("kind", "media_type", "width", "height")},
        }
        for position, (path, entry) in enumerate(entries.items())
    ]
    session.connection().execute(insert(DatasetFile), rows)
    holder.hand_over(session)
    record_change(session, work.actor, "dataset.publish", version.reference, project.id, checksum=version.checksum)
    session.expire(version)
    return session.get_one(DatasetVersion, version.id, options=[undefer("*")], populate_existing=True)


def _with_step(session: Session, work: Work, origin: DatasetOrigin) -> DatasetOrigin:
    if origin.run_id or not work.step or (run := session.get(Run, work.step[0])) is None:
        return origin
    node = session.scalar(select(RunNode).filter_by(run_id=run.id, number=work.step[1]))
    task = {"node_id": node.node_id, "task": node.display_name} if node else {}
    return origin.model_copy(update={"run_id": run.uid, "run_name": run.name, **task})
