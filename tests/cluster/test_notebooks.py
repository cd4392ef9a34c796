"""Notebooks in pods, reached through the real proxy by a platform outside the cluster."""

import pytest

from cubeyard import Client
from myapp.compute.kubernetes import labels
from myapp.compute.kubernetes.resources import PODS, SECRETS, SERVICES
from myapp.workloads.targets import base_path
from tests.cluster.projects import set_options
from tests.harness import PATIENCE, Server, eventually
from tests.notebooks.kernels import Jupyter

WHO = "import cubeyard, socket; print(socket.gethostname(), [each.name for each in cubeyard.Client().workloads.list()])"


@pytest.fixture
def server(kubernetes, registered, cli):
    """At an address that pods reach."""
    set_options(registered, workspace_volume={"hostPath": {"path": str(registered.installation.home.workspaces)}})
    server = Server(cli, "--host", kubernetes.host_address)
    yield server
    server.stop()


def test_a_kernel_in_a_pod_answers_and_outlives_watch(kubernetes, registered, notebook_image, server):
    def objects():
        ours = {"labelSelector": f"{labels.WORKLOAD}={notebook.id}"}
        return [
            it for kind in (PODS, SECRETS, SERVICES) for it in kubernetes.api.list(kind, registered.namespace, **ours)
        ]

    client = Client(server.url, server.token)
    notebook = client.notebooks.create("lab", cluster="test", resources={"cpu": "100m"}).wait(PATIENCE)
    jupyter = Jupyter(server.url + base_path(notebook.id), server.token)
    kernel, pod = jupyter.new_kernel(), objects()[0]
    assert kernel.run(WHO) == f"{pod['metadata']['name']} ['lab']"
    kernel.run("answer = 6 * 7; open('/workspaces/shared/from-a-pod', 'w').write('训练')")
    assert server.api.get("/projects/default/files/content", params={"path": "from-a-pod"}).text == "训练"
    assert Jupyter(jupyter.url, "wrong").request("GET", "api/kernels").status_code == 401

    server.child("watch").kill()
    assert kernel.run("print(answer)") == "42"
    notebook.stop()
    address = f"/workloads/{notebook.id}"
    eventually(lambda: server.api.get(address).json()["phase"] == "Stopped", "the stop")
    eventually(lambda: not objects(), "the removal")
    told = [each["message"] for each in server.api.get(f"{address}/events").json()["items"]]
    assert sum(f"was scheduled on `{pod['spec']['nodeName']}`" in each for each in told) == 1, told
    assert "Jupyter" in server.api.get(f"{address}/log").text
