"""The client of kfp 1.8, with what its compiler makes, on the real Argo controller."""

import base64
import io
import json
import tarfile
from contextlib import closing

from tests.compat.clients import Interpreter
from tests.harness import eventually

START = """
import kfp
from kfp import dsl
from kubernetes import client as k8s

@dsl.pipeline(name='identity')
def identity(word: str):
    script = 'echo "$0|$1|$RUN" > /tmp/said; echo "$2" > /tmp/metrics'
    name = '{{workflow.annotations.pipelines.kubeflow.org/run_name}}'
    command = ['sh', '-c', script, word, name, '{"metrics": [{"name": "score", "numberValue": 0.5}]}']
    files = {'said': '/tmp/said', 'mlpipeline-metrics': '/tmp/metrics'}
    label = k8s.V1EnvVarSource(field_ref=k8s.V1ObjectFieldSelector(field_path="metadata.labels['pipeline/runid']"))
    dsl.ContainerOp('say', image, command, file_outputs=files).add_env_variable(k8s.V1EnvVar('RUN', value_from=label))

client = kfp.Client(host=url, existing_token=token, cookies='cubeyard_cluster=test')
run = client.create_run_from_pipeline_func(identity, {'word': '[[RunUUID]]'}, '训练 / 1').run_id
run
"""


def test_a_run_knows_its_name_and_id_and_gives_its_metrics_and_artifacts(
    argo, registered, kubernetes, server, tmp_path
):
    with closing(Interpreter("kfp1", tmp_path)) as kfp1:
        run = kfp1(START, url=f"{server.url}/kfp", token=server.token, image=kubernetes.image)
        shown = eventually(lambda: (found := server.api.get(f"/runs/{run}").json())["finished_at"] and found, "the run")
        assert (shown["phase"], shown["cluster"]) == ("Succeeded", "test"), shown["cause"]

        detail = kfp1("client.get_run(run)")
        nodes = json.loads(detail["pipeline_runtime"]["workflow_manifest"])["status"]["nodes"].values()
        [pod] = (node["id"] for node in nodes if node["type"] == "Pod")
        data = kfp1("client.runs.read_artifact(run, pod, 'say-said').data", pod=pod)

    assert [(each["name"], each["number_value"]) for each in detail["run"]["metrics"]] == [("score", 0.5)]
    with tarfile.open(fileobj=io.BytesIO(base64.b64decode(data))) as archive:
        assert archive.extractfile(archive.next()).read().decode() == f"{run}|训练 / 1|{run}\n"
