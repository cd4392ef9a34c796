"""Files as other tools write them. Nothing is dropped without a word, and no item is taken in part."""

import pytest

from myapp.data.operations import leasing
from myapp.data.operations.performing import perform_pending
from tests.data.labelling.workbench import png

IMAGES = {"train/a.png": png(), "train/b.png": png(), "val/a.png": png(), "val/猫 c.png": png()}


@pytest.fixture
def pets(bench):
    return bench.labelling("boxes", IMAGES)


def box(label, values, source="imported", **mark):
    return {"label": label, "box": values, "source": source, **mark}


def assert_problems(result, *expected):
    """Each is a place, and a part of its message."""
    assert sorted(each["place"] for each in result["problems"]) == sorted(place for place, _ in expected), result
    for place, part in expected:
        assert any(each["place"] == place and part in each["message"] for each in result["problems"]), result


def test_coco_is_matched_by_the_ends_of_paths_and_each_fault_has_its_place(pets):
    names = ["C:\\data\\train\\a.png", "b.png", "a.png", "test/b.png", "val/a.png", "猫 c.png"]
    images = [{"id": id, "file_name": name, "width": 200, "height": 100} for id, name in enumerate(names)]
    images[4] |= {"width": 100, "height": 200}
    annotations = [
        {"image_id": 0, "category_id": "7", "bbox": [190, 0, 30, 10]},
        {"image_id": 1, "category_id": 7, "bbox": [1, 2, 3, 4]},
        {"image_id": 1, "category_id": 7, "bbox": [1, 2, 3]},
        {"image_id": 99, "category_id": 7, "bbox": [1, 2, 3, 4]},
        {"image_id": 5, "category_id": 7, "bbox": [1, 2, 3, 4], "score": 0.75},
    ]
    result = pets.take(
        "coco", {"x.json": {"images": images, "annotations": annotations, "categories": [{"id": 7, "name": "fox"}]}}
    )

    assert pets.said() == {
        "train/a.png": ("labelled", [box("fox", [190, 0, 10, 10])]),
        "val/猫 c.png": ("open", [box("fox", [1, 2, 3, 4], "model", score=0.75)]),
    }
    assert (result["items"], result["labels_added"]) == (2, ["fox"])
    assert_problems(
        result,
        ("x.json, annotations[0]", "by 20 pixels"),
        ("x.json, annotations[2]", "`bbox`"),
        ("x.json, annotations[3]", "No image has the id 99"),
        ("x.json, images[2]", "fits 2 items"),
        ("x.json, images[3]", "No item is the file 'test/b.png'"),
        ("x.json, images[4]", "200 by 100 pixels, and not 100 by 200"),
    )


def test_yolo_takes_its_names_as_text_and_an_empty_file_as_an_image_without_objects(pets):
    files = {
        "set/data.yaml": "names:\n  0: no\n  1: 007\n",
        "set/train.txt": "images/train/a.png\n",
        "set/labels/train/a.txt": "\ufeff1 0.5 0.5 0.1 0.2\r\n\r\n0\t0,25 0,5 0,1 0,2\r\n",
        "set/labels/train/b.txt": "",
        "set/labels/val/a.txt": "0 0.5 0.5 0.1 0.2\n2 0.5 0.5 0.1 0.2\n0 50 50 10 10\n0 .1 .1 .2 .1 .2 .2\ncat",
    }
    result = pets.take("yolo", files)

    assert pets.said() == {
        "train/a.png": ("labelled", [box("007", [90, 40, 20, 20]), box("no", [40, 40, 20, 20])]),
        "train/b.png": ("labelled", []),
    }
    causes = ["No class has the number 2", "not pixels", "polygon", "five numbers"]
    assert_problems(result, *((f"set/labels/val/a.txt, line {line}", each) for line, each in enumerate(causes, 2)))


def region(**value):
    value = {"x": 10, "y": 10, "width": 50, "height": 50, "rectanglelabels": ["cat"]} | value
    return {"type": "rectanglelabels", "value": value}


def test_label_studios_addresses_annotators_and_predictions(pets):
    answers = [{"result": [region()], "ground_truth": True}, {"result": []}, {"was_cancelled": True}]
    prediction = {"model_version": "v3", "score": 0.5, "result": [region()]}
    tasks = [
        {"data": {"image": "/data/local-files/?d=pets/train/a.png"}, "annotations": answers, "predictions": [4]},
        {"data": {"photo": "/data/upload/3/0a1b2c3d-b.png"}, "predictions": [prediction]},
        {"data": {"image": "s3://bucket/val/a.png"}, "annotations": [{"result": [region(rotation=30)]}]},
        {
            "data": {"image": "https://host/val/%E7%8C%AB%20c.png?x=1"},
            "annotations": [{"result": [region() | {"origin": "prediction"}]}],
        },
    ]
    result = pets.take("label-studio", {"tasks.json": tasks})

    assert pets.said() == {
        "train/a.png": ("labelled", [box("cat", [20, 10, 100, 50])]),
        "train/b.png": ("open", [box("cat", [20, 10, 100, 50], "model", model="v3", score=0.5)]),
        "val/猫 c.png": ("labelled", [box("cat", [20, 10, 100, 50], "confirmed")]),
    }
    assert_problems(result, ("tasks.json, task 1", "the ground truth is taken"), ("tasks.json, task 3", "turned box"))


def test_spans_that_a_browser_counted_are_found_by_their_text(bench):
    texts = {"a.txt": "😀😀 Ana", "b.txt": "Hi\r\n\r\nBo there", "c.txt": "Only Cy"}
    names = bench.labelling("spans", texts, ["name"])

    def task(text, start, end, quote):
        value = {"start": start, "end": end, "text": quote, "labels": ["name"]}
        return {"data": {"text": text}, "annotations": [{"result": [{"type": "labels", "value": value}]}]}

    tasks = [task("😀😀 Ana", 5, 8, "Ana"), task("Hi\n\nBo there", 4, 6, "Bo"), task("Only Cy", 0, 2, "Cy")]
    result = names.take("label-studio", {"t.json": tasks})

    assert {path: said[0]["span"] for path, (_, said) in names.said().items()} == {"a.txt": [3, 6], "b.txt": [6, 8]}
    assert_problems(result, ("t.json, task 3", "covers 'On', and not 'Cy'"))


@pytest.mark.parametrize("encoding", ["utf-16", "gbk"])
def test_a_csv_as_a_spreadsheet_saves_it(pets, encoding):
    lines = [
        "宠物照片的标注结果",
        "",
        "File Name;Class;xmin;ymin;xmax;ymax",
        "val/猫 c.png;小狗;1,5;2;11,5;12",
        "train/a.png;cat;1;2;3;4",
        "train/a.png;cat;1;2;wide;4",
    ]
    result = pets.take("csv", {"x.csv": "\r\n".join(lines).encode(encoding)})

    assert pets.said() == {"val/猫 c.png": ("labelled", [box("小狗", [1.5, 2, 10, 10])])}
    assert_problems(result, ("x.csv, line 6", "Its `xmax` is 'wide'"))


def test_a_doubtful_number_or_a_broken_row_stops_the_import_with_its_choices(pets):
    table = {"x.csv": "file;label;x;y;width;height\nb.png;cat;1,250;0;10;10\n"}
    failure = pets.take("csv", table, "Failed")
    assert "line 2" in failure["message"]
    pets.take("csv", table, options=failure["choices"][1]["options"])
    assert pets.said()["train/b.png"][1][0]["box"][0] == 1.25

    table = {"x.csv": "file,label,x,y,width,height\nb.png,cat,1,0,10,10\nval/a.png,cat,1,0,10,10\nb.png,cat,1\n"}
    failure = pets.take("csv", table, "Failed")
    assert failure["details"]["line"] == 4
    assert_problems(pets.take("csv", table, options=failure["choices"][0]["options"]), ("x.csv, line 4", "cells"))


def test_peoples_labels_stay_unless_told_and_always_against_a_models(bench):
    notes = bench.labelling("classes", {"a.txt": "one", "b.txt": "two", "c.txt": "three"})
    notes.label(1, 1)
    table = {"x.csv": "text,label\none,dog\ntwo,fox\nthree,dog\nfour,dog\n"}

    result = notes.take("csv", table, add_labels=False)
    assert (result["items"], result["kept"]) == (1, 1)
    assert_problems(result, ("x.csv, line 3", "no label 'fox'"), ("x.csv, line 5", "No item has the text 'four'"))
    assert notes.take("csv", {"x.csv": "file,label,score\na.txt,dog,0.9\n"}, overwrite=True)["kept"] == 1
    assert notes.said()["a.txt"][1] == [{"label": "cat", "source": "person"}]

    notes.review(3)
    notes.take("csv", table, overwrite=True)
    assert [(state, said[0]["label"]) for state, said in notes.said().values()] == [
        ("labelled", "dog"),
        ("labelled", "fox"),
        ("accepted", "dog"),
    ]
    assert notes.label(1, 1, revision=1, status=409)["code"] == "outdated"


def test_files_that_are_something_else_are_refused_with_the_cause(pets):
    for format, files, cause in [
        ("coco", {"x.json": '{"images": [\n}'}, "x.json is not valid JSON at line 2, column 1"),
        ("coco", {"x.json": "[" * 100_000}, "nested too deeply"),
        ("coco", {"x.json": [{"image_id": 1}]}, "is no COCO file"),
        ("coco", {"x.json": png()}, "x.json is no text"),
        ("coco", {"a.png": png(), "b.png": png()}, "has no file that ends in .json"),
        ("label-studio", {"x.json": [{"image": "a.png", "label": []}]}, "not JSON-MIN"),
        ("yolo", {"b.txt": "0 .5 .5 .1 .1"}, "Nothing names the classes"),
        ("yolo", {"z.txt": "0 .5 .5 .1 .1", "classes.txt": "cat"}, "No labels could be taken. z.txt: No item is"),
        ("yolo", {"b.txt": "", "classes.txt": "cat", "sources.json": "[]"}, "not as an export wrote it"),
        ("csv", {"x.csv": "file,kind\nb.png,cat\n"}, "no column `label`"),
    ]:
        assert cause in pets.take(format, files, "Failed")["message"]
    assert (pets.said(), len(pets.get()["labels"])) == ({}, 2)


def test_an_import_that_is_stopped_just_before_its_end_still_has_its_upload(bench, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    pets = bench.labelling("classes", IMAGES)
    with monkeypatch.context() as patch:
        patch.setattr(leasing, "succeed", stop)
        with pytest.raises(KeyboardInterrupt):
            pets.take("csv", {"labels.csv": "path,label\ntrain/b.png,cat\n"})
    assert [each.phase for each in perform_pending(bench.installation)] == ["Succeeded"]
