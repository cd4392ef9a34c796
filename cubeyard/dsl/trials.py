"""The pipeline that each trial of `dsl.search` runs."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from cubeyard.dsl.factories import Component
from cubeyard.dsl.functions import TaskFunction
from cubeyard.dsl.handles import effective_options
from cubeyard.dsl.mistakes import here
from cubeyard.dsl.pipelines import Pipeline
from cubeyard.dsl.runtime.launcher import describe
from cubeyard.dsl.signatures import NO_DEFAULT, Input
from cubeyard.dsl.sources import Source
from cubeyard.dsl.tree import Block, trace_for
from cubeyard.dsl.value_types import fields_of, may_fit
from cubeyard.dsl.values import Value, source_of

OBJECTIVE = "objective"
"""The trial's output, if the target returns its objective and does not log it."""


class Trial(Pipeline):
    """Calls the target with the named arguments, under the defaults that it would have where the search stands."""

    def __init__(
        self, target: TaskFunction[..., Any] | Pipeline | Component, names: Collection[str], metric: str
    ) -> None:
        trace = trace_for("dsl.search")
        if target in trace.pipelines:
            here().refuse("A pipeline cannot search itself.", "Move the tasks of a trial into another pipeline.")
        self._target, self._given, self._metric, self._outer = target, names, metric, list(trace.pipelines)
        self.name = target.function.__name__ if isinstance(target, TaskFunction) else target.name
        self.target_inputs = target._work().signature.inputs if isinstance(target, TaskFunction) else target._inputs()
        self.description, self._place, self.returns_objective = "", here(), False
        blocks = (trace.block, *trace.block.around())
        self._options = {
            "defaults": {**effective_options(trace.block), "cache": False},
            "pull_secrets": [name for block in blocks for name in block.pull_secrets],
            "transformer": next((block.transformer for block in blocks if block.transformer), None),
        }

    def _inputs(self) -> tuple[Input, ...]:
        return tuple(replace(each, default=NO_DEFAULT) for each in self.target_inputs if each.name in self._given)

    def _trace(self, block: Block, arguments: Mapping[str, Source]) -> dict[str, Source]:
        trace_for("dsl.search").pipelines += self._outer
        outputs = self._target(**{name: Value(source) for name, source in arguments.items()}).outputs
        keys = [key for key, _, _ in fields_of(source_of(outputs["output"]).type)] if "output" in outputs else []
        if self._metric not in (*outputs, *keys):
            if self._metric == "output":
                here().report(
                    f"{self.name} returns no one number to optimise.", "Name an output or a metric as metric=."
                )
            return {}
        objective, self.returns_objective = source_of(outputs[self._metric]), True
        if not may_fit(objective.type, "float"):
            message = f"The objective of {self.name} must be a number, but it is {describe(objective.type)}."
            here().report(message, "Name another output or a metric as metric=.")
        return {OBJECTIVE: objective}
