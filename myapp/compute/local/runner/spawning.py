"""Starts a container's program, or says why it cannot start."""

import errno
import os
import signal

from .faults import TaskError

_IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)


def spawn(argv: list[str], env: dict[str, str], stdout: int | str, stderr: int | None) -> int:
    """The program leads a new process group, and inherits the caller's root and working directory.

    `stdout` may be the path of a terminal, which is then its own and its input too. Without `stderr`, both are one.
    """
    program = _find_program(argv[0], env.get("PATH", os.defpath))
    errors = (os.POSIX_SPAWN_DUP2, 1 if stderr is None else stderr, 2)
    try:
        if isinstance(stdout, str):
            opened = [(os.POSIX_SPAWN_OPEN, 0, stdout, os.O_RDWR, 0), (os.POSIX_SPAWN_DUP2, 0, 1), errors]
            return os.posix_spawn(program, argv, env, file_actions=opened, setsid=True, setsigdef=_IGNORED_BY_PYTHON)
        actions = [(os.POSIX_SPAWN_DUP2, stdout, 1), errors]
        return os.posix_spawn(program, argv, env, file_actions=actions, setpgroup=0, setsigdef=_IGNORED_BY_PYTHON)
    except ValueError as error:
        raise TaskError(
            "InvalidCommand",
            f"an argument or variable holds something that no program can be given ({error})",
            "Pass binary data as an artifact, and keep `=` out of variable names.",
        ) from None
    except OSError as error:
        raise (too_long(argv, env) if error.errno == errno.E2BIG else _cannot_execute(argv[0], error)) from None


def _find_program(name: str, search_path: str) -> str:
    if "/" in name and os.path.exists(name):
        return name
    if "/" not in name and "\0" not in name + search_path:
        for folder in search_path.split(":"):
            if os.access(path := f"{folder or '.'}/{name}", os.X_OK) and os.path.isfile(path):
                return path
    raise TaskError(
        "ProgramNotFound",
        f"the program `{name}` is not on this machine" + ("" if "/" in name else "'s PATH"),
        "Local runs do not use the image: install the program here, correct `command`, or run on a cluster.",
        message=f'failed to find name in PATH: exec: "{name}": executable file not found in $PATH',
    )


def too_long(argv: list[str], env: dict[str, str]) -> TaskError:
    sizes = {f"argument {index}": len(os.fsencode(text)) for index, text in enumerate(argv)}
    sizes |= {f"the variable {name}": len(os.fsencode(text)) for name, text in env.items()}
    largest = max(sizes, key=sizes.__getitem__)
    return TaskError(
        "ArgumentTooLong",
        f"its arguments and variables are too long for the system: {largest} has {sizes[largest]:,} bytes, of "
        f"{sum(sizes.values()):,} in all (Linux allows 128 KiB for each)",
        "Pass the value as an artifact, or inside a script's `source`.",
    )


def _cannot_execute(name: str, error: OSError) -> TaskError:
    advice = {
        errno.EACCES: "Make it an executable file; for an input artifact, set `mode: 0755`.",
        errno.ENOENT: "Install the interpreter that its first line names.",
        errno.ENOEXEC: "Begin it with a `#!` line, or use a build for this machine.",
    }
    return TaskError(
        "ProgramNotExecutable",
        f"the program `{name}` cannot be executed: {error.strerror}",
        advice.get(error.errno or 0, "Check the machine's limits on processes and memory, then retry the run."),
    )
