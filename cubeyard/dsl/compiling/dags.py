"""The templates of a tidied tree: a DAG for each block, and one for each distinct task."""

import json
from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any

from cubeyard.dsl.compiling.leaves import LeafCall
from cubeyard.dsl.compiling.naming import dag_name, names_of, plain_name, titles_of
from cubeyard.dsl.compiling.scopes import Scope, output_name, unique, value_from
from cubeyard.dsl.mistakes import Place
from cubeyard.dsl.names import JSON_OUTPUTS, LOOP_ANNOTATION
from cubeyard.dsl.runtime.launcher import encode
from cubeyard.dsl.sources import Constant, Listed, Source, Wrapped
from cubeyard.dsl.texts import Computed, without_empty
from cubeyard.dsl.tree import Block, Guard, Leaf, Loop, Step
from cubeyard.dsl.values import text_of


class Dags:
    def __init__(self, entry: Block, on_exit: Block | None, results: Mapping[str, Source]) -> None:
        roots = [entry, on_exit] if on_exit else [entry]
        steps = [step for root in roots for step in (root, *root.walk())]
        self._names = names_of(steps)
        self._titles = titles_of(self._names)
        self._scopes: dict[Step, Scope] = {}
        for step in steps:
            if isinstance(step, Block):
                self._scopes[step] = Scope(step, self._scopes, self._names, ends_run=step is on_exit)
        # Reading a value adds inputs and outputs to other templates, so all is read before any is written.
        self._flow = {step: self._flow_of(step) for step in steps if step.parent}
        self._calls = {step: LeafCall(step, self._scope_around(step)) for step in steps if isinstance(step, Leaf)}
        self._add_results(self._scopes[entry], results)
        for step in steps:
            self._add_order(step)

        self.places: dict[str, Place] = {}
        self._templates: dict[str, dict[str, Any]] = {}
        self._by_content: dict[str, str] = {}
        self._entry = entry
        self.entrypoint = self._dag(entry)
        self.on_exit = on_exit and self._dag(on_exit)
        self.templates = [self._templates[name] for name in self.places]

    def _scope_around(self, step: Step) -> Scope:
        assert step.parent
        return self._scopes[step.parent]

    def _flow_of(self, step: Step) -> dict[str, Any]:
        converter, fields = self._scope_around(step).converter(step), dict[str, Any]()
        if isinstance(loop := step.parent, Loop):
            if isinstance(loop.items, Constant):
                fields = {"withItems": list(map(encode, loop.items.value))} if loop.items.value else {"withParam": "[]"}
            else:
                fields = {"withParam": Computed(converter.items(loop.items)).tag()}
        return {**fields, "when": step.when and Computed(converter.test(step.when)).tag()}

    def _add_results(self, scope: Scope, results: Mapping[str, Source]) -> None:
        for name, source in results.items():
            if source.is_file and not isinstance(source, Wrapped | Listed):
                scope.files[output_name(name)] = {"from": f"{{{{{scope.artifact(source, None)}}}}}"}
            else:
                scope.results[output_name(name)] = value_from(scope.converter(None).json(text_of(source)))

    def _add_order(self, step: Step) -> None:
        """Of two steps in different blocks, the blocks wait for each other."""
        for earlier in step.after:
            if step.is_within(earlier) or earlier.is_within(step):
                step.place.report(f"{step.name} cannot run after {earlier.name}, since one holds or is the other.")
            elif common := next((block for block in step.around() if earlier.is_within(block)), None):
                self._scopes[common].waits[common.child_toward(step)][common.child_toward(earlier)] = None
            elif earlier not in self._names:
                step.place.report(f"{earlier.name} is a task of another pipeline.")

    def _dag(self, block: Block) -> str:
        name, scope = self._reserve(dag_name(block, self._names[block]), block), self._scopes[block]
        self._refuse_cycle(scope)
        tasks = [self._task(child, scope) for child in block.children]
        if isinstance(block, Guard):
            hook = tasks.pop()
            tasks[0].pop("depends", None)
            tasks[0]["hooks"] = {"exit": {key: hook[key] for key in ("template", "arguments") if key in hook}}
        is_entry = block is self._entry
        annotations = {
            **self._titles[block],
            LOOP_ANNOTATION: isinstance(block, Loop) and "true",
            **(JSON_OUTPUTS if is_entry and scope.results else {}),
        }
        outputs = {
            "parameters": [{"name": key, "valueFrom": value} for key, value in scope.results.items()],
            "artifacts": [{"name": key, **fields} for key, fields in scope.files.items()],
        }
        for output in (each for listed in outputs.values() for each in listed if is_entry):
            output["globalName"] = output["name"]
        inputs = {"parameters": list(scope.arguments), "artifacts": list(scope.artifacts)}
        template = {
            "name": name,
            "annotations": without_empty(annotations),
            "inputs": {kind: [{"name": key} for key in given] for kind, given in inputs.items() if given},
            "outputs": without_empty(outputs),
            "parallelism": block.parallelism,
            "dag": {"tasks": tasks},
        }
        self._templates[name] = without_empty(template)
        return name

    def _task(self, step: Step, scope: Scope) -> dict[str, Any]:
        given: LeafCall | Scope
        if isinstance(step, Block):
            template, given = self._dag(step), self._scopes[step]
        else:
            assert isinstance(step, Leaf)
            template, given = self._leaf(step), self._calls[step]
        arguments = {
            "parameters": [{"name": name, "value": value} for name, value in given.arguments.items()],
            "artifacts": [{"name": name, **location} for name, location in given.artifacts.items()],
        }
        depends = " && ".join(self._names[each] for each in scope.waits[step])
        fields = {"name": self._names[step], "template": template, "depends": depends, **self._flow[step]}
        return without_empty({**fields, "arguments": without_empty(arguments)})

    def _leaf(self, leaf: Leaf) -> str:
        template = self._calls[leaf].template(self._titles[leaf])
        content = json.dumps(template)
        if content not in self._by_content:
            name = self._by_content[content] = self._reserve(plain_name(leaf), leaf)
            self._templates[name] = {"name": name, **template}
        return self._by_content[content]

    def _reserve(self, wanted: str, step: Step) -> str:
        name = unique(wanted, self.places)
        self.places[name] = step.place
        return name

    def _refuse_cycle(self, scope: Scope) -> None:
        try:
            TopologicalSorter({step: scope.waits[step] for step in scope.block.children}).prepare()
        except CycleError as error:
            cycle: list[Step] = error.args[1]
            message = f"These tasks wait for each other: {' → '.join(self._names[each] for each in cycle)}."
            cycle[0].place.refuse(message, "Remove an .after(). A block waits as a whole for what its tasks need.")
