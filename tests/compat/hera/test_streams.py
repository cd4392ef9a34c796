"""Logs and watches: as Hera reads them, and as Argo's other clients do."""

import json

from tests.compat.hera.conftest import nodes_of

TWO_PODS = """
with Workflow(name="talk", entrypoint="all") as w:
    say = Container(
        name="say",
        image="busybox",
        command=["sh", "-c", "echo {{pod.name}}; echo two; echo; printf 'thr€e'"],
        init_containers=[UserContainer(name="first", image="busybox", command=["echo", "before"])],
    )
    with Steps(name="all"):
        say(name="a")
        say(name="b")
w.create(wait=True, poll_interval=0.1)
"""


def results(response):
    return (json.loads(line.removeprefix("data: "))["result"] for line in response.iter_lines() if len(line) > 6)


def test_logs_come_by_pod_and_container_and_can_be_narrowed(argo_site):
    nodes = nodes_of(argo_site(TWO_PODS))
    a, b = (f"talk-say-{nodes[step]['id'].removeprefix('talk-')}" for step in "ab")

    def log(**options):
        return argo_site("service.workflow_logs('talk', **options).content", options=options).split("\n")

    assert log() == [a, "two", "", "thr€e", b, "two", "", "thr€e"]
    assert log(pod_name=b, tail_lines="1") == log(pod_name=nodes["a"]["id"], grep="€") == ["thr€e"]
    assert log(container="first") == ["before", "before"]
    assert log(limit_bytes="4") == ["talk", "talk"]
    assert argo_site("service.pod_logs('talk', pod, grep='^t.o$')", pod=a) == {"content": "two", "podName": a}
    assert argo_site.refusal("service.pod_logs('talk', 'talk-say-1')")[0] == "NotFound"
    assert argo_site.refusal("service.workflow_logs('talk', grep='(')")[0] == "BadRequest"

    path = f"/api/v1/workflows/{argo_site.project}/talk/log?grep=talk"
    for headers, start in (({"User-Agent": "curl"}, '{"result"'), ({"Accept": "text/event-stream"}, ":\n\ndata: ")):
        response = argo_site.http.get(path, headers=headers)
        assert response.text.lstrip().startswith(start)
        assert list(results(response)) == [{"content": pod, "podName": pod} for pod in (a, b)]


def test_a_followed_log_arrives_while_its_task_runs_and_ends_with_it(argo_site):
    argo_site("shell('echo begun; sleep 600', name='slow').create()")
    path = f"/api/v1/workflows/{argo_site.project}/slow/log?logOptions.follow=true"
    with argo_site.http.stream("GET", path, headers={"User-Agent": "curl"}) as response:
        lines = results(response)
        assert next(lines) == {"content": "begun", "podName": "slow"}
        argo_site("service.terminate_workflow('slow', m.WorkflowTerminateRequest())")
        assert list(lines) == []


def test_a_watch_tells_of_the_selected_workflows_from_their_making_to_their_deletion(argo_site):
    argo_site("shell(name='earlier', labels={'seen': 'yes'}).create(wait=True, poll_interval=0.1)")
    query = {"listOptions.labelSelector": "seen", "fields": "result.type,result.object.metadata,result.object.status"}
    with argo_site.http.stream("GET", f"/api/v1/workflow-events/{argo_site.project}", params=query) as response:
        events = (
            (each["type"], each["object"]["metadata"]["name"], each["object"].get("status", {}).get("phase"))
            for each in results(response)
        )
        assert next(events) == ("ADDED", "earlier", "Succeeded")
        argo_site("shell(name='unseen').create(); shell(name='later', labels={'seen': 'yes'}, suspend=True).create()")
        assert next(events) == ("ADDED", "later", "Running")
        argo_site("service.resume_workflow('later', m.WorkflowResumeRequest())")
        while (event := next(events)) != ("MODIFIED", "later", "Succeeded"):
            assert event == ("MODIFIED", "later", "Running")
        argo_site("service.delete_workflow('earlier')")
        assert next(events) == ("DELETED", "earlier", None)
