"""The client, the commands and the job templates, with models that are really deployed."""

import json
import sys

import joblib
import numpy as np
import pytest
from onnx import TensorProto, helper
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from cubeyard import dsl
from cubeyard.client import ConflictError, OperationFailedError
from tests.data.labelling.workbench import png
from tests.serving.in_pipelines.conftest import client, studio
from tests.serving.samples import onnx_model

__all__ = ["client", "studio"]
NAME_FINDER = """
import json, os, re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

class Finder(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(200, {})

    def do_POST(self):
        text = self.rfile.read(int(self.headers["Content-Length"])).decode()
        found = [(m, "name" if m[0].isalpha() else "number") for m in re.finditer("[A-Z][a-z]+|[0-9]+", text)]
        spans = [{"entity_group": kind, "start": m.start(), "end": m.end(), "score": 0.9} for m, kind in found]
        self.answer(*((400, {"error": "No shouting."}) if text.isupper() else (200, spans)))

    def answer(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Finder).serve_forever()
"""


def folder_of(path, files):
    path.mkdir()
    for name, content in files.items():
        (path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def test_a_classifier_prelabels_and_people_confirm_or_correct_it(client, tmp_path):
    model = make_pipeline(CountVectorizer(), MultinomialNB()).fit(["good fine", "bad awful"], ["pos", "neg"])
    joblib.dump(model, tmp_path / "model.joblib")
    client.models.register("mood", tmp_path / "model.joblib")
    service = client.services.deploy("judge", "mood")
    (table := tmp_path / "reviews.csv").write_text("stars,body\n5,good\n1,bad\n2,awful\n4,fine\n5,so good\n")
    reviews = client.labelling.create("reviews", client.datasets.upload("reviews", table), "classes", ["pos", "poor"])
    reviews.item(1).label("poor")
    unseen = reviews.item(4)

    result = reviews.prelabel(service.wait(300), names={"neg": "poor"})

    assert (result["items"], result["problems"], reviews.counts["done"], reviews.counts["prelabelled"]) == (4, [], 1, 4)
    mark = {"service": "judge", "model": "mood@1", "score": 0.6667}
    second, third = reviews.claim(count=2)
    assert second.annotations == [{"label": "poor", "source": "model", **mark}]
    stale = reviews.item(2)
    second.label(second.annotations)
    third.label("pos")
    unseen.label("pos")
    with pytest.raises(ConflictError):
        stale.label("pos")

    prelabel, export = dsl.job_template("prelabel"), dsl.job_template("export-labels")

    @dsl.pipeline
    def refresh_labels() -> str:
        asked = prelabel(labelling="reviews", service="judge", again=True)
        return export(labelling="reviews", include="all").after(asked).outputs["version"]

    run = client.run(refresh_labels).wait(progress=False, timeout=300)
    exported = client.datasets.version(*run.outputs.values())
    assert exported.origin["run_id"] == run.id
    assert [(row["label"], row["source"], row["model"]) for row in exported.rows] == [
        ("poor", "person", None),
        ("poor", "confirmed", "mood@1"),
        ("pos", "person", None),
        ("pos", "person", None),
        ("pos", "model", "mood@1"),
    ]


def test_a_detector_draws_boxes_and_a_plain_service_marks_spans(client, tmp_path):
    finder = client.services.deploy("finder", command=[sys.executable, "-c", NAME_FINDER])
    nodes = [
        helper.make_node("ReduceMean", ["image"], ["colour"], axes=[0, 2, 3], keepdims=0),
        helper.make_node("Gather", ["colour", "red_and_blue"], ["scores"]),
        helper.make_node("Identity", ["corners"], ["boxes"]),
        helper.make_node("Identity", ["classes"], ["labels"]),
    ]
    outputs = {
        "boxes": (TensorProto.FLOAT, [2, 4]),
        "labels": (TensorProto.INT64, [2]),
        "scores": (TensorProto.FLOAT, [2]),
    }
    constants = {"corners": np.float32([[0, 0, 16, 16], [8, 16, 32, 32]]), "classes": [0, 1], "red_and_blue": [0, 2]}
    image = {"image": (TensorProto.FLOAT, [1, 3, 32, 32])}
    client.models.register("colours", onnx_model(tmp_path / "colours.onnx", nodes, image, outputs, **constants))
    spotter = client.services.deploy("spotter", "colours")
    photos = folder_of(tmp_path / "photos", {f"{each}.png": png(200, 100, each) for each in ("blue", "green", "red")})
    pets = client.labelling.create("pets", client.datasets.upload("photos", photos), "boxes", ["red", "blue"])
    texts = folder_of(tmp_path / "texts", {"a.txt": "😀 Ana is 30", "b.txt": "STOP"})
    names = client.labelling.create("names", client.datasets.upload("texts", texts), "spans", ["name"])

    pets.prelabel(spotter.wait(300))
    assert [[(each["label"], each["box"]) for each in item.annotations] for item in pets.items()] == [
        [("blue", [50, 50, 150, 50])],
        [],
        [("red", [0, 0, 100, 50])],
    ]
    assert pets.prelabel(spotter)["items"] == 0
    document = json.loads(
        (pets.export("coco", include="all").download(tmp_path / "coco") / "annotations.json").read_text()
    )
    mark = {"source": "model", "service": "spotter", "model": "colours@1", "score": 1.0}
    assert ([each["cubeyard"] for each in document["annotations"]], len(document["images"])) == ([mark, mark], 2)

    with pytest.raises(OperationFailedError, match="cannot hold text"):
        names.prelabel(spotter)
    problems = names.prelabel(finder.wait(300))["problems"]
    assert [(each["label"], each["span"]) for each in names.item(1).annotations] == [("name", [2, 5])]
    assert [each["place"] for each in problems] == ["b.txt", "Class number"]
    assert "No shouting." in problems[0]["message"]
    assert "left out once. Map it with `names`, and pre-label with `again`." in problems[1]["message"]
    assert names.prelabel(finder)["problems"] == problems[:1]

    (table := tmp_path / "names.csv").write_text("file,label,start,end\nb.txt,order,0,4\n")
    assert names.import_labels("csv", table)["labels_added"] == ["order"]
    names.rename_label("order", "command").claim("review")[0].accept()
    assert [item.text for item in names.items(state="accepted", label="command")] == ["STOP"]


def test_the_commands_work_on_a_home_without_a_server(bench, cli, tmp_path):
    bench.dataset({"a.png": png(), "b.png": png()})
    (table := tmp_path / "labels.csv").write_text("file;label\na.png;dog\nz.png;dog\n")

    assert "with 2 items" in cli("labelling", "create", "pets", "things", "--label", "cat").stderr
    imported = cli("labelling", "import", "pets", str(table), "--format", "csv").stderr
    assert "labels.csv, line 3: No item is the file 'z.png'." in imported
    assert json.loads(cli("labelling", "export", "pets", "--format", "csv", "--json").stdout)["dataset"] == "pets-csv@1"
    assert ["dog", "1", "1"] in [line.split() for line in cli("labelling", "show", "pets").stdout.splitlines()]
