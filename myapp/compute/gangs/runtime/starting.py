"""The first and the last thing that a member's set-up does."""

from __future__ import annotations

import importlib
import importlib.util
import json
import os
import signal
import sys
from typing import NoReturn

from .place import ARGUMENTS, PACKAGES, read_place


def start(framework: str, command: list[str]) -> None:
    place = read_place()
    if requirements := _listed_in(PACKAGES):
        importlib.import_module(".packages", __package__).install(requirements)
    importlib.import_module(f".{framework}", __package__).launch(place, command + _listed_in(ARGUMENTS))


def _listed_in(variable: str) -> list[str]:
    """As in every built-in template, text that is no JSON list is the only item."""
    if not (text := os.environ.get(variable)):
        return []
    try:
        items = json.loads(text, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        items = None
    if not isinstance(items, list):
        return [text]
    if not all(isinstance(item, str) and "\0" not in item for item in items):
        sys.exit(f'{variable} must be a JSON list of strings, such as ["a", "b"], but is {text[:80]!r}.')
    return items


def require(module: str, package: str) -> None:
    if importlib.util.find_spec(module) is None:
        sys.exit(f"This Python lacks {module}. Add {package} to the task's packages, or use an image that has it.")


def become(command: list[str]) -> NoReturn:
    """With the exit codes of a shell, which the causes of failures know."""
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):  # by Python, which the command would inherit
        signal.signal(ignored, signal.SIG_DFL)
    try:
        os.execvp(command[0], command)
    except OSError as error:
        print(f"{command[0]} cannot be run: {error.strerror}.", file=sys.stderr, flush=True)
        sys.exit(127 if isinstance(error, FileNotFoundError) else 126)
