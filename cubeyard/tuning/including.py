"""Puts into a study what it names by path, so that it stands alone."""

from pathlib import Path
from typing import Any

from cubeyard.tuning.checking.trials import TEMPLATE_KINDS
from cubeyard.tuning.nni.spaces import is_search_space, translated_space
from cubeyard.tuning.shaping import space_body
from cubeyard.tuning.spec import MAX_FILES_BYTES
from cubeyard.workflow.document import Document
from cubeyard.workflow.problems import InvalidDocumentError
from cubeyard.workflow.reading import read_file
from cubeyard.workflow.validation.report import Origin, Place, quote


def include(origin: Origin, body: dict[str, Any], folder: Path | None) -> None:
    """Without a folder, as on a server, no file is read."""
    at = Place(origin)
    trial = body["trial"] if isinstance(body.get("trial"), dict) else {}
    space, space_at = body.get("parameters"), at / "parameters"
    if isinstance(space, str) and (documents := _documents(space_at, space, folder)):
        body["parameters"] = space = space_body(documents[0])
        space_at = Place(Origin(origin.report, documents[0]))
    if is_search_space(space):
        body["parameters"], nested = translated_space(space_at, body["parameters"])
        if not body["parameters"]:
            origin.dropped.add(("parameters",))
        if nested and trial.get("nni"):
            trial["nniSpace"] = nested
    if isinstance(path := trial.get("workflow"), str) and (
        documents := _documents(at / "trial" / "workflow", path, folder)
    ):
        first = next((each for each in documents if each.kind == "Workflow"), documents[0])
        trial["workflow"] = first.body
        if templates := [each.body for each in documents if each is not first and each.kind in TEMPLATE_KINDS]:
            trial.setdefault("library", templates)
    if isinstance(paths := trial.get("files"), list) and all(isinstance(each, str) for each in paths):
        texts = (_text(at / "trial" / "files" / index, each, folder) for index, each in enumerate(paths))
        trial["files"] = {path.removeprefix("./"): text for path, text in zip(paths, texts, strict=True)}


def _refuse_without_folder(at: Place, path: str) -> None:
    fix = "Put its content here, or run the study with `cubeyard study run FILE`."
    at.error(f"The study names the file {quote(path)}, which did not come with it.", fix)


def _documents(at: Place, path: str, folder: Path | None) -> list[Document]:
    try:
        if folder is None:
            _refuse_without_folder(at, path)
        elif not (folder / path).is_file():
            at.error(f"There is no file {quote(path)}.", "Give its path from the study's folder.")
        else:
            return read_file(folder / path)
    except InvalidDocumentError as error:
        for problem in error.problems:
            at.origin.report.add(problem)
    except OSError as error:
        at.error(f"{quote(path)} cannot be read: {error.strerror}.", "Give its path from the study's folder.")
    at.origin.dropped.add(at.path)
    return []


def _text(at: Place, path: str, folder: Path | None) -> str:
    if folder is None:
        _refuse_without_folder(at, path)
        return ""
    try:
        with open(folder / path, "rb") as stream:
            data = stream.read(MAX_FILES_BYTES + 1)
        if len(data) <= MAX_FILES_BYTES:
            return data.decode()
        at.error(f"{quote(path)} is larger than {MAX_FILES_BYTES:,} bytes.", "Put it into the image or a workspace.")
    except OSError as error:
        at.error(f"{quote(path)} cannot be read: {error.strerror}.", "Give a file's path from the study's folder.")
    except UnicodeDecodeError:
        at.error(f"{quote(path)} is not UTF-8 text.", "Save it as UTF-8, or put it into the image or a workspace.")
    return ""
