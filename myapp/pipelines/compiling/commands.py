"""Fills in a template's command and environment for one task."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from cubeyard.dsl.literals import escape
from cubeyard.dsl.names import OUTPUTS_FOLDER, SECRET_OBJECT, input_path, value_name
from cubeyard.dsl.texts import Computed, Piece, as_field, is_printable, reference, without_empty
from cubeyard.dsl.words import Choice, CommandWord, command, has_choice, joined
from myapp.pipelines.compiling.steps import Step
from myapp.pipelines.graph import ParameterValue, TextValue
from myapp.templates.spec import ConcatPart, Cond, InputPathPart, InputValuePart, IsPresent, OutputPathPart, Part


def output_path(step: Step, name: str) -> str:
    fixed = next(output.path for output in step.spec.outputs if output.name == name)
    return fixed or f"{OUTPUTS_FOLDER}/{value_name(name)}"


class Command:
    """`unset` names the pipeline's parameters that a run may leave empty, which makes an argument absent."""

    def __init__(self, step: Step, unset: Collection[str]) -> None:
        self._step, self._unset = step, unset
        self._secret_arguments = {argument.name for argument in step.spec.arguments if argument.type == "secret"}
        self._secrets: dict[str, dict[str, Any]] = {}
        self._files: dict[str, None] = {}
        self._words = self._fill(step.spec.command)
        self._variables = {name: self._fill([part]) for name, part in step.spec.environment.items()}

    def image(self) -> str:
        return as_field(joined(self._fill([self._step.spec.image])))

    def gang_annotations(self) -> dict[str, str]:
        declared = self._step.spec.gang.annotations() if self._step.spec.gang else ()
        return without_empty({name: as_field(joined(self._fill([part]))) for name, part, _ in declared})

    def needs_shell(self) -> bool:
        return has_choice(self._words) or not all(map(self._is_raw, self._files))

    def words(self) -> list[str]:
        written = (name for name in self._files if not self._is_raw(name))
        return command(self._words, {input_path(name): self._text(name) for name in written})

    def variables(self) -> list[dict[str, Any]]:
        unused = dict(self._secrets)
        variables: list[dict[str, Any]] = []
        for name, words in self._variables.items():
            text = as_field(joined(words))
            if secret := self._secrets.get(text):
                variables.append({**secret, "name": name})
            elif words:
                variables += [unused.pop(mention) for mention in list(unused) if mention in text]
                variables.append({"name": name, "value": text})
        return variables

    def files(self) -> Iterator[dict[str, Any]]:
        """The artifacts for arguments that are read as files. One that `sh` writes starts out empty."""
        for name in self._files:
            content = {"raw": {"data": self._text(name).tag() if self._is_raw(name) else ""}, "mode": 0o666}
            yield {"name": value_name(name), "path": input_path(name), **content}

    def _is_raw(self, name: str) -> bool:
        """Nothing unescapes a raw artifact, so it serves only text that escaping leaves alone."""
        value = self._step.texts[name]
        return isinstance(value, TextValue) and escape(value.text) == value.text

    def _text(self, name: str) -> Computed:
        value = self._step.texts[name]
        plain = isinstance(value, TextValue) and is_printable(value.text)
        return reference("inputs.parameters", value_name(name), plain=plain)

    def _fill(self, parts: Sequence[Part]) -> list[CommandWord]:
        return [word for part in parts for word in self._fill_one(part)]

    def _fill_one(self, part: Part) -> list[CommandWord]:
        if isinstance(part, str):
            return [(escape(part),)]
        if isinstance(part, OutputPathPart):
            return [(escape(output_path(self._step, part.output_path)),)]
        if isinstance(part, ConcatPart):
            return [tuple(joined(self._fill(part.concat)))]
        if isinstance(part, InputValuePart | InputPathPart):
            name = part.input_value if isinstance(part, InputValuePart) else part.input_path
            if (present := self._is_present(name)) is False:
                return []
            word = (self._value(name) if isinstance(part, InputValuePart) else self._path(name),)
            return [word] if present is True else [Choice(str(present), [word], [])]
        branches = part.branches
        if isinstance(test := self._holds(branches.cond), bool):
            return self._fill(branches.then if test else branches.otherwise)
        return [Choice(test, self._fill(branches.then), self._fill(branches.otherwise))]

    def _value(self, name: str) -> Piece:
        if name not in self._secret_arguments:
            return self._text(name)
        variable = f"CUBEYARD_SECRET_{sorted(self._secret_arguments).index(name)}"
        value = self._step.texts[name]
        key = value.text if isinstance(value, TextValue) else self._text(name).tag()
        source = {"secretKeyRef": {"name": SECRET_OBJECT, "key": key}}
        self._secrets[f"$({variable})"] = {"name": variable, "valueFrom": source}
        return f"$({variable})"

    def _path(self, name: str) -> Piece:
        if name in self._step.task.inputs and name in self._step.texts:
            return self._text(name)
        if name in self._step.texts:
            self._files[name] = None
        return input_path(name)

    def _is_present(self, name: str) -> bool | str:
        value = self._step.texts.get(name)
        if isinstance(value, ParameterValue) and value.name in self._unset:
            return f"{self._text(name).expression} != ''"
        return value is not None or name in self._step.files or name in self._step.stored

    def _holds(self, condition: Cond) -> bool | str:
        if isinstance(condition, bool):
            return condition
        if isinstance(condition, IsPresent):
            return self._is_present(condition.is_present)
        value = self._step.texts.get(condition.input_value)
        if value is None or isinstance(value, TextValue):
            return value is not None and value.text.strip().lower() == "true"
        return f"lower(trim({self._text(condition.input_value).expression})) == 'true'"
