"""A project's part of the object storage, as folders and files. Paths start with `artifacts` or `logs`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from myapp.errors import ConflictError, InvalidInputError, NotFoundError
from myapp.storage import InvalidKeyError, MissingObjectError, Storage, StorageError, StoredFolder, StoredObject
from myapp.storage.keys import check_key, project_prefix
from myapp.workspaces.listings import FileEntry, FolderListing, FolderQuery, decode_cursor, encode_cursor
from myapp.workspaces.paths import parse_entry_path, parse_new_path, parse_path
from myapp.workspaces.zipping import Member

_AREAS = ("artifacts", "logs")


class ProjectStorage:
    def __init__(self, storage: Storage, project_id: int) -> None:
        self._storage = storage
        self._prefix = project_prefix(project_id)

    def listing(self, query: FolderQuery) -> FolderListing:
        """As in a bucket, a folder that holds nothing is listed as empty."""
        if not parse_path(query.path):
            areas = [FileEntry(name=name, path=name, kind="folder") for name in _AREAS if name.startswith(query.search)]
            return FolderListing(items=areas, next_cursor=None, total=None)
        after = decode_cursor(query.cursor or "").decode(errors="replace")
        found = self._storage.list_level(self._key(query.path), query.limit + 1, after=after, start=query.search)
        items, cursor = [self._entry(each) for each in found[: query.limit]], None
        if len(found) > len(items):
            cursor = encode_cursor((items[-1].name + "/" * (items[-1].kind == "folder")).encode())
        return FolderListing(items=items, next_cursor=cursor, total=None)

    def find(self, path: str) -> StoredObject:
        if (stored := self._storage.stat(self._key(path))) is None:
            raise _missing(path)
        return stored

    def open(self, stored: StoredObject, offset: int = 0) -> BinaryIO:
        try:
            return self._storage.open(stored.key, offset)
        except MissingObjectError:
            raise _missing(self._path(stored.key)) from None

    def members(self, path: str) -> Iterator[Member]:
        key = self._existing(self._key(path))
        return self._members(key, key.rpartition("/")[0])

    def check_free(self, path: str, *, overwrite: bool) -> None:
        parse_new_path(path)
        key = self._changeable(path)
        if self._storage.list_level(key, 1):
            raise ConflictError(f"There is a folder {path!r} already. Choose another name.")
        if not overwrite and self._storage.exists(key):
            raise _taken(path)

    def store(self, draft: Path, path: str, *, overwrite: bool) -> FileEntry:
        with _explained(path):
            self._storage.put_file(self._changeable(path), draft, final=True, replace=overwrite)
        return self._entry(self.find(path))

    def delete(self, path: str) -> None:
        self._storage.delete(self._existing(self._changeable(path)))

    def _members(self, key: str, parent: str) -> Iterator[Member]:
        for stored in self._storage.list(key):
            try:
                content = self._storage.open(stored.key)
            except MissingObjectError:  # deleted meanwhile
                continue
            yield Member(stored.key.removeprefix(f"{parent}/"), content, stored.size, stored.modified)

    def _existing(self, key: str) -> str:
        if not self._storage.exists(key) and not self._storage.list_level(key, 1):
            raise _missing(self._path(key))
        return key

    def _key(self, path: str) -> str:
        parse_entry_path(path)
        names = [name for name in path.split("/") if name not in ("", ".")]
        if names[0] not in _AREAS:
            raise NotFoundError(f"There is no {path!r} in the storage: paths start with {' or '.join(_AREAS)}.")
        with _explained(path):
            return check_key("/".join([self._prefix, *names]))

    def _changeable(self, path: str) -> str:
        if not (key := self._key(path)).startswith(f"{self._prefix}/artifacts/"):
            raise InvalidInputError("Only what lies inside `artifacts` can be changed. Logs belong to their runs.")
        return key

    def _path(self, key: str) -> str:
        return key.removeprefix(f"{self._prefix}/")

    def _entry(self, found: StoredObject | StoredFolder) -> FileEntry:
        name, path = found.key.rpartition("/")[2], self._path(found.key)
        if isinstance(found, StoredFolder):
            return FileEntry(name=name, path=path, kind="folder")
        return FileEntry(name=name, path=path, kind="file", size=found.size, modified_at=found.modified)


def _missing(path: str) -> NotFoundError:
    return NotFoundError(f"There is no {path!r} in this project's storage.")


def _taken(path: str) -> ConflictError:
    return ConflictError(f"{path!r} exists already. Choose another name, or replace it.")


@contextmanager
def _explained(path: str) -> Iterator[None]:
    try:
        yield
    except FileExistsError:
        raise _taken(path) from None
    except InvalidKeyError as error:
        raise InvalidInputError(f"The path cannot be stored: {error}.") from None
    except StorageError:
        raise ConflictError(f"{path!r} would make one name both a file and a folder. Choose another.") from None
