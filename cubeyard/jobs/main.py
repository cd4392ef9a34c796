"""`cubeyard-job PROGRAM --flag=value...`"""

import io
import sys
from collections.abc import Callable, Sequence
from importlib import import_module

from cubeyard.jobs.errors import JobError, first_line
from cubeyard.jobs.flags import parse_flags


def main(arguments: Sequence[str] | None = None) -> int:
    def run() -> int | None:
        program, values = parse_flags(arguments)
        # Imported only now, so that a shell task does not wait a second for scikit-learn.
        function = getattr(import_module(f"cubeyard.jobs.{program.module}"), program.function)
        return int(function(**values) or 0)

    return exit_code_of(run)


def exit_code_of(work: Callable[[], int | None]) -> int:
    """A failure that the user can mend ends the log with one sentence."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return work() or 0
    except JobError as error:
        problem = str(error)
    except MemoryError:
        problem = "The task ran out of memory: give it more, or use fewer rows or columns."
    except OSError as error:
        problem = f"Cannot use {error.filename or 'a file'}: {error.strerror or first_line(error)}."
    sys.stdout.flush()
    print(f"Error: {problem}", file=sys.stderr)
    return 1
