"""Reads the words of a component's command, and checks what they refer to."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from cubeyard.dsl.components.fields import Node, truth_of
from cubeyard.dsl.components.model import Concat, If, Reference, Word
from cubeyard.workflow.validation.report import quote

_FORMS = ("inputValue", "inputPath", "outputPath", "concat", "if")
_VERSION_2_FORMS = {
    "inputUri": "Use inputPath: the input arrives as a local file.",
    "outputUri": "Use outputPath: the platform stores what is written there.",
    **dict.fromkeys(
        ("inputMetadata", "outputMetadata", "inputOutputPortName", "executorInput"),
        "Pass each value with inputValue, inputPath or outputPath.",
    ),
}
_NAMELESS_FORMS = ("outputMetadata", "executorInput")
_VERSION_2_TAG = re.compile(r"\{\{\$(?:\.(?:inputs|outputs|pipeline_)[^{}]{0,200})?\}\}")


@dataclass(frozen=True)
class WordReader:
    """What it gives for a word that it has reported is of no use."""

    inputs: Collection[str]
    outputs: Collection[str]

    def words(self, node: Node) -> tuple[Word, ...]:
        return tuple(map(self.word, node.entries()))

    def word(self, node: Node) -> Word:
        if node.missing:
            node.place.error(f"{node.place} is empty.", "Remove it, or put the text in quotes, as in '' or 'null'.")
        elif isinstance(node.value, str):
            return self._text(node)
        elif isinstance(node.value, dict) and len(node.value) == 1:
            return self._placeholder(node, *node.value)
        elif isinstance(node.value, dict):
            fix = "Give each placeholder an entry of its own. Indent cond, then and else below their if."
            node.place.error(f"A placeholder has one key, but {node.place} has {len(node.value)}.", fix)
        else:
            node.place.error(f"{node.place} is a list.", "Give its words one by one, or join them with concat.")
        return ""

    def reference(self, form: Literal["inputValue", "inputPath", "outputPath", "isPresent"], node: Node) -> Reference:
        return Reference(form, self._name(form, node))

    def _name(self, form: str, node: Node) -> str:
        what, names = ("output", self.outputs) if form.startswith("output") else ("input", self.inputs)
        name = node.required_text(f"Name an {what}.")
        if name.strip() and name not in names:
            fix = node.place.suggest(name, names, f"Declare it under {what}s.")
            node.place.error(f"{form} names {quote(name)}, which is not an {what} of this component.", fix)
        return name

    def _text(self, node: Node) -> str:
        text = node.text()
        if tag := _VERSION_2_TAG.search(text):
            message = f"{quote(tag[0])} is a placeholder of Kubeflow Pipelines v2, which is not supported."
            node.cannot_run(message, "Use an entry such as {inputValue: NAME} or {outputPath: NAME}.")
        return text

    def _placeholder(self, node: Node, form: str) -> Word:
        inner = node / form
        match form:
            case "inputValue" | "inputPath" | "outputPath":
                return self.reference(form, inner)
            case "concat":
                return Concat(self.words(inner))
            case "if":
                return self._if(inner)
        if form in _VERSION_2_FORMS:
            message = f"{form} is a placeholder of Kubeflow Pipelines v2, which is not supported."
            inner.cannot_run(message, _VERSION_2_FORMS[form])
            if form not in _NAMELESS_FORMS:
                self._name(form, inner)
        else:
            otherwise = f"The placeholders are {', '.join(_FORMS)}. Text that holds ': ' needs quotes."
            inner.place.error(f"{quote(form)} is not a placeholder.", node.place.suggest(form, _FORMS, otherwise))
        return ""

    def _if(self, node: Node) -> Word:
        if not node.has_fields(("cond", "then", "else")) and not node.missing:
            return ""
        if (node / "then").missing:
            node.place.error("This if has no then.", "Add the words to use when the condition holds.")
        return If(self._condition(node / "cond"), self._branch(node / "then"), self._branch(node / "else"))

    def _branch(self, node: Node) -> tuple[Word, ...]:
        return self.words(node) if node.missing or isinstance(node.value, list) else (self.word(node),)

    def _condition(self, node: Node) -> bool | Reference:
        value = node.value
        if isinstance(value, str) and (truth := truth_of(value)) is not None:
            return truth
        if isinstance(value, dict) and list(value) == ["isPresent"]:
            return self.reference("isPresent", node / "isPresent")
        if isinstance(value, dict) and list(value) == ["inputValue"]:
            return self.reference("inputValue", node / "inputValue")
        message = "This if has no cond." if node.missing else f"{node.place} is not a condition."
        report = node.cannot_run if isinstance(value, str) and not node.missing else node.place.error
        report(message, "Write {isPresent: NAME}, {inputValue: NAME}, true or false.")
        return False
