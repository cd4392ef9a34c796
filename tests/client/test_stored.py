import json
import zipfile
from datetime import UTC, date, datetime

import pytest

from cubeyard import Client
from cubeyard.client import ConflictError, InvalidInputError, NotFoundError
from tests.api.workflows import echoing, shell, workflow
from tests.client.conftest import ended
from tests.harness import eventually

NEVER = {"cron": "0 2 * * *", "start": date(2990, 1, 1)}


def test_uploading_makes_a_pipeline_and_then_its_versions(client, name, tmp_path):
    client.pipelines.upload(echoing(), f"{name} too")
    first = client.pipelines.upload(echoing(word="one"), name, description="Echoes")
    pipeline = client.pipelines.get(name)
    with zipfile.ZipFile(file := tmp_path / "second.zip", "w") as archive:
        archive.writestr("pipeline.yaml", json.dumps(echoing(word="two")))
    second, same = (client.pipelines.upload(file, name, note="Says two") for _ in range(2))
    assert pipeline.versions() == [second, first] == [same, pipeline.version(1)]
    assert (second.note, second.pipeline.description, pipeline.versions()[1].parameters) == (
        "Says two",
        "Echoes",
        {"word": "one"},
    )
    assert [ended(client, each).logs("main") for each in (first, pipeline)] == ["one\n", "two\n"]
    assert len(pipeline.runs()) == 2

    with pytest.raises(InvalidInputError, match="no parameter") as refusal:
        client.run(pipeline, {"wrod": 1})
    assert refusal.value.problems[0].path == ("body", "parameters", "wrod")
    with pytest.raises(InvalidInputError, match="is an archive"):
        client.run(file)
    with pytest.raises(InvalidInputError, match="needs a name"):
        client.pipelines.upload(file)
    assert pipeline.update(name=f"{name}!").description == "Echoes"
    pipeline.delete()
    assert [each.name for each in client.pipelines.list(search=name)] == [f"{name} too"]
    with pytest.raises(NotFoundError):
        client.pipelines.get(name)


def test_a_truth_value_is_spelled_as_a_kubeflow_pipeline_wants_it(client, name):
    document = echoing(word="False")
    described = json.dumps({"inputs": [{"name": "word", "type": "Boolean"}]})
    document["metadata"]["annotations"] = {"pipelines.kubeflow.org/pipeline_spec": described}
    run = client.run(client.pipelines.upload(document, name), {"word": True})
    assert (run.parameters, run.resubmit({"word": False}).parameters) == ({"word": "True"}, {"word": "False"})


def test_an_experiment_groups_runs(client, name):
    experiment = client.experiments.create(name, description="First")
    with pytest.raises(ConflictError):
        client.experiments.create(name)
    assert client.experiments.create(name, exist_ok=True).description == "First"
    run = client.run(echoing(), experiment=experiment)
    assert (list(experiment.runs()), experiment.refresh().run_count, run.experiment) == ([run], 1, name)
    experiment.update(name=f"{name}!", archived=True)
    assert (experiment in client.experiments.list(), experiment in client.experiments.list(archived=True)) == (
        False,
        True,
    )
    experiment.delete()
    assert run.refresh().experiment is None


def test_a_schedule_is_made_steered_backfilled_and_deleted(client, name):
    version = client.pipelines.upload(echoing(), name)
    parameters = {"word": "{{slot.time | %F %R}}"}
    with pytest.raises(InvalidInputError, match="%R"):
        client.schedules.create(name, version, parameters, **NEVER)
    parameters = {"word": "{{slot.time | %F %H}}"}
    schedule = client.schedules.create(name, version, parameters, timezone="America/Chicago", retries=2, **NEVER)
    assert (schedule.version, schedule.next_at) == (1, datetime(2990, 1, 1, 8, tzinfo=UTC))
    assert (schedule.pause().state, schedule.resume().state) == ("paused", "active")

    backfill = schedule.backfill(date(2024, 3, 9), "2024-03-10").wait()
    assert (backfill.state, list(schedule.backfills())) == ("succeeded", [backfill])
    assert [slot.run.logs("main") for slot in backfill.slots()] == ["2024-03-09 02\n", "2024-03-10 03\n"]
    extra = schedule.run_now()
    assert eventually(lambda: extra.refresh().run) == schedule.runs()[0]
    assert len(schedule.slots(end=date(2024, 3, 9), state="succeeded")) == 1

    later = client.schedules.create(f"{name}+", version.pipeline, dependencies=[{"schedule": schedule}], **NEVER)
    for each in (schedule, later):
        before = client.request("GET", f"/projects/default/schedules/{each.id}")
        assert each.update(description="Changed").description == "Changed"
        after = client.request("GET", f"/projects/default/schedules/{each.id}")
        assert {field for field in before if before[field] != after[field]} <= {
            "description",
            "updated_at",
            "recent_slots",
        }
    assert list(client.schedules.list(search=name)) == [later, client.schedules.get(name)]
    with pytest.raises(InvalidInputError, match="retrys"):
        later.update(retrys=1)
    later.delete()
    schedule.delete()
    with pytest.raises(NotFoundError):
        client.schedules.get(name)


def test_a_backfill_is_cancelled(client, name, gate):
    schedule = client.schedules.create(name, client.pipelines.upload(workflow(shell(gate.wait)), name), **NEVER)
    backfill = schedule.backfill("2024-01-01", "2024-01-03", max_active_runs=1)
    with pytest.raises(TimeoutError):
        backfill.wait(0.1)
    assert backfill.cancel().wait().state == "cancelled"


def test_a_projects_job_template_goes_before_a_built_in_one(shared_server, api, project):
    client = Client(shared_server.url, shared_server.token, project.split("/")[2])
    assert client.job_template_spec("train-sklearn")["scope"] == "builtin"
    spec = {"name": "train-sklearn", "image": "one", "command": ["true"]}
    api.post(f"{project}/job-templates", json={"spec": spec}).raise_for_status()
    newer = {"spec": spec | {"image": "two"}, "base_version": 1}
    api.post(f"{project}/job-templates/project/train-sklearn/versions", json=newer).raise_for_status()
    assert [client.job_template_spec("train-sklearn", version=each)["spec"]["image"] for each in (None, 1)] == [
        "two",
        "one",
    ]
    assert client.job_template_spec("train-sklearn", scope="builtin", version=1)["scope"] == "builtin"
    with pytest.raises(NotFoundError, match="no version 3"):
        client.job_template_spec("train-sklearn", version=3)
    with pytest.raises(NotFoundError, match="sees no job template 'nothing'"):
        client.job_template_spec("nothing")
