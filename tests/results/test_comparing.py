import csv
import io

from myapp.results.comparing import align
from myapp.runs.views import MetricView
from tests.api.conftest import finished, submit
from tests.results.samples import metrics_file, trial

LONG = 3544790567247868102


def rows_of(response):
    assert response.content.startswith(b"\xef\xbb\xbf"), response.text
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"), newline="")))


def test_runs_are_compared_and_exported(api, own, new_user):
    trials = [
        trial({"same": "0148", "note": "=1+1"}, metrics_file(loss=-7.5e-05, seed=LONG, rows=1)),
        trial(
            {"same": "0148", "note": '训练,"\n', "seed": str(LONG)}, metrics_file(loss="nan", seed=LONG + 1, rows=1.0)
        ),
    ]
    runs = [submit(api, each, project=own, experiment="@home") for each in trials]
    ids = [finished(api, run)["id"] for run in runs]

    compared = api.get("/comparison", params={"run": [*ids, ids[0]]}).json()
    assert [run["id"] for run in compared["runs"]] == ids
    assert [(row["name"], row["values"], row["differs"]) for row in compared["parameters"]] == [
        ("same", ["0148", "0148"], False),
        ("note", ["=1+1", '训练,"\n'], True),
        ("seed", [None, str(LONG)], True),
    ]
    assert [(row["name"], row["differs"]) for row in compared["metrics"]] == [
        ("loss", True),
        ("seed", True),
        ("rows", False),
    ]
    assert [each["value"] for each in compared["metrics"][0]["values"]] == [-7.5e-05, None]
    (task,) = compared["tasks"]
    assert all(0 <= part <= whole for part, whole in zip(task["seconds"], compared["seconds"], strict=True))

    first, second = rows_of(api.get("/comparison.csv", params={"run": ids}))
    assert (first["experiment"], first["parameter:note"], first["metric:loss"]) == ("'@home", "'=1+1", "-7.5e-05")
    assert (second["parameter:note"], second["parameter:same"], second["parameter:seed"]) == (
        '训练,"\n',
        "'0148",
        f"'{LONG}",
    )
    assert rows_of(api.get("/runs.csv", params={"project": own})) == [second, first]

    outsider = new_user().api
    assert outsider.get("/comparison", params={"run": ids}).status_code == 404
    assert rows_of(outsider.get("/runs.csv")) == []
    assert api.get("/comparison", params={"run": ids * 11}).status_code == 400


def test_metrics_line_up_by_name_unless_a_run_repeats_it():
    def metric(task, name):
        return MetricView(node_id=task, task=task, name=name, value=1, text="1", format="RAW")

    one = [metric("forest", "auc"), metric("train", "loss"), metric("test", "loss")]
    other = [metric("boost", "auc"), metric("test", "loss")]
    assert {key[:2]: list(row) for key, row in align([one, other]).items()} == {
        ("auc", None): [0, 1],
        ("loss", "train"): [0],
        ("loss", "test"): [0, 1],
    }
