"""From what a user has in hand, a pipeline or Python values, to what the API takes."""

import json
import os
from collections.abc import Callable, Collection, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from cubeyard.client.errors import InvalidInputError
from cubeyard.workflow.limits import MAX_FILE_BYTES
from cubeyard.workflow.problems import InvalidDocumentError

if TYPE_CHECKING:
    from cubeyard.dsl import Pipeline

Document: TypeAlias = "Mapping[str, Any] | str | os.PathLike[str]"
"""An object, or the path of a file."""
Source: TypeAlias = "Pipeline | Document"
Parameters: TypeAlias = Mapping[str, object]

_LARGEST_REQUEST_BYTES = 32 * 2**20
_ARCHIVES = (b"\x1f\x8b", b"PK\x03\x04")


def texts_of(parameters: Parameters | None, spellings: Mapping[str, Collection[str]] | None = None) -> dict[str, str]:
    """`spellings` has values that each is known to take, since Kubeflow's truth values are `True` and `False`."""
    texts = {}
    for name, value in (parameters or {}).items():
        try:
            text = _text(value)
        except (TypeError, ValueError) as error:
            raise InvalidInputError(f"The parameter {name!r} cannot be sent: {error}.") from None
        is_kubeflows = isinstance(value, bool) and {"True", "False"}.intersection((spellings or {}).get(name, ()))
        texts[name] = str(value) if is_kubeflows else text
    return texts


def _text(value: object) -> str:
    if value is None:
        return ""  # which is how a run says that an optional parameter is absent
    if not isinstance(value, str | int | float | list | tuple | dict):
        value = _plain(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=_plain)


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, date):
        return value.isoformat()
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return value.tolist()
    raise TypeError(f"JSON has no {type(value).__name__}")


@dataclass(frozen=True)
class Loaded:
    data: bytes
    file: str = ""
    name: str | None = None
    """That of a pipeline written in Python."""
    texts_of: Callable[[Parameters | None], dict[str, str]] = texts_of

    def content(self) -> str | Any:
        """As a field of a request. Only a file goes as text, so that no problem names a line that nobody wrote."""
        if self.data.startswith(_ARCHIVES):
            raise InvalidInputError(f"{self.file} is an archive. Upload it with `pipelines.upload`, and run that.")
        return text_of(self.data, self.file) if self.file else json.loads(self.data)


def load(source: Source) -> Loaded:
    if isinstance(source, Mapping):
        return Loaded(_json_of(source))
    from cubeyard import dsl
    from cubeyard.dsl.loading import blaming, load_pipeline
    from cubeyard.dsl.names import PYTHON_FILE

    path = os.path.expanduser(source) if isinstance(source, str | os.PathLike) else None
    if path is not None and not PYTHON_FILE.fullmatch(path):
        return Loaded(_read(Path(path)), path)
    pipeline = source if path is None else load_pipeline(path)
    if not isinstance(pipeline, dsl.Pipeline):
        raise TypeError(
            f"Give a function with @dsl.pipeline, a Workflow as a dict, or a path, not {type(source).__name__}."
        )
    with nullcontext() if path is None else blaming(path):
        workflow = dsl.compile(pipeline)
    return Loaded(_json_of(workflow), "", pipeline.name, lambda given: pipeline.arguments(**given or {}))


def _json_of(document: Mapping[str, Any]) -> bytes:
    try:
        return json.dumps(dict(document), allow_nan=False).encode()
    except (TypeError, ValueError) as error:
        raise InvalidInputError(f"The document is not plain JSON: {error}.") from None


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST_REQUEST_BYTES + 1)
    except OSError as error:
        advice = "" if path.suffix else " For a stored pipeline, give `client.pipelines.get(NAME)`."
        raise InvalidInputError(f"{path} cannot be read: {error.strerror}.{advice}") from None
    if len(data) > _LARGEST_REQUEST_BYTES:
        raise InvalidInputError(f"{path} is larger than the limit of {_LARGEST_REQUEST_BYTES >> 20} MiB.")
    return data


def text_of(data: bytes, file: str) -> str:
    if len(data) <= MAX_FILE_BYTES:
        with suppress(UnicodeDecodeError):
            return data.decode(json.detect_encoding(data))
    from cubeyard.workflow.reading import read_documents

    try:
        read_documents(data, file)  # refuses it, and says where
    except InvalidDocumentError as error:
        raise InvalidInputError(str(error), error.problems, "invalid_document") from None
    raise InvalidInputError(f"{file} is not text.")
