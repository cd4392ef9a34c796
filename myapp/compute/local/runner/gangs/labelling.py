"""What a member's lines become in its gang's log."""

import re

# As their readers do: points count wherever they begin, and the others not in a traceback or a shell's trace.
_MARK = re.compile(rb"""::metrics:: step=[0-9]|(?<![ '"])::(?:tensorboard|event|trial):: """)


def label_lines(rank: int, name: str, data: bytes) -> bytes:
    """The result ends with a line break, even if `data` does not."""
    if not data:
        return b""
    label, body = f"[rank {rank} {name}] ".encode(), data.removesuffix(b"\n")
    if b"\r" not in body and b":: " not in body:
        return label + body.replace(b"\n", b"\n" + label) + b"\n"
    return b"".join(_label_line(label, line, keeps_marks=rank == 0) for line in body.split(b"\n"))


def last_drawn(line: bytes) -> bytes:
    """Of a progress bar. Its carriage returns would also draw over the label."""
    return line.rstrip(b"\r").rpartition(b"\r")[2]


def _label_line(label: bytes, line: bytes, *, keeps_marks: bool) -> bytes:
    if not (mark := _MARK.search(line)):
        return label + last_drawn(line) + b"\n"
    before, marked = line[: mark.start()], line[mark.start() :]
    shown = label + before + b"\n" if before and b"\r" not in before else b""  # a bar is drawn again anyway
    return shown + marked + b"\n" if keeps_marks else shown
