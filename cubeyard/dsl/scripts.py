"""Writes a variable into a shell's script, so that it stands for its very text wherever the script has got to."""

import re
from collections.abc import Sequence

_SHELLS = ("sh", "bash", "dash", "ash", "zsh", "ksh")
_SCRIPT_FLAG = re.compile(r"-[a-z]*c[a-z]*")
_HERE_DOCUMENT = re.compile(r"""<<(?!<)(-?)[ \t]*(['"\\]?)([^\s'";&|<>()]+)['"]?""")
_COMMENT = re.compile(r"(?:^|(?<=[\s;&|(]))#[^\n]*")
_OPENERS = {"$((": "))", "$(": ")", "`": "`"}
_IN_CODE = {'"': '"', "'": "'", "((": "))", "(": ")"}
_CODE = ("", "$(", "(", "`")


class UnsafePlaceError(ValueError):
    """No spelling would keep the value as it is there."""


def script_position(words: Sequence[str]) -> int | None:
    if words and words[0].rpartition("/")[2] in _SHELLS:
        return next((at + 1 for at, word in enumerate(words) if at and _SCRIPT_FLAG.fullmatch(word)), None)
    return None


def spelled(variable: str, script: str, *, is_integer: bool) -> str:
    """As it must be written at the end of `script`."""
    bare = f"${{{variable}}}"
    match _context(script):
        case '"' | "<<":
            return bare
        case "'":
            return f"'\"{bare}\"'"
        case "$((" | "((" if is_integer:
            return bare
        case "$((" | "((":
            raise UnsafePlaceError("arithmetic, where only an int is safe")
        case "<<'":
            raise UnsafePlaceError("a here-document whose delimiter is quoted")
    return f'"{bare}"'


def _context(script: str) -> str:
    """What the innermost thing that is still open began with."""
    opened, closers, at = [""], {**_OPENERS, **_IN_CODE}, 0
    awaited: list[tuple[str, re.Pattern[str]]] = []
    while at < len(script):
        inner, step = opened[-1], 1
        starts = _OPENERS | _IN_CODE if inner in _CODE else _OPENERS | {"(": ")"} if "((" in inner else _OPENERS
        if inner.startswith("<<") and script[at - 1] == "\n" and (end := awaited[0][1].match(script, at)):
            opened.pop()
            awaited.pop(0)
            step = len(end[0])
        elif inner in closers and script.startswith(closers[inner], at):
            step = len(closers[opened.pop()])
        elif inner in ("'", "<<'"):
            pass
        elif script[at] == "\\":
            step = 2
        elif start := next((each for each in starts if script.startswith(each, at)), None):
            opened.append(start)
            step = len(start)
        elif inner in _CODE and script[at] == "\n" and awaited:
            opened.append(awaited[0][0])
        elif inner in _CODE and script[at - 1 : at] != "<" and (found := _HERE_DOCUMENT.match(script, at)):
            indent = "\t*" if found[1] else ""
            awaited.append(("<<'" if found[2] else "<<", re.compile(rf"{indent}{re.escape(found[3])}(?=\n|\Z)")))
            step = len(found[0])
        elif inner in _CODE and (comment := _COMMENT.match(script, at)):
            step = len(comment[0])
        at += step
    return opened[-1]
