"""The files of a version in the making."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from myapp.data.datasets.blobs import Content, Holder, batches, content_of
from myapp.data.datasets.models import Blob, DatasetFile, FileKind
from myapp.data.operations.work import Work

_THREADS = 3


@dataclass(frozen=True)
class Entry:
    content: Content
    kind: FileKind = "other"
    media_type: str = "application/octet-stream"
    width: int | None = None
    height: int | None = None
    thumbnail: Content | None = None
    remark: str | None = None


def shared_entry(file: DatasetFile) -> Entry:
    def content(blob: Blob) -> Content:
        return Content(blob.sha256, blob.size)

    thumbnail = content(file.thumbnail) if file.thumbnail else None
    return Entry(content(file.blob), file.kind, file.media_type, file.width, file.height, thumbnail)


def new_entries(work: Work, added: Mapping[str, Path], thumbnails: Path | None) -> dict[str, Entry]:
    """Without a folder for thumbnails, they are a table's files, and nobody looks at them."""
    entries: dict[str, Entry] = {}

    def entry_of(numbered: tuple[int, str]) -> Entry:
        number, path = numbered
        work.check()
        if thumbnails is None:
            return Entry(content_of(added[path]))
        from myapp.data.datasets.media import describe

        seen = describe(path, added[path], thumbnails / f"{number}.webp")
        small = content_of(seen.thumbnail) if seen.thumbnail else None
        return Entry(content_of(added[path]), seen.kind, seen.media_type, seen.width, seen.height, small, seen.remark)

    with ThreadPoolExecutor(_THREADS) as pool:
        for batch in batches(list(enumerate(added))):
            for (number, path), entry in zip(batch, pool.map(entry_of, batch), strict=True):
                entries[path] = entry
                work.progress("Reading files", number + 1, len(added), "files")
    return entries


def contents_of(entries: Mapping[str, Entry]) -> list[Content]:
    return [each for entry in entries.values() for each in (entry.content, entry.thumbnail) if each]


def store_with_progress(work: Work, holder: Holder, contents: Sequence[Content]) -> None:
    done, total = 0, sum({each.sha256: each.size for each in contents if each.sha256 not in holder.ids}.values())

    def stored(size: int) -> None:
        nonlocal done
        work.progress("Storing files", done := done + size, total, "bytes")

    holder.store(contents, stored)
