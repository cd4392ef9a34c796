"""From a Kubeflow Pipelines component to a template whose program gets the same words."""

import re
import unicodedata
from collections.abc import Iterable

from cubeyard.dsl.components.fields import truth_of
from cubeyard.dsl.components.model import (
    SCALAR_TYPES,
    Component,
    ComponentInput,
    Concat,
    Container,
    If,
    Reference,
    Word,
)
from cubeyard.dsl.names import rendered_name
from myapp.names import NAME_LENGTH
from myapp.templates.checking import FIELD_NAME
from myapp.templates.limits import MAX_LABEL_CHARACTERS
from myapp.templates.spec import (
    Argument,
    ArgumentType,
    Branches,
    ConcatPart,
    Cond,
    IfPart,
    InputPathPart,
    InputValuePart,
    IsPresent,
    OutputPathPart,
    Part,
    TemplateInput,
    TemplateOutput,
    TemplateSpec,
)
from myapp.templates.values import problem_with

_ARGUMENT_TYPES: dict[str, ArgumentType] = {"int": "number", "float": "number", "bool": "boolean", "str": "text"}
_SCALARS = {name: _ARGUMENT_TYPES[kind] for name, kind in SCALAR_TYPES.items()}
_STRUCTURES = re.compile(r"json(?:array|object)?|(?:typing\.)?(?:list|dict)(?:\[.*)?")
_READS_ANY_BOOLEAN = "def _deserialize_bool("  # in each program that the SDK makes from a Python function


def template_name(component: Component) -> str:
    return re.sub(r"[\W_]+", "-", component.name.lower()).strip("-")[:NAME_LENGTH].rstrip("-")


def spec_from(component: Component, container: Container, name: str) -> TemplateSpec:
    converter = _Converter(component, container)
    fields = [converter.field(one) for one in component.inputs]
    image = container.image
    return TemplateSpec(
        name=name,
        title=_label(component.name),
        description=component.description.strip(),
        category="Imported",
        translations={"zh": {"category": "导入"}},
        image=image if isinstance(image, str) else InputValuePart(inputValue=converter.inputs[image.name]),
        command=converter.parts((*container.command, *container.args)),
        use_entrypoint=not container.command,
        environment={variable: converter.part(word) for variable, word in container.environment.items()},
        arguments=[field for field in fields if isinstance(field, Argument)],
        inputs=[field for field in fields if isinstance(field, TemplateInput)],
        outputs=converter.written_outputs(),
    )


class _Converter:
    def __init__(self, component: Component, container: Container) -> None:
        self._component, self._container = component, container
        self.inputs = _field_names([one.name for one in component.inputs], "input")
        self._outputs = _field_names([one.name for one in component.outputs], "output")
        words = list(container.words())
        self._uses = {word for word in words if isinstance(word, Reference)}
        self._conditions = {word.condition for word in words if isinstance(word, If)}
        self._reads_any_boolean = any(isinstance(word, str) and _READS_ANY_BOOLEAN in word for word in words)
        self._capitalised: dict[str, Argument] = {}

    def field(self, given: ComponentInput) -> Argument | TemplateInput:
        name, label, about = self.inputs[given.name], _label(given.name), given.description.strip()
        kind = given.type.lower()
        wanted = _SCALARS.get(kind) or ("json" if _STRUCTURES.fullmatch(kind) else None)
        by_value = Reference("inputValue", given.name)
        is_file = Reference("inputPath", given.name) in self._uses or (bool(kind) and wanted is None)
        if is_file and by_value not in self._uses and given.default is None:  # only an argument can have a default
            return TemplateInput(name=name, label=label, help=about, optional=given.optional)
        text = Argument(name=name, label=label, help=about, default=given.default, required=given.required)
        if by_value in self._conditions or (wanted == "boolean" and truth_of(given.default or "no") is not None):
            return self._boolean(text, given)
        if wanted in (None, "text", "boolean"):
            return text.model_copy(update={"type": "code"}) if "\n" in (given.default or "") else text
        typed = text.model_copy(update={"type": wanted, "integer": SCALAR_TYPES.get(kind) == "int"})
        # Components often mark "not set" by a default that their own type forbids, such as '' for an Integer.
        return text if given.default is not None and problem_with(typed, given.default) else typed

    def written_outputs(self) -> list[TemplateOutput]:
        """One with no path could never be produced, and would fail every task."""
        fixed, written = self._container.file_outputs, self._container.written_outputs()
        return [
            TemplateOutput(
                name=self._outputs[one.name],
                label=_label(one.name),
                help=one.description.strip(),
                kind="value" if one.type.lower() in _SCALARS and not rendered_name(one.name) else "file",
                path=fixed.get(one.name),
            )
            for one in self._component.outputs
            if one.name in written
        ]

    def parts(self, words: Iterable[Word]) -> list[Part]:
        return [self.part(word) for word in words]

    def part(self, word: Word) -> Part:
        if isinstance(word, str):
            return word
        if isinstance(word, Concat):
            return ConcatPart(concat=self.parts(word.parts))
        if isinstance(word, If):
            return _if(self._condition(word.condition), self.parts(word.then), self.parts(word.otherwise))
        if word.form == "outputPath":
            return OutputPathPart(outputPath=self._outputs[word.name])
        name = self.inputs[word.name]
        if word.form == "inputPath":
            return InputPathPart(inputPath=name)
        if (boolean := self._capitalised.get(name)) is None:
            return InputValuePart(inputValue=name)
        spelled = _if(InputValuePart(inputValue=name), ["True"], ["False"])
        may_be_absent = boolean.default is None and not boolean.required
        return _if(IsPresent(isPresent=name), [spelled], []) if may_be_absent else spelled

    def _boolean(self, text: Argument, given: ComponentInput) -> Argument:
        default = str(bool(truth_of(given.default))).lower() if given.default else None
        boolean = text.model_copy(update={"type": "boolean", "default": default})
        # Kubeflow Pipelines passes True and False, and a program may compare with exactly those.
        if not self._reads_any_boolean and not (given.default_is_string and given.default in ("true", "false")):
            self._capitalised[boolean.name] = boolean
        return boolean

    def _condition(self, condition: bool | Reference) -> Cond:
        if isinstance(condition, bool):
            return condition
        name = self.inputs[condition.name]
        return IsPresent(isPresent=name) if condition.form == "isPresent" else InputValuePart(inputValue=name)


def _if(condition: Cond, then: list[Part], otherwise: list[Part]) -> IfPart:
    return IfPart(branches=Branches(cond=condition, then=then, otherwise=otherwise))


def _label(name: str) -> str:
    return name.strip()[:MAX_LABEL_CHARACTERS]


def _field_names(names: list[str], what: str) -> dict[str, str]:
    """`Training data` becomes `training_data`. A name that is usable stays, and a clash gets a number."""
    found = {name: name for name in names if FIELD_NAME.fullmatch(name) and rendered_name(name) in (None, name)}
    taken = set(found)
    for name in names:
        if name not in found:
            unaccented = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
            stem = rendered_name(name) or re.sub(r"[^a-z0-9]+", "_", unaccented.lower()).strip("_")
            stem = (stem if stem[:1].isalpha() else f"{what}_{stem}".rstrip("_"))[: NAME_LENGTH - 4]
            candidates = (f"{stem}_{number}" if number > 1 else stem for number in range(1, len(names) + 2))
            found[name] = next(candidate for candidate in candidates if candidate not in taken)
            taken.add(found[name])
    return found
