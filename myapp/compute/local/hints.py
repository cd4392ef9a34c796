"""Looks for a better next step than "read the log", once a container has failed.

Logs may hold secrets, so nothing is quoted from them unasked but a path that exists on this machine.
"""

import os
import re
from collections.abc import Sequence

from myapp.compute.local.runner.files import is_within, log_path, read_tail
from myapp.compute.local.runner.journal import Exited
from myapp.compute.local.runner.view import View
from myapp.compute.point_lines import without_points
from myapp.engine.diagnosis import excerpt

_MEBIBYTE = 1024 * 1024
_TAIL_BYTES = 4096
_LONGEST_QUOTE = 160
_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_SAYS_MISSING = re.compile(r"no such file|not found|not exist|can(?:no|')t (?:find|open|cd|access)", re.IGNORECASE)
_PATH = re.compile(r"""'(/[^']+)'|"(/[^"]+)"|(?<![\w./:'"-])(/[^\s:,;'"`‘’()\[\]]*[^\s:,;'"`‘’()\[\].])""")


def better_next_step(exited: Exited, folder: str, hidden: Sequence[str]) -> str | None:
    if exited["fault"] or exited["stopped"] or exited["exceeded_memory"]:
        return None
    tail = _tail(log_path(folder, exited["container"]))
    if "image" in exited:
        return _full_disk(folder) or _lack_in_image(tail, exited["image"])
    return _full_disk(folder) or _missing_module(tail) or _unseen_path(tail, exited, hidden)


def last_words(exited: Exited, folder: str) -> str:
    """The last line that the container printed, without colours. A mere ruler is none."""
    lines = _COLOURS.sub("", _tail(log_path(folder, exited["container"]))).splitlines()
    printed = ("".join(filter(str.isprintable, line.expandtabs(1))).strip() for line in reversed(lines))
    return excerpt(next((line for line in printed if any(map(str.isalnum, line))), ""), _LONGEST_QUOTE)


def _tail(log: str) -> str:
    return without_points(read_tail(log, _TAIL_BYTES)).decode(errors="replace")


def _full_disk(folder: str) -> str | None:
    scratch = os.path.dirname(os.path.dirname(folder))
    disk = os.statvfs(scratch)
    free = disk.f_bavail * disk.f_frsize
    if free < min(100 * _MEBIBYTE, disk.f_blocks * disk.f_frsize / 20):
        state = f"is full or nearly so ({free // _MEBIBYTE} MiB free)"
    elif disk.f_files and not disk.f_favail:
        state = "has no room for more files"
    else:
        return None
    return f"The disk of {scratch}, where tasks write, {state}. Free some space, then retry the run."


def _missing_module(tail: str) -> str | None:
    if "No module named" not in tail:
        return None
    return (
        "Its log names a missing Python module, and local runs do not use the image. Run `pip install` in the task, "
        "or set CUBEYARD_LOCAL_PYTHON to a virtual environment that has the package."
    )


def _lack_in_image(tail: str, image: str) -> str | None:
    if "No space left on device" in tail:
        return "Its log says that a disk is full, perhaps the container engine's. Free some space, then retry the run."
    if "No module named" in tail:
        return f"Its log names a missing Python module. Install it in the task, or use an image other than `{image}`."
    return None


def _unseen_path(tail: str, exited: Exited, hidden: Sequence[str]) -> str | None:
    if "view" not in exited or not exited["view"]["borrowed"]:  # without namespaces, everything is visible
        return None
    view = View(exited["view"])
    for line in filter(_SAYS_MISSING.search, reversed(tail.splitlines())):
        for path in (os.path.normpath("".join(groups)) for groups in _PATH.findall(line)):
            if not path.isprintable() or not os.path.exists(path) or _is_visible(view, path):
                continue
            if not any(is_within(os.path.realpath(path), folder) for folder in hidden):
                return (
                    f"Its log names {path} as missing. That exists on this machine, but tasks do not see it: "
                    "mount it as a `hostPath` volume, or add its folder to CUBEYARD_LOCAL_VISIBLE_PATHS."
                )
    return None


def _is_visible(view: View, path: str) -> bool:
    try:
        real = view.resolve(path)
    except OSError:
        return True  # a loop of links is a fault of another kind
    return any(is_within(real, folder) for folder in view.record["borrowed"]) or os.path.lexists(view.locate(real))
