"""COCO's format for object detection."""

import json
import posixpath
from collections.abc import Iterator
from itertools import count
from tempfile import TemporaryFile
from typing import Annotated, Any

from pydantic import Field, FiniteFloat

from myapp.errors import InvalidInputError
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

FILE = "annotations.json"
SUFFIXES = (".json",)


class _Image(Part):
    id: str
    file_name: str
    width: FiniteFloat | None = None
    height: FiniteFloat | None = None


class _Category(Part):
    id: str
    name: Name


class _Owned(Part):
    image_id: str


class _Annotation(Part):
    category_id: str
    bbox: Annotated[list[FiniteFloat], Field(min_length=4, max_length=4)]
    iscrowd: bool | None = None
    score: FiniteFloat | None = None
    cubeyard: StatedMark | None = None


def write(export: Export) -> None:
    categories = [{"id": id, "name": each["name"], "supercategory": ""} for id, each in export.labels.items()]
    with (export.folder / FILE).open("w") as file, TemporaryFile("w+", dir=export.folder.parent) as boxes:

        def images(ids: Iterator[int]) -> Iterator[object]:
            for item in export.items:
                boxes.writelines(f"{json.dumps(each)}\n" for each in _annotations_of(item, ids))
                yield {"id": item.number, "file_name": item.path, "width": item.width, "height": item.height}

        file.write(f'{{"info": {json.dumps({"description": export.name})},\n"licenses": [],\n"categories": ')
        write_list(file, categories)
        file.write(',\n"images": ')
        write_list(file, images(count(1)))  # COCO's evaluation takes the id 0 for "no match"
        file.write(',\n"annotations": ')
        boxes.seek(0)
        write_list(file, map(json.loads, boxes))
        file.write("}\n")


def _annotations_of(item: Labelled, ids: Iterator[int]) -> Iterator[object]:
    for each in item.annotations:
        shape = {"bbox": each["box"], "area": round(each["box"][2] * each["box"][3], 4), "segmentation": []}
        whose = {"id": next(ids), "image_id": item.number, "category_id": each["label"]}
        yield {**whose, **shape, "iscrowd": 0, MARK_KEY: mark_of(each)}


def read(source: Import) -> Iterator[Entry]:
    for name, path in source.files.items():
        document = read_json(name, path)
        lists = ("images", "categories", "annotations")
        if not isinstance(document, dict) or not all(isinstance(document.get(each), list) for each in lists):
            raise InvalidInputError(
                f"{name} is no COCO file, which has the lists `images`, `categories` and `annotations`. "
                "Choose another format, or name the right file as `path`."
            )
        entries, labels = _images(source, name, document["images"]), _categories(source, name, document["categories"])
        for index, value in enumerate(document["annotations"]):
            _add(source, f"{name}, annotations[{index}]", value, entries, labels)
        yield from entries.values()


def _images(source: Import, name: str, values: list[Any]) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    for index, value in enumerate(values):
        place = f"{name}, images[{index}]"
        try:
            image = parsed(_Image, value)
        except MalformedError as error:
            source.problems.add(place, str(error))
            continue
        if image.id in entries:
            source.spoil(entries[image.id], place, f"Two images have the id {image.id}.")
            continue
        size = (image.width, image.height) if image.width and image.height else None
        beside = posixpath.join(posixpath.dirname(name), image.file_name)
        entries[image.id] = Entry(place, [beside, image.file_name], size=size)
    return entries


def _categories(source: Import, name: str, values: list[Any]) -> dict[str, str]:
    labels: dict[str, str] = {}
    for index, value in enumerate(values):
        try:
            category = parsed(_Category, value)
        except MalformedError as error:
            source.problems.add(f"{name}, categories[{index}]", str(error))
            continue
        if labels.setdefault(category.id, category.name) != category.name:
            raise InvalidInputError(f"{name} has two categories with the id {category.id}. Give each its own.")
    source.labels += labels.values()
    return labels


def _add(source: Import, place: str, value: object, entries: dict[str, Entry], labels: dict[str, str]) -> None:
    entry = None
    try:
        if (entry := entries.get(image_id := parsed(_Owned, value).image_id)) is None:
            raise MalformedError(f"No image has the id {image_id}.")
        annotation = parsed(_Annotation, value)
        if annotation.category_id not in labels:
            raise MalformedError(f"No category has the id {annotation.category_id}.")
    except MalformedError as error:
        if entry:
            source.spoil(entry, place, str(error))
        else:
            source.problems.add(place, str(error))
        return
    if annotation.iscrowd:
        source.problems.add(place, "It stands for a crowd, and is taken as an ordinary box.")
    mark = (annotation.cubeyard or StatedMark(score=annotation.score)).as_mark()
    entry.findings.append(Finding(place, labels[annotation.category_id], mark, box=annotation.bbox))
