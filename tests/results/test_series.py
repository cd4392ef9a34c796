"""The points that real tasks log by step."""

import csv
import io
import runpy
import uuid

from cubeyard import dsl
from tests.api.conftest import finished, items, pages, stream, submit
from tests.api.workflows import shell, steps, workflow
from tests.harness import eventually
from tests.results.samples import metrics_file, reporter
from tests.sdk.documented import DOCS, python_blocks


def point(step, value, name="loss"):
    return f"echo ::metrics:: step={step} {name}={value} >&2"


def curves(api, run, **query):
    found = items(api, f"{run}/series", **query)
    return {
        task["task"]: list(zip(each["steps"], each["values"], strict=True)) for task in found for each in task["series"]
    }


def test_points_come_while_the_task_runs_and_outlive_its_being_killed(api, gate):
    script = (
        f"echo start; {point(0, 1)}; {gate.wait}; {point(1, 'nan')}; printf '::metrics:: step=2 loss=0.'; kill -9 $$$$"
    )
    run = submit(api, workflow(shell(script)))
    assert eventually(lambda: curves(api, run), "the first point") == {"main": [(0, 1)]}
    assert not items(api, f"{run}/series")[0]["finished"]
    gate.open()
    assert finished(api, run)["phase"] == "Failed"
    assert curves(api, run) == {"main": [(0, 1), (1, "NaN")]}
    read = [
        chunk["text"] for _, _, data in stream(api, f"{run}/stream", include="logs") for chunk in data.get("logs", [])
    ]
    assert "".join(read) == "start\n::metrics:: step=2 loss=0."
    assert "step=0 loss=1\n" in api.get(f"{run}/nodes/main/log").text


def test_a_long_series_is_thinned_for_charts_and_whole_as_json_and_csv(api):
    script = """seq 0 19999 | sed 's/.*/::metrics:: step=& loss=1 "=x"=50%/; s/=777 loss=1/=777 loss=9/'"""
    run = submit(api, workflow(shell(script)))
    finished(api, run)
    loss, share = items(api, f"{run}/series", points=100)[0]["series"]
    assert (loss["count"], loss["steps"][-1], max(loss["values"])) == (20_000, 19_999, 9)
    assert len(loss["steps"]) <= 100
    assert (share["name"], share["format"], share["values"][0]) == ("=x", "PERCENTAGE", 0.5)
    assert curves(api, run, name="loss") == {"main": [(n, 9 if n == 777 else 1) for n in range(20_000)]}
    header, *rows = csv.reader(io.StringIO(api.get(f"{run}/series.csv").content.decode("utf-8-sig")))
    assert (header, len(rows)) == (["task", "node_id", "metric", "step", "value"], 40_000)
    assert (rows[777][2:], rows[-1][2:]) == (["loss", "777", "9.0"], ["'=x", "19999", "0.5"])
    assert api.get(f"{run}/series", params={"points": 1}).status_code == 400


def test_loop_items_have_a_series_each_and_attempts_are_joined(api):
    item = shell(point(0, "{{inputs.parameters.n}}"), "item", inputs={"parameters": [{"name": "n"}]})
    script = f"{point('$(({{retries}} + 0))', '1{{retries}}')}; {point('$(({{retries}} + 1))', '2{{retries}}')}"
    flaky = shell(f"{script}; [ {{{{retries}}}} = 1 ]", "flaky", retryStrategy={"limit": 1})
    arguments = {"parameters": [{"name": "n", "value": "{{item}}"}]}
    tasks = [
        {"name": "tune", "template": "item", "withItems": [5, 6, 7], "arguments": arguments},
        {"name": "quiet", "template": "quiet", "depends": "tune"},
        {"name": "flaky", "template": "flaky", "depends": "quiet"},
    ]
    run = submit(api, workflow({"name": "main", "dag": {"tasks": tasks}}, item, flaky, shell("echo hi", "quiet")))
    assert finished(api, run)["phase"] == "Succeeded"
    of_items = {"tune(0:5)": [(0, 5)], "tune(1:6)": [(0, 6)], "tune(2:7)": [(0, 7)]}
    assert curves(api, run) == of_items | {"flaky": [(0, 10), (1, 11), (2, 21)]}
    assert curves(api, run, node="tune") == of_items
    assert curves(api, run, node="flaky(0)") == {"flaky(0)": [(0, 10), (1, 20)]}
    assert [len(page) for page in pages(api, f"{run}/series", limit=3)] == [3, 1]


def test_a_retry_of_the_run_replaces_a_series_and_keeps_the_old_one(api, gate):
    script = f"if {gate.is_open}; then {point(0, 2)}; else {point(0, 1)}; exit 1; fi"
    run = submit(api, workflow(steps("fit"), shell(script, "fit", retryStrategy={"limit": 0})))
    assert finished(api, run)["phase"] == "Failed"
    gate.open()
    api.post(f"{run}/retry").raise_for_status()
    assert finished(api, run)["phase"] == "Succeeded"
    assert curves(api, run) == {"fit": [(0, 2)]}
    assert curves(api, run, node="fit(0)", attempt=1) == {"fit(0)": [(0, 1)]}


def test_a_cached_task_shows_the_points_of_the_task_that_ran(api):
    memoize = {"key": uuid.uuid4().hex, "cache": {"configMap": {"name": "series"}}}
    task = reporter("fit", metrics_file(loss=3), then=point(4, 3), memoize=memoize, retryStrategy={"limit": 1})
    found = []
    for _ in range(2):
        finished(api, run := submit(api, workflow(steps("fit"), task)))
        found += items(api, f"{run}/series")
    assert [(each["cached"], each["series"][0]["steps"]) for each in found] == [(False, [4]), (True, [4])]


def test_the_manuals_example_gives_a_curve_last_values_and_a_chart(api, tmp_path):
    (example,) = python_blocks(DOCS / "results.md")
    (file := tmp_path / "example.py").write_text(f"{example}\n\n@dsl.pipeline\ndef main():\n    train(2)\n")
    run = submit(api, dsl.compile(runpy.run_path(str(file))["main"]))
    assert finished(api, run)["phase"] == "Succeeded"
    assert curves(api, run) == {"train": [(0, 1), (1, 0.5)]}
    last = [(each["name"], each["text"], each["format"]) for each in api.get(f"{run}/metrics").json()["metrics"]]
    assert last == [("loss", "0.5", "RAW"), ("accuracy", "0.93", "PERCENTAGE")]
    assert items(api, f"{run}/visualizations")[0]["visualizations"][0]["content"]["counts"] == [[50, 3], [4, 43]]
