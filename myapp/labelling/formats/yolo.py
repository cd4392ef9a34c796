"""YOLO's format, laid out as Ultralytics reads it: a text file for each image, with a line for each box."""

import json
import math
import posixpath
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import yaml
from pydantic import Field

from myapp.errors import InvalidInputError
from myapp.labelling.formats.documents import MalformedError, Part, StatedMark, mark_of, parsed, read_json, read_text
from myapp.labelling.formats.shapes import Entry, Export, Finding, Import, Labelled

FILE = "data.yaml"
MARKS_FILE = "sources.json"
"""Trainers refuse a sixth column, so this says whose each line is, and which item's each file."""
SUFFIXES = (".txt", ".yaml", ".yml", ".names", MARKS_FILE)
_NAME_LISTS = ("classes.txt", "labels.txt", "predefined_classes.txt")
_IMAGE_LISTS = ("train.txt", "val.txt", "valid.txt", "test.txt")


class _LineMark(StatedMark):
    line: str


class _Marks(Part):
    item: str | None = None
    lines: list[_LineMark] = Field(default=[])


def write(export: Export) -> None:
    classes = {id: index for index, id in enumerate(export.labels)}
    names = [each["name"] for each in export.labels.values()]
    described = {"train": "images", "val": "images", "nc": len(names), "names": names}
    (export.folder / FILE).write_text(yaml.safe_dump(described, allow_unicode=True, sort_keys=False), "utf-8")
    taken: set[str] = set()
    with (export.folder / MARKS_FILE).open("w") as marks:
        marks.write("{")
        for item in export.items:
            assert item.path is not None
            export.moved[item.path], name = _free_paths(item.path, taken)
            lines = [f"{classes[each['label']]} {_fractions(each['box'], item)}" for each in item.annotations]
            (export.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (export.folder / name).write_text("".join(f"{line}\n" for line in lines))
            whose = [{"line": line, **mark_of(each)} for line, each in zip(lines, item.annotations, strict=True)]
            marks.write(
                f"{',' * (len(taken) > 1)}\n{json.dumps(name)}: {json.dumps({'item': item.path, 'lines': whose})}"
            )
        marks.write("\n}\n")


def _free_paths(path: str, taken: set[str]) -> tuple[str, str]:
    """An image's and its labels'. `a.jpg` and `a.png` would share a file, so the second gets another name."""
    stem, suffix = posixpath.splitext("/images/" + path.removeprefix("images/"))
    for number in count(1):
        image = stem if number == 1 else f"{stem}-{number}"
        if (labels := "/labels/".join(image.rsplit("/images/", 1))[1:] + ".txt") not in taken:
            break
    taken.add(labels)
    return image[1:] + suffix, labels


def _fractions(box: list[float], item: Labelled) -> str:
    x, y, width, height = box
    sides = (item.width or 1, item.height or 1) * 2
    values = (x + width / 2, y + height / 2, width, height)
    return " ".join(f"{value / side:.8f}" for value, side in zip(values, sides, strict=True))


def read(source: Import) -> Iterator[Entry]:
    source.labels += (labels := _class_names(source)).values()
    marks = _marks(source)
    for name, path in source.files.items():
        base = posixpath.basename(name).lower()
        if not base.endswith(".txt") or (name not in marks and (base in _NAME_LISTS or base.startswith("readme"))):
            continue
        known = marks.get(name) or _Marks()
        entry = Entry(name, [known.item, name] if known.item else [name])
        try:
            lines = read_text(name, path).splitlines()
        except InvalidInputError as error:
            source.problems.add(name, str(error))
            continue
        if base in _IMAGE_LISTS and lines and not lines[0].split(" ")[0].isdecimal():
            continue
        stated = {each.line: each for each in known.lines}
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    entry.findings.append(_finding(f"{name}, line {number}", line, labels, stated.get(line.strip())))
            except MalformedError as error:
                source.spoil(entry, f"{name}, line {number}", str(error))
        yield entry


def _finding(place: str, line: str, labels: dict[int, str], stated: StatedMark | None) -> Finding:
    try:
        numbers = [float(each.replace(",", ".")) for each in line.split()]  # tools write the system's decimal mark
    except ValueError:
        numbers = []
    if len(numbers) > 6:
        raise MalformedError("It is a polygon, a turned box or a pose, and only upright boxes are taken.")
    if len(numbers) < 5 or not all(map(math.isfinite, numbers)):
        raise MalformedError("It must have five numbers: a class, the centre's x and y, a width and a height.")
    index, x, y, width, height, *score = numbers
    if index not in labels:
        raise MalformedError(f"No class has the number {index:g}. There are {len(labels)}, counted from 0.")
    if max(x, y, width, height) > 1.01:  # what Ultralytics tolerates
        raise MalformedError("Its numbers must be fractions of the image, from 0 to 1, and not pixels.")
    mark = (stated or StatedMark(score=score[0] if score else None)).as_mark()
    return Finding(place, labels[int(index)], mark, [x - width / 2, y - height / 2, width, height], is_relative=True)


def _class_names(source: Import) -> dict[int, str]:
    """From the files nearest to the top. Darknet's and labelImg's lists have a name on each line."""
    by_depth = sorted(source.files.items(), key=lambda each: each[0].count("/"))
    for name, path in by_depth:
        if name.lower().endswith((".yaml", ".yml")) and (labels := _names_in_yaml(name, path)):
            return labels
    for name, path in by_depth:
        if name.lower().endswith(".names") or posixpath.basename(name).lower() in _NAME_LISTS:
            return dict(enumerate(line.strip() for line in read_text(name, path).splitlines() if line.strip()))
    raise InvalidInputError(
        "Nothing names the classes. Put data.yaml, classes.txt or obj.names beside the labels, and import the folder."
    )


def _names_in_yaml(name: str, path: Path) -> dict[int, str]:
    try:
        document = yaml.load(read_text(name, path), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InvalidInputError(f"{name} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(document, dict) or not (names := document.get("names")):
        return {}
    pairs = list(names.items() if isinstance(names, dict) else enumerate(names))
    if isinstance(names, str) or not all(str(key).isdecimal() and isinstance(each, str) for key, each in pairs):
        raise InvalidInputError(f"`names` in {name} must be a list of names, or give a name for each number.")
    return {int(key): each.strip() for key, each in pairs}


def _marks(source: Import) -> dict[str, _Marks]:
    """Losing these would pass a model's labels off as anyone's, so a damaged file stops the import."""
    marks = {}
    for name, path in source.files.items():
        if posixpath.basename(name) == MARKS_FILE:
            try:
                for file, each in read_json(name, path).items():
                    marks[posixpath.join(posixpath.dirname(name), file)] = parsed(_Marks, each)
            except (MalformedError, AttributeError):
                raise InvalidInputError(f"{name} is not as an export wrote it. Restore it, or remove it.") from None
    return marks
