"""Runs one function in a forked process, so that the memory of what it imports is given back."""

import os
import pickle
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")


def run_aside(function: Callable[[], Result]) -> Result:
    """Call it before any thread starts. What the function raises is raised here."""
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            os.close(reader)
            try:
                outcome: object = function()
            except Exception as error:
                outcome = error
            with open(writer, "wb") as stream:
                pickle.dump(outcome, stream)
        finally:
            os._exit(0)
    os.close(writer)
    with open(reader, "rb") as answers:
        answer = answers.read()
    os.waitpid(child, 0)
    if not answer:
        raise ChildProcessError("The process that prepares the home folder was killed")
    result: Result = pickle.loads(answer)
    if isinstance(result, Exception):
        raise result
    return result
