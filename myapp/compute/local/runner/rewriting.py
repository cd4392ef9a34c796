"""Replaces paths inside commands and scripts."""

import re
from collections.abc import Mapping

_END_OF_NAME = r"(?![\w.+@~-])"
# Text after which a slash goes on with a path or an address: `a`, `http:/`, `${DIR}`, `"$DIR"`, `$(pwd)`, `*`.
_CONTINUES = re.compile(r"""(?:[\w.+@~*?/})\]-]|(?:\$\w+|[})])")\Z""")
# Exceptions to that: `file://`, `sqlite:///`, `-o`, `${OUT:-`, and an escaped line break or tab.
_BEGINS = re.compile(r"""(?:\bfile://|:///|(?:\A|[\s"'])-[A-Za-z]|\$\{\w+:?-|\\[nt])\Z""")
# A string that is added to something: `bucket + "`, `url += '`, `"--out=" + "`.
_APPENDED = re.compile(r"""(?:(?P<literal>["'])|[\w)\]])\s*\+=?\s*[rbfRBF]{0,2}["']\Z""")
# A number that begins an expression, and so is no argument of a command: `print(8 `, `x = 8 `.
_DIVIDEND = re.compile(r"(?:\(| = ) *\d[\d.]* +\Z")
_LOOK_BEHIND = 80


class Rewriter:
    """Replaces whole leading components: `/data` in `/data/x`, but not in `/database` or `/my/data`.

    The longest path wins, so mapping a path to itself exempts it. `anywhere` is for paths so distinctive
    that what precedes them does not matter.
    """

    def __init__(self, replacements: Mapping[str, str], *, anywhere: bool = False) -> None:
        self._replacements = replacements
        self._anywhere = anywhere

    def apply(self, text: str) -> str:
        pattern = self._pattern(text)
        return pattern.sub(self._replace, text) if pattern else text

    def changes(self, text: str) -> set[str]:
        """The paths that `apply` replaces."""
        pattern = self._pattern(text)
        return {match[0] for match in pattern.finditer(text) if self._replace(match) != match[0]} if pattern else set()

    def _pattern(self, text: str) -> re.Pattern[str] | None:
        present = sorted((path for path in self._replacements if path in text), key=len, reverse=True)
        return re.compile(f"(?:{'|'.join(map(re.escape, present))}){_END_OF_NAME}") if present else None

    def _replace(self, match: re.Match[str]) -> str:
        text, start = match.string, match.start()
        goes_on = text.startswith("/", match.end())
        if not self._anywhere and not _begins_path(text[max(0, start - _LOOK_BEHIND) : start], goes_on=goes_on):
            return match[0]
        replacement = self._replacements[match[0]]
        return "" if replacement == "/" and goes_on else replacement


def _begins_path(before: str, *, goes_on: bool) -> bool:
    if appended := _APPENDED.search(before):
        if not appended["literal"]:
            return False
        before = before[: appended.start()]  # as if the two strings were one
    elif not goes_on and _DIVIDEND.search(before):
        return False
    return not _CONTINUES.search(before) or bool(_BEGINS.search(before))
