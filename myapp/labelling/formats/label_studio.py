"""Label Studio's JSON: a list of tasks, each with people's `annotations` and models' `predictions`."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit
from xml.etree import ElementTree

from pydantic import Field, FiniteFloat

from myapp.errors import InvalidInputError
from myapp.labelling.annotations import Task
from myapp.labelling.formats.documents import (
    MARK_KEY,
    MalformedError,
    Name,
    Part,
    StatedMark,
    mark_of,
    parsed,
    read_json,
    write_list,
)
from myapp.labelling.formats.shapes import Entry, Export, Finding, Import, Labelled

FILE = "tasks.json"
CONFIG_FILE = "label_config.xml"
SUFFIXES = (".json",)
_TAGS: dict[Task, str] = {"classes": "Choices", "boxes": "RectangleLabels", "spans": "Labels"}
_CONTROL = "label"
_FILE_KEYS = ("file", "image", "audio", "img", "url")
_UPLOADED = re.compile(r"/data/upload/\d+/(?:[0-9a-f]{8}-)?(.+)")


class _Answer(Part):
    result: list[dict[str, Any]] = Field(default=[])
    was_cancelled: bool | None = None
    ground_truth: bool | None = None
    updated_at: str | None = None
    model_version: str | None = None
    score: FiniteFloat | None = None


class _Task(Part):
    data: dict[str, Any]
    annotations: list[_Answer] = Field(default=[])
    completions: list[_Answer] = Field(default=[])
    predictions: list[_Answer | int] = Field(default=[])
    """Some versions export only their ids."""


class _Region(Part):
    value: dict[str, Any]
    origin: str | None = None
    score: FiniteFloat | None = None
    image_rotation: FiniteFloat | None = None
    cubeyard: list[StatedMark] = Field(default=[])
    """One for each of its labels."""


class _Labels(Part):
    labels: list[Name]


class _Rectangle(Part):
    x: FiniteFloat
    y: FiniteFloat
    width: FiniteFloat
    height: FiniteFloat
    rotation: FiniteFloat | None = None


class _Span(Part):
    start: int
    end: int
    text: str | None = None


def write(export: Export) -> None:
    with (export.folder / FILE).open("w") as file:
        write_list(file, (_task_of(export, item) for item in export.items))
        file.write("\n")
    view = ElementTree.Element("View")
    ElementTree.SubElement(view, export.medium.title(), name=export.medium, value=f"${export.medium}")
    control = ElementTree.SubElement(view, _TAGS[export.task], name=_CONTROL, toName=export.medium)
    if export.several:
        control.set("choice", "multiple")
    for label in export.labels.values():
        if export.task == "classes":
            ElementTree.SubElement(control, "Choice", value=label["name"])
        else:
            ElementTree.SubElement(control, "Label", value=label["name"], background=label["colour"])
    ElementTree.indent(view)
    (export.folder / CONFIG_FILE).write_text(ElementTree.tostring(view, "unicode") + "\n", "utf-8")


def _task_of(export: Export, item: Labelled) -> dict[str, Any]:
    data: dict[str, Any] = {export.medium: item.path if item.text is None else item.text}
    if item.text is not None:
        data |= {"row": item.number} if export.is_table else {"file": item.path}
    suggested = [each for each in item.annotations if each["source"] == "model"]
    task: dict[str, Any] = {"id": item.number, "data": data, "annotations": [], "predictions": []}
    if suggested:
        scores = [each["score"] for each in suggested if "score" in each]
        version = suggested[0].get("model") or suggested[0].get("service") or "unknown"
        prediction = {"model_version": version, "result": _regions(export, item)}
        task["predictions"].append(prediction | ({"score": sum(scores) / len(scores)} if scores else {}))
    else:
        task["annotations"].append({"result": _regions(export, item)})
    return task


def _regions(export: Export, item: Labelled) -> list[dict[str, Any]]:
    kind, annotations, regions = _TAGS[export.task].lower(), item.annotations, []
    groups = [annotations] if annotations and export.task == "classes" else [[each] for each in annotations]
    for index, group in enumerate(groups, 1):
        first = group[0]
        value: dict[str, Any] = {kind: list(map(export.name_of, group))}
        region: dict[str, Any] = {"id": f"r{index}", "from_name": _CONTROL, "to_name": export.medium, "type": kind}
        if "box" in first:
            sides = zip(("x", "y", "width", "height"), first["box"], (item.width, item.height) * 2, strict=True)
            value |= {name: 100 * pixels / (side or 1) for name, pixels, side in sides} | {"rotation": 0}
            region |= {"original_width": item.width, "original_height": item.height, "image_rotation": 0}
        if "span" in first:
            start, end = first["span"]
            value |= {"start": start, "end": end, "text": (item.text or "")[start:end]}
        origin = "prediction" if any(each["source"] in ("model", "confirmed") for each in group) else "manual"
        score = {"score": first["score"]} if len(group) == 1 and "score" in first else {}
        regions.append({**region, "value": value, "origin": origin, **score, MARK_KEY: list(map(mark_of, group))})
    return regions


def read(source: Import) -> Iterator[Entry]:
    for name, path in source.files.items():
        document = read_json(name, path)
        tasks = document if isinstance(document, list) else [document]
        if not any(isinstance(each, dict) and "data" in each for each in tasks):
            raise InvalidInputError(
                f"{name} holds no tasks of Label Studio, each of which has `data`. Export JSON there, not JSON-MIN."
            )
        for index, value in enumerate(tasks):
            place = f"{name}, task {index + 1}"
            try:
                yield _entry_of(source, place, parsed(_Task, value))
            except MalformedError as error:
                source.problems.add(place, f"{error} Its item is left as it was.")


def _entry_of(source: Import, place: str, task: _Task) -> Entry:
    entry = _subject_of(place, task.data)
    given = [each for each in task.annotations or task.completions if not each.was_cancelled]
    predicted = [each for each in task.predictions if isinstance(each, _Answer) and each.result]
    if not (answers := given or predicted):
        raise MalformedError("It has no annotation and no prediction.")
    answer = max(reversed(answers), key=lambda each: (bool(each.ground_truth), each.updated_at or ""))
    if len(answers) > 1:
        taken = "the ground truth" if answer.ground_truth else "the latest"
        source.problems.add(
            place, f"Of its {len(answers)} {'annotations' if given else 'predictions'}, {taken} is taken."
        )
    kind = _TAGS[source.task].lower()
    others = sorted({str(each.get("type")) for each in answer.result} - {kind})
    wanted = [each for each in answer.result if each.get("type") == kind]
    if others and not wanted:
        raise MalformedError(f"It has results of the type {', '.join(others)}, and none of the type {kind}.")
    if others:
        source.problems.add(place, f"Its results of the type {', '.join(others)} are left out.")
    for each in wanted:
        entry.findings += _findings(place, source.task, parsed(_Region, each), None if given else answer)
    return entry


def _subject_of(place: str, data: dict[str, Any]) -> Entry:
    """A project names its keys as it likes, so a lone one may be a file or a text."""
    texts = {key: value for key, value in data.items() if isinstance(value, str)}
    lone = next(iter(texts.values())) if len(texts) == 1 else None
    address = next((texts[key] for key in _FILE_KEYS if key in texts), None if "text" in texts else lone)
    row = data.get("row") if type(data.get("row")) is int else None
    entry = Entry(place, _paths_in(address) if address else [], row, texts.get("text", lone))
    if not (entry.names or entry.text or entry.row):
        raise MalformedError(f"Its `data` has none of the keys text, row, {', '.join(_FILE_KEYS)}.")
    return entry


def _paths_in(address: str) -> list[str]:
    try:
        parts = urlsplit(address)
    except ValueError:
        return [address]
    if uploaded := _UPLOADED.fullmatch(parts.path):
        return [posixpath.basename(unquote(uploaded[1]))]
    return [address, *parse_qs(parts.query).get("d", ()), unquote(parts.path)]


def _findings(place: str, task: Task, region: _Region, prediction: _Answer | None) -> Iterator[Finding]:
    box = span = quote = None
    if task == "boxes":
        rectangle = parsed(_Rectangle, region.value)
        if (rectangle.rotation or 0) % 360 or (region.image_rotation or 0) % 360:
            raise MalformedError("It has a turned box, and only upright ones are taken.")
        box = [each / 100 for each in (rectangle.x, rectangle.y, rectangle.width, rectangle.height)]
    if task == "spans":
        stretch = parsed(_Span, region.value)
        span, quote = [stretch.start, stretch.end], stretch.text
    labels = parsed(_Labels, {"labels": region.value.get(_TAGS[task].lower())}).labels
    if not labels and task != "classes":
        raise MalformedError("One of its regions has no label.")
    if prediction:
        score = prediction.score if region.score is None else region.score
        usual = StatedMark(source="model", model=(prediction.model_version or "")[:200], score=score)
    else:
        usual = StatedMark(source="confirmed", score=region.score) if region.origin == "prediction" else StatedMark()
    marks = region.cubeyard if len(region.cubeyard) == len(labels) else [usual] * len(labels)
    for label, stated in zip(labels, marks, strict=True):
        mark = stated.as_mark()
        if not prediction and mark["source"] == "model":  # a person has submitted it there since it was exported
            mark["source"] = "confirmed"
        yield Finding(place, label, mark, box, is_relative=True, span=span, quote=quote)
