"""Which of a model's inputs a revision's features fill. A deployment and the gateway work it out alike."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy.orm import Session

from cubeyard.serving.signatures import ANY_SIZE, TensorSpec
from myapp.errors import InvalidInputError
from myapp.features.finding import Selection, select_features, some_of
from myapp.features.models import Feature, Key
from myapp.projects.models import Project
from myapp.serving.models import Revision
from myapp.serving.registry.models import ModelVersion

_TEXTS = ("text", "date", "timestamp")


class Source(NamedTuple):
    view: str
    feature: Feature
    place: int
    """Among those that are selected of its view."""

    @property
    def reference(self) -> str:
        return f"{self.view}:{self.feature['name']}"


class Fill(NamedTuple):
    input: TensorSpec
    sources: list[Source]
    is_row: bool
    """Each entity's values come in a list, even if there is only one."""


class Plan(NamedTuple):
    inputs: list[TensorSpec]
    """All of the model's."""
    selections: list[Selection]
    fills: list[Fill]

    @property
    def keys(self) -> list[Key]:
        return list({key["name"]: key for each in self.selections for key in each.view.entity.keys}.values())


def plan_of(session: Session, revision: Revision) -> Plan:
    """While it is live, its model and its views stay as they were at its deployment."""
    inputs = inputs_of(revision.version)
    return plan_for(session, revision.service.project, revision.spec["features"], inputs)


def inputs_of(version: ModelVersion | None) -> list[TensorSpec]:
    return version.signature["inputs"] if version and version.signature else []


def plan_for(session: Session, project: Project, references: Sequence[str], inputs: list[TensorSpec]) -> Plan:
    """By name, as a training set names its columns. A model's only input may instead take them all, in their order."""
    selections = select_features(session, project, references)
    mentions = {reference: place for place, reference in enumerate(dict.fromkeys(references))}
    sources = [Source(view.name, each, place) for view, features in selections for place, each in enumerate(features)]
    sources.sort(key=lambda each: min(mentions.get(name, len(mentions)) for name in (each.view, each.reference)))
    named: dict[str, list[Source]] = {}
    for source in sources:
        for name in (source.feature["name"], f"{source.view}__{source.feature['name']}"):
            named.setdefault(name, []).append(source)
    fills = [_by_name(each, named[each["name"]]) for each in inputs if each["name"] in named]
    if not fills and len(inputs) != 1:
        raise InvalidInputError(
            f"None of the model's inputs has the name of one of the features. It takes: {names_in(inputs)}."
        )
    return Plan(inputs, selections, fills or [_in_order(inputs[0], sources)])


def names_in(inputs: Sequence[TensorSpec]) -> str:
    return some_of([each["name"] for each in inputs])


def _by_name(spec: TensorSpec, sources: list[Source]) -> Fill:
    if len(sources) > 1:
        raise InvalidInputError(
            f"The input {spec['name']!r} could be {sources[0].reference} or {sources[1].reference}. "
            "Name the features one by one, and only one of these."
        )
    _check_type(spec, source := sources[0])
    is_list = source.feature["type"].endswith("_list")
    shape = spec.get("shape", [ANY_SIZE] * (1 + is_list))
    if not (len(shape) == 2 if is_list else shape and shape[1:] in ([], [1], [ANY_SIZE])):
        holds = "a list" if is_list else "one value"
        raise InvalidInputError(
            f"The input {spec['name']!r} has the shape {shape}, and {source.reference} is {holds} for each row."
        )
    return Fill(spec, sources, len(shape) == 2)


def _in_order(spec: TensorSpec, sources: list[Source]) -> Fill:
    shape = spec.get("shape", [ANY_SIZE, ANY_SIZE])
    if len(sources) == 1 and (len(shape) == 1 or sources[0].feature["type"].endswith("_list")):
        return _by_name(spec, sources)
    has_lists = any(each.feature["type"].endswith("_list") for each in sources)
    if len(shape) != 2 or not (has_lists or shape[1] in (ANY_SIZE, len(sources))):
        raise InvalidInputError(
            f"The model's only input, {spec['name']!r}, has the shape {shape}, which rows of {len(sources)} do not "
            "fit. Name its features as VIEW:FEATURE, in the order in which it was trained."
        )
    for source in sources:
        _check_type(spec, source)
    return Fill(spec, sources, is_row=True)


def _check_type(spec: TensorSpec, source: Source) -> None:
    kind, datatype = source.feature["type"].removesuffix("_list"), spec["datatype"]
    if datatype == "BYTES":
        fits = kind != "float"  # whose spelling in training is not known
    elif datatype == "BOOL":
        fits = kind == "boolean"
    else:
        fits = kind not in _TEXTS and (kind != "float" or datatype.startswith("FP"))
    if not fits:
        raise InvalidInputError(
            f"The input {spec['name']!r} is {datatype}, which cannot hold {source.reference}, "
            f"whose type is {source.feature['type']}."
        )
