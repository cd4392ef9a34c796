"""The client of kfp 2 with everything but the meaning of a pipeline, which test_kfp2_pipelines has."""

import json

import pytest

from tests.compat.kubeflow import Place, message_of, workflow
from tests.harness import eventually

COMPILED = """
from kfp import compiler, dsl

@dsl.container_component
def say(word: str, times: int, loud: bool, tags: list):
    return dsl.ContainerSpec('busybox', ['sh', '-c', 'echo "$0 $1"; test "$0" != fail'], [word, times, loud, tags])

@dsl.pipeline(name='greet')
def greet(word: str = 'hello', times: int = 1, loud: bool = False, tags: list = []):
    say(word=word, times=times, loud=loud, tags=tags).set_caching_options(False)

compiler.Compiler().compile(greet, 'greet.yaml')
import yaml
spec = yaml.safe_load(open('greet.yaml'))
"""


@pytest.fixture
def place(shared_server, kfp2):
    place = Place(shared_server, kfp2)
    kfp2(COMPILED)
    return place


def only(key, operation, value):
    return json.dumps({"predicates": [{"key": key, "operation": operation, "stringValue": value}]})


def test_a_function_runs_with_typed_parameters_and_is_read_back(place, kfp2):
    given = {"word": "你好", "times": 3, "loud": True, "tags": ["a", {"b": 0.5}]}
    run = kfp2("client.create_run_from_pipeline_func(greet, given, '问候 / 1', 'e').run_id", given=given)

    ended = kfp2("client.wait_for_run_completion(run, 100, sleep_duration=0.05)", run=run)

    assert (ended["state"], ended["display_name"], ended["error"]) == ("SUCCEEDED", "问候 / 1", None)
    assert ended["runtime_config"]["parameters"] == given
    assert ended["pipeline_spec"]["pipelineInfo"] == {"name": "greet"}
    assert [each["state"] for each in ended["state_history"]] == ["PENDING", "RUNNING", "SUCCEEDED"]
    tasks = {each["display_name"]: each for each in ended["run_details"]["task_details"]}
    assert tasks["say"]["state"] == "SUCCEEDED"
    assert tasks["say"]["start_time"] <= tasks["say"]["end_time"]
    assert (place.ended(run)["display_name"], place.ended(run)["experiment"]) == ("问候 / 1", "e")
    experiment = kfp2("client.get_experiment(experiment_name='e')")
    assert (experiment["experiment_id"], experiment["namespace"]) == (ended["experiment_id"], place.name)
    assert experiment["last_run_created_at"] == ended["created_at"]


def test_wrong_parameters_are_refused(place, kfp2):
    for given, words in [({"wrod": "x"}, "wrod"), ({"times": "three"}, "times")]:
        error = kfp2.error("client.create_run_from_pipeline_package('greet.yaml', given)", given=given)
        assert (error.status, words in message_of(error)) == (400, True), message_of(error)
    assert kfp2("client.list_runs().runs") is None


def test_pipelines_and_versions_are_uploaded_run_and_deleted(place, kfp2):
    pipeline, second = kfp2("""
        pipeline = client.upload_pipeline('greet.yaml')
        second = client.upload_pipeline_version_from_pipeline_func(greet, '第二', pipeline_name='greet')
        first = client.list_pipeline_versions(pipeline.pipeline_id).pipeline_versions[0]
        pipeline, client.get_pipeline_version(pipeline.pipeline_id, second.pipeline_version_id)
    """)
    assert (pipeline["display_name"], pipeline["namespace"], second["display_name"]) == ("greet", place.name, "第二")
    assert second["pipeline_spec"] == kfp2("spec")

    runs = kfp2("""
        [client.run_pipeline(job_name='r', pipeline_id=pipeline.pipeline_id, version_id=each, params={'times': 2})
         for each in (first.pipeline_version_id, None)]
    """)

    assert [place.ended(run["run_id"])["phase"] for run in runs] == ["Succeeded", "Succeeded"]
    assert runs[1]["pipeline_version_reference"]["pipeline_version_id"] == second["pipeline_version_id"]
    assert [each["version"] for each in place.get(f"pipelines/{pipeline['pipeline_id']}")["recent_runs"]] == [2, 1]
    assert "has versions" in message_of(kfp2.error("client.delete_pipeline(pipeline.pipeline_id)"))
    kfp2("""
        for each in (first, second):
            client.delete_pipeline_version(pipeline.pipeline_id, each.pipeline_version_id)
        client.delete_pipeline(pipeline.pipeline_id)
        again = client.upload_pipeline('greet.yaml', 'greet')
        client.pipelines.pipeline_service_delete_pipeline(again.pipeline_id, cascade=True)
    """)
    assert kfp2("client.get_pipeline_id('greet'), client.list_runs().total_size") == [None, 2]


def test_a_pipeline_is_made_from_its_spec_and_described(place, kfp2):
    made, version, whole = kfp2("""
        service, Pipeline, Version = client.pipelines, api.V2beta1Pipeline, api.V2beta1PipelineVersion
        made = service.pipeline_service_create_pipeline(Pipeline(name='a/b', display_name='甲', tags={'team': 'x'}))
        assert client.list_pipeline_versions(made.pipeline_id).pipeline_versions is None
        version = Version(name='v', pipeline_spec=spec)
        version = service.pipeline_service_create_pipeline_version(made.pipeline_id, version)
        both = api.V2beta1CreatePipelineAndVersionRequest(Pipeline(display_name='whole'), Version(pipeline_spec=spec))
        made, version, service.pipeline_service_create_pipeline_and_version(both)
    """)

    assert (made["name"], made["display_name"], made["tags"]) == ("a/b", "甲", {"team": "x"})
    assert kfp2("service.pipeline_service_get_pipeline_by_name('a/b')") == made
    assert kfp2("client.list_pipeline_versions(id).total_size", id=whole["pipeline_id"]) == 1
    changed = kfp2("service.pipeline_service_update_pipeline(made.pipeline_id, Pipeline(display_name='乙'))")
    assert changed == made | {"display_name": "乙"}
    ids = "made.pipeline_id, version.pipeline_version_id"
    update = f"service.pipeline_service_update_pipeline_version({ids}, Version(**new))"
    new = {"display_name": "丙", "tags": {"stage": "prod"}}
    assert kfp2(update, new=new) == version | new
    assert kfp2.error("client.get_pipeline_version(id, version.pipeline_version_id)").status == 404
    by_address = "Version(name='w', package_url=api.V2beta1Url(url + '/p.yaml'))"
    assert kfp2.error(f"service.pipeline_service_create_pipeline_version(made.pipeline_id, {by_address})").status == 501


def test_runs_are_steered_archived_filtered_and_deleted(place, kfp2):
    failed = kfp2(
        """
        failed = client.run_pipeline(None, 'failed', 'greet.yaml', {'word': 'fail'}).run_id
        slow = client.run_pipeline(job_name='slow', pipeline_id=pipeline, params={'word': 5}).run_id
        names = lambda text: [each.display_name for each in client.list_runs(filter=text).runs or []]
        failed
        """,
        pipeline=str(place.send("POST", "pipelines/upload", json=workflow(script="sleep 600"))["id"]),
    )
    place.ended(failed)
    assert "exit" in kfp2("client.get_run(failed).error.message")
    eventually(lambda: kfp2("names(text)", text=only("state", "EQUALS", "RUNNING")) == ["slow"])

    kfp2("client.terminate_run(slow)")

    assert kfp2("client.wait_for_run_completion(slow, 100, sleep_duration=0.05).state") == "FAILED"
    kfp2("client.runs.run_service_retry_run(failed); client.archive_run(slow)")
    assert place.ended(failed)["attempt"] == 2
    assert kfp2("names(text)", text=only("storage_state", 2, "ARCHIVED")) == ["failed"]
    assert kfp2("names(text)", text=only("display_name", 9, "LO")) == ["slow"]
    assert kfp2("client.unarchive_run(slow); client.get_run(slow).storage_state") == "AVAILABLE"
    assert kfp2("client.delete_run(slow); names(None)") == ["failed"]


def test_a_recurring_run_follows_the_newest_version(place, kfp2):
    job = kfp2("""
        pipeline, experiment = client.upload_pipeline('greet.yaml'), client.create_experiment('e')
        job = client.create_recurring_run(
            experiment.experiment_id, '每天', cron_expression='0 0 2 * * *', start_time='2024-01-01T00:00:00Z',
            end_time='2024-01-01T12:00:00Z', pipeline_id=pipeline.pipeline_id, enabled=False,
            params={'word': '[[ScheduledTime.2006]]', 'times': 2},
        )
        newest = client.upload_pipeline_version('greet.yaml', 'newest', pipeline.pipeline_id)
        job
    """)
    assert (job["status"], job["runtime_config"]["parameters"]) == (
        "DISABLED",
        {"word": "[[ScheduledTime.2006]]", "times": 2},
    )
    assert kfp2("client.list_recurring_runs(experiment_id=experiment.experiment_id).recurring_runs") == [job]

    kfp2("client.enable_recurring_run(job.recurring_run_id)")

    of_job = only("recurring_run_id", 1, job["recurring_run_id"])
    [run] = eventually(lambda: kfp2("client.list_runs(filter=text).runs", text=of_job), "the run")
    assert (run["recurring_run_id"], run["experiment_id"]) == (job["recurring_run_id"], job["experiment_id"])
    assert (run["runtime_config"]["parameters"]["word"], place.ended(run["run_id"])["phase"]) == ("2024", "Succeeded")
    assert run["pipeline_version_reference"]["pipeline_version_id"] == kfp2("newest.pipeline_version_id")
    assert (
        kfp2("client.disable_recurring_run(job.recurring_run_id); client.get_recurring_run(job.recurring_run_id).mode")
        == "DISABLE"
    )
    assert kfp2("client.delete_recurring_run(job.recurring_run_id); client.list_recurring_runs().total_size") == 0


def test_a_recurring_run_of_a_package_gives_it_back(place, kfp2):
    job = kfp2("client.create_recurring_run(job_name='j', interval_second=9999, pipeline_package_path='greet.yaml')")

    assert job["pipeline_spec"]["pipelineInfo"] == {"name": "greet"}
    assert kfp2("client.get_experiment(id).display_name", id=job["experiment_id"]) == "Default"


def test_the_newer_client_that_goes_by_names_works_too(place, kfp2):
    version, state, listed = kfp2("""
        from kfp.kubeflow_client import PipelinesClient
        from kfp.kubeflow_client.backends.kubernetes import KubernetesBackendConfig
        named = PipelinesClient(KubernetesBackendConfig(base_url=url, user_token=token, namespace=project))
        named.upload_pipeline(greet, version='one')
        run = named.wait_for_run_status(named.run('greet', version='one'), polling_interval=0.05)
        named.get_pipeline_version('greet', 'one').display_name, run.state, named.list_runs(pipeline='greet').total_size
    """)

    assert (version, state, listed) == ("one", "SUCCEEDED", 1)


def test_the_printed_links_lead_to_the_studio(place, kfp2):
    run, experiment, pipeline = kfp2("""
        run = client.create_run_from_pipeline_package('greet.yaml', experiment_name='实验').run_info
        run.run_id, run.experiment_id, client.upload_pipeline('greet.yaml').pipeline_id
    """)

    def leads_to(path):
        return place.server.api.get(f"{place.server.url}/kfp/{path}").headers["location"]

    assert f"{place.server.url}/kfp/#/runs/details/{run}" in kfp2.output
    assert leads_to("") == "/"
    assert leads_to(f"links/runs/{run}") == f"/projects/{place.name}/runs/{run}"
    assert leads_to(f"links/pipelines/{pipeline}") == f"/projects/{place.name}/pipelines/{pipeline}"
    assert leads_to(f"links/experiments/{experiment}") == f"/projects/{place.name}/runs?experiment=%E5%AE%9E%E9%AA%8C"
