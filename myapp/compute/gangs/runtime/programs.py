"""Puts modules of this package on the command's PATH as programs, such as the stand-in for ssh."""

from __future__ import annotations

import hashlib
import importlib.util
import json
import os
import re
import shlex
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .daemons import prepend

_PACKAGE = "cubeyard_gang"
_OF_SHELLS = ("_", "SHLVL", "PWD", "OLDPWD")


def reached(name: str, source_of: Callable[[str], str]) -> dict[str, str]:
    """The sources of a module and of all the siblings that it imports."""
    sources: dict[str, str] = {}
    waiting = [name]
    while waiting:
        if (module := waiting.pop()) not in sources:
            sources[module] = source_of(module)
            waiting += re.findall(r"^from \.(\w+) import", sources[module], re.MULTILINE)
    return sources


def new_folder() -> Path:
    try:
        return Path(tempfile.mkdtemp(prefix="gang-"))
    except OSError as error:
        sys.exit(f"This framework needs a writable /tmp: {error}.")


def write_module(folder: Path, name: str) -> str:
    """Returns the name under which it is imported from that folder."""
    (package := folder / _PACKAGE).mkdir(exist_ok=True)
    for module, source in {"__init__": "", **reached(name, _own_source)}.items():
        (package / f"{module}.py").write_text(source, "utf-8")
    return f"{_PACKAGE}.{name}"


def _own_source(name: str) -> str:
    spec: Any = importlib.util.find_spec(f".{name}", __package__)
    return str(spec.loader.get_source(spec.name))


def write_script(path: Path, *words: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n', "utf-8")
    path.chmod(0o755)


def install(folder: Path, programs: dict[str, Callable[[str, list[str]], int]]) -> None:
    """Each is called with its name and arguments. Call this last: it notes the variables as the command gets them."""
    for name, main in programs.items():
        module = write_module(folder, main.__module__.rpartition(".")[2])
        code = (
            f"import signal, sys; sys.path.insert(0, {str(folder)!a}); signal.signal(signal.SIGINT, signal.SIG_DFL); "
            f"from {module} import {main.__name__} as main; sys.exit(main({name!a}, sys.argv[1:]))"
        )
        write_script(folder / "bin" / name, sys.executable, "-I", "-S", "-c", code)
    prepend("PATH", str(folder / "bin"))
    (folder / "variables.json").write_text(json.dumps({name: _digest(value) for name, value in os.environ.items()}))


def own_folder() -> Path:
    """In a program: the folder that it was installed into."""
    return Path(__file__).parents[1]


def shadowed(name: str) -> str | None:
    """In a program: the one of the same name that it stands in front of."""
    import shutil

    others = [each for each in os.get_exec_path() if each != str(own_folder() / "bin")]
    return shutil.which(name, path=os.pathsep.join(others))


def changed_variables() -> dict[str, str]:
    """In a program: what the command has set. Only that goes to a worker, which keeps its own GPUs and paths."""
    first = json.loads((own_folder() / "variables.json").read_text())
    return {
        name: value
        for name, value in os.environ.items()
        if first.get(name) != _digest(value) and name not in _OF_SHELLS
    }


def _digest(value: str) -> str:
    """Secrets stay off the disk."""
    return hashlib.sha256(os.fsencode(value)).hexdigest()
