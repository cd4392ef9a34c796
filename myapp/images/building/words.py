"""Quotes, escapes and variables in the words of a Dockerfile."""

import re
from collections.abc import Callable

import re2  # type: ignore[import-untyped]

Lookup = Callable[[str], str | None]

MAX_WORD_LENGTH = 128 * 1024  # as Linux allows one argument or variable
_MAX_INSERTED = 4 * 2**20
_MAX_DEPTH = 20
_MAX_TRIMMED_LENGTH = 4096
_NAME = re.compile(r"\d+|\w+")
_OPERATOR = re.compile(r":?[-+?]|##?|%%?|//?")


class Mistake(Exception):
    """In a recipe."""

    def __init__(self, message: str, fix: str = "", line: int | None = None) -> None:
        super().__init__(message)
        self.fix, self.line = fix, line


class Allowance:
    """Variables that name each other could otherwise fill the memory from a short text."""

    def __init__(self) -> None:
        self._left = _MAX_INSERTED

    def counting(self, lookup: Lookup) -> Lookup:
        def counted(name: str) -> str | None:
            value = lookup(name)
            self._left -= len(value or "")
            if self._left < 0:
                raise Mistake(
                    f"Variables stand for more than {_MAX_INSERTED:,} characters in all.", "Use files instead."
                )
            return value

        return counted


def raw_words(text: str, escape: str) -> list[str]:
    """Split at blanks outside quotes. Quotes and escapes stay."""
    pair = f"{re.escape(escape)}."
    return re.findall(rf"""(?:{pair}|"(?:{pair}|[^"])*+"?|'[^']*+'?|[^ \t])++""", text)


def unquoted(word: str) -> str:
    return re.sub(r"""\\(.)|"([^"]*)"|'([^']*)'""", lambda found: found[1] or found[2] or found[3] or "", word)


def expand(word: str, lookup: Lookup, escape: str = "\\") -> str:
    return _Reader(word, lookup, escape).until("")


def expand_document(content: str, lookup: Lookup) -> str:
    """Quotes mean nothing in a here-document."""
    return _Reader(content, lookup, "\\").quoted(end="")


class _Reader:
    def __init__(self, text: str, lookup: Lookup, escape: str) -> None:
        self._text, self._lookup, self._escape = text, lookup, escape
        self._at = self._depth = self._inserted = 0

    def until(self, ends: str) -> str:
        """Stops before one of `ends`."""
        parts = []
        while (character := self._peek()) and character not in ends:
            self._at += 1
            if character == "'":
                if (end := self._text.find("'", self._at)) < 0:
                    raise self._unclosed("'")
                parts.append(self._text[self._at : end])
                self._at = end + 1
            elif character == '"':
                parts.append(self.quoted(end='"'))
            elif character == "$":
                parts.append(self._variable())
            else:
                parts.append(self._take() if character == self._escape else character)
        return "".join(parts)

    def quoted(self, end: str) -> str:
        parts = []
        while (character := self._take()) != end:
            if not character:
                raise self._unclosed(end)
            if character == self._escape and self._peek() and self._peek() in (end, "$", self._escape):
                parts.append(self._take())
            else:
                parts.append(self._variable() if character == "$" else character)
        return "".join(parts)

    def _variable(self) -> str:
        if self._peek() == "{":
            self._at += 1
            value = self._braced()
        else:
            value = (self._lookup(name) or "") if (name := self._match(_NAME)) else "$"
        self._inserted += len(value)
        if self._inserted > MAX_WORD_LENGTH:
            raise Mistake(f"Its variables come to more than {MAX_WORD_LENGTH:,} characters.", "Use a file instead.")
        return value

    def _braced(self) -> str:
        self._depth += 1
        name, operator = self._match(_NAME), self._match(_OPERATOR)
        if not name or self._depth > _MAX_DEPTH or (not operator and self._peek() not in ("}", "")):
            fix = "Write ${NAME}, or ${NAME} with one of :- - :+ + :? ? # ## % %% / // and a word."
            raise Mistake(f"{self._text[:80]!r} holds a substitution that is not supported.", fix)
        word, replacement = self.until("}/" if operator.startswith("/") else "}"), ""
        if self._peek() == "/":
            self._at += 1
            replacement = self.until("}")
        if not self._take():
            raise self._unclosed("${")
        self._depth -= 1
        value = self._lookup(name)
        is_set = bool(value) if operator.startswith(":") else value is not None
        match operator.lstrip(":"):
            case "-":
                return (value or "") if is_set else word
            case "+":
                return word if is_set else ""
            case "?" if not is_set:
                raise Mistake(f"{name} has no value{f': {word}' if word else ''}.", "Give it as a build argument.")
            case "" | "?":
                return value or ""
        return _trimmed(value or "", operator, word, replacement)

    def _peek(self) -> str:
        return self._text[self._at : self._at + 1]

    def _take(self) -> str:
        character = self._peek()
        self._at += 1
        return character

    def _match(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self._text, self._at)
        self._at = found.end() if found else self._at
        return found[0] if found else ""

    def _unclosed(self, opening: str) -> Mistake:
        return Mistake(f"The {opening} in {self._text[:80]!r} is never closed.", "Close it, or escape it.")


def _trimmed(value: str, operator: str, wildcards: str, replacement: str) -> str:
    if max(len(value), len(wildcards), len(replacement)) > _MAX_TRIMMED_LENGTH:
        raise Mistake(f"The operator {operator} takes at most {_MAX_TRIMMED_LENGTH:,} characters.", "Use RUN instead.")
    if operator.startswith("%"):
        return _trimmed(value[::-1], "#" * len(operator), wildcards[::-1], "")[::-1]
    meanings = {"*": ".*?" if operator == "#" else ".*", "?": "."}
    pattern = "".join(meanings.get(each) or re2.escape(each) for each in wildcards)
    anchor = "^" if operator.startswith("#") else ""
    return str(re2.sub(f"(?s){anchor}{pattern}", lambda _: replacement, value, count=int(operator != "//")))
