"""What calling a task inside a pipeline gives."""

from collections.abc import Callable, Collection, Iterator, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NoReturn, Self, Unpack

from cubeyard.dsl.mistakes import here, suggest
from cubeyard.dsl.options import Options, checked, merged, sources_in
from cubeyard.dsl.sources import UNKNOWN, Source
from cubeyard.dsl.tree import Block, Leaf, Step, check_reachable, trace_for
from cubeyard.dsl.value_types import fields_of
from cubeyard.dsl.values import Value


class Outputs(Mapping[str, Any]):
    def __init__(self, owner: str, names: Collection[str], find: Callable[[str], Source]) -> None:
        self._owner, self._names, self._find = owner, names, find

    def __getitem__(self, name: str) -> Any:
        if name in self._names:
            return Value(self._find(name))
        if spelled := [each for each in self._names if python_name(each) == name]:
            return Value(self._find(spelled[0]))
        if "output" in self._names and name in [key for key, _, _ in fields_of(self._find("output").type)]:
            return self["output"][name]
        others = f"It has {', '.join(map(repr, self._names)) or 'none'}."
        here().report(f"{self._owner} has no output {name!r}.", suggest(name, self._names, others))
        return Value(UNKNOWN)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class Task:
    """A call of a task, or of a pipeline inside another."""

    _step: Step
    _returned: Mapping[str, Source]

    def __init__(self, step: Step, returned: Mapping[str, Source] = MappingProxyType({})) -> None:
        vars(self).update(_step=step, _returned=returned)

    @property
    def name(self) -> str:
        return self._step.title or self._step.name

    @property
    def outputs(self) -> Mapping[str, Any]:
        if isinstance(step := self._step, Leaf):
            return Outputs(self.name, step.declared, step.output)
        return Outputs(self.name, self._returned, self._returned.__getitem__)

    @property
    def output(self) -> Any:
        """Its only output, or else what its function returns."""
        names = [name for name in self.outputs if not name.lower().startswith("mlpipeline")]
        if len(names) == 1 or "output" in names:
            return self.outputs[names[0] if len(names) == 1 else "output"]
        if names:
            message = f"{self.name} has several outputs: {', '.join(names)}."
            here().report(message, f"Choose one, as in .outputs[{names[0]!r}].")
        else:
            fix = "Declare its result, as in `-> int`, or order the tasks with .after()."
            here().report(f"{self.name} has no output.", fix)
        return Value(UNKNOWN)

    @property
    def options(self) -> Mapping[str, Any]:
        """As they stand, with the pipeline's defaults."""
        return MappingProxyType(effective_options(self._step))

    def after(self, *tasks: "Task") -> Self:
        """Start only when these have succeeded, or were left out by their condition."""
        for task in tasks:
            if isinstance(task, Task):
                self._step.after.append(task._step)
            else:
                fix = "Pass what calling the task gave, not its function or its output."
                here().report(f"after() takes tasks, not a {type(task).__name__}.", fix)
        return self

    def set(self, **options: Unpack[Options]) -> Self:
        """On a nested pipeline they become the defaults of its tasks."""
        trace_for("set()")
        step, given = self._step, checked(options)
        assert step.parent
        for source in sources_in(given):
            check_reachable(source, step.parent, here())
        step.title = given.pop("name", None) or step.title
        if isinstance(step, Leaf):
            step.options = merged(step.options, given)
        elif isinstance(step, Block):
            step.defaults = merged(step.defaults, given)
        return self

    if not TYPE_CHECKING:

        def __setattr__(self, name: str, value: object) -> None:
            here().report(f"Assigning to a task's {name} has no effect.", f"Write .set({name}=...).")

        def __getattr__(self, name: str) -> NoReturn:
            raise AttributeError(f"A task has no attribute {name!r}. Options go into .set(...), as in .set(retries=2)")

    def _is_no_value(self, *others: object) -> NoReturn:
        fix = "Use its .output, which can be passed to a task or tested with `with dsl.Condition(...):`."
        here().refuse(f"Inside a pipeline, calling {self.name} gives a task, not its result.", fix)

    __bool__ = __iter__ = __getitem__ = __str__ = __lt__ = __le__ = __gt__ = __ge__ = _is_no_value
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = _is_no_value

    def __eq__(self, other: object) -> bool:
        return self._step is other._step if isinstance(other, Task) else self._is_no_value()

    def __hash__(self) -> int:
        return hash(self._step)

    def __repr__(self) -> str:
        return f"<task {self.name}>"


def add_leaf(leaf: Leaf, options: Mapping[str, Any], what: str) -> Leaf:
    block = trace_for(what).block
    for source in leaf.arguments.values():
        check_reachable(source, block, leaf.place)
    Task(block.add(leaf)).set(**options)
    return leaf


def effective_options(step: Step) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for block in reversed(list(step.around())):
        options = merged(options, block.defaults)
    if not isinstance(step, Leaf):
        return merged(options, getattr(step, "defaults", {}))
    if step.work.own_image:
        options.pop("image", None)
    return merged(options, step.options)


def python_name(name: str) -> str:
    """`Learning rate` becomes `learning_rate`, as in Kubeflow Pipelines."""
    words = "".join(each if each.isalnum() else " " for each in name.lower()).split()
    spelled = "_".join(words) or "_"
    return f"_{spelled}" if spelled[0].isdigit() else spelled
