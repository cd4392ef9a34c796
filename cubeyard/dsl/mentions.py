"""What stands for a value inside a string, until that string is given to a task."""

import re
from typing import NoReturn

from cubeyard.dsl.mistakes import here
from cubeyard.dsl.sources import Joined, Source, Words
from cubeyard.dsl.tree import trace_for

NOT_YET = "is not known until the pipeline runs"
IN_A_TASK = "Pass it to a task, and do this there."

# It has a slash and a dot, so that taking it for a path and cutting it leaves traces.
_WHOLE = re.compile(r"⟦cubeyard/⟦cubeyard(\d+)\.cubeyard⟧")
_TRACE = re.compile(r"(?:⟦|\\u27e6)cubeyard|cubeyard(?:⟧|\\u27e7)", re.IGNORECASE)


class _Mention(str):
    """Refuses the methods that would change nothing now, and so be lost."""

    __slots__ = ()

    def _refuse(self, *args: object, **kwargs: object) -> NoReturn:
        here().refuse(f"This string {NOT_YET}, so it cannot be changed here.", IN_A_TASK)

    replace = strip = lstrip = rstrip = removeprefix = removesuffix = zfill = lower = _refuse


def mention(source: Source) -> str:
    mentioned = trace_for("A task's output").mentions
    mentioned.append(source)
    return _Mention(f"⟦cubeyard/⟦cubeyard{len(mentioned) - 1}.cubeyard⟧")


def has_mention(text: str) -> bool:
    return bool(_TRACE.search(text))


def source_of_text(text: str) -> Source:
    pieces = _WHOLE.split(text)
    if any(map(has_mention, pieces[::2])):
        here().report(f"A string was changed after a value was put into it, which {NOT_YET}.", IN_A_TASK)
    if len(pieces) == 1:
        return Words("str", str.__str__(text))
    mentioned = trace_for("A task's output").mentions
    parts = (mentioned[int(piece)] if index % 2 else Words("str", piece) for index, piece in enumerate(pieces) if piece)
    return Joined("str", tuple(parts))
