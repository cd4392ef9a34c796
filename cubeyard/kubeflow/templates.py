"""What the templates of a Workflow in the making hand to each other."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from cubeyard.dsl.literals import NOTHING, quoted, unescaping
from cubeyard.dsl.names import made_up, value_name
from cubeyard.dsl.texts import as_field, member
from cubeyard.kubeflow.values import Constant, Dynamic, Value, applied, escaped, from_json

Side = Literal["parameters", "artifacts"]
SIDES: tuple[Side, ...] = ("parameters", "artifacts")
CHANNEL = "pipelinechannel--"
"""How the compiler begins the names of what it passes into and out of groups."""


def carrier(side: Side, name: str) -> str:
    """The Argo parameter that carries a parameter, or the description of artifacts."""
    return value_name(name) + ("--artifact" if side == "artifacts" else "")


def input_value(name: str, *, optional: bool = False, starts: str = "") -> Dynamic:
    reference = member("inputs.parameters", name)
    if not optional:
        return Dynamic(unescaping(reference), escaped=reference, starts=starts)
    absent = f"{reference} == {quoted(NOTHING)}"
    return Dynamic(f"({absent} ? '' : {unescaping(reference)})", absent, reference)


class Inputs:
    """The parameters of one template, which it gains as its content asks for them."""

    def __init__(self) -> None:
        self._names: dict[tuple[Side, str], str] = {}
        self._arguments: dict[str, str] = {}
        self._own: dict[str, str] = {}

    def take(self, side: Side, name: str, value: Value, *, show: bool = False) -> Value:
        """From the caller's value to the template's. A constant needs no parameter, except to be shown."""
        if isinstance(value, Constant) and not show:
            return value
        if (side, name) not in self._names:
            chosen = carrier(side, name.removeprefix(CHANNEL))
            while chosen in self._arguments:
                chosen += "--2"
            self._names[side, name], self._arguments[chosen] = chosen, as_field([escaped(value)])
        if isinstance(value, Constant):
            return value
        return input_value(self._names[side, name], optional=bool(value.absent), starts=value.starts)

    def take_aside(self, name: str, value: Value) -> Value:
        """Something that says where the work is done and not what it is, so the cache does not go by it."""
        if isinstance(value, Constant):
            return value
        self._arguments[made_up(name)] = as_field([escaped(value)])
        return input_value(made_up(name), optional=bool(value.absent))

    def define(self, name: str, text: str) -> Dynamic:
        """One that no caller gives."""
        self._own[name] = text
        return input_value(name)

    def names(self) -> dict[str, Side]:
        return {chosen: side for (side, _), chosen in self._names.items()}

    def declared(self) -> list[dict[str, str]]:
        own = ({"name": name, "value": text} for name, text in self._own.items())
        return [*({"name": name} for name in self._arguments), *own]

    def arguments(self) -> dict[str, Any]:
        listed = [{"name": name, "value": text} for name, text in self._arguments.items()]
        return {"parameters": listed} if listed else {}


@dataclass(frozen=True)
class Producer:
    """A task as one that reads it sees it."""

    name: str
    uncertain: bool
    """It may have been skipped, or have failed."""

    @property
    def status(self) -> str:
        return f"{member('tasks', self.name)}.status"

    def output(self, name: str, otherwise: str) -> str:
        """Without the `??`, Argo would wait for ever for an output that a failed task lacks."""
        found = member(f"{member('tasks', self.name)}.outputs.parameters", name)
        if not self.uncertain:
            return found
        return f"({self.status} == 'Succeeded' ? ({found} ?? {quoted(otherwise)}) : {quoted(otherwise)})"


Reader = Callable[[Producer], Dynamic]


@dataclass
class Written:
    """A template, and how its outputs are read."""

    template: dict[str, Any]
    readers: dict[tuple[Side, str], Reader] = field(default_factory=dict)
    files: set[str] = field(default_factory=set)
    """The artifacts that are also Argo's own outputs of the template."""


def json_reader(name: str) -> Reader:
    return lambda producer: from_json(producer.output(value_name(name), "null"))


def typed_output(producer: Producer, name: str, type_name: str) -> Dynamic:
    """One that a program wrote as plain text."""
    text = producer.output(name, "")
    if type_name == "BOOLEAN":
        spelled = "# in ['true', 't', '1'] ? 'true' : (# in ['false', 'f', '0'] ? 'false' : #)"
        text = applied(f"lower(trim({text}))", spelled)
    elif type_name != "STRING":
        text = f"trim({text})"
    as_json = f"toJson({text})" if type_name == "STRING" else text
    if not producer.uncertain:
        return Dynamic(text, as_json=as_json)
    absent = f"{producer.status} != 'Succeeded'"
    return Dynamic(f"({absent} ? '' : {text})", absent, as_json=f"({absent} ? 'null' : {as_json})")
