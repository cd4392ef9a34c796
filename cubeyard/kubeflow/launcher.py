"""Runs a Python component of Kubeflow Pipelines: types its inputs, starts it, and writes its outputs for Argo.

Its source is the program of `python3 -c`, in images as old as Python 3.7. The arguments are the sources of `packages`
and `reporting` (or nothing), the plan, the keys of the output artifacts, and the component's own command.
"""

from __future__ import annotations

import errno
import functools
import json
import os
import shutil
import signal
import subprocess
import sys
import types
from typing import Any

_TYPES: dict[str, tuple[type, str]] = {
    "NUMBER_INTEGER": (int, "an int"),
    "NUMBER_DOUBLE": (float, "a float"),
    "BOOLEAN": (bool, "a bool"),
    "LIST": (list, "a list"),
    "STRUCT": (dict, "a dict"),
    "TASK_FINAL_STATUS": (dict, "a status"),
}


def main(packages: str, reporting: str, planned: str, keys: str, *words: str) -> None:
    plan, command = json.loads(planned), list(words)
    at = command.index("--executor_input") + 1
    given = json.loads(command[at])
    given["inputs"]["parameterValues"] = _arguments(plan, given["inputs"]["parameterValues"])
    outputs, folder = given["outputs"], plan["results"]
    outputs["outputFile"] = f"{folder}/task/executor_output.json"  # `dsl.get_uri` names files beside it
    os.makedirs(f"{folder}/task", exist_ok=True)
    command[at] = json.dumps(given, ensure_ascii=False)
    if plan["installs"] and os.environ.get("CUBEYARD_PACKAGE_CACHE"):  # without one, its own script installs them
        for requirements in plan["installs"]:
            _module(packages).install(requirements)
        del command[:3]
    _run(command)

    made = json.loads(_read(outputs["outputFile"]) or "{}")
    for name, (kind, file) in plan["outputs"].items():
        value, written = made.get("parameterValues", {}).get(name), _read(outputs["parameters"][name]["outputFile"])
        if value is None and written is not None:
            value = _typed(written, kind, f"The output {name}")
        _write(f"{folder}/{file}", float(value) if kind == "NUMBER_DOUBLE" and type(value) is int else value)
    for number, (name, file) in enumerate(plan["artifacts"].items()):
        [planned_artifact] = outputs["artifacts"][name]["artifacts"]
        artifact = (made.get("artifacts", {}).get(name, {}).get("artifacts") or [planned_artifact])[0]
        path, kind = planned_artifact["uri"], planned_artifact["type"]["schemaTitle"]
        metadata = artifact.get("metadata") or {}
        described = {"key": keys.split()[number], "name": artifact.get("name") or name, "type": kind}
        _write(f"{folder}/{file}", [{**described, "metadata": json.dumps(metadata), **_place(artifact, path, folder)}])
        try:
            _show(reporting, name, kind, metadata, path)
        except Exception as error:  # the task's work is done, and no chart is worth losing it
            print(f"The output {name} cannot be shown: {error}", file=sys.stderr)


def _arguments(plan: dict[str, Any], texts: dict[str, str | None]) -> dict[str, Any]:
    """One that is None is left out, so the function's own default counts."""
    values = {}
    for name, kind in plan["inputs"].items():
        text = texts.get(name)
        value = None if text is None else _typed(text, kind, f"The input {name}")
        if value is None:
            if name in plan["required"]:
                sys.exit(f"The input {name} is required, but what it is read from is None or was not produced.")
            continue
        choices = plan["choices"].get(name)
        if choices and value not in [_typed(choice, kind, name) for choice in choices]:
            sys.exit(f"The input {name} must be one of {', '.join(choices)}, not {value!r}.")
        values[name] = value
    return values


def _typed(text: str, kind: str, what: str) -> Any:
    if kind == "STRING":
        return text
    wanted, in_words = _TYPES[kind]
    try:
        value = (
            float(text) if wanted is float and text != "null" else json.loads(text.lower() if wanted is bool else text)
        )
    except ValueError:
        value = text
    if wanted is int and type(value) is float and value.is_integer():
        value = int(value)
    if value is not None and type(value) is not wanted:
        sys.exit(f"{what} must be {in_words}, not {text[:200]!r}.")
    return value


def _run(command: list[str]) -> None:
    """A signal to stop goes to the whole process group, so this only has to outlast the component."""
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: None)
    try:
        code = subprocess.call(command)
    except OSError as error:
        too_large = "its inputs are too large for one argument (128 KiB). Pass large data as an artifact"
        sys.exit(f"The component cannot start: {too_large if error.errno == errno.E2BIG else error}.")
    if code:
        sys.exit(code if code > 0 else 128 - code)


def _place(artifact: dict[str, Any], path: str, own_folder: str) -> dict[str, str]:
    """Brings the files to where Argo saves them from. An address elsewhere is passed on."""
    source = artifact.get("custom_path") or artifact.get("uri") or path
    if "://" in source:
        return {"uri": source}
    if source != path and os.path.exists(source):
        copy = f"{own_folder}/copy"  # the source may lie inside the target, or be another output's too
        if os.path.isdir(source):
            shutil.copytree(source, copy)
        else:
            shutil.copyfile(source, copy)
        if os.path.isdir(path):
            shutil.rmtree(path)
        elif os.path.exists(path):
            os.remove(path)
        os.rename(copy, path)
    return {}


def _show(reporting: str, name: str, kind: str, metadata: dict[str, Any], path: str) -> None:
    if kind == "system.Metrics":
        numbers = {key: value for key, value in metadata.items() if type(value) in (int, float)}
        _module(reporting).log_metrics(numbers)
        rest = [[key, value] for key, value in metadata.items() if key not in numbers]
        if rest:
            _module(reporting).log_table(rest, header=["name", "value"], title=name)
    elif kind == "system.ClassificationMetrics":
        _show_classification(_module(reporting), name, metadata)
    elif kind == "system.SlicedClassificationMetrics":
        for each in metadata.get("evaluationSlices", []):
            _show_classification(_module(reporting), f"{name}: {each['slice']}", each["sliceClassificationMetrics"])
    elif kind == "system.Markdown" and os.path.isfile(path):
        _module(reporting).log_markdown(_read(path), title=name)
    elif kind == "system.HTML" and os.path.isfile(path):
        _module(reporting).log_html(_read(path), title=name)


def _show_classification(reporting: Any, title: str, metadata: dict[str, Any]) -> None:
    matrix, points = metadata.get("confusionMatrix"), metadata.get("confidenceMetrics")
    if matrix:
        labels = [each["displayName"] for each in matrix["annotationSpecs"]]
        reporting.log_confusion_matrix([each["row"] for each in matrix["rows"]], labels, title=title)
    if points:
        columns = ([each[key] for each in points] for key in ("falsePositiveRate", "recall", "confidenceThreshold"))
        reporting.log_roc_curve(*columns, title=title)


@functools.lru_cache(maxsize=None)  # noqa: UP033 (`cache` needs Python 3.9)
def _module(source: str) -> Any:
    module = types.ModuleType("cubeyard")
    exec(source, vars(module))
    return module


def _read(path: str) -> str | None:
    if not os.path.isfile(path):
        return None
    with open(path, encoding="utf-8", errors="replace", newline="") as file:
        return file.read()


def _write(path: str, value: Any) -> None:
    with open(path, "w", encoding="utf-8", errors="backslashreplace") as file:
        json.dump(value, file, ensure_ascii=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
