"""Text and JSON as the formats read and write them, and the marks that say whose an annotation is."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, TextIO, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, FiniteFloat, ValidationError

from cubeyard.wording import size_text
from myapp.errors import InvalidInputError, TooLargeError
from myapp.labelling.annotations import Mark, Source
from myapp.workspaces.decoding import decode

MAX_FILE_BYTES = 512 * 2**20
MARK_KEY = "cubeyard"
"""Under which exports keep marks. It is stored data."""
Model = TypeVar("Model", bound=BaseModel)
Name = Annotated[str, BeforeValidator(lambda value: value.strip() if isinstance(value, str) else value)]


class MalformedError(ValueError):
    """A part of a file. The rest can still be read."""


class Part(BaseModel):
    """Of another tool's document, which holds much that means nothing here."""

    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)


class StatedMark(Part):
    source: Source | None = None
    service: Annotated[str, Field(max_length=200)] | None = None
    model: Annotated[str, Field(max_length=200)] | None = None
    score: FiniteFloat | None = None

    def as_mark(self) -> Mark:
        """Only models give scores."""
        mark = Mark(source=self.source or ("imported" if self.score is None else "model"))
        if self.service:
            mark["service"] = self.service
        if self.model:
            mark["model"] = self.model
        if self.score is not None:
            mark["score"] = self.score
        return mark


def mark_of(annotation: Mapping[str, Any]) -> dict[str, Any]:
    return {name: annotation[name] for name in StatedMark.model_fields if name in annotation}


def parsed(model: type[Model], value: object) -> Model:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
        if not first["loc"]:
            raise MalformedError("It is no object.") from None
        raise MalformedError(f"`{'.'.join(map(str, first['loc']))}`: {first['msg']}.") from None


def read_text(name: str, path: Path) -> str:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise TooLargeError(f"{name} is larger than {size_text(MAX_FILE_BYTES)}. Split it.")
    if (decoded := decode(path.read_bytes(), complete=True)) is None:
        raise InvalidInputError(f"{name} is no text. Choose the file that holds the labels.")
    return decoded[0].removeprefix("\ufeff")


def read_json(name: str, path: Path) -> Any:
    try:
        return json.loads(read_text(name, path))
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise InvalidInputError(f"{name} is not valid JSON at {place}: {error.msg}. Mend it there.") from None
    except (RecursionError, ValueError):
        raise InvalidInputError(f"{name} is nested too deeply, or holds a number that is too long.") from None


def write_list(file: TextIO, values: Iterable[object]) -> None:
    """One value a line, and in ASCII, since pycocotools opens a file in the system's code page."""
    file.write("[")
    for index, value in enumerate(values):
        file.write(f"{',' * (index > 0)}\n{json.dumps(value)}")
    file.write("\n]")
