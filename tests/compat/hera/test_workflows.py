"""The real Hera makes, reads and steers workflows."""

import ast
import io
import json
import re
import tarfile
from pathlib import Path

import pytest

from tests.compat.hera.conftest import nodes_of
from tests.harness import eventually

SCRIPTS = """
@script(outputs=Artifact(name="words", path="/tmp/words.txt"))
def write(count: int):
    import json
    open("/tmp/words.txt", "w").write("héllo " * count)
    print(json.dumps(list(range(count))))

@script(inputs=Artifact(name="words", path="/tmp/in.txt"))
def read():
    print(len(open("/tmp/in.txt").read().split()), "words")

@script()
def square(number: int):
    print(number * number)

with Workflow(generate_name="scripts-", entrypoint="all", arguments={"count": 3}) as w:
    with DAG(name="all"):
        written = write(arguments={"count": "{{workflow.parameters.count}}"})
        written >> [read(arguments=written.get_artifact("words")), square(with_param=written.result)]

w.lint()
w.create(wait=True, poll_interval=0.1)
"""
APPROVAL = """
more = {"command": ["echo"], "inputs": Parameter(name="text")}
with Workflow(name=name, entrypoint="all") as w:
    echo = Container(name="echo", image="busybox", args=["{{inputs.parameters.text}}"], **more)
    asked = [Parameter(name=each, value_from=m.ValueFrom(supplied={})) for each in ("answer", "why")]
    ask = Suspend(name="ask", outputs=asked)
    with Steps(name="all"):
        approval = ask(name="approval")
        echo(arguments={"text": f"{approval.get_parameter('answer').value}, {approval.get_parameter('why').value}"})
w.create()
"""
WITH_EXIT_HANDLER = """
with Workflow(name=name, entrypoint="main", on_exit="bye") as w:
    Container(name="main", image="busybox", command=["sleep", "600"])
    Container(name="bye", image="busybox", command=["true"])
w.create()
"""


def test_scripts_run_in_a_dag_with_a_loop_and_an_artifact_and_show_in_the_studio(argo_site):
    done = argo_site(SCRIPTS)
    name, uid, nodes = done["metadata"]["name"], done["metadata"]["uid"], nodes_of(done)
    assert (done["status"]["phase"], done["status"]["progress"]) == ("Succeeded", "5/5")
    assert sorted(argo_site("service.workflow_logs(name, grep='^[0-9]').content", name=name).split("\n")) == [
        *("0", "1", "3 words", "4")
    ]

    place = {"name": name, "uid": uid, "writer": nodes["write"]["id"], "reader": nodes["read"]["id"]}
    copies = argo_site(
        """[
            service.get_output_artifact(name, writer, "words"),
            service.get_output_artifact_by_uid(uid, writer, "words"),
            service.get_input_artifact(name, reader, "words"),
            service.get_input_artifact_by_uid(uid, reader, "words"),
            service.get_artifact_file("workflows", name, writer, "words", "outputs"),
            service.get_artifact_file("archived-workflows", uid, reader, "words", "inputs"),
        ]""",
        **place,
    )
    [archive] = {ast.literal_eval(each) for each in copies}  # Hera gives the `str` of the bytes
    with tarfile.open(fileobj=io.BytesIO(archive)) as opened:
        assert opened.extractfile("words.txt").read().decode() == "héllo " * 3
    assert argo_site("service.get_output_artifact(name, reader, 'main-logs')") == repr(b"3 words\n")
    assert "There are: words" in argo_site.refusal("service.get_output_artifact(name, writer, 'other')")[1]

    run = argo_site.own("GET", f"/runs/{uid}")
    assert (run["name"], run["phase"], run["creator"], run["parameters"]) == (
        name,
        "Succeeded",
        "admin",
        {"count": "3"},
    )
    link = argo_site.http.get(argo_site("w.get_workflow_link()"))
    assert link.headers["location"] == f"/projects/{argo_site.project}/runs/{uid}"


def test_the_manuals_example_runs(argo_site, hera):
    manual = (Path(__file__).parents[3] / "docs/argo-api.md").read_text()
    code = re.search("```python\n(.*?)```", manual, re.S)[1].replace("http://127.0.0.1:8080", argo_site.server.url)
    code = code.replace('"default"', "project").replace("wait=True", "wait=True, poll_interval=0.1")
    argo_site(code, TOKEN=argo_site.server.token)
    assert "Hello, you\n" in hera.output


def test_the_async_client_runs_a_workflow_and_reads_its_log(argo_site):
    outcome = argo_site("""
        import asyncio

        async def run():
            w = shell("echo one; echo two", name="async", workflows_service=(service := AsyncWorkflowsService()))
            await w.async_lint()
            return (await w.async_create(poll_interval=0.1)).status.phase, (await service.workflow_logs(w.name)).content

        list(asyncio.run(run()))
    """)
    assert outcome == ["Succeeded", "one\ntwo"]


def test_wait_outlasts_a_run_that_has_not_started(argo_site):
    mutex = "synchronization=m.Synchronization(mutexes=[m.Mutex(name='one')])"
    argo_site(f"shell('sleep 600', name='holder', {mutex}).create()")
    argo_site.node("holder", "holder", "Running")
    uid = argo_site(f"(w := shell(name='waiter', {mutex})).create()")["metadata"]["uid"]
    assert eventually(lambda: (run := argo_site.own("GET", f"/runs/{uid}"))["cause"] and run)["phase"] == "Pending"
    assert argo_site.get("waiter")["status"]["phase"] == "Running"
    assert argo_site("names(service.list_workflows(label_selector='workflows.argoproj.io/phase=Pending'))") == []
    argo_site("service.delete_workflow('holder')")
    assert argo_site("w.wait(0.1).status.phase") == "Succeeded"


def test_a_name_is_taken_until_its_workflow_is_deleted(argo_site):
    first = argo_site("shell('sleep 600', name='fixed').create()")["metadata"]["uid"]
    kind, message = argo_site.refusal("shell(name='fixed').create()")
    assert (kind, "'fixed' already exists" in message) == ("AlreadyExists", True)
    assert argo_site.refusal("service.delete_workflow('fixed', uid='another')")[0] == "AlreadyExists"
    argo_site("service.delete_workflow('fixed', dry_run=['All'])")
    assert argo_site.get("fixed")["metadata"]["uid"] == first

    argo_site("service.delete_workflow('fixed')")
    assert argo_site.refusal("service.get_workflow('fixed')")[0] == "NotFound"
    second = argo_site("shell(name='fixed').create(wait=True, poll_interval=0.1)")
    assert (second["status"]["phase"], second["metadata"]["uid"] != first) == ("Succeeded", True)

    again = argo_site("""
        read = service.get_workflow("fixed")
        read.metadata.name = "copy"
        service.create_workflow(m.WorkflowCreateRequest(workflow=read))
    """)
    assert again["metadata"]["labels"]["workflows.argoproj.io/completed"] == "false"
    assert argo_site.ended("copy")["status"]["phase"] == "Succeeded"


def test_linting_and_dry_runs_store_nothing_and_name_the_fault(argo_site):
    argo_site("open_ended = shell(name='open', arguments=[Parameter(name='day')]); open_ended.lint()")
    kind, message = argo_site.refusal("open_ended.create()")
    assert (kind, "day" in message) == ("BadRequest", True)
    kind, message = argo_site.refusal("shell('echo {{inputs.parameters.missing}}', name='bad').lint()")
    assert (kind, "inputs.parameters.missing" in message) == ("BadRequest", True)
    assert "spec.templates[0].container.command[2]: " in message
    request = "m.WorkflowCreateRequest(workflow=shell(name='dry').build(), server_dry_run=True)"
    assert argo_site(f"service.create_workflow({request}).metadata.name") == "dry"
    for fields, fault in [
        ("namespace='other'", "no project 'other'"),
        ("annotations={'run.cubeyard/cluster': 'mars'}", "mars"),
        ("annotations={'run.cubeyard/clutser': 'local'}", "means nothing"),
        ("annotations={'run.cubeyard/experiment': 'a/b'}", "slash"),
    ]:
        assert fault in argo_site.refusal(f"shell(name='x', {fields}).create()")[1]
    assert argo_site("names(service.list_workflows())") == []

    made = argo_site("shell(name='x', annotations={'run.cubeyard/experiment': 'trial'}).create()")
    assert argo_site.own("GET", f"/runs/{made['metadata']['uid']}")["experiment"] == "trial"


def test_lists_select_by_labels_and_fields_and_come_in_pages(argo_site):
    argo_site("""
        shell(name="a-1", labels={"team": "red", "size": "s"}).create()
        shell("false", name="a-2", labels={"team": "blue"}).create()
        shell(name="b-1", suspend=True).create()
    """)
    uid = argo_site.ended("a-1")["metadata"]["uid"]
    argo_site.ended("a-2")
    for options, expected in [
        ({}, "b-1 a-2 a-1"),
        ({"label_selector": "team=red"}, "a-1"),
        ({"label_selector": "team!=red"}, "b-1 a-2"),
        ({"label_selector": "team in (red, blue),!size"}, "a-2"),
        ({"label_selector": "team notin (blue),size"}, "a-1"),
        ({"label_selector": "workflows.argoproj.io/phase in (Failed,Running)"}, "b-1 a-2"),
        ({"label_selector": "workflows.argoproj.io/completed!=true"}, "b-1"),
        ({"label_selector": "workflows.argoproj.io/creator=admin,team"}, "a-2 a-1"),
        ({"label_selector": "workflows.argoproj.io/creator=nobody"}, ""),
        ({"field_selector": "metadata.name=a-2"}, "a-2"),
        ({"field_selector": f"metadata.name!=a-2,metadata.namespace=={argo_site.project}"}, "b-1 a-1"),
        ({"field_selector": "metadata.name=-1", "name_filter": "Contains"}, "b-1 a-1"),
        ({"field_selector": "metadata.name=a", "name_filter": "Prefix"}, "a-2 a-1"),
        ({"finished_before": "2999-01-01T00:00:00Z"}, "a-2 a-1"),
        ({"created_after": "2999-01-01T00:00:00Z"}, ""),
    ]:
        assert argo_site("names(service.list_workflows(**options))", options=options) == expected.split(), options
    for options in (
        {"label_selector": "team in red"},
        {"field_selector": "spec.x=1"},
        {"continue_": "x"},
        {"created_after": "0001-01-01T00:00:00+05:00"},
    ):
        assert argo_site.refusal("service.list_workflows(**options)", options=options)[0] == "BadRequest"

    assert argo_site("names(page := service.list_workflows(limit='2'))") == ["b-1", "a-2"]
    rest = argo_site("service.list_workflows(limit='2', continue_=page.metadata.continue_)")
    assert ([each["metadata"]["name"] for each in rest["items"]], rest["metadata"]) == (["a-1"], {})
    narrow = argo_site.http.get(f"/api/v1/workflows/{argo_site.project}?fields=items.metadata.name").json()
    assert narrow == {"items": [{"metadata": {"name": name}} for name in ("b-1", "a-2", "a-1")]}
    assert "nodes" not in argo_site("service.get_workflow('a-1', fields='-status.nodes')")["status"]
    assert argo_site("service.get_workflow('@latest').metadata.name") == "b-1"

    assert argo_site("names(service.list_archived_workflows(namespace=project))") == ["a-2", "a-1"]
    assert argo_site("service.list_archived_workflow_label_keys(project).items") == ["size", "team"]
    values = "service.list_archived_workflow_label_values(label_selector='team', namespace=project).items"
    assert argo_site(values) == ["blue", "red"]
    assert argo_site("service.get_archived_workflow(uid).metadata.name", uid=uid) == "a-1"
    argo_site("service.delete_archived_workflow(uid)")
    assert argo_site("names(service.list_workflows())") == ["b-1", "a-2"]


@pytest.mark.parametrize(("verb", "nodes"), [("stop", 2), ("terminate", 1)])
def test_only_a_stop_runs_the_exit_handler(argo_site, verb, nodes):
    argo_site(WITH_EXIT_HANDLER, name="long")
    argo_site.node("long", "long", "Running")
    end = f"service.{verb}_workflow('long', m.Workflow{verb.title()}Request())"
    assert argo_site(end)["spec"]["shutdown"] == verb.title()
    ended = argo_site.ended("long")
    assert (ended["status"]["phase"], len(nodes_of(ended))) == ("Failed", nodes)
    kind, message = argo_site.refusal(end)
    assert (kind, "has already ended" in message) == ("BadRequest", True)


def test_a_waiting_step_is_given_values_and_then_resumed_with_its_workflow(argo_site):
    argo_site(APPROVAL, name="asks")
    argo_site.node("asks", "approval", "Running")
    resume = "service.resume_workflow('asks', m.WorkflowResumeRequest())"
    assert argo_site("service.suspend_workflow('asks', m.WorkflowSuspendRequest()).spec.suspend")
    assert "`answer` was not supplied" in argo_site.refusal(resume)[1]

    set_ = "service.set_workflow('asks', m.WorkflowSetRequest(**fields))"
    step = {"node_field_selector": "displayName=approval,templateName=ask"}
    for fields, kind in [
        ({"node_field_selector": "displayName=other", "phase": "Succeeded"}, "BadRequest"),
        (step | {"output_parameters": '{"unknown": "1"}'}, "BadRequest"),
        (step | {"output_parameters": "not json"}, "BadRequest"),
        (step | {"phase": "Failed"}, "NotImplemented"),
    ]:
        assert argo_site.refusal(set_, fields=fields)[0] == kind
    argo_site(set_, fields=step | {"output_parameters": '{"answer": "yes"}'})
    waiting = nodes_of(argo_site(set_, fields=step | {"output_parameters": '{"why": "it is good"}'}))["approval"]
    assert waiting["phase"] == "Running"
    assert [each["value"] for each in waiting["outputs"]["parameters"]] == ["yes", "it is good"]
    assert "suspend" not in argo_site(resume)["spec"]
    assert argo_site.ended("asks")["status"]["phase"] == "Succeeded"
    assert argo_site("service.workflow_logs('asks').content") == "yes, it is good"
    assert argo_site(resume)["status"]["phase"] == "Succeeded"


def test_setting_the_phase_resumes_a_step_at_once(argo_site):
    argo_site(APPROVAL, name="asks")
    node = argo_site.node("asks", "approval", "Running")
    fields = {"node_field_selector": f"id={node['id']}", "phase": "Succeeded"}
    values = json.dumps({"answer": "no", "why": "too late"})
    argo_site(
        "service.set_workflow('asks', m.WorkflowSetRequest(**fields))", fields=fields | {"output_parameters": values}
    )
    assert argo_site("service.workflow_logs('asks', follow=True).content") == "no, too late"


def test_a_failed_workflow_is_retried_in_place_or_resubmitted_with_other_parameters(argo_site):
    argo_site("shell('exit {{workflow.parameters.code}}', name='flaky', arguments={'code': 3}).create()")
    uid = argo_site.ended("flaky")["metadata"]["uid"]
    for attempt, retry in enumerate(
        (
            "retry_workflow('flaky', m.WorkflowRetryRequest())",
            "retry_archived_workflow(uid, m.RetryArchivedWorkflowRequest())",
        ),
        start=2,
    ):
        retried = argo_site(f"service.{retry}", uid=uid)
        assert (retried["metadata"]["uid"], retried["status"]["phase"]) == (uid, "Running")
        assert argo_site.ended("flaky")["status"]["phase"] == "Failed"
        assert argo_site.own("GET", f"/runs/{uid}")["attempt"] == attempt

    for resubmit in (
        "resubmit_workflow('flaky', m.WorkflowResubmitRequest(parameters=['code=0']))",
        "resubmit_archived_workflow(uid, m.ResubmitArchivedWorkflowRequest(parameters=['code=0']))",
    ):
        anew = argo_site.ended(argo_site(f"service.{resubmit}.metadata.name"))
        assert anew["status"]["phase"] == "Succeeded"
        assert anew["metadata"]["labels"]["workflows.argoproj.io/resubmitted-from-workflow"] == "flaky"


def test_what_has_no_meaning_here_is_refused_as_not_implemented(argo_site):
    argo_site("shell(name='w').create()")
    for call in [
        "retry_workflow('w', m.WorkflowRetryRequest(parameters=['a=b']))",
        "retry_workflow('w', m.WorkflowRetryRequest(restart_successful=True, node_field_selector='id=w'))",
        "resubmit_workflow('w', m.WorkflowResubmitRequest(memoized=True))",
        "stop_workflow('w', m.WorkflowStopRequest(node_field_selector='id=w'))",
        "workflow_logs('w', timestamps=True)",
        "workflow_logs('w', since_seconds='5')",
        "workflow_logs('w', previous=True)",
        "workflow_logs('w', selector='a=b')",
        "create_sync_limit(m.CreateSyncLimitRequest())",
        "get_sync_limit('key')",
        "update_sync_limit('key', m.UpdateSyncLimitRequest())",
        "delete_sync_limit('key')",
    ]:
        assert argo_site.refusal(f"service.{call}")[0] == "NotImplemented", call


def test_the_server_says_what_it_is_and_words_every_error_as_argo_does(argo_site):
    assert argo_site("service.get_version().git_tag").startswith("v4.")
    assert argo_site("service.get_info().links") == []
    assert argo_site("WorkflowsService(token=f'Bearer {token}').get_user_info().subject") == "admin"
    assert argo_site.refusal("WorkflowsService(token='wrong').get_user_info()")[0] == "Unauthorized"

    workflows = f"/api/v1/workflows/{argo_site.project}"
    for method, path, body, status, code in [
        ("GET", "/api/v1/nothing", None, 404, 5),
        ("GET", "/", None, 404, 5),
        ("PATCH", workflows, None, 405, 12),
        ("POST", workflows, {}, 400, 3),
        ("POST", workflows, {"workflow": {}}, 400, 3),
        ("POST", workflows, {"workflow": {"metadata": [1]}}, 400, 3),
        ("POST", workflows, {"workflow": {"metadata": {"namespace": "other"}}}, 400, 3),
        ("POST", workflows, {"workflow": {"kind": "CronWorkflow"}}, 400, 3),
        ("POST", f"{workflows}/lint", {"workflow": {"spec": 1}}, 400, 3),
    ]:
        response = argo_site.http.request(method, path, json=body)
        assert (response.status_code, response.json()["code"]) == (status, code), response.text
        assert response.json()["message"]
    own_api = argo_site.http.get(f"{argo_site.server.url}/api/v1/me")
    assert own_api.status_code == 401, "only Argo's routes take a token without Bearer"
    assert not [path for path in argo_site.own("GET", "/openapi.json")["paths"] if "argo" in path]


def test_runs_that_the_studio_made_parse_with_heras_models(argo_site):
    task = {"id": "hello", "name": "Hello", "template": {"scope": "builtin", "name": "shell", "version": 1}}
    graph = {"tasks": [task | {"arguments": {"script": {"kind": "text", "text": "echo hello"}}}]}
    pipeline = argo_site.own("POST", "~/pipelines", json={"name": "问候", "graph": graph})["id"]
    drawn = argo_site.own("POST", f"~/pipelines/{pipeline}/versions/1/runs", json={})["run"]["name"]
    loose = """
        apiVersion: argoproj.io/v1alpha1
        kind: Workflow
        metadata: {name: loose, namespace: elsewhere}
        spec:
          entrypoint: main
          arguments: {parameters: [{name: n, value: 1.5}]}
          templates:
          - name: main
            retryStrategy: {limit: 1}
            container: {image: busybox, command: ["true"], resources: {limits: {cpu: 0.1, memory: 100000000}}}
    """
    for _ in range(2):
        newest = argo_site.own("POST", "/runs/file", params={"project": argo_site.project}, content=loose)["run"]
    assert argo_site.ended(drawn)["status"]["phase"] == "Succeeded"
    found = argo_site.ended("loose")["metadata"]
    assert (found["uid"], found["namespace"]) == (newest["id"], argo_site.project)
    assert argo_site("names(service.list_workflows())") == ["loose", "loose", drawn]
