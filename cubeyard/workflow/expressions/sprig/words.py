"""Sprig's functions that find the words in a string and change their case."""

import re
import unicodedata
from collections.abc import Callable

from ..functions import Function
from ..gostrings import lower, upper
from ..limits import spend

# Over the classes that `_classify` gives: a run of capitals leaves its last one to a word that follows.
_WORD = re.compile(r"_+|\.[._]*|A+(?=Aa)|Aa+|A+|a+|0+|\?[?]*")


def _classify(char: str) -> str:
    if char in "-_" or char.isspace():
        return "_"
    category = unicodedata.category(char)
    if category[0] == "L" and not ("\u3400" <= char <= "\u9fcc" or char >= "\U00020000"):
        return "A" if char.isupper() else "a"
    return {"N": "0", "P": "."}.get(category[0], "?")


def _separated(text: str, connector: str) -> str:
    """`HTTPServer` is `http_server`, `Bld4Floor3rd` is `bld4_floor_3rd` and `http2xx` is `http_2xx`."""
    classes = "".join(map(_classify, text))
    pieces, previous, after_number = [], "_", False
    for word in _WORD.finditer(classes):
        kind, following = word[0][0], classes[word.end() : word.end() + 1]
        if "_" in (kind, previous) or "." in (kind, previous):
            joined, after_number = True, kind == "0"
        elif after_number and kind in "a0":
            joined = True
        else:
            joined, after_number = kind == "0" and following != "a", kind == "0"
        spelled = lower(text[word.start() : word.end()])
        pieces += ["" if joined else connector, re.sub(r"[-_\s]", connector, spelled)]
        previous = kind
    return "".join(pieces)


def _camel(text: str) -> str:
    """A word's first letter is raised and the capitals that follow a capital first letter are lowered."""

    def capitalised(match: re.Match[str]) -> str:
        word = match[1]
        capitals = next((index for index, char in enumerate(word) if not char.isupper()), len(word))
        end = max(capitals, 1)
        return upper(word[0]) + lower(word[1:end]) + word[end:]

    # One connector before each word goes, but not before the first.
    body = re.sub(r"\A[-_\s]+", "", text)
    return text[: len(text) - len(body)] + re.sub(r"[-_\s]?([^-_\s]+)", capitalised, body)


def _title(text: str) -> str:
    def separates(char: str) -> bool:
        return not (char.isalnum() or char == "_") if char.isascii() else char.isspace()

    return "".join(upper(char) if separates(before) else char for before, char in zip(" " + text, text, strict=False))


def _by_character(body: Callable[[str], str]) -> Function:
    def change(text: str) -> str:
        spend(len(text))
        return body(text)

    return Function("string", change)


WORDS = {
    "title": _by_character(_title),
    "untitle": _by_character(lambda text: re.sub(r"(?<!\S)\S", lambda match: lower(match[0]), text)),
    "swapcase": _by_character(lambda text: "".join(lower(char) if char.isupper() else upper(char) for char in text)),
    "initials": _by_character(lambda text: "".join(word[0] for word in text.split())),
    "snakecase": _by_character(lambda text: _separated(text, "_")),
    "kebabcase": _by_character(lambda text: _separated(text, "-")),
    "camelcase": _by_character(_camel),
}
