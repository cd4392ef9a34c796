"""What a job template declares. These types fix its shape; `checking.py` judges its meaning."""

from collections.abc import Iterator
from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag

from cubeyard.workflow.duties import DUTIES
from cubeyard.workflow.gangs import GANG, ROLE_FIELDS, role_annotation

SPEC_FORMAT = 1
"""Stored beside each spec."""

Scope = Literal["builtin", "shared", "project"]
ArgumentType = Literal["text", "code", "number", "boolean", "choice", "list", "json", "path", "secret"]


class _Declared(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, validate_by_name=True, serialize_by_alias=True
    )


class TemplateRef(_Declared):
    scope: Scope
    name: str
    version: int = Field(ge=1, lt=2**31)


class Argument(_Declared):
    """One field of a form. It is absent when it was given no value and has no default."""

    name: str
    label: str = ""
    type: ArgumentType = "text"
    group: str = ""
    default: str | None = None
    required: bool = False
    help: str = ""
    minimum: str | None = None
    """Of a number, inclusive. It is text, like every value, so that no digit is lost."""
    maximum: str | None = None
    integer: bool = False
    choices: list[str] = []
    language: str = ""
    """Of code, such as `python` or `shell`."""


class TemplateInput(_Declared):
    """A file or folder that the task reads."""

    name: str
    label: str = ""
    help: str = ""
    optional: bool = False


class TemplateOutput(_Declared):
    name: str
    label: str = ""
    help: str = ""
    kind: Literal["file", "value"] = "file"
    """A value is a short text that can feed an argument, a condition or a loop."""
    path: str | None = None
    """Where the program writes it, if that is fixed. Otherwise the platform chooses."""


class TemplateResources(_Declared):
    """What a new task requests, as Kubernetes quantities."""

    cpu: str | None = None
    memory: str | None = None
    gpu: str | None = None


class InputValuePart(_Declared):
    """An argument's text. An absent argument yields nothing, not an empty text."""

    input_value: str = Field(alias="inputValue")


class InputPathPart(_Declared):
    """The path of an input, or of a file that holds an argument's text. An absent one yields nothing."""

    input_path: str = Field(alias="inputPath")


class OutputPathPart(_Declared):
    """The path to write an output to."""

    output_path: str = Field(alias="outputPath")


class ConcatPart(_Declared):
    """All that its parts yield, as one text."""

    concat: "list[Part]"


class IsPresent(_Declared):
    is_present: str = Field(alias="isPresent")


class Branches(_Declared):
    cond: "Cond"
    """An `inputValue` names a boolean argument, which counts as false when absent."""
    then: "list[Part]" = []
    otherwise: Annotated["list[Part]", Field(alias="else")] = []


class IfPart(_Declared):
    branches: Annotated[Branches, Field(alias="if")]


def _form_of(value: object) -> str | None:
    """A placeholder is told by its only key, so a mistake in one is reported once and not once for each form."""
    if isinstance(value, BaseModel):
        name, field = next(iter(type(value).model_fields.items()))
        return f"<{field.alias or name}>"
    return f"<{next(iter(value), '')}>" if isinstance(value, dict) else f"<{type(value).__name__}>"


def _one_of(forms: str) -> Discriminator:
    return Discriminator(_form_of, custom_error_type="placeholder", custom_error_message=f"Input should be {forms}")


Part: TypeAlias = Annotated[
    Annotated[str, Tag("<str>")]
    | Annotated[InputValuePart, Tag("<inputValue>")]
    | Annotated[InputPathPart, Tag("<inputPath>")]
    | Annotated[OutputPathPart, Tag("<outputPath>")]
    | Annotated[ConcatPart, Tag("<concat>")]
    | Annotated[IfPart, Tag("<if>")],
    _one_of("a string, or an object with one of the keys inputValue, inputPath, outputPath, concat and if"),
]
Cond: TypeAlias = Annotated[
    Annotated[bool, Tag("<bool>")]
    | Annotated[IsPresent, Tag("<isPresent>")]
    | Annotated[InputValuePart, Tag("<inputValue>")],
    _one_of("true, false, or an object with the key isPresent or inputValue"),
]


class TemplateRole(_Declared):
    """What is absent is the framework's least number of replicas, or the task's own amount."""

    replicas: str | InputValuePart | None = None
    cpu: str | InputValuePart | None = None
    memory: str | InputValuePart | None = None
    gpu: str | InputValuePart | None = None


class TemplateGang(_Declared):
    framework: str
    roles: dict[str, TemplateRole] = {}

    def annotations(self) -> Iterator[tuple[str, str | InputValuePart, tuple[str, ...]]]:
        """Those that declare it in a Workflow, each with its value and its field path."""
        yield GANG, self.framework, ("gang", "framework")
        for name, role in self.roles.items():
            for field in ROLE_FIELDS:
                if (part := getattr(role, field)) is not None:
                    yield role_annotation(name, field), part, ("gang", "roles", name, field)


class TemplateSpec(_Declared):
    name: str
    title: str = ""
    description: str = ""
    category: str = ""
    icon: str | None = None
    kind: Literal[
        "container",
        "approval",
        "search",
        "register",
        "deploy",
        "copy-from-source",
        "use-dataset",
        "publish-dataset",
        "training-set",
        "materialize-features",
        "export-labels",
        "prelabel",
    ] = "container"
    """The platform carries all but the first two out, and reads their arguments as those of its own such templates."""
    image: str | InputValuePart = ""
    """An `inputValue` lets each task choose the image."""
    command: list[Part] = []
    use_entrypoint: bool = False
    """The command is only the arguments of the image's own entry point."""
    environment: dict[str, Part] = {}
    """A variable whose part yields nothing is not set. The `inputValue` of a secret yields the secret's value."""
    arguments: list[Argument] = []
    inputs: list[TemplateInput] = []
    outputs: list[TemplateOutput] = []
    resources: TemplateResources = TemplateResources()
    gang: TemplateGang | None = None
    """The task runs as several members at once, each with the command and the resources."""
    translations: dict[str, dict[str, str]] = {}
    """By language, then by a key such as `title`, `arguments.NAME.label` or `outputs.NAME.help`."""

    def noun(self) -> str:
        """Of one that runs no program, as in "an approval"."""
        return f"a {DUTIES[self.kind].noun}" if self.kind in DUTIES else "an approval"


for _recursive in (ConcatPart, Branches, IfPart):
    _recursive.model_rebuild()


def walk_parts(part: Part, path: tuple[str | int, ...] = ()) -> Iterator[tuple[Part, tuple[str | int, ...]]]:
    """A part and all that it holds, each with its field path. The condition of an `if` is not a part."""
    yield part, path
    inner: dict[tuple[str, ...], list[Part]] = {}
    if isinstance(part, ConcatPart):
        inner = {("concat",): part.concat}
    elif isinstance(part, IfPart):
        inner = {("if", "then"): part.branches.then, ("if", "else"): part.branches.otherwise}
    for keys, parts in inner.items():
        for index, child in enumerate(parts):
            yield from walk_parts(child, (*path, *keys, index))
