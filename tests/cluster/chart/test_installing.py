"""The installed chart works: in a restricted namespace, on PostgreSQL, Redis and MinIO, with only its own rights."""

import time
from contextlib import ExitStack, contextmanager, suppress

import psycopg
import pytest

from cubeyard import Client
from myapp.compute.kubernetes.account import CLUSTER_ROLES
from myapp.compute.kubernetes.resources import NAMESPACES, PODS, VOLUMES
from myapp.workloads.targets import base_path
from tests.cluster.chart.release import Release
from tests.harness import PATIENCE, eventually
from tests.notebooks.kernels import Jupyter
from tests.servers.programs import Postgres, Redis
from tests.serving.samples import infer_body, linear_onnx
from tools.testcluster.roots import make_platform

FILE = "/api/v1/me/files/content?path=note.txt"
WORKFLOW = """
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {generateName: chart-}
spec:
  entrypoint: copy
  templates:
    - name: copy
      container:
        image: IMAGE
        command: [sh, -c, "cd /workspaces/private && tee /tmp/copy copy.txt < note.txt"]
      outputs:
        artifacts: [{name: copy, path: /tmp/copy, archive: {none: {}}}]
"""


class PostgresForPods(Postgres):
    def install(self):
        super().install()
        with (self.folder / "data/pg_hba.conf").open("a") as rules:
            rules.write("host all all 0.0.0.0/0 scram-sha-256\n")


@contextmanager
def folder_on_a_node(kubernetes):
    """The node's name, and a folder there that belongs to the platform's user. It stands for a file server."""
    with kubernetes.namespace() as namespace:
        folder = f"/files/{namespace}"
        script = (
            f"trap 'rm -rf {folder}; exit' TERM; mkdir {folder}; chown 10001 {folder}; echo made; sleep 3600 & wait"
        )
        mounts = [{"name": "files", "mountPath": "/files"}]
        spec = {
            "containers": [
                {"name": "main", "image": kubernetes.image, "command": ["sh", "-c", script], "volumeMounts": mounts}
            ],
            "volumes": [
                {"name": "files", "hostPath": {"path": "/var/tmp/cubeyard-tests", "type": "DirectoryOrCreate"}}
            ],
        }
        kubernetes.api.create(PODS, PODS.new({"name": "files", "namespace": namespace}, spec=spec))

        def pod():
            return kubernetes.api.get(PODS, namespace, "files")

        eventually(lambda: pod()["status"]["phase"] == "Running" and kubernetes.log(namespace, "files"), "the folder")
        yield pod()["spec"]["nodeName"], f"/var/tmp/cubeyard-tests/{namespace}"


@pytest.fixture
def release(kubernetes, namespace, common_folder):
    api, host = kubernetes.api, kubernetes.host_address
    kubernetes.build_image("cubeyard/platform:test", make_platform, common_folder)
    api.patch(
        NAMESPACES, None, namespace, {"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}}
    )
    with ExitStack() as stack:
        node, folder = stack.enter_context(folder_on_a_node(kubernetes))
        there = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node]}]}
        database = stack.enter_context(PostgresForPods(host)).new_url()
        values = {
            "image": {"tag": "test", "pullPolicy": "Never"},
            "database": {"url": database},
            "broker": {"url": stack.enter_context(Redis(host)).url()},
            "storage": {"url": stack.enter_context(kubernetes.bucket())},
            "workspaces": {
                "volume": {"hostPath": {"path": folder}, "nodeAffinity": {"required": {"nodeSelectorTerms": [there]}}}
            },
        }
        release = Release(kubernetes, namespace, values)
        yield release
        release.uninstall()
        api.delete(VOLUMES, None, f"cubeyard.{namespace}.workspaces")
        with suppress(psycopg.errors.UndefinedTable), psycopg.connect(database) as connection:
            for (uid,) in connection.execute("SELECT uid FROM cluster WHERE uid IS NOT NULL"):
                kubernetes.remove_objects_of(uid)


def forbid_port_forwards(release):
    """So that pods can only be reached directly."""
    role = release.api.get(CLUSTER_ROLES, None, f"cubeyard.{release.namespace}")
    role["rules"] = [rule for rule in role["rules"] if rule["resources"] != ["pods/portforward"]]
    release.api.replace(CLUSTER_ROLES, role)


def test_the_replicas_serve_as_one_and_an_upgrade_keeps_keys_and_registration(release):
    release.install()
    keys = release.keys()
    first, second = (f"pod/{name}" for name in release.pods("web"))
    assert len(release.pods("watch")) == 2
    with release.admin(first, 8080) as admin, release.client(second, 8080) as other:
        other.cookies = admin.cookies
        assert other.get("/api/v1/me").json()["username"] == "admin"
        admin.put(FILE, content="训练".encode()).raise_for_status()
        assert other.get(FILE).text == "训练"
        eventually(lambda: other.get("/healthz").is_success, "a leader")

        findings = admin.post("/api/v1/clusters/kubernetes/check").raise_for_status().json()["findings"]
        assert [each["status"] for each in findings if each["check"] == "rights"] == ["ok"], findings

        other.cookies.clear()
        assert other.get("/metrics").status_code == 401
        assert "cubeyard_" in other.get("/metrics", headers={"Authorization": f"Bearer {keys['metrics-token']}"}).text

        jobs = release.pods("register")
        release.install(jobs={"resources": {"requests": {"cpu": "60m"}}})  # which runs both Jobs again
        assert set(release.pods("register")) - set(jobs)
        assert release.keys() == keys
        clusters = admin.get("/api/v1/clusters").json()["items"]
        assert [each["name"] for each in clusters if each["kind"] == "kubernetes"] == ["kubernetes"]


def test_a_run_has_its_workspace_log_and_artifact_on_the_cluster_that_the_chart_registered(argo, release):
    release.install(web={"replicas": 1}, watch={"replicas": 1}, worker={"replicas": 0})
    with release.admin() as admin:
        admin.put(FILE, content=b"uploaded\n").raise_for_status()
        text = WORKFLOW.replace("IMAGE", release.kubernetes.image)
        run = admin.post("/api/v1/runs", json={"workflow": text}).raise_for_status().json()["run"]
        address = f"/api/v1/runs/{run['id']}"
        eventually(lambda: admin.get(address).json()["finished_at"] or time.sleep(0.5), "the run's end")
        run = admin.get(address).json()
        assert (run["phase"], run["cluster"]) == ("Succeeded", "kubernetes"), run
        (node,) = admin.get(f"{address}/nodes").json()["items"]
        assert "uploaded" in admin.get(f"{address}/nodes/{node['id']}/log").text
        assert admin.get(f"{address}/nodes/{node['id']}/artifacts/copy").text == "uploaded\n"
        assert admin.get(FILE.replace("note", "copy")).text == "uploaded\n"


def test_a_notebook_is_reached_through_its_service_and_its_sdk_finds_the_platform(notebook_image, release):
    release.install(web={"replicas": 1}, watch={"replicas": 1}, worker={"replicas": 0})
    forbid_port_forwards(release)
    with release.admin() as admin:
        token = admin.post("/api/v1/tokens", json={"name": "test"}).raise_for_status().json()["token"]
        url = str(admin.base_url).rstrip("/")
        notebook = Client(url, token).notebooks.create("lab").wait(PATIENCE)
        kernel = Jupyter(url + base_path(notebook.id), token).new_kernel()
        assert kernel.run("import cubeyard; print(cubeyard.Client().workloads.list()[0].name)") == "lab"
        kernel.run("import os; os.mkdir('made'); open('made/note.txt', 'w').write('by root')")
        assert admin.get(FILE.replace("note", "made/note")).text == "by root"
        admin.delete(FILE.replace("/content", "").replace("note", "made/note")).raise_for_status()


def test_a_model_is_fetched_from_web_and_served_through_the_gateway_s_own_pod(runtime_image, release, tmp_path):
    one = {"replicas": 1}
    release.install(web=one, watch=one, worker={"replicas": 0}, gateway=one | {"enabled": True})
    forbid_port_forwards(release)
    with release.admin() as admin, release.client("service/cubeyard-gateway") as gateway:
        token = admin.post("/api/v1/tokens", json={"name": "test"}).raise_for_status().json()["token"]
        client = Client(str(admin.base_url).rstrip("/"), token)
        client.models.register("line", linear_onnx(tmp_path / "model.onnx", 3))
        service = client.services.deploy("line", "line").wait(PATIENCE)
        request = {"json": infer_body([[1.0] * 4]), "headers": {"Authorization": f"Bearer {service.create_key('a')}"}}

        def answer():
            response = gateway.post("/serve/default/line/v2/models/line/infer", **request)
            return response.is_success and response.json()

        assert eventually(answer, "the gateway to know the key")["outputs"][0]["data"] == [3] * 4
