"""Fills in the words of a container, a component or a job template for one task."""

from collections.abc import Iterable

from cubeyard.dsl import sources
from cubeyard.dsl.compiling.bodies import Body, output_path
from cubeyard.dsl.compiling.conversions import plain_text
from cubeyard.dsl.compiling.inputs import Inputs
from cubeyard.dsl.components.fields import truth_of
from cubeyard.dsl.components.model import Concat, If, Reference, Word
from cubeyard.dsl.containers import ContainerWork
from cubeyard.dsl.literals import escape
from cubeyard.dsl.names import SECRET_OBJECT, rendered_name
from cubeyard.dsl.sources import Constant
from cubeyard.dsl.texts import Computed, Piece, as_field, without_empty
from cubeyard.dsl.value_types import members, without_none
from cubeyard.dsl.values import file_of, text_of
from cubeyard.dsl.words import Choice, CommandWord, command, has_choice, joined


def container_body(work: ContainerWork, inputs: Inputs) -> Body:
    container, filler, leaf = work.container, _Filler(work, inputs), inputs.leaf
    words = filler.words((*container.command, *container.args))
    variables = []
    for name, word in container.environment.items():
        if isinstance(word, Reference) and word.name in work.secrets and word.name in leaf.arguments:
            key = inputs.escaped(word.name, leaf.arguments[word.name]).tag()
            variables.append({"name": name, "valueFrom": {"secretKeyRef": {"name": SECRET_OBJECT, "key": key}}})
        elif filled := filler.words([word]):
            variables.append({"name": name, "value": as_field(joined(filled))})
    if not container.command and (filler.written or has_choice(words)):
        message = f"{leaf.name} has no command of its own, so no shell can prepare its files or choose its words."
        leaf.place.report(message, "Give it a command, or pass constants and other tasks' files.")
    reports = {name: {"optional": True} for name in leaf.declared if rendered_name(name)}
    image = as_field(joined(filler.words([container.image])))
    gang = without_empty({name: as_field(joined(filler.words([word]))) for name, word in work.gang.items()})
    return Body(image, command(words, filler.written), not container.command, variables, reports, gang)


class _Filler:
    def __init__(self, work: ContainerWork, inputs: Inputs) -> None:
        self._work, self._inputs, self._arguments = work, inputs, inputs.leaf.arguments
        self.written: dict[str, Piece] = {}
        """By path, the values that `sh` writes to files, since nothing would unescape a raw artifact."""

    def words(self, words: Iterable[Word]) -> list[CommandWord]:
        return [filled for word in words for filled in self._word(word)]

    def _word(self, word: Word) -> list[CommandWord]:
        if isinstance(word, str):
            return [(escape(self._inputs.checked(word)),)]
        if isinstance(word, Concat):
            return [tuple(joined(self.words(word.parts)))]
        if isinstance(word, If):
            if isinstance(test := self._holds(word.condition), bool):
                return self.words(word.then if test else word.otherwise)
            return [Choice(test, self.words(word.then), self.words(word.otherwise))]
        if word.form == "outputPath":
            return [(escape(self._inputs.leaf.declared[word.name].path or output_path(word.name)),)]
        if (present := self._is_present(word.name)) is False:
            return []
        filled = (self._value(word.name) if word.form == "inputValue" else self._path(word.name),)
        return [filled] if present is True else [Choice(str(present), [filled], [])]

    def _value(self, name: str) -> Computed:
        source = text_of(self._arguments[name])
        if without_none(source.type) != "bool" or name not in self._work.capitalised:
            return self._inputs.escaped(name, source)
        if isinstance(source, Constant):
            return self._inputs.parameter(name, str(source.value), is_tame=True)
        spelled = Computed(f"sprig.title(lower({self._inputs.converter.plain(source)}))").tag()
        return self._inputs.parameter(name, spelled, is_tame=True)

    def _path(self, name: str) -> Piece:
        file = file_of(self._arguments[name])
        if isinstance(file, sources.Located):
            return self._inputs.escaped(name, file.text)
        if not isinstance(file, sources.Written):
            return self._inputs.artifact(name, file)
        text = plain_text(file.text.value) if isinstance(file.text, Constant) else None
        is_raw, value = text is not None and escape(text) == text, self._value(name)
        path = self._inputs.file(name, raw={"data": value.tag() if is_raw else ""}, mode=0o666)
        if not is_raw:
            self.written[path] = value
        return path

    def _is_present(self, name: str) -> bool | str:
        source = self._arguments.get(name)
        if source is None or "none" not in members(source.type):
            return source is not None
        test = sources.Test("bool", (text_of(source), Constant("none", None)), "!=")
        return f"{self._inputs.json(f'{name}--present', test).expression} == 'true'"

    def _holds(self, condition: bool | Reference) -> bool | str:
        if isinstance(condition, bool):
            return condition
        if condition.form == "isPresent":
            return self._is_present(condition.name)
        source = self._arguments.get(condition.name)
        if source is None or isinstance(source, Constant):
            return source is not None and bool(truth_of(plain_text(source.value).strip()))
        return f"lower(trim({self._value(condition.name).expression})) in ['true', 't', 'yes', 'y', 'on', '1']"
