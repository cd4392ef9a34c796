"""Reads examples from JSON Lines. It needs no model, so a faulty line is found before one is fetched."""

import gzip
import hashlib
import io
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from cubeyard.jobs.errors import JobError, counted, first_line, in_bytes, listed, quoted
from cubeyard.jobs.workspaces import in_workspace, workspace_name

_LONGEST_LINE = 16 * 1024 * 1024
_SHOWN_FAULTS = 20
_ROLES = ("system", "developer", "user", "assistant", "tool")
_SUFFIXES = (".jsonl", ".ndjson", ".jsonl.gz", ".ndjson.gz")
_SURROGATE = re.compile("[\ud800-\udfff]")
_KINDS = {dict: "an object", list: "a list", str: "a string", bool: "true or false", type(None): "null"}


class Message(NamedTuple):
    role: str
    content: str
    is_learned: bool


class Example(NamedTuple):
    line: int
    form: str
    """`text`, `completion` or `chat`."""
    prompt: str = ""
    text: str = ""
    """What is learned, after any prompt."""
    messages: tuple[Message, ...] = ()

    @property
    def digest(self) -> bytes:
        return hashlib.sha256(json.dumps(self[1:]).encode()).digest()


class _LineError(Exception):
    """Its message follows "line 3"."""


class DataFile:
    def __init__(self, given: str, what: str) -> None:
        path = in_workspace(given.strip())
        if path.is_dir():
            files = sorted(each for each in path.iterdir() if each.name.lower().endswith(_SUFFIXES))
            if len(files) != 1:
                raise JobError(f"The {what} is a folder with {counted(len(files), '.jsonl file')}: give exactly one.")
            path = files[0]
        elif not path.is_file():
            name = workspace_name(path) or given
            raise JobError(f"There is no file {name}: upload it on the Files page, or correct the path.")
        self.path, self.what, self.mounted_at = path, what, workspace_name(path)

    def check(self) -> str:
        """Describes it in a sentence, or lists its faulty lines and raises the first."""
        forms: Counter[str] = Counter()
        faults, faulty = [], 0
        for number, line in self.lines():
            try:
                forms[_example(number, line).form] += 1
            except _LineError as error:
                if (faulty := faulty + 1) <= _SHOWN_FAULTS:
                    faults.append(self.fault(number, str(error)))
        if faulty > 1:
            print(*faults, f"In all, {faulty:,} lines are faulty. The first:", sep="\n")
        if faults:
            raise JobError(faults[0])
        if not forms:
            raise JobError(f"The {self.what} holds no examples.")
        origin = f"is mounted at {self.mounted_at}" if self.mounted_at else "came as an input"
        kinds = ", ".join(counted(count, f"{form} example") for form, count in forms.items())
        return f"The {self.what} {origin}: {kinds}, {in_bytes(self.path.stat().st_size)}."

    def examples(self) -> Iterator[Example]:
        for number, line in self.lines():
            try:
                yield _example(number, line)
            except _LineError as error:
                raise JobError(self.fault(number, str(error))) from None

    def fault(self, line: int, cause: str) -> str:
        return f"Line {line} of the {self.what} {cause}."

    def lines(self) -> Iterator[tuple[int, str]]:
        """Those that are not blank, with their numbers."""
        with self.path.open("rb") as file:
            head = file.read(4)
        if head in (b"PAR1", b"PK\x03\x04"):
            raise JobError(f"The {self.what} is a Parquet, Excel or zip file: export it as JSON Lines.")
        number = 0
        try:
            with gzip.open(self.path) if head.startswith(b"\x1f\x8b") else self.path.open("rb") as stream:
                encoding = json.detect_encoding(stream.read(4))
                stream.seek(0)
                text = io.TextIOWrapper(stream, encoding, "surrogateescape")
                while line := text.readline(_LONGEST_LINE + 1):
                    number += 1
                    if len(line) > _LONGEST_LINE:
                        raise JobError(self.fault(number, f"has over {_LONGEST_LINE:,} characters: split it"))
                    if line := line.lstrip("\ufeff").rstrip():  # files that were joined keep their byte order marks
                        yield number, line
        except (EOFError, gzip.BadGzipFile, zlib.error, UnicodeError) as error:
            raise JobError(f"The {self.what} cannot be read beyond line {number}: {first_line(error)}.") from None


def _example(number: int, line: str) -> Example:
    fields = _object(line)
    # Exported tables give each line every column, with null where it has no value.
    if fields.get("messages") is not None:
        return Example(number, "chat", messages=_messages(fields["messages"]))
    if fields.get("completion") is not None or ("prompt" in fields and fields.get("text") is None):
        return Example(number, "completion", _string(fields, "prompt"), _learned(fields, "completion"))
    if "text" in fields:
        return Example(number, "text", text=_learned(fields, "text"))
    found = f"it has {listed(list(fields)[:8])}" if fields else "it is empty"
    raise _LineError(f"needs `text`, or `prompt` and `completion`, or `messages`, but {found}")


def _object(line: str) -> dict[str, Any]:
    if _SURROGATE.search(line):
        raise _LineError("is not UTF-8: save the file in that encoding")
    try:
        fields = json.loads(line, object_pairs_hook=_without_repeats, parse_int=float)
    except json.JSONDecodeError as error:
        if line.strip() in ("[", "{"):
            raise _LineError("starts JSON of several lines: write each example as one object on one line") from None
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        rest = f", before {quoted(line[error.pos :])}" if line[error.pos :] else ", its end"
        raise _LineError(f"is not JSON: {cause[0].lower()}{cause[1:]} at column {error.colno}{rest}") from None
    except RecursionError:
        raise _LineError("is nested too deeply") from None
    if not isinstance(fields, dict):
        raise _LineError(f"is {_kind(fields)}: write each example as one object on one line")
    return fields


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        ((name, _),) = Counter(name for name, _ in pairs).most_common(1)
        raise _LineError(f"has {quoted(name)} twice in one object")
    return fields


def _messages(given: object) -> tuple[Message, ...]:
    if not isinstance(given, list):
        raise _LineError(f"has {_kind(given)} as `messages`, which must be a list")
    messages = tuple(_message(each, f" in message {place}") for place, each in enumerate(given, 1))
    if not any(each.is_learned for each in messages):
        raise _LineError("has no message of the `assistant` to learn from")
    if messages[0].is_learned:
        raise _LineError("starts with the `assistant`: put what it answers before it")
    return messages


def _message(fields: object, where: str) -> Message:
    if not isinstance(fields, dict):
        raise _LineError(f"has {_kind(fields)}{where}, which must be an object with `role` and `content`")
    if (role := _string(fields, "role", where)) not in _ROLES:
        raise _LineError(f"has the role {quoted(role)}{where}: use one of {', '.join(_ROLES)}")
    if fields.get("tool_calls") or fields.get("function_call"):
        raise _LineError(f"calls a tool{where}, which is not supported: write the call into `content`")
    if (weight := fields.get("weight")) not in (None, 0, 1):
        raise _LineError(f"has a `weight`{where} that is neither 0 nor 1")
    if isinstance(parts := fields.get("content"), list):
        if not all(isinstance(part, dict) and part.get("type") == "text" for part in parts):
            raise _LineError(f"has a part of `content`{where} that is not text")
        fields = {"content": "".join(_string(part, "text", where) for part in parts)}
    is_learned = role == "assistant" and weight != 0
    return Message(role, (_learned if is_learned else _string)(fields, "content", where), is_learned)


def _learned(fields: dict[str, Any], name: str, where: str = "") -> str:
    if not (text := _string(fields, name, where)).strip():
        raise _LineError(f"has an empty `{name}`{where}")
    return text


def _string(fields: dict[str, Any], name: str, where: str = "") -> str:
    if name not in fields:
        raise _LineError(f"has no `{name}`{where}")
    if not isinstance(text := fields[name], str):
        raise _LineError(f"has {_kind(text)} as `{name}`{where}, which must be a string")
    if half := _SURROGATE.search(text):
        raise _LineError(f"has half a character, {quoted(half[0])}, in `{name}`{where}")
    return text


def _kind(value: object) -> str:
    return _KINDS.get(type(value), "a number")
