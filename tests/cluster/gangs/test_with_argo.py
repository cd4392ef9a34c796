"""Gangs in whole runs, under Argo's real controller and executor."""

import json

from myapp.compute.kubernetes.resources import PODS, WORKFLOWS
from myapp.runs import steering
from tests.cluster.driving import AT_GATE
from tests.cluster.gangs.conftest import FOREVER
from tests.harness import eventually

PIPELINE = """
    templates:
    - name: main
      steps:
      - - {name: data, template: data}
      - - name: many
          template: train
          arguments: &inputs
            parameters: [{name: workers, value: "{{steps.data.outputs.result}}"}]
            artifacts: [{name: data, from: "{{steps.data.outputs.artifacts.data}}"}]
        - name: one
          template: train
          arguments: {<<: *inputs, parameters: [{name: workers, value: "1"}]}
      - - {name: cached, template: train, arguments: *inputs}
    - name: data
      script: {IMAGE, command: [sh], source: "echo rows > /tmp/data; echo 3"}
      outputs: {artifacts: [{name: data, path: /tmp/data}]}
    - name: train
      annotations: {cubeyard/gang: indexed, cubeyard/gang.worker.replicas: "{{inputs.parameters.workers}}"}
      memoize: {key: "k{{inputs.parameters.workers}}", cache: {configMap: {name: gangs}}}
      inputs: {parameters: [{name: workers}], artifacts: [{name: data, path: /tmp/data}]}
      script:
        IMAGE
        resources: {requests: {cpu: 10m}}
        command: [sh, -e]
        source: |
          echo "$CUBEYARD_RANK of $CUBEYARD_WORLD_SIZE read $(cat /tmp/data)" | tee /tmp/said /tmp/model
      outputs:
        parameters: [{name: said, valueFrom: {path: /tmp/said}}]
        artifacts: [{name: model, path: /tmp/model}]
""".replace("IMAGE\n", "<<: {IMAGE}\n")


def sleepers(**fields):
    more = "".join(f"      {name}: {json.dumps(value)}\n" for name, value in fields.items())
    return f"""
    templates:
    - name: main
      annotations: {{cubeyard/gang: indexed, cubeyard/gang.worker.replicas: "2"}}
      container: {{IMAGE, command: [sh, -c, "echo up; {FOREVER}"]}}\n{more}"""


def test_members_get_the_inputs_rank_0_gives_the_outputs_and_one_member_is_an_ordinary_pod(platform, argo):
    platform.start_watch()
    uid = platform.submit(PIPELINE)

    run = platform.finished(uid)

    assert (run.phase, run.cause) == ("Succeeded", None)
    nodes = platform.nodes(uid)
    said = {label: nodes[label].details["outputs"]["parameters"][0]["value"] for label in ("many", "one", "cached")}
    assert said == {"many": "0 of 3 read rows", "one": "0 of 1 read rows", "cached": "0 of 3 read rows"}
    assert nodes["many"].details["outputs"]["artifacts"][0]["s3"]
    assert nodes["cached"].details["memoization"]["hit"]
    assert platform.members(uid, "many") == {f"worker-{n}": ("Succeeded", 0) for n in range(3)}
    assert platform.member_log(uid, "worker-2", "many") == "2 of 3 read rows\n"
    pods = {pod["metadata"]["uid"]: pod["spec"] for pod in platform.pods(uid)}
    stand_in, ordinary = pods[nodes["many"].task_id], pods[nodes["one"].task_id]
    assert ("nodeName" in stand_in, stand_in["containers"][1]["resources"]) == (False, {})
    assert ("nodeName" in ordinary, ordinary["containers"][1]["resources"]) == (True, {"requests": {"cpu": "10m"}})
    platform.await_clean(uid)


def test_a_members_failure_is_named_and_the_whole_gang_is_tried_again(platform, argo):
    platform.start_watch()
    script = f"case {{{{retries}}}}$CUBEYARD_RANK in 00) {FOREVER};; 01) {AT_GATE}; echo boom; exit 3;; esac; echo done"
    uid = platform.submit(f"""
    templates:
    - name: main
      steps:
      - - {{name: train, template: train}}
      - - {{name: after, template: after, when: "{{{{steps.train.outputs.result}}}} != done"}}
    - {{name: after, suspend: {{duration: "0"}}}}
    - name: train
      annotations: {{cubeyard/gang: indexed, cubeyard/gang.worker.replicas: "2"}}
      retryStrategy: {{limit: 1, expression: "lastRetry.exitCode == '3'"}}
      script: {{IMAGE, command: [sh], source: "{script}"}}
    """)
    platform.node(uid, "train(0)", "Running")
    platform.open_gate(uid)

    assert platform.finished(uid).phase == "Succeeded"
    nodes = platform.nodes(uid)
    assert nodes["train(0)"].cause == "its member worker-1 (rank 1) exited with code 3, after printing “boom”"
    assert platform.members(uid, "train(0)") == {"worker-0": ("Stopped", None), "worker-1": ("Failed", 3)}
    assert platform.members(uid, "train(1)") == {"worker-0": ("Succeeded", 0), "worker-1": ("Succeeded", 0)}
    assert (nodes["train"].details["outputs"]["result"], nodes["after"].phase) == ("done", "Skipped")


def test_a_stop_a_time_limit_and_a_deleted_workflow_leave_nothing_behind(platform, argo):
    platform.start_watch()
    stopped, deleted = platform.submit(sleepers()), platform.submit(sleepers())
    for uid in (stopped, deleted):
        platform.node(uid, "main", "Running")
    eventually(lambda: platform.workflows(stopped)[0]["status"]["nodes"].popitem()[1]["phase"] == "Running", "Argo")
    late = platform.submit(sleepers(activeDeadlineSeconds=5))

    platform.act(steering.stop_run, stopped)
    platform.api.delete(WORKFLOWS, platform.registered.namespace, platform.run(deleted).name)

    assert platform.finished(stopped).reason == "Stopped"
    assert platform.made_for_gangs(stopped, PODS) == []
    assert platform.nodes(stopped)["main"].reason == "Stopped"
    assert platform.members(stopped) == {"worker-0": ("Stopped", None), "worker-1": ("Stopped", None)}
    assert platform.finished(deleted).reason == "WorkflowDeleted"
    assert platform.finished(late).reason == "TimedOut"
    for uid in (stopped, deleted, late):
        platform.await_clean(uid)


def test_a_size_that_only_the_run_tells_is_refused_with_its_cause(platform, argo):
    platform.start_watch()
    uid = platform.submit("""
    templates:
    - name: main
      steps:
      - - {name: count, template: count}
      - - {name: train, template: train, arguments: {parameters: [{name: n, value: "{{steps.count.outputs.result}}"}]}}
    - {name: count, script: {IMAGE, command: [sh], source: echo many}}
    - name: train
      inputs: {parameters: [{name: n}]}
      annotations: {cubeyard/gang: indexed, cubeyard/gang.worker.replicas: "{{inputs.parameters.n}}"}
      container: {IMAGE, command: ["true"]}
    """)

    assert platform.finished(uid).reason == "InvalidGang"
    node = platform.nodes(uid)["train"]
    assert (node.phase, node.cause) == ("Error", "the role worker cannot have 'many' as its replicas")
