import secrets

import pytest

from cubeyard.dsl.names import ACCELERATOR_MEMORY
from myapp.compute.kubernetes.resources import NODES, PODS
from tests.cluster.projects import set_options
from tests.cluster.serving.conftest import reason_of
from tools.testcluster.cluster import NODE


@pytest.fixture
def gpu(kubernetes, registered):
    """The node offers shares of a device as a sharing plug-in's would, under names that no other test has."""
    if not kubernetes.own:
        pytest.skip("only the test cluster's node may be changed")
    name = f"{secrets.token_hex(4)}.example.com/gpu"

    def offer(*amounts):
        room = dict(zip((name, f"{name}mem", f"{name}cores"), amounts, strict=True))
        change = {"status": {"capacity": room, "allocatable": room}}
        kubernetes.api.request("PATCH", NODES.path(None, NODE, "status"), None, change, "merge-patch+json")

    sharing = {"memory_resource": f"{name}mem", "cores_percent_resource": f"{name}cores"}
    set_options(registered, accelerators=[{"resource": name, "vendor": "Example", **sharing}])
    offer("10", "81920", "100")
    yield name
    offer(None, None, None)


def test_a_part_of_a_gpu_has_its_memory_and_counts_as_that_part(gpu, rig):
    def is_held_back(ready):
        served.until(lambda: len(served.replicas("Ready")) == ready, f"{ready} replicas")
        assert gpu in reason_of(served, "Pending")["cause"]
        assert len(rig.objects(PODS)) == ready

    rig.set_quota(**{gpu: "0.25"})
    served = rig.serve("echo", **rig.echo(resources={gpu: "0.25", ACCELERATOR_MEMORY: "8Gi"}))
    (pod,) = rig.objects(PODS)
    assert pod["spec"]["containers"][0]["resources"]["limits"] == {gpu: "1", f"{gpu}mem": "8192", f"{gpu}cores": "25"}

    served.change(scaling={"min_replicas": 3, "max_replicas": 3})
    is_held_back(1)
    rig.set_quota(**{gpu: "0.6"})
    is_held_back(2)
