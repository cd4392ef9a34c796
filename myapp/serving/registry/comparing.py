"""Lays versions side by side. Every list of values is in the order of the versions, with null for what one lacks."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeVar

from sqlalchemy.orm import Session

from myapp.rest import View
from myapp.results.comparing import ComparedParameter
from myapp.serving.registry.models import ModelVersion
from myapp.serving.registry.views import ModelFileView, ModelTensor, ModelVersionSummary, lineage_of, summaries

Row = TypeVar("Row", bound=View)


class ComparedModelMetric(View):
    name: str
    values: list[float | None]
    differs: bool


class ComparedTensor(View):
    name: str
    values: list[ModelTensor | None]
    differs: bool


class ComparedFile(View):
    name: str
    values: list[ModelFileView | None]
    differs: bool


class ModelComparison(View):
    versions: list[ModelVersionSummary]
    metrics: list[ComparedModelMetric]
    parameters: list[ComparedParameter]
    """Of the runs that made them."""
    task_parameters: list[ComparedParameter]
    """Of the tasks that made them."""
    inputs: list[ComparedTensor]
    outputs: list[ComparedTensor]
    files: list[ComparedFile]


def compare_versions(session: Session, versions: Sequence[ModelVersion]) -> ModelComparison:
    lineages = [lineage_of(version) for version in versions]
    return ModelComparison(
        versions=summaries(session, versions),
        metrics=_rows(ComparedModelMetric, [version.metrics for version in versions]),
        parameters=_rows(ComparedParameter, [each.run.parameters if each.run else {} for each in lineages]),
        task_parameters=_rows(ComparedParameter, [each.tasks[0].parameters if each.tasks else {} for each in lineages]),
        inputs=_rows(ComparedTensor, [_tensors(version, "inputs") for version in versions]),
        outputs=_rows(ComparedTensor, [_tensors(version, "outputs") for version in versions]),
        files=_rows(ComparedFile, [{file["path"]: file for file in version.files} for version in versions]),
    )


def _tensors(version: ModelVersion, side: Literal["inputs", "outputs"]) -> dict[str, Any]:
    return {each["name"]: each for each in version.signature[side]} if version.signature else {}


def _rows(kind: type[Row], columns: Sequence[Mapping[str, Any]]) -> list[Row]:
    rows = {name: [column.get(name) for column in columns] for column in columns for name in column}
    return [
        kind.model_validate({"name": name, "values": values, "differs": values.count(values[0]) < len(values)})
        for name, values in rows.items()
    ]
