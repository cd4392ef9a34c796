"""The lines by which a task reports points of its metrics: `::metrics:: step=3 loss=0.25 "top 5"=93%`.

One may begin after text that lacks its line break, as a progress bar does. Without it, the log is then just as if it
had not been printed. `frontend/src/runs/log/points.ts` has the same pattern.
"""

import re

MARK = b"::metrics:: step="
LONGEST_LINE = 4096
_NAME = rb'(?:[^\x00-\x20="]+|"(?:[^\x00-\x1f"\\]|\\["\\])+")'
_NUMBER = rb"[+-]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]{1,4})?|(?i:nan|inf(?:inity)?))"
PAIR = re.compile(rb" +(%s)=(%s)(%%?)" % (_NAME, _NUMBER))
LINE = re.compile(
    rb"%s(?=[^\n]{0,%d}\n)([0-9]{1,15})((?: +%s=%s%%?)+) *\r?\n" % (MARK, LONGEST_LINE - len(MARK) - 1, _NAME, _NUMBER)
)
"""Its groups are the step and all pairs."""


def without_points(data: bytes) -> bytes:
    return LINE.sub(b"", data)


def settled_size(data: bytes, *, cut: bool) -> int:
    """Where a line of points may have begun that has not ended, or else the size. A `cut` can fall inside the mark."""
    if (start := data.find(MARK, max(data.rfind(b"\n") + 1, len(data) - LONGEST_LINE))) >= 0:
        return start
    begun = (size for size in range(len(MARK) - 1, 0, -1) if cut and data.endswith(MARK[:size]))
    return len(data) - next(begun, 0)
