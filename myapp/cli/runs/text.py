"""Text for people. Whatever users wrote passes through `harmless`, so it cannot drive a terminal."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from datetime import datetime

from cubeyard.wording import elapsed as elapsed
from cubeyard.wording import harmless as harmless
from cubeyard.wording import shortened as shortened
from cubeyard.wording import width_of as width_of

_UNESCAPED_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def remark(*lines: str) -> None:
    sys.stderr.write("".join(f"{harmless(line)}\n" for line in lines))
    sys.stderr.flush()


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        sys.stdout.write(f"{harmless(line)}\n".encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))
    sys.stdout.flush()


def print_json(value: object) -> None:
    text = json.dumps(value, indent=2, ensure_ascii=False)
    sys.stdout.buffer.write(_UNESCAPED_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text).encode() + b"\n")
    sys.stdout.buffer.flush()


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    cells = [[harmless(cell) for cell in row] for row in rows]
    widths = [max(map(width_of, column)) for column in zip(*cells, strict=True)]
    padded = ([cell + " " * (width - width_of(cell)) for cell, width in zip(row, widths, strict=True)] for row in cells)
    return ["  ".join(row).rstrip() for row in padded]


def local_time(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M:%S}"
