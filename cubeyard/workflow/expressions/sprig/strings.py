"""Sprig's string and path functions. The string to work on comes last, and widths count bytes."""

import posixpath
import string

from .. import gostrings
from ..errors import ExpressionError
from ..functions import Function, World
from ..gofmt import quote, text_of
from ..gostrings import SPACES, from_bytes, to_bytes
from ..limits import spend
from ..values import StringMap, Value


def to_string(value: Value) -> str:
    return from_bytes(value) if isinstance(value, bytes) else text_of(value)


def to_strings(value: Value) -> list[str]:
    return [to_string(item) for item in (value if isinstance(value, list) else [value]) if item is not None]


def _substring(start: int, end: int, text: str) -> str:
    data = to_bytes(text)
    stop = len(data) if start >= 0 and not 0 <= end <= len(data) else end
    if not max(start, 0) <= stop <= len(data):
        raise ExpressionError(f"{start} to {end} is out of range: the length is {len(data)}")
    return from_bytes(data[max(start, 0) : stop])


def _truncate(count: int, text: str) -> str:
    return from_bytes(to_bytes(text)[:count] if count >= 0 else to_bytes(text)[count:])


def _abbreviate(offset: int, width: int, text: str) -> str:
    data = to_bytes(text)
    if width < (7 if offset > 0 else 4) or len(data) <= width:
        return text
    room = width - 3
    offset = min(offset, len(data) - room)
    if offset <= 4:
        return from_bytes(data[:room]) + "..."
    return "..." + _abbreviate(0, room, from_bytes(data[offset:]))


def _indent(width: int, text: str) -> str:
    margin = gostrings.repeat(" ", width)
    return margin + gostrings.replace(text, "\n", "\n" + margin)


def _wrap(width: int, newline: str, text: str, *, break_words: bool) -> str:
    data, width, start, lines = to_bytes(text), max(width, 1), 0, []
    while len(data) - start > width:
        spend(1)
        space = start if data[start] == ord(" ") else data.rfind(b" ", start, start + width + 1)
        if space < 0 and not break_words and (space := data.find(b" ", start)) < 0:
            break
        if space != start:
            lines.append(from_bytes(data[start : space if space >= 0 else start + width]))
        start = space + 1 if space >= 0 else start + width
    return gostrings.join([*lines, from_bytes(data[start:])], newline or "\n")


def _numbered(separator: str, limit: int, text: str) -> StringMap:
    return StringMap((f"_{index}", part) for index, part in enumerate(gostrings.split(text, separator, limit)))


def _random_text(alphabet: str) -> Function:
    def make(world: World, count: int) -> str:
        spend(count)
        return "".join(world.random.choices(alphabet, k=max(count, 0)))

    return Function("int", make, worldly=True)


def _shuffle(world: World, text: str) -> str:
    spend(len(text))
    return "".join(world.random.sample(text, len(text)))


def _fail(message: str) -> None:
    raise ExpressionError(message[:1000])


def _clean(path: str) -> str:
    spend(path.count("/"))
    return posixpath.normpath("/" + path.lstrip("/") if path.startswith("/") else path)


def _extension(path: str) -> str:
    _, dot, extension = path.rpartition("/")[2].rpartition(".")
    return dot + extension if dot else ""


_PATHS = {
    "base": Function("string", lambda path: path.rstrip("/").rpartition("/")[2] or ("/" if path else ".")),
    "dir": Function("string", lambda path: _clean(path[: path.rfind("/") + 1])),
    "clean": Function("string", _clean),
    "ext": Function("string", _extension),
    "isAbs": Function("string", lambda path: path.startswith("/")),
}
_TRIM_ALL = Function("string string", lambda characters, text: gostrings.trim(text, characters))
STRINGS = {
    **_PATHS,
    **{f"os{name[0].upper()}{name[1:]}": function for name, function in _PATHS.items()},
    "hello": Function("", lambda: "Hello!"),
    "fail": Function("string", _fail),
    "trim": Function("string", gostrings.trim),
    "trimAll": _TRIM_ALL,
    "trimall": _TRIM_ALL,
    "trimPrefix": Function("string string", lambda prefix, text: text.removeprefix(prefix)),
    "trimSuffix": Function("string string", lambda suffix, text: text.removesuffix(suffix)),
    "upper": Function("string", gostrings.upper),
    "lower": Function("string", gostrings.lower),
    "nospace": Function("string", lambda text: text.translate(dict.fromkeys(map(ord, SPACES)))),
    "substr": Function("int int string", _substring),
    "trunc": Function("int string", _truncate),
    "abbrev": Function("int string", lambda width, text: _abbreviate(0, width, text)),
    "abbrevboth": Function("int int string", _abbreviate),
    "repeat": Function("int string", lambda count, text: gostrings.repeat(text, count)),
    "replace": Function("string string string", lambda old, new, text: gostrings.replace(text, old, new)),
    "contains": Function("string string", lambda part, text: part in text),
    "hasPrefix": Function("string string", lambda prefix, text: text.startswith(prefix)),
    "hasSuffix": Function("string string", lambda suffix, text: text.endswith(suffix)),
    "quote": Function("any...", lambda *values: " ".join(map(quote, to_strings(list(values))))),
    "squote": Function("any...", lambda *values: " ".join(f"'{text}'" for text in to_strings(list(values)))),
    "cat": Function("any...", lambda *values: " ".join(to_strings(list(values)))),
    "indent": Function("int string", _indent),
    "nindent": Function("int string", lambda width, text: "\n" + _indent(width, text)),
    "wrap": Function("int string", lambda width, text: _wrap(width, "\n", text, break_words=False)),
    "wrapWith": Function("int string string", lambda width, end, text: _wrap(width, end, text, break_words=True)),
    "plural": Function("string string int", lambda one, many, count: one if count == 1 else many),
    "toString": Function("any", to_string),
    "toStrings": Function("any", to_strings),
    "join": Function("string any", lambda separator, items: gostrings.join(to_strings(items), separator)),
    "sortAlpha": Function("any", lambda items: sorted(to_strings(items)) if items is not None else ["<nil>"]),
    "splitList": Function("string string", lambda separator, text: gostrings.split(text, separator)),
    "split": Function("string string", lambda separator, text: _numbered(separator, -1, text)),
    "splitn": Function("string int string", _numbered),
    "randAlphaNum": _random_text(string.ascii_letters + string.digits),
    "randAlpha": _random_text(string.ascii_letters),
    "randNumeric": _random_text(string.digits),
    "randAscii": _random_text("".join(map(chr, range(32, 127)))),
    "shuffle": Function("string", _shuffle, worldly=True),
}
