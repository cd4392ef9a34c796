"""Reads the list of a task's visualisations. Each malformed one carries its own cause and spoils no other."""

from collections.abc import Mapping
from typing import Any, get_args

from myapp.engine.diagnosis import excerpt
from myapp.errors import NotFoundError
from myapp.results.visualizations import charts
from myapp.results.visualizations.sources import Sources, source_of
from myapp.results.visualizations.views import (
    Content,
    ResultMarkdown,
    ResultPage,
    TaskVisualizations,
    TensorboardFolder,
    Visualization,
    VisualizationProblem,
    VisualizationType,
)
from myapp.runs.models import RunNode
from myapp.runs.unpacking import UnreadableError, listed_in, storable

UI_METADATA = "mlpipeline-ui-metadata"
MAX_VISUALIZATIONS = 100
MAX_MARKDOWN_CHARACTERS = 200_000
_TITLE_LENGTH = 200
_TYPES = get_args(VisualizationType)


def visualizations_of(node: RunNode, sources: Sources, only: VisualizationType | None = None) -> TaskVisualizations:
    found = TaskVisualizations(
        node_id=node.node_id, task=node.label, attempt=node.attempt, visualizations=[], problem=None
    )
    try:
        outputs = parse_outputs(sources.output(node.details.get("outputs"), UI_METADATA))
    except UnreadableError as error:
        found.problem = storable(str(error))
        return found
    if len(outputs) > MAX_VISUALIZATIONS:
        found.problem = f"Only the first {MAX_VISUALIZATIONS} of its {len(outputs):,} visualisations are shown."
    for index, output in enumerate(outputs[:MAX_VISUALIZATIONS]):
        if only is None or _field(output, "type") == only:
            found.visualizations.append(read_visualization(index, output, sources))
    return found


def page_of(node: RunNode, index: int, sources: Sources) -> str:
    """The HTML of a `web-app`."""
    try:
        outputs = parse_outputs(sources.output(node.details.get("outputs"), UI_METADATA))
        if index >= len(outputs) or _field(outputs[index], "type") != "web-app":
            raise NotFoundError(f"Visualisation {index} of {node.label} is no web-app.")
        return sources.text(outputs[index])
    except UnreadableError as error:
        raise NotFoundError(storable(f"The page of {node.label} cannot be shown. {error}")) from None


def parse_outputs(data: bytes) -> list[Any]:
    """A label such as 1.0 stays as it was written, so that it matches the CSV's."""
    return listed_in(data, "outputs", parse_int=str, parse_float=str, parse_constant=str)


def read_visualization(index: int, output: object, sources: Sources) -> Visualization:
    try:
        if not isinstance(output, dict):
            raise UnreadableError('It must be an object such as {"type": "markdown", "source": ...}.')
        content = _content({key: _well_formed(value) for key, value in output.items()}, sources)
    except UnreadableError as error:
        content = VisualizationProblem(declared_type=_field(output, "type"), cause=storable(str(error)))
    return Visualization(index=index, title=_field(output, "title") or _field(output, "name"), content=content)


def _content(output: Mapping[str, Any], sources: Sources) -> Content:
    match output.get("type"):
        case "confusion_matrix":
            return charts.read_confusion_matrix(output, sources.text(output))
        case "roc":
            return charts.read_roc(output, sources.text(output))
        case "table":
            return charts.read_table(output, sources.text(output))
        case "markdown":
            if len(text := sources.text(output)) > MAX_MARKDOWN_CHARACTERS:
                raise UnreadableError(f"It has more than {MAX_MARKDOWN_CHARACTERS:,} characters. Use a web-app.")
            return ResultMarkdown(text=text)
        case "web-app":
            sources.text(output)  # so that a fault shows as a cause, and not inside the frame
            return ResultPage()
        case "tensorboard":
            return TensorboardFolder(folder=excerpt(source_of(output), 2000))
    raise UnreadableError(f"Its `type` must be one of: {', '.join(_TYPES)}.")


def _field(output: object, name: str) -> str | None:
    value = output.get(name) if isinstance(output, dict) else None
    return storable(excerpt(value, _TITLE_LENGTH)) if isinstance(value, str) else None


def _well_formed(value: object) -> object:
    if isinstance(value, list):
        return [storable(each) if isinstance(each, str) else each for each in value]
    return storable(value) if isinstance(value, str) else value
