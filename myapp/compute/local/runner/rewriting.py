"""Replaces paths inside commands and scripts."""

import re
from collections.abc import Mapping

_END_OF_NAME = r"(?![\w.+@~-])"
# Text after which a slash goes on with a path or an address: `a`, `http:/`, `${DIR}`, `"$DIR"`, `$(pwd)`, `*`.
_CONTINUES = re.compile(r"""(?:[\w.+@~*?/})\]-]|(?:\$\w+|[})])")\Z""")
# Exceptions to that: `file://`, `sqlite:///`, `-o`, `${OUT:-`, and an escaped line break or tab.
_BEGINS = re.compile(r"""(?:\bfile://|:///|(?:\A|[\s"'])-[A-Za-z]|\$\{\w+:?-|\\[nt])\Z""")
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
        present = sorted((path for path in self._replacements if path in text), key=len, reverse=True)
        if not present:
            return text
        return re.sub(f"(?:{'|'.join(map(re.escape, present))}){_END_OF_NAME}", self._replace, text)

    def _replace(self, match: re.Match[str]) -> str:
        text, start = match.string, match.start()
        before = text[max(0, start - _LOOK_BEHIND) : start]
        if not self._anywhere and _CONTINUES.search(before) and not _BEGINS.search(before):
            return match[0]
        replacement = self._replacements[match[0]]
        return "" if replacement == "/" and text.startswith("/", match.end()) else replacement
