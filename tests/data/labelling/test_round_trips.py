"""Whatever a labelling project holds, importing its export into an empty one gives the same."""

import csv
import io
import json
import shutil
from contextlib import closing
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import yaml
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from sqlalchemy import select

from cubeyard.tables.options import ReadOptions
from myapp.home import open_home
from myapp.labelling.checking import fitted
from myapp.labelling.findings import annotation_of
from myapp.labelling.formats.choosing import FORMAT_MODULES
from myapp.labelling.formats.shapes import Export, Import, Labelled
from myapp.labelling.inputs import FORMATS
from myapp.labelling.labels import ids_by_name
from myapp.labelling.matching import Matcher
from myapp.labelling.models import Item, LabellingProject
from myapp.labelling.storing import change_item, suggest
from myapp.settings import Settings
from tests.data.labelling.workbench import Workbench, png

IMAGES = {
    "=cmd(1).png": png(640, 427),
    "a.png": png(13, 4099),
    "a.bmp": png(7, 7),
    "images/a.png": png(20, 10),
    "猫/images/b c.png": png(1000, 1000),
    "classes.png": png(30, 30),
}
TEXTS = ["=SUM(A1)", "'=quoted", " 😀 two\r\nlines\\n ", "same", "same", '"007";NA', "@ana -1"]
DATASETS = {
    "image": IMAGES,
    "audio": {"+a.wav": b"RIFF", "b.mp3": b"ID3"},
    "text": {f"-{number}x.txt": text for number, text in enumerate(TEXTS)},
    "table": {"texts.jsonl": "".join(json.dumps({"text": each}) + "\n" for each in TEXTS)},
}
KINDS = [("boxes", "image"), ("classes", "image"), ("classes", "audio"), ("classes", "table")]
KINDS += [("spans", "text"), ("spans", "table")]
AWKWARD = ["=1+1", "'=1+1", "''+x", "'", "@a", "-1", "＝x", "007", "NA", "no", "1,5", 'a";=b', "<&>", "a: b", "null"]
NAMES = st.sampled_from(AWKWARD) | st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=5)
OF_A_MODEL = {"service": st.just("=spotter"), "model": st.just("net@2"), "score": st.sampled_from([0.0, 0.125, 1.0])}
MARKS = st.sampled_from(["person", "imported"]).map(lambda source: {"source": source}) | st.fixed_dictionaries(
    {"source": st.just("confirmed"), **OF_A_MODEL}
)
STEMS = st.sampled_from(AWKWARD) | st.text("=-'% #?a猫", min_size=1, max_size=4)
SEEDED = settings(
    deadline=None, derandomize=True, database=None, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
)
_numbers = count()


@pytest.fixture(scope="module")
def bench(tmp_path_factory, migrated_database):
    shutil.copytree(migrated_database, (home := tmp_path_factory.mktemp("round-trips") / "home") / "database")
    with closing(open_home(Settings(home=home))) as installation:
        bench = Workbench(installation)
        for name, files in DATASETS.items():
            bench.dataset(files, name)
        yield bench


def annotations_for(draw, labelling, item, marks):
    def stretch(length):
        start = draw(st.integers(0, length - 1))
        return start, draw(st.integers(start + 1, length))

    found = []
    is_single = labelling.task == "classes" and not labelling.several
    for _ in range(1 if is_single else draw(st.integers(0, 3))):
        each = {"label": draw(st.sampled_from(labelling.labels))["id"], **draw(marks)}
        if labelling.task == "boxes":
            (left, right), (top, bottom) = stretch(item.width * 100), stretch(item.height * 100)
            each["box"] = [left / 100, top / 100, (right - left) / 100, (bottom - top) / 100]
        if labelling.task == "spans":
            each["span"] = list(stretch(len(item.text)))
        found.append(each)
    return fitted(labelling, item, found)


def fill(bench, name, draw):
    with bench.database.write() as session:
        labelling = session.scalars(select(LabellingProject).filter_by(name=name)).one()
        for index, item in enumerate(session.scalars(select(Item).filter_by(labelling_id=labelling.id)).all()):
            who = draw(st.sampled_from(["person", "model", "nobody"])) if index else "person"
            if who == "person":
                change_item(item, "labelled", annotations_for(draw, labelling, item, MARKS))
            if who == "model":
                marks = st.fixed_dictionaries({"source": st.just("model"), **OF_A_MODEL})
                suggest(item, annotations_for(draw, labelling, item, marks))


@pytest.mark.parametrize(("task", "dataset"), KINDS)
@settings(SEEDED, max_examples=3)
@given(labels=st.lists(NAMES, min_size=1, max_size=5, unique=True), several=st.booleans(), data=st.data())
def test_an_export_imports_as_it_was_with_its_marks(bench, task, dataset, labels, several, data):
    original = bench.labelling(task, dataset, labels, name := f"original-{next(_numbers)}", several=several)
    fill(bench, name, data.draw)
    for format in FORMATS[task]:
        exported = original.export(format, include="all")["dataset"]
        copy = bench.labelling(task, dataset, [], f"{name}-{format}", several=several)
        result = bench.operate(f"{copy.path}/imports", format=format, dataset=exported)
        assert (result["problems"], copy.said()) == ([], original.said()), format


@pytest.mark.parametrize(("task", "format"), [(task, each) for task in FORMATS for each in FORMATS[task]])
@settings(SEEDED, max_examples=40)
@given(names=st.lists(NAMES, min_size=1, max_size=4, unique=True), data=st.data())
def test_each_format_reads_what_it_wrote_of_any_items(task, format, names, data):
    """Without a database, and so with many more examples."""
    labels = {id: {"id": id, "name": name, "colour": "#000000", "key": None} for id, name in enumerate(names, 5)}
    labelling = LabellingProject(task=task, several=True, labels=list(labels.values()))
    sides, texts = (
        st.integers(1, 20_000),
        st.text("=+'\",; \t\r\n\\na1é猫😀", min_size=1, max_size=12).filter(str.strip),
    )
    items = {}
    for number, stem in enumerate(data.draw(st.lists(STEMS, min_size=1, max_size=3, unique=True)), 1):
        own = {"width": data.draw(sides), "height": data.draw(sides)} if task == "boxes" else {"text": data.draw(texts)}
        items[number] = item = Item(number=number, path=f"{stem}.x", **own)
        item.annotations = annotations_for(data.draw, labelling, item, MARKS)

    with TemporaryDirectory() as scratch:
        (folder := Path(scratch, "export")).mkdir()
        rows = (Labelled(*(getattr(each, name) for name in Labelled._fields)) for each in items.values())
        module, medium = FORMAT_MODULES[format], "image" if task == "boxes" else "text"
        module.write(Export("any", task, medium, True, False, labels, rows, folder))
        files = {
            str(each.relative_to(folder)): each for each in folder.rglob("*") if each.name.endswith(module.SUFFIXES)
        }
        entries = list(module.read(source := Import(task, files, ReadOptions())))

    matcher = Matcher([(each.number, each.path, each.text) for each in items.values()], by_stem=format == "yolo")
    assert (source.problems.named, len(entries)) == ([], len(items))
    for entry in entries:
        (item,) = map(items.get, matcher.numbers_of(entry))
        found = [annotation_of(each, item, ids_by_name(labelling)) for each in entry.findings]
        assert fitted(labelling, item, found) == item.annotations


@pytest.mark.parametrize("dataset", ["image", "text", "table"])
def test_no_cell_of_a_csv_is_a_formula_and_its_labels_come_back(bench, dataset):
    original = bench.labelling("classes", dataset, AWKWARD, f"formulas-{dataset}", several=True)
    for item in original.get("/items")["items"]:
        original.label(item["number"], *range(1, len(AWKWARD) + 1))

    content = bench.file(original.export("csv")["dataset"], "annotations.csv")
    cells = {cell for row in csv.reader(io.StringIO(content.decode("utf-8-sig"))) for cell in row}
    assert {"'=1+1", "''=1+1", "'@a", "'＝x"} < cells
    assert {cell for cell in cells if cell.lstrip().startswith(tuple("=+-@＝"))} == {"-1"}
    copy = bench.labelling("classes", dataset, [], f"formulas-{dataset}-copy", several=True)
    copy.take("csv", {"labels.csv": content})
    assert copy.said() == original.said()


def test_exports_are_what_other_tools_expect_and_share_the_images(bench):
    pets = bench.labelling("boxes", "image", name="expected")
    pets.label(1, {"label": 2, "box": [64, 42.7, 320, 213.5]})
    image, mark = "=cmd(1).png", {"source": "person"}

    coco = pets.export("coco")["dataset"]
    document = json.loads(bench.file(coco, "annotations.json"))
    assert document["images"] == [{"id": 1, "file_name": image, "width": 640, "height": 427}]
    assert [(each["id"], each["name"]) for each in document["categories"]] == [(1, "cat"), (2, "dog")]
    box = {"bbox": [64, 42.7, 320, 213.5], "area": 68320, "segmentation": [], "iscrowd": 0}
    assert document["annotations"] == [{"id": 1, "image_id": 1, "category_id": 2, **box, "cubeyard": mark}]
    version = bench.version(coco)
    assert (version["file_count"], version["size"] - version["new_size"]) == (2, len(IMAGES[image]))
    assert (version["origin"]["labelling_project"], version["origin"]["datasets"]) == ("expected", ["image@1"])

    yolo = pets.export("yolo")["dataset"]
    assert bench.file(yolo, "labels/=cmd(1).txt") == b"1 0.35000000 0.35000000 0.50000000 0.50000000\n"
    assert bench.file(yolo, f"images/{image}") == IMAGES[image]
    assert yaml.safe_load(bench.file(yolo, "data.yaml"))["names"] == ["cat", "dog"]

    (task,) = json.loads(bench.file(pets.export("label-studio")["dataset"], "tasks.json"))
    (region,) = task["annotations"][0]["result"]
    assert (task["data"], region["type"], region["original_width"]) == ({"image": image}, "rectanglelabels", 640)
    assert [region["value"][name] for name in ("x", "y", "width", "height")] == pytest.approx([10, 10, 50, 50])


def test_an_export_holds_only_what_was_asked_for_and_that_of_a_table_is_a_table(bench):
    notes = bench.labelling("classes", "table", ["007", "NA"], "chosen")
    assert "No item of chosen is labelled yet" in notes.export("csv", phase="Failed")["message"]
    assert "coco holds no classes" in bench.refusal("POST", f"{notes.path}/exports", json={"format": "coco"})["message"]
    notes.take("csv", {"model.csv": "row,label,score\n1,007,0.5\n"})
    for number in (4, 5, 6):
        notes.label(number, number % 2 + 1)
    notes.review(4)
    notes.review(6, "return", comment="No.")

    results = [notes.export("csv", include=each) for each in ("accepted", "done", "all")]
    assert [(each["items"], each["prelabelled"]) for each in results] == [(1, 0), (2, 0), (3, 1)]
    assert [row[:4] for row in bench.version(results[1]["dataset"])["rows"]] == [
        [4, "same", "007", "person"],
        [5, "same", "NA", "person"],
    ]
