"""`@dsl.pipeline`"""

import ast
import functools
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import timedelta
from typing import Any, TypedDict, Unpack, overload

from cubeyard.dsl.flow import checked_parallelism
from cubeyard.dsl.functions import callers_names
from cubeyard.dsl.handles import Task
from cubeyard.dsl.mistakes import Place, collecting, here, place_of, suggest
from cubeyard.dsl.options import Options, checked, list_of, merged
from cubeyard.dsl.parameters import parameter_text, travelling
from cubeyard.dsl.runtime.launcher import MismatchError, describe, parse
from cubeyard.dsl.signatures import Input, bind, read_signature, typed_arguments
from cubeyard.dsl.snapshots import Snapshot
from cubeyard.dsl.sources import Constant, Source
from cubeyard.dsl.tree import Block, check_reachable, is_tracing, trace_for
from cubeyard.dsl.value_types import head, may_fit, mentions_files
from cubeyard.dsl.values import Value, source_of


class PipelineOptions(TypedDict, total=False):
    name: str
    description: str
    defaults: Options
    """For every task that does not set them itself."""
    parallelism: int | None
    """The most tasks that run at once."""
    timeout: float | timedelta | None
    node_selector: Mapping[str, str]
    pull_secrets: Sequence[str]
    transformer: Callable[[Task], object] | None
    """Is called with every task, last of all."""
    labels: Mapping[str, str]
    """Of the run."""


class Pipeline:
    """Calling it inside another pipeline nests it there."""

    def __init__(self, function: Callable[..., Any], options: PipelineOptions) -> None:
        if not inspect.isfunction(function):
            here().refuse(f"@dsl.pipeline takes a function, not a {type(function).__name__}.", "Give options by name.")
        functools.update_wrapper(self, function)
        self.function = function
        self.name: str = options.get("name") or function.__name__
        self.description: str = options.get("description") or inspect.getdoc(function) or ""
        self._place, self._names = place_of(inspect.unwrap(function).__code__), callers_names()
        self._snapshot = Snapshot.of(self._place.file)
        with collecting():
            self._options = _checked(options)

    def __call__(self, *args: Any, **kwargs: Any) -> Task:
        if not is_tracing():
            fix = "Run it with `cubeyard run FILE` or cubeyard.Client().run(...), or compile it with dsl.compile(...)."
            here().refuse(f"The pipeline {self.name} can only be called inside another pipeline.", fix)
        parent, inputs = trace_for("A pipeline").block, self._inputs()
        arguments = typed_arguments(self.name, inputs, bind(self.name, inputs, args, kwargs))
        for source in arguments.values():
            check_reachable(source, parent, here())
        for name in {"timeout", "labels"} & {name for name, value in self._options.items() if value}:
            here().report(
                f"{self.name} has the option {name}, which is for a whole run.", "Move it to the outermost pipeline."
            )
        block = parent.add(self._block(here()))
        return Task(block, self._trace(block, arguments))

    def arguments(self, /, **values: Any) -> dict[str, str]:
        """The run's parameters for these Python values. Raises PipelineError if one does not fit."""
        return self._converted(
            values, lambda value, each: parameter_text(value, each.type, f"The parameter {each.name}")
        )

    def _check_texts(self, texts: Mapping[str, str]) -> None:
        self._converted(texts, lambda text, each: parse(text, travelling(each.type), f"The parameter {each.name}"))

    def _converted(self, values: Mapping[str, Any], convert: Callable[[Any, Input], Any]) -> dict[str, Any]:
        converted = {}
        with collecting():
            inputs = {each.name: each for each in self._inputs()}
            for name, value in values.items():
                try:
                    converted[name] = convert(value, inputs[name])
                except KeyError:
                    fix = suggest(name, inputs, f"It has {', '.join(inputs) or 'none'}.")
                    self._place.report(f"The pipeline {self.name} has no parameter {name!r}.", fix)
                except MismatchError as error:
                    self._place.report(f"{error}.")
        return converted

    def _inputs(self) -> tuple[Input, ...]:
        return read_signature(self.function, self._names, is_pipeline=True).inputs

    def _block(self, place: Place) -> Block:
        options = self._options
        selector = {"node_selector": options["node_selector"]} if options.get("node_selector") else {}
        return Block(
            name=self.name,
            place=place,
            parallelism=options.get("parallelism"),
            defaults=merged(selector, options.get("defaults", {})),
            transformer=options.get("transformer"),
            pull_secrets=tuple(options.get("pull_secrets", ())),
        )

    def _trace(self, block: Block, arguments: Mapping[str, Source]) -> dict[str, Source]:
        """Calls the function, and gives what it returned."""
        trace = trace_for("A pipeline")
        if self in trace.pipelines:
            here().refuse(f"The pipeline {self.name} calls itself.", "Use dsl.ParallelFor, or loop inside a task.")
        signature = read_signature(self.function, self._names, is_pipeline=True)
        self._refuse_identity_tests(set(arguments))
        outer, trace.block = trace.block, block
        trace.pipelines.append(self)
        try:
            given = {each.name: _stand_in(arguments[each.name], each) for each in signature.inputs}
            parameters = inspect.signature(self.function).parameters.values()
            first = [given.pop(each.name) for each in parameters if each.kind is each.POSITIONAL_ONLY]
            returned = {name: source_of(each) for name, each in _named(self.function(*first, **given)).items()}
        finally:
            trace.block = outer
            trace.pipelines.pop()
        if not block.children:
            self._place.report(f"The pipeline {self.name} has no tasks.", "Call a function that has @dsl.task in it.")
        for source in returned.values():
            check_reachable(source, block, self._place)
        wanted, result = signature.results.get("output", "any"), returned.get("output")
        if result and len(returned) == 1 and head(wanted) != "dict" and not may_fit(result.type, wanted):
            self._place.report(
                f"{self.name} is declared to return {describe(wanted)}, but gives {describe(result.type)}."
            )
        return returned

    def _refuse_identity_tests(self, parameters: set[str]) -> None:
        """`is` cannot be overloaded, so it would take the same branch in every run."""
        definition = self._snapshot.definition(inspect.unwrap(self.function).__code__)
        nodes = list(_own_nodes(definition)) if definition else []
        parameters -= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        for node in (each for each in nodes if isinstance(each, ast.Compare)):
            if isinstance(node.ops[0], ast.Is | ast.IsNot) and (name := getattr(node.left, "id", "")) in parameters:
                message = f"`is` cannot test {name}, which is not known until the pipeline runs."
                Place(self._place.file, node.lineno).refuse(message, f"Use `with dsl.Condition({name} == None):`.")


def _own_nodes(function: ast.AST) -> Iterator[ast.AST]:
    for node in ast.iter_child_nodes(function):
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            yield node
            yield from _own_nodes(node)


def _stand_in(source: Source, wanted: Input) -> object:
    """Also for a constant, so that a pipeline means the same whether it is nested or not."""
    if isinstance(source, Constant) and mentions_files(wanted.type):
        return source.value
    return Value(Constant(wanted.type, None) if source.type == "none" else source)


def _named(returned: Any) -> Mapping[str, Any]:
    if isinstance(returned, Task):
        return returned.outputs
    if isinstance(returned, tuple) and hasattr(returned, "_fields"):
        return dict(zip(returned._fields, returned, strict=True))
    if isinstance(returned, Mapping) and all(isinstance(name, str) for name in returned):
        return returned
    return {} if returned is None else {"output": returned}


def _checked(options: Mapping[str, Any]) -> dict[str, Any]:
    known = list(PipelineOptions.__annotations__)
    for name in options.keys() - known:
        fix = (
            f"Write defaults={{{name!r}: ...}}."
            if name in Options.__annotations__
            else f"There are: {', '.join(known)}."
        )
        here().report(f"A pipeline has no option {name!r}.", suggest(name, known, fix))
    if not list_of(lambda each: isinstance(each, str))(options.get("pull_secrets", ())):
        here().refuse("The option pull_secrets must be a list of Secrets' names.")
    if not callable(options.get("transformer") or callable):
        here().refuse("The option transformer must be a function that takes a task.")
    if not isinstance(defaults := options.get("defaults", {}), Mapping) or "name" in defaults:
        here().refuse("The option defaults must be a dict of a task's options, other than its name.")
    checked({name: options[name] for name in ("name", "timeout", "node_selector", "labels") if name in options})
    return {**options, "defaults": checked(defaults), "parallelism": checked_parallelism(options.get("parallelism"))}


@overload
def pipeline(function: Callable[..., Any], /, **options: Unpack[PipelineOptions]) -> Pipeline: ...


@overload
def pipeline(**options: Unpack[PipelineOptions]) -> Callable[[Callable[..., Any]], Pipeline]: ...


def pipeline(function: Any = None, /, **options: Unpack[PipelineOptions]) -> Any:
    """Turns a function that calls tasks into a pipeline. Its arguments are the run's parameters."""
    return (lambda function: Pipeline(function, options)) if function is None else Pipeline(function, options)
