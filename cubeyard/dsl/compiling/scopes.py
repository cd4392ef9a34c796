"""Carries values and files between DAGs. Each sees only its own tasks and inputs."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from typing import Any

from cubeyard.dsl import sources
from cubeyard.dsl.compiling.conversions import Converter, Text
from cubeyard.dsl.functions import FunctionWork
from cubeyard.dsl.literals import escaping, quoted
from cubeyard.dsl.names import rendered_name, value_name
from cubeyard.dsl.runtime.launcher import ITEM_SEPARATOR
from cubeyard.dsl.sources import Source
from cubeyard.dsl.texts import Computed, member
from cubeyard.dsl.tree import Block, Guard, Loop, Step, origin

ROWS = "collected"
"""The output of a loop's DAG: for each item, all its outputs as text."""
_ABSENT = quoted("cubeyard--absent")
_Outputs = Callable[[str], tuple[str, str]]
"""Gives the expression and the simple name of an output."""


def made_name(name: str) -> str:
    """A user's name, after which the compiler may have added words that begin with `--`."""
    match = re.fullmatch(r"(.+?)((?:--[a-z0-9]+)*)", name, re.DOTALL)
    return value_name(match[1]) + match[2] if match else value_name(name)


def output_name(name: str) -> str:
    return rendered_name(name) or made_name(name)


def unique(wanted: str, taken: Collection[str]) -> str:
    return next(name for n in range(1, len(taken) + 2) if (name := f"{wanted}-{n}" if n > 1 else wanted) not in taken)


class Scope:
    """What one block's DAG takes in, gives out and waits for. It grows as values are asked of it."""

    def __init__(
        self, block: Block, scopes: Mapping[Step, "Scope"], names: Mapping[Step, str], *, ends_run: bool
    ) -> None:
        self.block, self._scopes, self._names, self._ends_run = block, scopes, names, ends_run
        self.arguments: dict[str, str] = {}
        self.artifacts: dict[str, dict[str, Any]] = {}
        self.results: dict[str, dict[str, Any]] = {}
        self.files: dict[str, dict[str, Any]] = {}
        self.waits: defaultdict[Step | None, dict[Step, None]] = defaultdict(dict)
        self.read: set[sources.Output] = set()
        """Of its own tasks."""
        self._taken_in: dict[Source, Text] = {}
        self._files_taken_in: dict[Source, str] = {}
        self._given_out: dict[Source, tuple[str, Text]] = {}
        self._files_given_out: dict[Source, str] = {}

    def converter(self, reader: Step | None) -> Converter:
        """For one of its tasks, or for its own outputs."""
        return Converter(lambda source: self._text(source, reader))

    def artifact(self, source: Source, reader: Step | None) -> str:
        """Its name in a tag."""
        if child := self._child_with(source, reader):
            return f"tasks.{self._names[child]}.outputs.artifacts.{self._file_of(child, source)}"
        if source not in self._files_taken_in:
            name = self._files_taken_in[source] = unique(self._label(source), self.artifacts)
            self.artifacts[name] = {"from": f"{{{{{self._outer().artifact(source, self.block)}}}}}"}
        return f"inputs.artifacts.{self._files_taken_in[source]}"

    def _text(self, source: Source, reader: Step | None) -> Text:
        match source:
            case sources.Parameter():
                path = f"workflow.parameters.{source.name}"
                return Text(
                    member("workflow.parameters", source.name), "escaped", path, source.type in ("int", "float", "bool")
                )
            case sources.Variable():
                return Text(source.name, "escaped", source.name, is_tame=True)
            case sources.Item() if source.loop is self.block:
                return Text("item", "json", "item", is_tame=isinstance(source.loop.items, sources.Constant))
            case sources.Execution() if source.block is self.block:
                return Text("sprig.sha256sum(node.name)", "escaped")
            case sources.Status() if self._ends_run:
                return Text("workflow.status", "escaped", "workflow.status", is_tame=True)
            case sources.Status() if isinstance(self.block, Guard) and reader is self.block.children[1]:
                name = self._names[self.block.children[0]]
                return Text(f"{member('tasks', name)}.status", "escaped", f"tasks.{name}.status", is_tame=True)
            case sources.Status() if self.block.parent is None:
                (reader or self.block).place.refuse("dsl.EXIT_STATUS is known only to the task of a dsl.ExitHandler.")
        if child := self._child_with(source, reader):
            return self._from(child, source, self._outputs_of(child))
        if source not in self._taken_in:
            text, name = self._outer()._text(source, self.block), unique(self._label(source), self.arguments)
            text = Text(escaping(text.expression), "escaped") if text.encoding == "raw" else text
            self.arguments[name] = text.field()
            self._taken_in[source] = text._replace(
                expression=member("inputs.parameters", name), path=f"inputs.parameters.{name}"
            )
        return self._taken_in[source]

    def _outer(self) -> "Scope":
        if self.block.parent is None:
            self.block.place.refuse("An exit task and the tasks that it guards cannot read each other's outputs.")
        return self._scopes[self.block.parent]

    def _child_with(self, source: Source, reader: Step | None) -> Step | None:
        """The task of this DAG that it comes from, which the reader then waits for."""
        step = origin(source)
        if step is None or self.block not in step.around():
            return None
        child = self.block.child_toward(step)
        if isinstance(self.block, Guard) and self.block.children[1] in (child, reader):
            self.block.place.refuse("An exit task has no outputs for others, and cannot read those that it guards.")
        self.waits[reader][child] = None
        return child

    def _outputs_of(self, child: Step) -> _Outputs:
        task = self._names[child]
        return lambda name: (
            member(f"{member('tasks', task)}.outputs.parameters", name),
            f"tasks.{task}.outputs.parameters.{name}",
        )

    def _from(self, child: Step, source: Source, outputs: _Outputs) -> Text:
        if isinstance(source, sources.Output) and source.leaf is child:
            self.read.add(source)
            expression, path = outputs(output_name(source.name))
            is_json = isinstance(source.leaf.work, FunctionWork)
            return Text(expression, "json" if is_json else "raw", path, is_tame=is_json, splits=is_json)
        if isinstance(source, sources.Collection) and source.loop is child:
            return self._scopes[child]._collected(source.each, outputs(ROWS)[0])
        name, text = self._scopes[child]._give_out(source)
        expression, path = outputs(name)
        return text._replace(expression=expression, path=path)

    def _collected(self, each: Source, rows: str) -> Text:
        assert isinstance(self.block, Loop)
        body = self.block.children[0]
        self.results[ROWS] = {"parameter": f"{{{{tasks.{self._names[body]}.outputs.parameters}}}}", "default": "[]"}
        found: list[str] = []

        def column(name: str) -> tuple[str, str]:
            found.append(f"#[{quoted(name)}]")
            return found[-1], ""

        item = Converter(lambda source: self._from(body, source, column)).json(each).expression
        present = f"filter(fromJSON({rows}), {found[0]} != {_ABSENT})"
        items = f"map({present}, replace({item}, {quoted(chr(10))}, ''))"
        return Text(f"('[' + join({items}, {quoted(ITEM_SEPARATOR)}) + ']')", "json", splits=True)

    def _give_out(self, source: Source) -> tuple[str, Text]:
        if source not in self._given_out:
            if isinstance(source, sources.Alternatives) and source.choice is self.block:
                text = Text(self._chosen(source, lambda option: self.converter(None).json(option).expression), "json")
            else:
                text = self._text(source, None)
                if (child := self._child_with(source, None)) and child.when:
                    text = text._replace(
                        expression=f"{self._succeeded(child)} ? {text.expression} : {_ABSENT}", path=""
                    )
            name = unique(self._label(source), self.results)
            self.results[name], self._given_out[source] = value_from(text), (name, text)
        return self._given_out[source]

    def _file_of(self, child: Step, source: Source) -> str:
        if isinstance(source, sources.Output) and source.leaf is child:
            if source.leaf.declared[source.name].is_staged:
                fix = "Pass its version on instead, and call dsl.dataset() with that."
                child.place.refuse(
                    "A dataset can be given to tasks, but not chosen by OneOf or be a run's result.", fix
                )
            self.read.add(source)
            return output_name(source.name)
        return self._scopes[child]._give_out_file(source)

    def _give_out_file(self, source: Source) -> str:
        if source not in self._files_given_out:
            if isinstance(source, sources.Alternatives) and source.choice is self.block:
                fields = {"fromExpression": self._chosen(source, self._file_expression)}
            else:
                fields = {"from": f"{{{{{self.artifact(source, None)}}}}}"}
            name = self._files_given_out[source] = unique(self._label(source), self.files)
            self.files[name] = fields
        return self._files_given_out[source]

    def _file_expression(self, option: Source) -> str:
        child = self._child_with(option, None)
        assert child
        return member(f"{member('tasks', self._names[child])}.outputs.artifacts", self._file_of(child, option))

    def _chosen(self, source: sources.Alternatives, expression_of: Callable[[Source], str]) -> str:
        *others, last = source.options
        branches = (self._child_with(each.whole if isinstance(each, sources.Field) else each, None) for each in others)
        tested = (
            f"{self._succeeded(child)} ? {expression_of(each)} : "
            for each, child in zip(others, branches, strict=True)
            if child
        )
        return "".join(tested) + expression_of(last)

    def _succeeded(self, child: Step) -> str:
        return f"{member('tasks', self._names[child])}.status == 'Succeeded'"

    def _label(self, source: Source) -> str:
        if isinstance(source, sources.Output):
            return f"{self._names[source.leaf]}-{output_name(source.name)}"
        labels = {sources.Item: "loop-item", sources.Collection: "collected-values", sources.Alternatives: "chosen"}
        return labels.get(type(source), type(source).__name__.lower())


def value_from(text: Text) -> dict[str, Any]:
    """For an output of a DAG, which Argo does not read again."""
    if text.path.startswith("tasks."):
        return {"parameter": Computed(text.path, plain=True).tag()}
    return {"expression": text.expression}
