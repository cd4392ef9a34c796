"""The client of kfp 1.8 with recurring runs."""

import pytest

from tests.compat.kubeflow import Place, message_of, workflow
from tests.harness import eventually

THREE_DAYS = {
    "cron_expression": "0 0 2 * * ?",
    "start_time": "2024-02-28T00:00:00Z",
    "end_time": "2024-03-01T12:00:00Z",
}


@pytest.fixture
def place(shared_server, kfp1):
    place = Place(shared_server, kfp1)
    place.file("echo.yaml", workflow(word="hello", index="[[Index]]"))
    kfp1("""
        experiment = client.create_experiment('e')
        def create(name='j', **given):
            source = {} if {'pipeline_id', 'version_id'} & set(given) else {'pipeline_package_path': 'echo.yaml'}
            return client.create_recurring_run(experiment.id, name, **source, **given)
        runs = lambda: client.list_runs(experiment_id=experiment.id, sort_by='scheduled_at').runs or []
    """)
    return place


def test_it_catches_up_from_its_start_with_macros_and_its_runs_name_it(place, kfp1):
    params = {"word": "[[ScheduledTime]] [[ScheduledTime.Jan 2]] {{$.scheduledTime.strftime('%s')}} [[RunUUID]]"}

    job = kfp1(
        "job = create('夜间/job', max_concurrency=3, params=params, **timing); job", params=params, timing=THREE_DAYS
    )

    runs = eventually(lambda: len(found := kfp1("runs()")) == 3 and found, "three runs")
    assert [place.said(run["id"]) for run in runs] == [
        f"20240228020000 Feb 28 1709085600 {runs[0]['id']}|1",
        f"20240229020000 Feb 29 1709172000 {runs[1]['id']}|2",
        f"20240301020000 Mar 1 1709258400 {runs[2]['id']}|3",
    ]
    assert runs[0]["scheduled_at"] == "2024-02-28T02:00:00+00:00"
    creator = {"key": {"type": "JOB", "id": job["id"]}, "name": "夜间/job", "relationship": "CREATOR"}
    assert all(creator in run["resource_references"] for run in runs)
    assert (
        kfp1("client.runs.list_runs(resource_reference_key_type='JOB', resource_reference_key_id=job.id).total_size")
        == 3
    )
    assert (job["max_concurrency"], job["trigger"]["cron_schedule"]["cron"]) == ("3", "0 0 2 * * ?")
    assert job["pipeline_spec"]["parameters"] == [{"name": "word", "value": params["word"]}]

    kfp1("client.delete_job(job.id)")
    assert place.get("schedules")["items"] == place.get("pipelines")["items"] == []
    assert len(kfp1("runs()")) == 3


def test_no_catchup_brings_no_past_runs(place, kfp1):
    job = kfp1("create(no_catchup=True, **timing)", timing=THREE_DAYS)

    shown = place.get(f"schedules/{job['id']}")
    assert (job["no_catchup"], shown["policy"], shown["state"]) == (True, "keep_newest", "ended")


def test_a_periodic_one_runs_only_while_it_is_enabled(place, kfp1):
    job = kfp1("job = create(interval_second=1, enabled=False, no_catchup=True); job")
    assert (job["enabled"], job["status"], job["trigger"]["periodic_schedule"]["interval_second"]) == (
        False,
        "Disabled",
        "1",
    )
    eventually(lambda: place.get(f"schedules/{job['id']}/slots", state="skipped")["items"], "a slot in the pause")
    assert kfp1("runs()") == []

    kfp1("client.jobs.enable_job(job.id)")
    [first, *_] = eventually(lambda: kfp1("runs()"), "a run")
    kfp1("client.disable_job(job.id)")

    assert place.said(first["id"]) == "hello|1"
    assert place.get(f"schedules/{job['id']}")["state"] == "paused"
    kfp1("client.delete_job(job.id)")


def test_names_may_repeat_and_a_version_stays_pinned(place, kfp1):
    jobs = kfp1("""
        pipeline = client.upload_pipeline('echo.yaml', 'p')
        jobs = [create(cron_expression='0 0 2 1 1', pipeline_id=pipeline.id) for _ in range(2)]
        client.upload_pipeline_version('echo.yaml', 'later', pipeline.id)
        other = client.create_experiment('other')
        client.create_recurring_run(other.id, 'k', interval_second=9999, pipeline_id=pipeline.id)
        jobs
    """)

    assert kfp1("client.list_recurring_runs(experiment_id=experiment.id).jobs") == jobs
    assert [job["name"] for job in jobs] == ["j", "j"]
    shown = [(each["name"], each["version"], each["cron"]) for each in place.get("schedules")["items"]]
    assert shown[1:] == [("j (2)", 1, "0 0 2 1 1 *"), ("j", 1, "0 0 2 1 1 *")]
    assert "Delete or change that first" in message_of(
        kfp1.error("client.delete_pipeline_version(pipeline.default_version.id)")
    )
    kfp1("client.delete_job(jobs[0].id)")
    assert kfp1("client.get_pipeline_id('p') == pipeline.id")
    assert "has been deleted" in kfp1("client.delete_pipeline(pipeline.id); client.get_recurring_run(jobs[1].id).error")


def test_an_edit_in_the_studio_keeps_the_macros(place, kfp1):
    numbered = workflow(index="0")
    spec = '{"inputs": [{"name": "index", "type": "Integer"}]}'
    numbered["metadata"]["annotations"] = {"pipelines.kubeflow.org/pipeline_spec": spec}
    place.file("echo.yaml", numbered)
    job = kfp1("create(interval_second=9999, params={'index': '[[Index]]'})")
    pipeline = int(job["pipeline_spec"]["pipeline_id"])

    settings = {
        "name": "j",
        "pipeline": pipeline,
        "cron": "@yearly",
        "experiment": "e",
        "parameters": {"index": "[[Index]]"},
    }
    place.send("PUT", f"schedules/{job['id']}", json=settings)
    place.send("POST", f"schedules/{job['id']}/run")

    assert place.said(eventually(lambda: kfp1("runs()"), "a run")[0]["id"]) == "1"


def test_a_faulty_one_is_refused_and_leaves_nothing(place, kfp1):
    for given, words in [
        ({"cron_expression": "0 0 25 * * *"}, "'25' is no hour"),
        ({"interval_second": 60, "params": {"wrod": "x"}}, "no parameter 'wrod'"),
        ({"interval_second": 60, "start_time": "soon"}, "'soon' is no time"),
        ({"interval_second": 60, "start_time": "2020-01-01T00:00:00Z"}, "Over 10,000 runs"),
        ({"interval_second": 60, "max_concurrency": 1001}, "max_concurrency"),
        ({"interval_second": 60, "params": {"word": "x" * 300_000}}, "262,144 characters"),
    ]:
        error = kfp1.error("create(**given)", given=given)
        assert (error.status, words in message_of(error)) == (400, True), message_of(error)
    assert place.get("schedules")["items"] == place.get("pipelines")["items"] == []
