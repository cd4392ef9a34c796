"""Versions and comparisons, for people."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from cubeyard.wording import size_text
from myapp.cli.runs.text import local_time, shortened, table
from myapp.serving.registry.comparing import ModelComparison
from myapp.serving.registry.lineage import Lineage
from myapp.serving.registry.views import ModelFileView, ModelTensor, ModelVersionView

_SHOWN_FILES = 20


def metrics_text(metrics: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {_number(value)}" for name, value in metrics.items())


def version_lines(version: ModelVersionView) -> list[str]:
    signature = version.signature
    facts: dict[str, list[str]] = {
        "Version": [version.reference],
        "Aliases": [", ".join(version.aliases)],
        "Description": version.description.splitlines(),
        "Framework": [version.framework],
        "Adapter of": [version.adapter.base or "an unnamed model"] if version.adapter else [],
        "Registered": [local_time(version.created_at) + (f" by {version.creator}" if version.creator else "")],
        "From": list(_origin(version.lineage)),
        "Used by": [f"{use.kind} {use.name}, {use.detail}" for use in version.used_by],
        "Inputs": [f"{each.name}: {_tensor(each)}" for each in signature.inputs] if signature else [],
        "Outputs": [f"{each.name}: {_tensor(each)}" for each in signature.outputs] if signature else [],
        "Metrics": [f"{name}: {_number(value)}" for name, value in version.metrics.items()],
        "Checksum": [version.checksum],
        "Files": [f"{file.path} ({size_text(file.size)})" for file in version.files[:_SHOWN_FILES]],
        "Remarks": version.remarks,
    }
    if (more := len(version.files) - _SHOWN_FILES) > 0:
        facts["Files"].append(f"and {more:,} more")
    return table([("" if at else name, line) for name, lines in facts.items() for at, line in enumerate(lines) if line])


def comparison_lines(comparison: ModelComparison, *, everything: bool) -> list[str]:
    """Metrics are always shown, and the rest where it differs."""
    parts: list[tuple[str, Sequence[Any], Callable[[Any], str]]] = [
        ("metric", comparison.metrics, _number),
        ("parameter", comparison.parameters, lambda value: shortened(value, 40)),
        ("task parameter", comparison.task_parameters, lambda value: shortened(value, 40)),
        ("input", comparison.inputs, _tensor),
        ("output", comparison.outputs, _tensor),
        ("file", comparison.files, _file),
    ]
    rows = [
        [f"{kind} {row.name}", *("-" if value is None else text(value) for value in row.values)]
        for kind, compared, text in parts
        for row in compared
        if row.differs or everything or kind == "metric"
    ]
    heads = ["", *(version.reference for version in comparison.versions)]
    return table([heads, ["framework", *(version.framework for version in comparison.versions)], *rows])


def _origin(lineage: Lineage) -> Iterator[str]:
    if lineage.source == "upload":
        yield f"an upload of {lineage.path}"
    elif lineage.source == "workspace":
        yield f"/workspaces/shared/{lineage.path}" if lineage.path else "a private workspace"
    if run := lineage.run:
        yield f"run {run.name}" + (f", of {run.pipeline.name} version {run.pipeline.version}" if run.pipeline else "")
    for task in lineage.tasks:
        inputs = ", ".join(each.name for each in task.inputs)
        yield f"task {task.task}" + (f", which took {inputs}" if inputs else "")


def _number(value: float) -> str:
    return f"{value:.0f}" if value.is_integer() and abs(value) < 2**53 else f"{value:.6g}"


def _tensor(tensor: ModelTensor) -> str:
    return tensor.datatype if tensor.shape is None else f"{tensor.datatype} {tensor.shape}"


def _file(file: ModelFileView) -> str:
    return f"{size_text(file.size)} {file.sha256[:8]}"
