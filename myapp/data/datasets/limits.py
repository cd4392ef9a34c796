"""docs/datasets.md states these."""

from collections.abc import Collection
from datetime import timedelta

from cubeyard.wording import size_text
from myapp.data.datasets.models import PATH_BYTES
from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError, TooLargeError
from myapp.workspaces.trees import path_fault

MOST_FILES = 250_000
MOST_BYTES = 512 * 2**30
MOST_GROWTH = 200
"""How many times its own size an archive may unpack to. Deflate can reach 1,032."""
ALWAYS_UNPACKED_BYTES = 2**30
MOST_NOTES = 200
FIRST_ROWS_BYTES = 4 * 2**20

PART_BYTES = 8 * 2**20
SMALLEST_PART_BYTES = 64 * 2**10
LARGEST_PART_BYTES = 64 * 2**20
MOST_PARTS = MOST_BYTES // PART_BYTES
MOST_UPLOADS = 100
"""Unfinished ones, of one user in one project."""
UPLOAD_KEPT_FOR = timedelta(days=3)


def check_amounts(count: int, size: int) -> None:
    if count > MOST_FILES:
        raise TooLargeError(f"A version may have {MOST_FILES:,} files, and this one has more. Split the dataset.")
    if size > MOST_BYTES:
        raise TooLargeError(f"A version may have {size_text(MOST_BYTES)}, and this one has more. Split the dataset.")


def check_path(path: str) -> str:
    if fault := path_fault(path, PATH_BYTES):
        raise InvalidInputError(f"The file {excerpt(path)!r} cannot be part of a dataset: its path {fault}. Rename it.")
    return path


def check_tree(paths: Collection[str]) -> None:
    """That they can all lie in one folder."""
    folders = {path[:end] for path in map(check_path, paths) for end, each in enumerate(path) if each == "/"}
    if clash := next((path for path in paths if path in folders), None):
        raise InvalidInputError(f"{excerpt(clash)!r} would be both a file and a folder. Rename one of them.")
