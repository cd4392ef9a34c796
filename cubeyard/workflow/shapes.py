"""The models as data, so that reading, normalizing and checking all follow one description of each field."""

from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any, Literal, Required, get_args, get_origin, get_type_hints, is_typeddict

from cubeyard.workflow import models

Leaf = Literal["str", "int", "float", "bool", "any-string", "int-or-string", "quantity", "item", "open"]


@dataclass(frozen=True, eq=False)
class Struct:
    name: str
    fields: dict[str, "Shape"] = field(default_factory=dict, repr=False)
    required: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ListOf:
    entry: "Shape"


@dataclass(frozen=True)
class MapOf:
    entry: "Shape"


@dataclass(frozen=True)
class Choice:
    options: tuple[str, ...]


Shape = Struct | ListOf | MapOf | Choice | Leaf

ARGO_KINDS: dict[str, type] = {
    "Workflow": models.Workflow,
    "WorkflowTemplate": models.WorkflowTemplate,
    "ClusterWorkflowTemplate": models.ClusterWorkflowTemplate,
    "CronWorkflow": models.CronWorkflow,
    "WorkflowEventBinding": models.WorkflowEventBinding,
    "WorkflowTaskSet": models.ControllerObject,
    "WorkflowArtifactGCTask": models.ControllerObject,
}
KINDS: dict[str, type] = {
    **ARGO_KINDS,
    "ConfigMap": models.ConfigMap,
    "Secret": models.Secret,
    "PersistentVolumeClaim": models.PersistentVolumeClaim,
}
_LEAVES: dict[object, Leaf] = {str: "str", int: "int", float: "float", bool: "bool", Any: "open"}


def shape_of_kind(kind: object) -> Shape:
    """The shape of a whole document. That of an unknown kind is open."""
    return shape_of_model(KINDS[kind]) if isinstance(kind, str) and kind in KINDS else "open"


def field_shape(shape: Shape, key: str) -> Shape:
    if isinstance(shape, Struct):
        return shape.fields.get(key, "open")
    if isinstance(shape, MapOf):
        return shape.entry
    return _shape_within(shape)


def entry_shape(shape: Shape) -> Shape:
    return shape.entry if isinstance(shape, ListOf) else _shape_within(shape)


def _shape_within(shape: Shape) -> Shape:
    return "item" if shape in ("item", "any-string") else "open"


@cache
def shape_of_model(model: type) -> Shape:
    return _shape_of(model, {})


def _shape_of(hint: Any, structs: dict[type, Struct]) -> Shape:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Required:
        return _shape_of(arguments[0], structs)
    if origin is Annotated:
        marker: Leaf = arguments[1]
        return marker
    if origin is Literal:
        return Choice(arguments)
    if origin is list:
        return ListOf(_shape_of(arguments[0], structs))
    if origin is dict:
        return MapOf(_shape_of(arguments[1], structs))
    if not is_typeddict(hint):
        return _LEAVES[hint]
    if hint not in structs:
        # Entered before its fields are filled, because a Template holds Templates.
        struct = structs[hint] = Struct(hint.__name__, required=sorted(hint.__required_keys__))
        for name, field_hint in get_type_hints(hint, include_extras=True).items():
            struct.fields[name] = _shape_of(field_hint, structs)
    return structs[hint]
