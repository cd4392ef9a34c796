"""Assembles tokens into values, within the limits. It uses no recursion, so no input can overflow a stack."""

from dataclasses import dataclass
from typing import NamedTuple

from cubeyard.workflow.document import SourceList, SourceMap
from cubeyard.workflow.limits import MAX_DEPTH, MAX_EXPANDED_CHARACTERS, MAX_NODES
from cubeyard.workflow.scalars import is_ambiguous, unusable_character

_MERGE_KEY = "<<"


class UnreadableError(Exception):
    def __init__(self, line: int | None, message: str, fix: str = "") -> None:
        super().__init__(message)
        self.line, self.message, self.fix = line, message, fix


def too_deep(line: int) -> UnreadableError:
    return UnreadableError(line, f"Values are nested past the limit of {MAX_DEPTH} levels.", "Flatten them.")


class Unquoted(str):
    """A scalar whose type is decided later, by its field."""

    __slots__ = ()


class _Anchored(NamedTuple):
    """What an alias stands for, and what each use of it adds to the file's size."""

    value: object
    nodes: int
    characters: int
    height: int


@dataclass(slots=True)
class _OpenCollection:
    value: SourceMap | SourceList
    anchor: str | None
    nodes_before: int
    characters_before: int
    height: int = 1
    key: str | None = None
    merges: bool = False


class TreeBuilder:
    def __init__(self) -> None:
        self.roots = SourceList(1)
        """Each document of the file."""
        self._open: list[_OpenCollection] = []
        self._anchors: dict[str, _Anchored] = {}
        self._nodes = 0
        self._characters = 0

    def scalar(self, text: str, line: int, *, unquoted: bool, anchor: str | None = None) -> None:
        if character := unusable_character(text):
            raise UnreadableError(line, f"A value holds {character}.", "Remove it, or encode the value as base64.")
        value = Unquoted(text) if unquoted and (text == _MERGE_KEY or is_ambiguous(text)) else text
        if anchor:
            self._anchors[anchor] = _Anchored(value, 1, len(text), 0)
        self._characters += len(text)
        self._add(value, line)

    def alias(self, name: str, line: int) -> None:
        anchored = self._anchors.get(name)
        if anchored is None and any(collection.anchor == name for collection in self._open):
            raise UnreadableError(line, f"The alias *{name} is used inside the value that it stands for.", "Remove it.")
        if anchored is None:
            fix = f"Define &{name} above it in the same document, or put the text in quotes."
            raise UnreadableError(line, f"The alias *{name} has no anchor.", fix)
        self._nodes += anchored.nodes - 1
        self._characters += anchored.characters
        if self._nodes >= MAX_NODES or self._characters > MAX_EXPANDED_CHARACTERS:
            limits = f"{MAX_NODES:,} values or {MAX_EXPANDED_CHARACTERS:,} characters"
            raise UnreadableError(line, f"Aliases expand the file past the limit of {limits}.", "Use fewer aliases.")
        self._check_depth(anchored.height, line)
        self._add(anchored.value, line, anchored.height)

    def begin(self, collection: SourceMap | SourceList, anchor: str | None = None) -> None:
        self._check_depth(1, collection.line)
        if anchor:
            self._anchors.pop(anchor, None)
        self._open.append(_OpenCollection(collection, anchor, self._nodes, self._characters))

    def end(self) -> None:
        closed = self._open.pop()
        if closed.merges and isinstance(closed.value, SourceMap):
            _apply_merge_key(closed.value)
        if closed.anchor:
            nodes, characters = self._nodes - closed.nodes_before + 1, self._characters - closed.characters_before
            self._anchors[closed.anchor] = _Anchored(closed.value, nodes, characters, closed.height)
        self._add(closed.value, closed.value.line, closed.height)

    def _check_depth(self, height: int, line: int) -> None:
        if len(self._open) + height > MAX_DEPTH:
            raise too_deep(line)

    def _add(self, value: object, line: int, height: int = 0) -> None:
        if not self._open:
            self._anchors.clear()
            self._append(self.roots, value, line)
            return
        parent = self._open[-1]
        if height >= parent.height:
            parent.height = height + 1
        if isinstance(parent.value, SourceList):
            self._append(parent.value, value, line)
        elif parent.key is None:
            parent.key = _enter_key(parent.value, value, line)
            parent.merges = parent.merges or (value == _MERGE_KEY and isinstance(value, Unquoted))
        else:
            self._count(line)
            parent.value[parent.key] = value
            parent.key = None

    def _append(self, entries: SourceList, value: object, line: int) -> None:
        self._count(line)
        entries.append(value)
        entries.lines.append(line)

    def _count(self, line: int) -> None:
        self._nodes += 1
        if self._nodes > MAX_NODES:
            fix = "Split it, or pass bulk data as an artifact."
            raise UnreadableError(line, f"The file is past the limit of {MAX_NODES:,} values.", fix)


def _enter_key(mapping: SourceMap, key: object, line: int) -> str:
    if not isinstance(key, str):
        fix = 'If this is a {{...}} tag, put the value in quotes: "{{...}}".'
        raise UnreadableError(line, "A mapping or a list stands where a key is expected.", fix)
    key = str(key)
    if key in mapping.lines:
        message = f"The key {key[:80]!r} is repeated: it was given on line {mapping.lines[key]}."
        raise UnreadableError(line, message, "Remove one of the two.")
    mapping.lines[key] = line
    return key


def _apply_merge_key(mapping: SourceMap) -> None:
    merged, line = mapping.pop(_MERGE_KEY), mapping.lines.pop(_MERGE_KEY)
    for other in merged if isinstance(merged, SourceList) else [merged]:
        if not isinstance(other, SourceMap):
            raise UnreadableError(line, "The merge key << takes a mapping or a list of mappings.", "Write <<: *anchor.")
        for key, value in other.items():
            if key not in mapping:
                mapping[key], mapping.lines[key] = value, other.lines[key]
