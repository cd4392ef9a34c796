"""`dsl.job_template`"""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Literal, get_args

from cubeyard.dsl.builtin import read_specs
from cubeyard.dsl.components.model import Concat, Container, If, Reference, Word
from cubeyard.dsl.containers import ContainerWork
from cubeyard.dsl.factories import Component, Socket
from cubeyard.dsl.handles import Task, add_leaf
from cubeyard.dsl.mistakes import here, suggest
from cubeyard.dsl.names import JOB_TEMPLATE_ANNOTATION
from cubeyard.dsl.sources import Constant, Source
from cubeyard.dsl.tree import Declared, Leaf, Work
from cubeyard.dsl.value_types import Type
from cubeyard.dsl.values import constant
from cubeyard.workflow.duties import DUTIES, staged_outputs
from cubeyard.workflow.gangs import GANG, role_annotation

if TYPE_CHECKING:
    from cubeyard.client import Client

Scope = Literal["builtin", "shared", "project"]
Finder = Callable[..., Mapping[str, Any]]
"""Has the signature of `Client.job_template_spec`."""
finder: ContextVar[Finder | None] = ContextVar("finder", default=None)
"""Set by the command line, which also reads a home that has no server."""

_TYPES: dict[str, Type] = {"boolean": "bool", "list": ("list", "str"), "json": "any", "number": "float"}


@dataclass(frozen=True)
class WaitingWork(Work):
    """An approval, or a step that the platform carries out. It has no process, and its outputs are supplied."""

    annotations: Mapping[str, str]
    files: tuple[str, ...] = ()
    """The arguments that are files."""


def job_template(
    name: str, *, version: int | None = None, scope: Scope = "builtin", client: "Client | None" = None
) -> Component:
    """One of the platform's job templates. The built-in ones need no server. Without `version` it is the newest."""
    if scope not in get_args(Scope):
        here().refuse(f"The scope must be one of {', '.join(get_args(Scope))}, but is {scope!r}.")
    versions = _builtin().get(name, {}) if scope == "builtin" else {}
    if scope == "builtin" and not versions:
        here().refuse(
            f"There is no built-in job template {name!r}.",
            suggest(name, _builtin(), "For one of your own, add scope='project' or scope='shared'."),
        )
    if versions:
        version = version or max(versions)
        if (spec := versions.get(version)) is None:
            here().refuse(f"The job template {name} has no version {version}.", f"Its newest is {max(versions)}.")
    else:
        found = _ask(name, scope, version, client)
        version, spec = found["version"], found["spec"]
    sockets = [*map(_argument, spec.get("arguments", ())), *map(_input, spec.get("inputs", ()))]
    add = partial(_add, spec, {JOB_TEMPLATE_ANNOTATION: f"{scope}/{name}@{version}"})
    return Component(name, spec.get("description", ""), sockets, add)


@cache
def _builtin() -> dict[str, dict[int, dict[str, Any]]]:
    found: dict[str, dict[int, dict[str, Any]]] = {}
    for _, version, spec in read_specs():
        found.setdefault(spec["name"], {})[version] = spec
    return found


def _ask(name: str, scope: Scope, version: int | None, client: "Client | None") -> Mapping[str, Any]:
    from cubeyard.client import Client, CubeyardError

    try:
        if client is None and (find := finder.get()):
            return find(name, scope=scope, version=version)
        return (client or Client()).job_template_spec(name, scope=scope, version=version)
    except (CubeyardError, LookupError) as error:
        here().refuse(f"The job template {name!r} was not found: {error}")


def _is_true(value: object) -> bool:
    """A built-in template's booleans are text."""
    return value in (True, "true")


def _argument(fields: Mapping[str, Any]) -> Socket:
    declared, default = fields.get("type", "text"), fields.get("default")
    kind = ("literal", *fields["choices"]) if declared == "choice" else _TYPES.get(declared, "str")
    kind = "int" if declared == "number" and _is_true(fields.get("integer")) else kind
    required = _is_true(fields.get("required")) and default is None
    return Socket(
        fields["name"],
        ("union", "int", "float") if kind == "float" else kind,
        required,
        default,
        fields.get("help", ""),
    )


def _input(fields: Mapping[str, Any]) -> Socket:
    return Socket(
        fields["name"], "file", not _is_true(fields.get("optional")), None, fields.get("help", ""), by_value=False
    )


def _add(spec: Mapping[str, Any], annotations: Mapping[str, str], arguments: dict[str, Source]) -> Task:
    declared_arguments = spec.get("arguments", ())
    for fields in declared_arguments:
        _check_bounds(spec["name"], fields, arguments.get(fields["name"]))
    work: Work = WaitingWork(annotations)
    if duty := DUTIES.get(spec.get("kind", "")):
        work = WaitingWork(annotations, duty.files)
        arguments = {**arguments, duty.marker: constant("{}")}
    elif spec.get("kind") != "approval":
        words, variables = _words(spec.get("command", ())), spec.get("environment", {})
        image = _word(spec["image"])
        assert isinstance(image, str | Reference)
        command, rest = ((), words) if _is_true(spec.get("use_entrypoint")) else (words, ())
        container = Container(image, command, rest, {name: _word(part) for name, part in variables.items()})
        secrets = frozenset(each["name"] for each in declared_arguments if each.get("type") == "secret")
        work = ContainerWork(container, secrets=secrets, annotations=annotations, gang=_gang(spec.get("gang")))
    declared = {
        each["name"]: Declared("file", is_staged=True)
        if each["name"] in staged_outputs(spec.get("kind", ""))
        else Declared("any" if kind == "value" else "file", each.get("path") or "", kept_as=kind)
        for each in spec.get("outputs", ())
        for kind in [each.get("kind", "file")]
    }
    leaf = Leaf(name=spec["name"], work=work, arguments=arguments, declared=declared)
    return Task(add_leaf(leaf, {name: each for name, each in spec.get("resources", {}).items() if each}, leaf.name))


def _gang(declared: Mapping[str, Any] | None) -> dict[str, Word]:
    if not declared:
        return {}
    roles = declared.get("roles", {}).items()
    parts = {role_annotation(name, field): part for name, role in roles for field, part in role.items()}
    return {GANG: declared["framework"], **{name: _word(part) for name, part in parts.items() if part is not None}}


def _check_bounds(template: str, fields: Mapping[str, Any], given: Source | None) -> None:
    if isinstance(given, Constant) and given.type in ("int", "float"):
        number, what = Decimal(str(given.value)), f"The argument {fields['name']} of {template} must be"
        if not number.is_finite():
            here().report(f"{what} a finite number.")
        elif fields.get("minimum") and number < Decimal(fields["minimum"]):
            here().report(f"{what} at least {fields['minimum']}, but is {given.value}.")
        elif fields.get("maximum") and number > Decimal(fields["maximum"]):
            here().report(f"{what} at most {fields['maximum']}, but is {given.value}.")


def _words(parts: Any) -> tuple[Word, ...]:
    return tuple(map(_word, parts))


def _word(part: Any) -> Word:
    if isinstance(part, str):
        return part
    ((form, inner),) = part.items()
    if form == "concat":
        return Concat(_words(inner))
    if form != "if":
        return Reference(form, inner)
    test = _word(inner["cond"]) if isinstance(inner["cond"], dict) else _is_true(inner["cond"])
    assert isinstance(test, bool | Reference)
    return If(test, _words(inner.get("then", ())), _words(inner.get("else", ())))
