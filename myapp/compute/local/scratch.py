"""Where a task's files are while it runs."""

from pathlib import Path

from myapp.compute.local.runner.files import log_path

SPARES = ".spares"


def is_file_name(name: str) -> bool:
    return bool(name) and not name.startswith(".") and "/" not in name and "\0" not in name


def child(folder: Path | str, name: str) -> str:
    if not is_file_name(name):
        raise ValueError(f"{name!r} cannot be the name of a file")
    return f"{folder}/{name}"


def task_folder(scratch: Path | str, run_id: str, task_id: str) -> str:
    return child(child(scratch, run_id), task_id)


def live_log_path(scratch: Path, run_id: str, task_id: str, container: str) -> Path:
    """The file appears with the container's first output, only grows, and goes when the task is released."""
    folder = task_folder(scratch, run_id, task_id)
    child(folder, container)
    return Path(log_path(folder, container))
