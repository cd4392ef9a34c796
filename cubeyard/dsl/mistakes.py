"""Mistakes in a pipeline's code, each with the user's file and line."""

import difflib
import os
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import CodeType, FrameType
from typing import NamedTuple, NoReturn

from cubeyard.workflow.problems import InvalidDocumentError, Problem

_OWN_FOLDER = os.path.dirname(__file__) + os.sep
_collected: ContextVar[list[Problem] | None] = ContextVar("mistakes", default=None)


class PipelineError(InvalidDocumentError):
    """A pipeline's code has mistakes. `problems` holds each with its file and line."""


class Place(NamedTuple):
    file: str
    line: int

    def report(self, message: str, fix: str = "") -> None:
        """Goes on while a pipeline is being read, so that all its mistakes are told at once."""
        if (problems := _collected.get()) is None:
            self.refuse(message, fix)
        problems.append(self.problem(message, fix))

    def refuse(self, message: str, fix: str = "") -> NoReturn:
        raise PipelineError([self.problem(message, fix)])

    def problem(self, message: str, fix: str = "") -> Problem:
        return Problem(message, fix, file=shown_path(self.file), line=self.line)


def here() -> Place:
    """The line of the user's code that is calling."""
    frame: FrameType = sys._getframe(1)
    while frame.f_back and frame.f_code.co_filename.startswith((_OWN_FOLDER, "<frozen ", "<string>")):
        frame = frame.f_back
    return Place(frame.f_code.co_filename, frame.f_lineno)


def place_of(code: CodeType) -> Place:
    return Place(code.co_filename, code.co_firstlineno)


def is_own_file(file: str) -> bool:
    return file.startswith(_OWN_FOLDER)


def shown_path(file: str) -> str:
    if shell := getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)():
        named = getattr(shell.compile, "format_code_name", lambda _: None)(file)
        if named:
            return " ".join(named)  # Cell In[3]
    return file.removeprefix(os.getcwd() + os.sep)


def suggest(word: object, candidates: Collection[str], otherwise: str) -> str:
    nearest = difflib.get_close_matches(str(word), candidates, n=1)
    return f"Did you mean {nearest[0]!r}?" if nearest else otherwise


@contextmanager
def collecting() -> Iterator[None]:
    """Raises all that was reported inside, together."""
    problems: list[Problem] = []
    token = _collected.set(problems)
    try:
        yield
    except InvalidDocumentError as error:
        problems += error.problems
    except Exception:
        if not problems:  # otherwise it is likely to follow from them
            raise
    finally:
        _collected.reset(token)
    if problems:
        raise PipelineError(dict.fromkeys(problems)) from None
