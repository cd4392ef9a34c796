"""The shell and Python templates: a script from a file, with outputs that it may leave unwritten."""

import os
import shutil
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from cubeyard.jobs.errors import JobError, listed, quoted

_EMPTY_OUTPUTS = {
    "CUBEYARD_OUTPUT": "",
    "CUBEYARD_VALUE": "",
    "CUBEYARD_METRICS": '{"metrics": []}',
    "CUBEYARD_METRICS_PATH": '{"metrics": []}',
    "CUBEYARD_VISUALIZATIONS": '{"outputs": []}',
}


def run_shell(script: Path, arguments: Sequence[str]) -> int:
    shell = ["bash", "-e", "-o", "pipefail"] if shutil.which("bash") else ["sh", "-e"]
    return _run_script([*shell, str(script)], arguments)


def run_python(script: Path, arguments: Sequence[str], packages: Sequence[str]) -> int:
    install_packages(packages)
    return _run_script([task_python(), str(script)], arguments)


def task_python() -> str:
    """By name, as the task's `python` need not be the interpreter that runs this program."""
    return shutil.which("python") or "python3"


def requirements_in(packages: Sequence[str]) -> list[str]:
    wanted = [package.strip() for package in packages if package.strip()]
    if option := next((package for package in wanted if package.startswith("-")), None):
        raise JobError(
            f"{quoted(option)} is an option of pip, not a package: set a variable such as PIP_INDEX_URL instead."
        )
    return wanted


def install_packages(packages: Sequence[str]) -> None:
    wanted = requirements_in(packages)
    if wanted and _run([task_python(), "-m", "pip", "install", "--no-input", "--progress-bar=off", *wanted]):
        raise JobError(f"pip could not install {listed(wanted)}; its reason is in the lines above.")


@contextmanager
def unwritten_outputs_empty() -> Iterator[None]:
    outputs = {Path(os.environ[name]): empty for name, empty in _EMPTY_OUTPUTS.items() if os.environ.get(name)}
    for path in outputs:
        path.parent.mkdir(parents=True, exist_ok=True)
    yield
    # Only afterwards, so that the script may make its output a file or a folder.
    for path, empty in outputs.items():
        if not os.path.lexists(path):
            path.write_text(empty)


def _run_script(command: list[str], arguments: Sequence[str]) -> int:
    if any("\0" in argument for argument in arguments):
        raise JobError("An argument holds a NUL character, which no program can be given.")
    with unwritten_outputs_empty():
        return _run([*command, *arguments])


def _run(command: list[str]) -> int:
    # A stop signals the whole process group. Outliving it leaves the script its grace period.
    previous = signal.signal(signal.SIGTERM, lambda *_: None)
    try:
        status = subprocess.call(command)
    finally:
        signal.signal(signal.SIGTERM, previous)
    return 128 - status if status < 0 else status
