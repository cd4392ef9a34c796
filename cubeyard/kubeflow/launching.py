"""Puts the launcher before the command of a Python component."""

import json
import re
import shlex
from functools import cache
from importlib.resources import files
from typing import Any

from cubeyard.dsl.literals import escape
from cubeyard.dsl.names import OUTPUTS_FOLDER, value_name
from cubeyard.dsl.texts import as_field
from cubeyard.kubeflow.commands import Work
from cubeyard.kubeflow.scopes import choices_of
from cubeyard.kubeflow.templates import carrier

RESULTS_FOLDER = f"{OUTPUTS_FOLDER}/launcher--results"
SHOWN_TYPES = ("system.Metrics", "system.ClassificationMetrics", "system.SlicedClassificationMetrics")
SHOWN_FILES = {"system.Markdown": "markdown", "system.HTML": "web-app"}
_PROGRAMS = {"launcher": "cubeyard.kubeflow", "packages": "cubeyard.dsl.runtime", "reporting": "cubeyard.dsl.runtime"}
_EXECUTOR = re.compile(r"\bkfp\.(?:dsl|components)\.executor_main\b")
_EXECUTOR_INPUT = ["--executor_input", "{{$}}"]
_INSTALLING = re.compile(
    r'\s*if ! \[ -x "\$\(command -v pip\)" \]; then\n[^\n]*\nfi\s+'
    r'PIP_DISABLE_PIP_VERSION_CHECK=1 (.*) && "\$0" "\$@"\s*'
)
_PIP = ["python3", "-m", "pip", "install"]
_SHELL_SYNTAX = re.compile(r"[$`;|<>()*?~#&\\]")


def is_python(command: list[str], arguments: list[str]) -> bool:
    return any(map(_EXECUTOR.search, command)) and arguments[:2] == _EXECUTOR_INPUT


def shows_results(work: Work) -> bool:
    return any(kind in (*SHOWN_TYPES, *SHOWN_FILES) for kind in work.output_artifacts.values())


def launched(work: Work, command: list[str], arguments: list[str], keys: dict[str, str]) -> list[str]:
    """`keys` say where its artifacts go. The component's source holds no placeholders, whatever it looks like."""
    installs = _installs(command[2]) if command[:2] == ["sh", "-c"] and len(command) > 3 else []
    declared = {name: work.call.declared("parameters", name) for name in work.types}
    plan: dict[str, Any] = {
        "inputs": work.types,
        "required": [name for name, each in declared.items() if not (each / "isOptional").value],
        "choices": {name: choices_of(each) for name, each in declared.items() if each / "literals"},
        "outputs": {name: [kind, value_name(name)] for name, kind in work.output_types.items()},
        "artifacts": {name: carrier("artifacts", name) for name in keys},
        "results": RESULTS_FOLDER,
        "installs": installs,
    }
    needed = {"launcher": True, "packages": bool(installs), "reporting": shows_results(work)}
    work.call.scope.translation.programs |= {name for name, is_needed in needed.items() if is_needed}
    sources = [f"{{{{workflow.annotations.{annotation(name)}}}}}" if each else "" for name, each in needed.items()]
    words = [*map(escape, command), arguments[0], as_field(work.executor_input(typed=False))]
    return [
        "python3",
        "-c",
        *sources,
        escape(json.dumps(plan)),
        " ".join(keys.values()),
        *words,
        *map(escape, arguments[2:]),
    ]


def annotation(program: str) -> str:
    """The Workflow holds each program once, however many tasks run it."""
    return f"cubeyard/source-{program}"


@cache
def source_of(program: str) -> str:
    return escape(files(_PROGRAMS[program]).joinpath(f"{program}.py").read_text(encoding="utf-8"))


def _installs(script: str) -> list[list[str]]:
    """The arguments of each `pip install` in the compiler's usual script. A script that does more gives none."""
    match = _INSTALLING.fullmatch(script)
    commands = re.split(r"\s+&&\s+", match[1]) if match else []
    if any(_SHELL_SYNTAX.search(re.sub(r"""'[^']*'|"[^"$`\\]*\"""", "", each)) for each in commands):
        return []
    try:
        installs = list(map(shlex.split, commands))
    except ValueError:
        return []
    return [words[len(_PIP) :] for words in installs] if all(words[: len(_PIP)] == _PIP for words in installs) else []
