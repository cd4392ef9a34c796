import pytest

from myapp.compute.kubernetes.resources import AUTOSCALERS, DEPLOYMENTS
from myapp.serving.kubernetes.autoscalers import offered_metrics
from tests.cluster.serving.conftest import under_load
from tests.cluster.serving.metrics_api import serving_metrics
from tests.harness import eventually


@pytest.fixture
def figures(kubernetes, namespace, alone):
    if not kubernetes.own:
        pytest.skip("only the test cluster's metrics API may be replaced")
    with serving_metrics(kubernetes, namespace) as figures:
        offered = {"cpu_percent", "memory_percent", "concurrency"}
        eventually(lambda: offered_metrics(kubernetes.api) == offered, "the metrics APIs")
        yield figures


def test_kubernetes_owns_the_count_within_the_quota_while_it_has_the_metrics(figures, rig):
    def has(count):
        served.until(lambda: len(served.replicas("Ready")) == count == served.revision(1)["wanted_replicas"], count)

    def owners_of_the_count():
        (deployment,) = rig.objects(DEPLOYMENTS)
        fields = deployment["metadata"]["managedFields"]
        return [each["manager"] for each in fields if "f:replicas" in each["fieldsV1"].get("f:spec", {})]

    rig.set_quota(cpu="300m")
    scaling = {"max_replicas": 5, "targets": {"cpu_percent": 50, "concurrency": 4}, "stabilization_seconds": 0}
    served = rig.serve("echo", **rig.echo(resources={"cpu": "100m"}, scaling=scaling))
    served.until(lambda: rig.objects(AUTOSCALERS), "the autoscaler")
    with under_load(served):
        figures.millicores = 1000
        has(3)
        served.until(lambda: any(each["reason"] == "GroupQuota" for each in served.replicas("Pending")), "the wait")
        assert rig.objects(AUTOSCALERS)[0]["spec"]["maxReplicas"] == 3
        assert owners_of_the_count() == ["kube-controller-manager"]

        figures.concurrency, figures.millicores = 7, 0
        has(2)
        served.until(lambda: len(served.replicas(ended=False)) == 2, "the third to end")
        assert not served.replicas("Failed")

        served.change(scaling={"targets": {"requests_per_second": 100_000}})
        has(1)
    assert not rig.objects(AUTOSCALERS)
    served.until(lambda: owners_of_the_count() == ["cubeyard"], "the count to be ours")
