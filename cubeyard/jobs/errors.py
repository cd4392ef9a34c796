"""The failure that a user can mend, and the wording that its messages share."""

from cubeyard.wording import first_line, listed, quoted

__all__ = ["JobError", "counted", "first_line", "in_bytes", "listed", "quoted"]


class JobError(Exception):
    """Its message becomes the last line of the task's log, in place of a traceback."""


def in_bytes(count: float) -> str:
    for unit, size in (("GiB", 2**30), ("MiB", 2**20), ("KiB", 2**10)):
        if count >= size:
            return f"{count / size:.1f} {unit}"
    return f"{count:.0f} bytes"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
