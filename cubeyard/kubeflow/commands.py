"""Fills in the placeholders of a container's command and variables."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from cubeyard.dsl.literals import escape, quoted
from cubeyard.dsl.texts import Computed, Piece, as_expression
from cubeyard.dsl.words import Choice, CommandWord, joined
from cubeyard.kubeflow.artifacts import Staged, common_folder, output_path
from cubeyard.kubeflow.parts import Part
from cubeyard.kubeflow.placeholders import EXECUTOR_OUTPUT, Placeholder, split
from cubeyard.kubeflow.scopes import Call
from cubeyard.kubeflow.templates import Inputs
from cubeyard.kubeflow.values import NONE, Constant, Dynamic, Value, absence, escaped, json_pieces, unless_absent
from cubeyard.workflow.validation.report import quote

_STRUCTURED = re.compile(r'\{\s*"(?:Concat|IfPresent)"\s*:')
_VARIABLE = re.compile(r"(\$\(\w+\))")


class Work:
    """The inputs and outputs of a task that runs a container, as its own template sees them."""

    def __init__(self, call: Call, inputs: Inputs, *, defaults: bool) -> None:
        self.call, self._inputs = call, inputs
        definitions, outputs = call.component / "inputDefinitions", call.component / "outputDefinitions"
        self.parameters = {
            name: inputs.take("parameters", name, value, show=value != NONE)
            for name in (definitions / "parameters").members()
            for value in [call.input("parameters", name, defaults=defaults) or NONE]
        }
        self.types = {name: (call.declared("parameters", name) / "parameterType").text for name in self.parameters}
        self.artifacts = {name: self._stage(name) for name in (definitions / "artifacts").members()}
        self.output_types = {
            name: (each / "parameterType").text for name, each in (outputs / "parameters").members().items()
        }
        self.output_artifacts = {
            name: (each / "artifactType" / "schemaTitle").text or "system.Artifact"
            for name, each in (outputs / "artifacts").members().items()
        }
        self.writes_executor_output = False

    def take(self, name: str, value: Value) -> Value:
        """Something of the caller's that is no input of the component."""
        return self._inputs.take("parameters", name, value, show=value != NONE)

    def resolve(self, placeholder: Placeholder, at: Part) -> Value:
        if placeholder.form == "inputs.parameters[]" and placeholder.keys[0] in self.parameters:
            self.call.scope.translation.spend(value := self.parameters[placeholder.keys[0]])
            return value
        self.writes_executor_output |= placeholder.form == "outputs.output_file"
        return self.take(
            placeholder.keys[0] if placeholder.keys else placeholder.form, self.call.resolve(placeholder, at)
        )

    def words(self, written: Any, at: Part, variables: Collection[str] = ()) -> list[CommandWord]:
        """As in Kubernetes, `$(NAME)` stands for one of the task's own `variables`."""
        if isinstance(written, str) and _STRUCTURED.match(written):
            with suppress(ValueError, RecursionError):
                written = json.loads(written)
        match written:
            case str():
                pieces: list[Piece] = []
                for each in split(written):
                    pieces += (made := self._pieces(each, at, variables))
                    self.call.scope.translation.spend(made)
                return [tuple(pieces)]
            case list():
                return [word for each in written for word in self.words(each, at, variables)]
            case {"Concat": list(parts)}:
                return [tuple(joined(self.words(parts, at, variables)))]
            case {"IfPresent": {"InputName": str(name), "Then": then} as choice} if (
                name in self.parameters or name in self.artifacts
            ):
                sides = self.words(then, at, variables), self.words(choice.get("Else", []), at, variables)
                test = self._presence(name)
                return sides[not test] if isinstance(test, bool) else [Choice(test, *sides)]
        at.refuse(f"The placeholder {quote(at.text)} is not supported, or names no input of its component.")
        return []

    def executor_input(self, *, typed: bool) -> list[Piece]:
        """Unless `typed`, each parameter is a string for the launcher to read."""
        values = {name: self._as_json(name, typed=typed) for name, value in self.parameters.items() if value != NONE}
        given = {name: {"artifacts": staged.as_json()} for name, staged in self.artifacts.items() if staged}
        outputs = {
            "parameters": {name: {"outputFile": output_path(name)} for name in self.output_types},
            "artifacts": {name: {"artifacts": [self._output_artifact(name)]} for name in self.output_artifacts},
            "outputFile": EXECUTOR_OUTPUT,
        }
        return json_pieces({"inputs": {"parameterValues": values, "artifacts": given}, "outputs": outputs})

    def _stage(self, name: str) -> Staged | None:
        if not isinstance(given := self.call.input("artifacts", name), Dynamic):
            return None
        description = self._inputs.take("artifacts", name, given)
        assert isinstance(description, Dynamic)
        if not (self.call.declared("artifacts", name) / "isArtifactList").value:
            return Staged(name, description, None)
        return Staged(name, description, self._inputs.take_aside(f"{name} folder", common_folder(given)))

    def _presence(self, name: str) -> bool | str:
        if name in self.artifacts:
            staged = self.artifacts[name]
            may_lack = staged and (self.call.declared("artifacts", name) / "isOptional").value
            return staged.present if staged and may_lack else staged is not None
        value = self.parameters[name]
        return f"!({value.absent})" if isinstance(value, Dynamic) and value.absent else not absence(value)

    def _as_json(self, name: str, *, typed: bool) -> Any:
        value, as_string = self.parameters[name], not typed or self.types[name] == "STRING"
        if isinstance(value, Constant):
            return value.text if as_string else value.value
        return Computed(unless_absent(value, f"toJson({value.escaped})" if as_string else value.escaped, "'null'"))

    def _output_artifact(self, name: str) -> dict[str, Any]:
        kind = {"schemaTitle": self.output_artifacts[name]}
        return {"name": name, "type": kind, "uri": output_path(name), "metadata": {}}

    def _pieces(self, part: str | Placeholder, at: Part, variables: Collection[str]) -> list[Piece]:
        if isinstance(part, str):
            kept = {f"$({name})" for name in variables}
            texts = _VARIABLE.split(part) if any(each in part for each in kept) else [part]
            return [text if text in kept else escape(text) for text in texts]
        side, _, detail = part.form.partition("[]")
        name = part.keys[0] if part.keys else ""
        if not part.form:
            self.writes_executor_output = True
            return [Computed(as_expression(self.executor_input(typed=True)))]
        if side == "outputs.parameters" and detail == ".output_file" and name in self.output_types:
            return [output_path(name)]
        if side == "outputs.artifacts" and name in self.output_artifacts:
            whole = escape(json.dumps([self._output_artifact(name)]))
            known = {
                ".path": output_path(name),
                ".uri": output_path(name),
                ".metadata": "{}",
                ".metadata[]": "",
                "": whole,
            }
            if detail in known:
                return [known[detail]]
        if side == "inputs.artifacts" and name in self.artifacts and (pieces := self._of_artifact(part, detail)):
            return pieces
        return [escaped(self.resolve(part, at))]

    def _of_artifact(self, placeholder: Placeholder, detail: str) -> list[Piece]:
        staged = self.artifacts[placeholder.keys[0]]
        if detail not in ("", ".path", ".uri", ".metadata", ".metadata[]"):
            return []
        if staged is None:
            return ["" if detail else "[]"]
        if detail == ".metadata[]":
            entry = f"fromJSON(#.metadata)[{quoted(escape(placeholder.keys[1]))}]"
            return [staged.first(f"type({entry}) == 'string' ? {entry} : toJson({entry})")]
        return [staged.first("#.metadata" if detail == ".metadata" else staged.uri) if detail else staged.as_json()]
