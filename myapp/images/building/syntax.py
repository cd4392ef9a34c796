"""Cuts a Dockerfile into instructions: directives, comments, continued lines, flags and here-documents."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from myapp.images.building.words import Mistake, raw_words, unquoted

_DIRECTIVE = re.compile(r"#[ \t]*(syntax|escape|check)[ \t]*=[ \t]*(.+?)[ \t]*", re.IGNORECASE)
_OWN_SYNTAX = re.compile(r"(docker\.io/)?docker/dockerfile(-upstream)?([:@].*)?")
_FLAG = re.compile(r"""--((?:[^\s"']|"[^"]*"|'[^']*')+)\s*""")
_DOCUMENT = re.compile(r"\d*<<(-?)([^<]+)")
_BLANKS = " \t\f\v\r"


@dataclass(frozen=True)
class Document:
    """A here-document."""

    word: str
    """As the instruction names it, such as `<<-"EOF"`."""
    name: str
    content: str
    is_literal: bool


@dataclass(frozen=True)
class Instruction:
    line: int
    keyword: str
    flags: tuple[tuple[str, str | None], ...]
    text: str
    documents: tuple[Document, ...]
    escape: str
    written: str

    def as_list(self) -> list[str] | None:
        """Its words, if it is written as a JSON array."""
        try:
            found = json.loads(self.text, strict=False) if self.text.startswith("[") else None
        except (ValueError, RecursionError):
            return None
        if found is not None and not all(isinstance(each, str) for each in found):
            raise Mistake(f"The list of {self.keyword} holds more than strings.", "Put each word in double quotes.")
        if any(re.search("[\0\ud800-\udfff]", each) for each in found or ()):
            raise Mistake(f"The list of {self.keyword} holds an escape that is no character.", "Remove it.")
        return found

    def words(self) -> list[str]:
        listed = self.as_list()
        return raw_words(self.text, self.escape) if listed is None else listed


def read_instructions(text: str) -> Iterator[Instruction]:
    """Raises a Mistake that knows its line."""
    lines = re.split(r"\r?\n" if "\n" in text else "\r", text.removeprefix("\ufeff"))
    escape = _escape_of(lines)
    continued = re.compile(rf"(?<!{re.escape(escape)}){re.escape(escape)}[ \t]*$")
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        if _is_idle(line):
            continue
        parts = [line.lstrip(_BLANKS)]
        while found := continued.search(parts[-1]):
            parts[-1] = parts[-1][: found.start()]
            parts.append(next((each for _, each in numbered if not _is_idle(each)), ""))
        try:
            yield _instruction(number, "".join(parts).strip(_BLANKS), escape, numbered)
        except Mistake as mistake:
            mistake.line = number
            raise


def _is_idle(line: str) -> bool:
    return line.strip()[:1] in ("", "#")


def _escape_of(lines: list[str]) -> str:
    escape = "\\"
    for number, line in enumerate(lines, 1):
        if not (found := _DIRECTIVE.fullmatch(line.lstrip(_BLANKS))):
            break
        name, value = found[1].lower(), found[2]
        if name == "syntax" and not _OWN_SYNTAX.fullmatch(value):
            raise Mistake(f"The syntax {value} is not supported.", "Remove the line, and write a Dockerfile.", number)
        if name == "escape" and value not in ("\\", "`"):
            raise Mistake(f"{value!r} cannot be the escape character.", "Use \\ or `.", number)
        escape = value if name == "escape" else escape
    return escape


def _instruction(number: int, written: str, escape: str, following: Iterator[tuple[int, str]]) -> Instruction:
    keyword, text = [*re.split(r"[ \t]+", written, maxsplit=1), ""][:2]
    keyword, flags = keyword.upper(), []
    while found := _FLAG.match(text):
        name, equals, value = unquoted(found[1]).partition("=")
        flags.append((name, value if equals else None))
        text = text[found.end() :]
    documents = []
    if keyword in ("RUN", "COPY", "ADD") and "<<" in text and not text.startswith('["'):
        for word in _joined_to_names(raw_words(text, "\\")):
            if found := _DOCUMENT.fullmatch(word):
                documents.append(_document(found, following))
    return Instruction(number, keyword, tuple(flags), text, tuple(documents), escape, written)


def _joined_to_names(words: list[str]) -> Iterator[str]:
    """`<< EOF` is `<<EOF`, but `$(( 1 << 2 ))` is a shift."""
    remaining, depth = iter(words), 0
    for word in remaining:
        if depth <= 0:
            yield word + next(remaining, "") if re.fullmatch(r"\d*<<-?", word) else word
        depth = max(0, depth + word.count("((") - word.count("))"))


def _document(found: re.Match[str], following: Iterator[tuple[int, str]]) -> Document:
    name, lines = unquoted(found[2]), list[str]()
    for _, written in following:
        line = written.lstrip("\t") if found[1] else written
        if line == name:
            return Document(found[0], name, "".join(lines), is_literal=name != found[2])
        lines.append(f"{line}\n")
    raise Mistake(f"The here-document {name} never ends.", f"End it with a line that holds only {name}, and no blanks.")
