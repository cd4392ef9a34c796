"""Homes that earlier releases wrote: a dump of the database, and the files. Their encryption key is all zeros.

Each has the run `trained`, which succeeded, and `gated`, which failed because the ConfigMap `gate` said `closed`.
From 0002 on, the pipeline `greeting` has run in an experiment, with a project's template and secret, and there are
files in the workspaces. From 0004 on, the uploaded pipeline `report` has two versions, which call a WorkflowTemplate,
an alert rule, and the schedule `nightly` with a backfill. `leap-day` was a CronWorkflow, and `gated` is pinned.
From 0005 on, a Kubeflow client has uploaded the pipeline `legacy` and run it in an experiment.
"""

import base64
from pathlib import Path

from tests.harness import eventually

HOMES = sorted((Path(__file__).parent / "homes").iterdir())
ZERO_KEY = base64.urlsafe_b64encode(bytes(32)).decode()
OPEN_GATE = "{apiVersion: v1, kind: ConfigMap, metadata: {name: gate}, data: {state: open}}"
PROJECT = "/projects/default"


def check_released_home(released, api):
    _check_runs(api)
    if released.name >= "0002":
        _check_studio(api)
    if released.name >= "0004":
        _check_uploads(api)
        _check_schedules(api)
        _check_alerts_and_pins(api)
    if released.name >= "0005":
        _check_kubeflow(api)


def _check_runs(api):
    assert api.get("/runs/trained/nodes/trained/log").text == "训练 3544790567247868102\n"
    assert [run["name"] for run in _items(api, "/runs", label="team=vision")] == ["trained"]
    assert '"accuracy"' in api.get("/runs/trained/metrics").raise_for_status().text

    api.post(f"{PROJECT}/objects", content=OPEN_GATE).raise_for_status()
    api.post("/runs/gated/retry").raise_for_status()
    eventually(lambda: api.get("/runs/gated").json()["finished_at"])
    assert api.get("/runs/gated/nodes/use/log").text == "made-before\n"


def _check_studio(api):
    assert api.get(f"{PROJECT}/files/content", params={"path": "data/notes.txt"}).text == "shared notes\n"
    assert api.get("/me/files/content", params={"path": "notes.txt"}).text == "private notes\n"
    assert api.get(f"{PROJECT}/experiments/第一次").json()["description"] == "The first try"
    assert "Greets" in api.get(f"{PROJECT}/job-templates/project/greet/versions/1").raise_for_status().text
    assert [(each["id"], each["name"]) for each in _items(api, f"{PROJECT}/pipelines")][-1] == (1, "greeting")
    (old,) = _items(api, "/runs", label="cubeyard/pipeline=1")
    assert old["experiment"] == "第一次"

    # Its task prints this only if it is handed the project's secret.
    new = api.post(f"{PROJECT}/pipelines/1/versions/1/runs").raise_for_status().json()["run"]
    clone = api.post(f"/runs/{old['id']}/resubmit").raise_for_status().json()["run"]
    for run in (f"/runs/{each['id']}" for each in (old, new, clone)):
        eventually(lambda run=run: api.get(run).json()["finished_at"])
        assert api.get(f"{run}/nodes/问候/log").text == "你好\n"


def _check_uploads(api):
    versions = f"{PROJECT}/pipelines/2/versions"
    assert [(each["number"], each["note"]) for each in _items(api, versions)] == [(2, "Says second"), (1, "")]
    for number, said in ((1, "first today\n"), (2, "second today\n")):
        assert _said(api, api.post(f"{versions}/{number}/runs").raise_for_status().json()["run"]) == said


def _check_schedules(api):
    imported, nightly = _items(api, f"{PROJECT}/schedules")
    settings = ("name", "cron", "timezone", "state", "policy", "retries")
    assert [nightly[each] for each in settings] == ["nightly", "0 2 * * *", "America/Chicago", "active", "run_all", 2]
    assert [imported[each] for each in settings] == ["leap-day", "0 0 29 2 *", "Asia/Shanghai", "paused", "skip", 0]

    (backfill,) = _items(api, f"{PROJECT}/schedules/1/backfills")
    assert (backfill["state"], backfill["counts"]["succeeded"]) == ("succeeded", 2)
    later = {"start": "2024-03-09", "end": "2024-03-12"}
    assert api.post(f"{PROJECT}/schedules/1/backfills", json=later).raise_for_status().json()["total"] == 1
    eventually(lambda: api.get(f"{PROJECT}/schedules/1/backfills/2").json()["finished_at"])
    slots = _items(api, f"{PROJECT}/schedules/1/slots", order="oldest_first")
    assert [(slot["at"], slot["state"], slot["run"] and _said(api, slot["run"])) for slot in slots] == [
        ("2024-03-09T08:00:00Z", "succeeded", "first 2024-03-08\n"),
        ("2024-03-10T08:00:00Z", "succeeded", "first 2024-03-09\n"),
        ("2024-03-11T07:00:00Z", "ignored", None),
        ("2024-03-12T07:00:00Z", "succeeded", "first 2024-03-11\n"),
    ]

    api.post(f"{PROJECT}/schedules/2/run").raise_for_status()
    (run,) = eventually(lambda: _items(api, "/runs", label="origin=argo"))
    assert _said(api, run) == "leap today\n"


def _check_alerts_and_pins(api):
    (channel,) = _items(api, f"{PROJECT}/alert-channels")
    assert (channel["name"], channel["host"], channel["signed"]) == ("ops", "alerts.example.org", True)
    (rule,) = (each for each in _items(api, f"{PROJECT}/pipelines/2/alert-rules") if not each["is_default"])
    assert (rule["event"], rule["after_seconds"]) == ("running_long", 7200)
    assert (rule["members"], rule["channels"]) == (["admin"], ["ops"])
    assert [api.get(f"/runs/{run}/retention").json()["pinned"] for run in ("gated", "trained")] == [True, False]


def _check_kubeflow(api):
    kfp = api.base_url.join("/kfp/apis/v1beta1/")
    assert api.get(kfp.join("pipelines/4")).raise_for_status().json()["name"] == "legacy"
    run = api.get(kfp.join("runs/f8d9fcdf-66ea-44e3-8e25-4aa7a5a5ece6")).raise_for_status().json()["run"]
    assert (run["name"], run["description"], run["status"]) == ("第一个 run", "Sent by kfp", "Succeeded")
    assert "from kfp" in [each.get("name") for each in run["resource_references"]]
    assert _said(api, run) == "hello\n"


def _said(api, run):
    eventually(lambda: api.get(f"/runs/{run['id']}").json()["finished_at"])
    return api.get(f"/runs/{run['id']}/nodes/say/log").text


def _items(api, path, **query):
    return api.get(path, params=query).raise_for_status().json()["items"]
