"""From the bytes of a YAML or JSON file to documents."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from cubeyard.workflow.document import Document, SourceList, SourceMap
from cubeyard.workflow.limits import MAX_FILE_BYTES
from cubeyard.workflow.problems import InvalidDocumentError, Problem
from cubeyard.workflow.reading.json_syntax import json_syntax_error, parse_json
from cubeyard.workflow.reading.tree import Unquoted, UnreadableError
from cubeyard.workflow.reading.yaml_syntax import parse_yaml
from cubeyard.workflow.scalars import resolve, unusable_character
from cubeyard.workflow.shapes import KINDS, Shape, entry_shape, field_shape, shape_of_kind

__all__ = ["Document", "parse_value", "read_documents", "read_file"]

_LIST_KINDS = ("List", *(f"{kind}List" for kind in KINDS))
_STARTS_LIKE_JSON = re.compile(r'\s*(?:\[|\{\s*["}])')


def read_file(path: str | os.PathLike[str]) -> list[Document]:
    """The documents of a file: at least one. Raises InvalidDocumentError, also for a file that cannot be opened."""
    try:
        with open(path, "rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        message = f"The file cannot be read: {error.strerror}."
        problem = Problem(message, "Name a YAML or JSON file.", file=os.fspath(path))
        raise InvalidDocumentError([problem]) from None
    return read_documents(data, os.fspath(path))


def read_documents(data: bytes, file: str = "") -> list[Document]:
    """The documents of a file's content: at least one. Raises InvalidDocumentError."""
    with _refusing(file):
        _check_size(len(data))
        text = _decoded(data)
        sources, is_json = list(_objects(_parse(text))), bool(_STARTS_LIKE_JSON.match(text))
        if not sources:
            raise UnreadableError(1, "The file holds no document.", "A workflow starts with apiVersion and kind.")
        return [Document(typed(each, shape_of_kind(each.get("kind"))), file, each, is_json) for each in sources]


def parse_value(text: str) -> object:
    """One YAML or JSON value, such as a `podSpecPatch`; None for an empty text. Raises InvalidDocumentError."""
    with _refusing(""):
        _check_size(len(text))
        roots = _parse(text)
        values = [(value, line) for value, line in zip(roots, roots.lines, strict=True) if not _is_null(value)]
        if len(values) > 1:
            raise UnreadableError(values[1][1], "A second document starts here.", "Give one value.")
        return typed(values[0][0], "open") if values else None


@contextmanager
def _refusing(file: str) -> Iterator[None]:
    try:
        yield
    except UnreadableError as error:
        raise InvalidDocumentError([Problem(error.message, error.fix, file=file, line=error.line)]) from None


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        message = f"The file is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB."
        raise UnreadableError(None, message, "Split it, or pass bulk data as an artifact.")


def _decoded(data: bytes) -> str:
    encoding = json.detect_encoding(data)  # YAML tells UTF-8, UTF-16 and UTF-32 apart by the same rule
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        byte = error.object[error.start]
        message = f"The file is not {error.encoding.upper()} text: the byte 0x{byte:02X} is out of place."
        raise UnreadableError(line, message, "Save it as UTF-8.") from None


def _parse(text: str) -> SourceList:
    if unusable_character(text):
        line, character = next((n, c) for n, c in enumerate(map(unusable_character, text.split("\n")), start=1) if c)
        raise UnreadableError(line, f"The file holds {character}.", "Give YAML or JSON text.")
    text = text.replace("\n\ufeff", "\n")  # each of several concatenated files may bring a byte order mark
    if not _STARTS_LIKE_JSON.match(text):
        return parse_yaml(text)
    json_error = json_syntax_error(text)
    if json_error is None:
        return parse_json(text)
    try:
        return parse_yaml(text)  # YAML's flow style starts the same way
    except UnreadableError as yaml_error:
        raise (json_error if (json_error.line or 0) >= (yaml_error.line or 0) else yaml_error) from None


def _objects(values: SourceList) -> Iterator[SourceMap]:
    for value, line in zip(values, values.lines, strict=True):
        if isinstance(value, SourceMap):
            if value.get("kind") in _LIST_KINDS and isinstance(value.get("items"), SourceList):
                yield from _objects(value["items"])
            elif value:
                yield value
        elif not _is_null(value):
            message = f"A document must be a mapping, but this is {'a list' if isinstance(value, list) else 'text'}."
            raise UnreadableError(line, message, "Start it with apiVersion and kind, and put --- between documents.")


def _is_null(value: object) -> bool:
    return isinstance(value, Unquoted) and resolve(value, "open") is None


def typed(value: object, shape: Shape) -> Any:
    """Plain data with no part shared, and each unquoted scalar read as its field asks."""
    if isinstance(value, dict):
        return {key: typed(child, field_shape(shape, key)) for key, child in value.items()}
    if isinstance(value, list):
        inner = entry_shape(shape)
        return [typed(child, inner) for child in value]
    return resolve(str(value), shape) if isinstance(value, Unquoted) else value
