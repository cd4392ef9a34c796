"""Finds the items that an imported file speaks of. Its paths are those of another machine, or another layout."""

import hashlib
import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError
from myapp.labelling.formats.shapes import Entry

_Key = tuple[str, ...]
_YOLO_FOLDERS = ("images", "labels")


class Matcher:
    def __init__(self, items: Iterable[tuple[int, str | None, str | None]], *, by_stem: bool = False) -> None:
        """`items` are numbers, paths and texts. With `by_stem`, labels/a.txt stands for images/a.jpg."""
        self._by_stem = by_stem
        self._exact: dict[str, int] = {}
        self._whole: dict[_Key, list[int]] = defaultdict(list)
        self._tails: dict[_Key, list[int]] = defaultdict(list)
        self._texts: dict[bytes, list[int]] = defaultdict(list)
        self._rows: dict[int, bytes] = {}
        for number, path, text in items:
            if text is not None:
                self._texts[digest := _digest(text)].append(number)
                if path is None:
                    self._rows[number] = digest
            if path is not None:
                self._exact[path] = number
                self._whole[key := self._key(path)].append(number)
                for start in range(1, len(key)):
                    self._tails[key[start:]].append(number)

    def numbers_of(self, entry: Entry) -> list[int]:
        """Several only where a text is all that is known, and several items have it."""
        digest = None if entry.text is None else _digest(entry.text)
        if entry.row in self._rows and digest in (None, self._rows[entry.row]):
            return [entry.row]
        if number := self._by_name(entry.names):
            return [number]
        if digest in self._texts:
            return self._texts[digest]
        if entry.names:
            raise InvalidInputError(f"No item is the file {excerpt(entry.names[-1])!r}.")
        raise InvalidInputError(f"No item has the text {excerpt(entry.text, 60)!r}." if entry.text else _no_row(entry))

    def _by_name(self, names: list[str]) -> int | None:
        """One path must end with the other: train/1.jpg is never val/1.jpg."""
        if exact := next((self._exact[name] for name in names if name in self._exact), None):
            return exact
        for name in names:
            key = self._key(name)
            shorter = (self._whole.get(key[start:]) for start in range(1, len(key)))
            found = self._whole.get(key) or self._tails.get(key) or next(filter(None, shorter), None)
            if found and len(found) > 1:
                raise InvalidInputError(f"{excerpt(name)!r} fits {len(found):,} items. Give more of its path.")
            if found:
                return found[0]
        return None

    def _key(self, path: str) -> _Key:
        path = unicodedata.normalize("NFC", path).replace("\\", "/")
        parts = [each for each in path.split("/") if each not in ("", ".")] or [""]
        if not self._by_stem:
            return tuple(parts)
        return (*(each for each in parts[:-1] if each not in _YOLO_FOLDERS), posixpath.splitext(parts[-1])[0])


def _no_row(entry: Entry) -> str:
    return f"No item is row {entry.row} of a table." if entry.row is not None else "It names no file, row or text."


def _digest(text: str) -> bytes:
    """Tools change line ends and trim cells."""
    return hashlib.sha256(" ".join(text.split()).encode(errors="replace")).digest()[:16]
