"""The client of kfp 1.8 with runs, of pipelines that its own compiler made among others."""

import base64
import io
import json
import tarfile
from datetime import datetime

import pytest

from tests.compat.kubeflow import Place, message_of, only, workflow
from tests.harness import eventually

COMPILED = """
from typing import NamedTuple
from kfp import dsl
from kubernetes import client as k8s
from kfp.components import InputPath, OutputPath, create_component_from_func as component

@component
def split(text: str, words_path: OutputPath()) -> NamedTuple('Split', [('items', list), ('count', int)]):
    with open(words_path, 'w') as file:
        file.write(text.upper())
    return [{'word': each} for each in text.split()], len(text.split())

@component
def score(words_path: InputPath(), rate: float) -> NamedTuple('Scores', [('mlpipeline_metrics', 'Metrics')]):
    import json
    value = len(open(words_path).read()) * rate
    return [json.dumps({'metrics': [{'name': 'score', 'numberValue': value, 'format': 'PERCENTAGE'}]})]

@component
def say(text: str) -> str:
    return text

@component
def own_run() -> str:
    import os
    return os.environ['RUN']

@dsl.pipeline(name='Word count', description='Counts')
def words(text: str, rate: float = 0.5):
    with dsl.ExitHandler(say('{{workflow.status}} {{workflow.annotations.pipelines.kubeflow.org/run_name}}')):
        parts = split(text)
        score(parts.outputs['words'], rate)
        with dsl.ParallelFor(parts.outputs['items']) as item:
            say(item.word)
        with dsl.Condition(parts.outputs['count'] > 1):
            say(dsl.RUN_ID_PLACEHOLDER).set_display_name('很多')
        with dsl.Condition(parts.outputs['count'] == 1):
            say('one')
        label = k8s.V1EnvVarSource(field_ref=k8s.V1ObjectFieldSelector(field_path="metadata.labels['pipeline/runid']"))
        say(own_run().add_env_variable(k8s.V1EnvVar('RUN', value_from=label)).output)
"""


@pytest.fixture
def place(shared_server, kfp1):
    place = Place(shared_server, kfp1)
    kfp1("experiment = client.create_experiment('e')", echo=place.file("echo.yaml", workflow()))
    return place


def unpacked(data):
    with tarfile.open(fileobj=io.BytesIO(base64.b64decode(data))) as archive:
        return archive.extractfile(archive.next()).read().decode()


def test_a_compiled_function_runs_with_loops_conditions_an_exit_handler_and_metrics(place, kfp1):
    kfp1(COMPILED)
    run = kfp1("started = client.create_run_from_pipeline_func(words, {'text': 'ab cd'}, '训练 / 1'); started.run_id")
    shown = place.ended(run)

    detail = kfp1("started.wait_for_run_completion(60)")

    assert (detail["run"]["status"], detail["run"]["name"]) == ("Succeeded", "训练 / 1"), shown["cause"]
    assert (shown["display_name"], shown["experiment"]) == ("训练 / 1", "Default")
    assert [each["id"] for each in place.get("/runs", project=place.name, name="训练")["items"]] == [run]
    [metric] = detail["run"]["metrics"]
    assert (metric["name"], metric["number_value"], metric["format"]) == ("score", 2.5, "PERCENTAGE")
    nodes = json.loads(detail["pipeline_runtime"]["workflow_manifest"])["status"]["nodes"].values()
    pods = [(node["id"], node["templateName"]) for node in nodes if node["type"] == "Pod"]
    read = "[client.runs.read_artifact(run, node, f'{name}-Output').data for node, name in wanted]"
    wanted = [(node, template) for node, template in pods if template.startswith("say")]
    assert sorted(map(unpacked, kfp1(read, run=run, wanted=wanted))) == sorted(
        ["ab", "cd", run, run, "Succeeded 训练 / 1"]
    )
    assert kfp1.error("client.runs.read_artifact(run, wanted[0][0], 'absent')").status == 404


def test_the_v2_compatible_mode_is_refused_by_name(place, kfp1):
    marked = workflow()
    marked["metadata"]["annotations"] = {"pipelines.kubeflow.org/v2_pipeline": "true"}
    error = kfp1.error("client.run_pipeline(experiment.id, 'r', path)", path=place.file("marked.yaml", marked))
    assert "V2_COMPATIBLE" in message_of(error)


def test_a_run_of_a_pipeline_or_a_version_shows_under_it(place, kfp1):
    place.file("second.yaml", workflow(word="second"))
    pipeline, newest, first = kfp1("""
        pipeline = client.upload_pipeline(echo, 'p')
        client.upload_pipeline_version('second.yaml', 'second', pipeline.id)
        newest = client.run_pipeline(experiment.id, 'new', pipeline_id=pipeline.id, service_account='pipeline-runner')
        first = client.run_pipeline(experiment.id, 'first', version_id=pipeline.default_version.id)
        pipeline, newest, first
    """)

    assert (place.said(newest["id"]), place.said(first["id"])) == ("second", "hello")
    recent = place.get(f"pipelines/{pipeline['id']}")["recent_runs"]
    assert [(each["display_name"], each["version"]) for each in recent] == [("first", 1), ("new", 2)]
    references = [(each["key"]["type"], each["name"], each["relationship"]) for each in newest["resource_references"]]
    assert references[:2] == [("EXPERIMENT", "e", "OWNER"), ("PIPELINE_VERSION", "second", "CREATOR")]
    of_version = {
        "resource_reference_key_type": "PIPELINE_VERSION",
        "resource_reference_key_id": pipeline["default_version"]["id"],
    }
    assert kfp1("[each.name for each in client.runs.list_runs(**query).runs]", query=of_version) == ["first"]
    own = kfp1("client.run_pipeline(experiment.id, 'own', pipeline_id=pipeline.id, service_account='trainer')")
    assert (own["service_account"], own["pipeline_spec"]["pipeline_name"]) == ("trainer", "p")


@pytest.mark.parametrize("source", ["pipeline_package_path=echo", "pipeline_id=client.upload_pipeline(echo).id"])
def test_an_unknown_parameter_is_refused(place, kfp1, source):
    error = kfp1.error(f"client.run_pipeline(experiment.id, 'r', params={{'wrod': 1}}, {source})")
    assert (error.status, message_of(error)) == (400, "wrod: The pipeline has no parameter 'wrod'.")
    assert kfp1("client.list_runs().total_size") == 0


def test_values_need_not_fit_the_form_but_must_be_given(place, kfp1):
    document = workflow(prefix="", flag="False")
    del document["spec"]["arguments"]["parameters"][0]["value"]
    spec = '{"inputs": [{"name": "flag", "type": "Boolean"}]}'
    document["metadata"]["annotations"] = {"pipelines.kubeflow.org/pipeline_spec": spec}
    kfp1("pipeline = client.upload_pipeline(path)", path=place.file("typed.yaml", document))
    start = "client.run_pipeline(experiment.id, 'r', pipeline_id=pipeline.id, params=params).id"

    assert place.said(kfp1(start, params={"prefix": "", "flag": "yes"})) == "|yes"
    assert "prefix" in message_of(kfp1.error(start, params={}))


def test_macros_are_expanded_in_values_and_defaults(place, kfp1):
    place.file("macros.yaml", workflow(id="[[RunUUID]]", day="", other=""))
    params = {"day": "[[CurrentTime.2006-01-02]]", "other": "[[ScheduledTime]] [[Index]] [[1]]"}

    run = kfp1("client.run_pipeline(experiment.id, '{{r}}', 'macros.yaml', params)", params=params)

    uid, day, other = place.said(run["id"]).split("|")
    assert (uid, other) == (run["id"], params["other"])
    assert (datetime.fromisoformat(run["created_at"]).date() - datetime.fromisoformat(day).date()).days in (0, 1)


def test_a_terminated_run_is_failed_and_can_be_retried_and_deleted(place, kfp1):
    place.file("slow.yaml", workflow(script="sleep 600"))
    run = kfp1("run = client.run_pipeline(experiment.id, 'r', 'slow.yaml'); run.id")
    eventually(lambda: kfp1("client.get_run(run.id).run.status") == "Running")
    assert kfp1.error("client.runs.retry_run(run.id)").status == 409

    kfp1("client.runs.terminate_run(run.id)")

    place.ended(run)
    ended = kfp1("client.get_run(run.id).run")
    assert (ended["status"], bool(ended["finished_at"]), "stop" in ended["error"].lower()) == ("Failed", True, True)
    kfp1("client.runs.retry_run(run.id)")
    eventually(lambda: kfp1("client.get_run(run.id).run.status") == "Running")
    kfp1("client.runs.delete_run(run.id)")
    assert kfp1.error("client.get_run(run.id)").status == 404
    assert kfp1("client.list_runs(experiment_id=experiment.id).total_size") == 0
    actions = {each["action"] for each in place.get("audit")["items"]}
    assert {"run.submit", "run.stop", "run.retry", "run.delete"} <= actions


def test_reported_metrics_are_kept_once_and_order_the_list(place, kfp1):
    kfp1("""
        runs = [client.run_pipeline(experiment.id, name, echo) for name in 'abc']
        def report(run, *metrics):
            body = api.ApiReportRunMetricsRequest(metrics=[api.ApiRunMetric(key, 'n', value) for key, value in metrics])
            return [each.status for each in client.runs.report_run_metrics(run.id, body).results]
    """)

    outcomes = kfp1("report(runs[0], ('loss', 0), ('loss', 9), ('', 1)), report(runs[2], ('loss', 0.1))")

    assert outcomes == [["OK", "DUPLICATE_REPORTING", "INVALID_ARGUMENT"], ["OK"]]
    assert kfp1("[(each.name, each.number_value) for each in client.get_run(runs[0].id).run.metrics]") == [["loss", 0]]
    assert paged(kfp1, sort_by="metric:loss desc", page_size=1) == ["c", "a", "b"]


def paged(kfp1, **query):
    code = """
        page = client.list_runs(**query)
        names = [each.name for each in page.runs or []]
        while page.next_page_token:
            page = client.list_runs(page.next_page_token, query.get('page_size', 10))
            names += [each.name for each in page.runs]
        names
    """
    return kfp1(code, query=query)


def test_lists_are_filtered_sorted_and_paged(place, kfp1):
    place.file("failing.yaml", workflow(script="exit 1"))
    names = ["b", "100%", "训练", "b", "a_b"]
    runs = kfp1(
        "[client.run_pipeline(experiment.id, n, 'failing.yaml' if n == '训练' else echo) for n in names]", names=names
    )
    for run in runs:
        place.ended(run["id"])
    middle = runs[2]["created_at"]

    for text, expected in {
        only("name", 1, stringValue="b"): ["b", "b"],
        only("name", "NOT_EQUALS", string_value="b"): ["100%", "训练", "a_b"],
        only("created_at", 3, timestampValue=middle): names[3:],
        only("created_at", 5, timestampValue=middle): names[2:],
        only("created_at", 6, timestampValue=middle): names[:2],
        only("finished_at", 7, longValue="1"): [],
        only("created_at", 7, timestampValue=middle): names[:3],
        only("id", 8, stringValues={"values": [runs[1]["id"], runs[4]["id"]]}): ["100%", "a_b"],
        only("name", 9, stringValue="%"): ["100%"],
        only("name", 9, stringValue="_B"): ["a_b"],
        only("status", 1, stringValue="Failed"): ["训练"],
    }.items():
        assert paged(kfp1, filter=text, page_size=2) == expected, text
    assert paged(kfp1, sort_by="name", page_size=1) == sorted(names)
    assert paged(kfp1, sort_by="created_at desc", page_size=2) == names[::-1]
    assert sorted(paged(kfp1, sort_by="status desc", page_size=2)[:4]) == ["100%", "a_b", "b", "b"]

    kfp1("first = client.list_runs(page_size=2, sort_by='created_at desc')")
    kfp1("client.run_pipeline(experiment.id, 'new', echo)")
    second = kfp1("client.list_runs(first.next_page_token, 2, 'created_at desc')")
    assert ([each["name"] for each in second["runs"]], second["total_size"]) == (["训练", "100%"], 6)


def test_a_faulty_list_query_says_what_to_write(place, kfp1):
    for query, words in [
        ({"filter": "name=a"}, "Write a filter such as"),
        ({"filter": only("colour", 1, stringValue="a")}, "Use: created_at"),
        ({"filter": only("name", 4, stringValue="a")}, "unknown operation"),
        ({"filter": only("name", 8, stringValue="a")}, "one list"),
        ({"filter": only("name", 1)}, "one value"),
        ({"filter": only("name", 1, stringValue="\0")}, "stringValue"),
        ({"filter": only("created_at", 9, stringValue="20")}, "applies to texts"),
        ({"filter": only("created_at", 3, stringValue="today")}, "Give a time"),
        ({"filter": only("created_at", 3, longValue=2**62)}, "Give a time"),
        ({"sort_by": "name upwards"}, "a key and a direction"),
        ({"page_token": "训"}, "Leave it out"),
        ({"page_size": -1}, "page_size"),
    ]:
        error = kfp1.error("client.list_runs(**query)", query=query)
        assert (error.status, words in message_of(error)) == (400, True), message_of(error)
