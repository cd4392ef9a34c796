"""Lets `cubeyard lint` read every component that Kubeflow Pipelines reads, with its laxer YAML."""

import os
import re
from dataclasses import replace
from typing import NamedTuple

import yaml

from cubeyard.dsl.components.reading import is_component
from cubeyard.dsl.components.zipped import unzipped
from cubeyard.workflow.document import Document, SourceList, SourceMap
from cubeyard.workflow.limits import MAX_DEPTH, MAX_EXPANDED_CHARACTERS, MAX_FILE_BYTES, MAX_NODES
from cubeyard.workflow.problems import InvalidDocumentError, Problem
from cubeyard.workflow.reading import read_documents
from cubeyard.workflow.reading.tree import Unquoted

_MAX_LAX_BYTES = 1024 * 1024  # its parser takes seconds for that much
_OBJECT = re.compile(rb"^apiVersion:", re.MULTILINE)
_TAG = "tag:yaml.org,2002:"
_KNOWN_TAGS = {*yaml.SafeLoader.yaml_constructors, f"{_TAG}value", f"{_TAG}merge"}


def read_laxly(path: str | os.PathLike[str], refusal: InvalidDocumentError) -> tuple[list[Document], list[Problem]]:
    """For a file that `read_file` refused. If Kubeflow Pipelines reads it, the refusal becomes a warning."""
    file = os.fspath(path)
    try:
        with open(path, "rb") as stream:
            packed = stream.read(MAX_FILE_BYTES + 1)
        data = unzipped(packed, file)
    except OSError:
        return [], list(refusal.problems)
    except InvalidDocumentError as error:
        return [], list(error.problems)
    if data is not packed:
        try:
            return read_documents(data, file), []
        except InvalidDocumentError as error:
            refusal = error
    source = _lax_mapping(data) if len(data) <= _MAX_LAX_BYTES and not _OBJECT.search(data) else None
    if source is None or not is_component(document := Document(source, file, source)):
        return [], list(refusal.problems)
    return [document], [replace(problem, severity="warning") for problem in refusal.problems]


class _Built(NamedTuple):
    """A value, and its measures with every alias written out."""

    value: object
    nodes: int = 1
    characters: int = 0
    height: int = 0


def _lax_mapping(data: bytes) -> SourceMap | None:
    try:
        # Not libyaml: it refuses some of what this parser takes, and deep nesting overflows its stack.
        root = yaml.compose(data, yaml.SafeLoader)
        value = _build(root, {}).value if root else None
    except (yaml.YAMLError, RecursionError, ValueError):
        return None
    return value if isinstance(value, SourceMap) else None


def _build(node: yaml.Node, built: dict[int, _Built]) -> _Built:
    """Raises ValueError."""
    if node.tag not in _KNOWN_TAGS:
        raise ValueError(node.tag)
    if isinstance(node, yaml.ScalarNode):
        text = "" if node.tag == f"{_TAG}null" else node.value
        return _Built(text if node.tag == f"{_TAG}str" else Unquoted(text), characters=len(text))
    if id(node) not in built:
        built[id(node)] = _Built(SourceList(_line(node)))  # what an alias inside its own anchor stands for
        is_mapping = isinstance(node, yaml.MappingNode)
        parts = [_build(child, built) for each in node.value for child in (each if is_mapping else [each])]
        values = [part.value for part in parts]
        whole = built[id(node)] = _Built(
            _mapping(node, values) if is_mapping else _list(node, values),
            1 + sum(part.nodes for part in parts),
            sum(part.characters for part in parts),
            1 + max((part.height for part in parts), default=0),
        )
        if whole.nodes > MAX_NODES or whole.characters > MAX_EXPANDED_CHARACTERS or whole.height > MAX_DEPTH:
            raise ValueError("past a limit")
    return built[id(node)]


def _list(node: yaml.Node, values: list[object]) -> SourceList:
    entries = SourceList(_line(node))
    entries += values
    entries.lines = [_line(child) for child in node.value]
    return entries


def _mapping(node: yaml.Node, values: list[object]) -> SourceMap:
    """Of a repeated key the last counts, and a key of its own beats a merged one."""
    merged, own = [], []
    for (key_node, _), key, value in zip(node.value, values[::2], values[1::2], strict=True):
        if not isinstance(key, str):
            raise ValueError("a key that is no scalar")
        if key_node.tag != f"{_TAG}merge":
            own.append((str(key), value, _line(key_node)))
            continue
        for other in reversed(value) if isinstance(value, SourceList) else [value]:
            if not isinstance(other, SourceMap):
                raise ValueError("a merge of what is no mapping")
            merged += [(name, other[name], other.lines[name]) for name in other]
    mapping = SourceMap(_line(node))
    for name, value, line in (*merged, *own):
        mapping[name], mapping.lines[name] = value, line
    return mapping


def _line(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1
