from myapp.compute.kubernetes.resources import DEPLOYMENTS, PODS, Resource
from tests.cluster.projects import set_options
from tests.cluster.serving.conftest import reason_of

LIMIT_RANGES = Resource("v1", "LimitRange", "limitranges")


def test_a_deployment_never_has_more_replicas_than_the_quota_admits(rig):
    rig.set_quota(cpu="250m")
    too_large = rig.create("large", **rig.echo(resources={"cpu": "1"}))
    served = rig.serve("echo", **rig.echo(resources={"cpu": "100m"}))
    served.change(scaling={"min_replicas": 3, "max_replicas": 3})
    served.until(lambda: len(served.replicas("Ready")) == 2, "two replicas")
    assert reason_of(served, "Pending")["reason"] == "GroupQuota"
    assert [each["spec"]["replicas"] for each in rig.objects(DEPLOYMENTS)] == [2]
    assert "quota" in too_large.rolled_out(1, "Failed")["cause"]

    rig.set_quota(cpu="300m")
    served.until(lambda: len(served.replicas("Ready")) == 3, "the third")
    assert len(served.replicas()) == 3


def test_each_wait_and_failure_has_its_cause(rig, registered):
    set_options(registered, image_grace_seconds=0)
    hungry = "print('eating', flush=True); x = b'x' * 10**9"
    failing = {
        "after printing “no licence”": {"command": ["sh", "-c", "echo starting; echo no licence; exit 7"]},
        "memory limit of 32Mi": {"command": ["python", "-c", hungry], "resources": {"memory": "32Mi"}},
        "not ready within 1 s": {"command": ["sleep", "600"], "ready_seconds": 1},
        "no registry is set for it": {"image": "cubeyard/runtime:absent"},
    }
    services = {cause: rig.create(f"s{n}", **rig.echo(**fields)) for n, (cause, fields) in enumerate(failing.items())}
    unplaced = rig.create("unplaced", **rig.echo(resources={"cpu": "10000"}))
    assert "CPU" in reason_of(unplaced, "Pending")["cause"]
    for cause, served in services.items():
        assert cause in served.rolled_out(1, "Failed")["cause"]

    limits = {"limits": [{"type": "Container", "max": {"memory": "64Mi"}}]}
    rig.api.create(LIMIT_RANGES, LIMIT_RANGES.new({"name": "small", "namespace": rig.namespace}, spec=limits))
    refused = rig.create("refused", **rig.echo(resources={"cpu": "10001", "memory": "1Gi"}))
    assert "LimitRange" in refused.rolled_out(1, "Failed")["cause"]
    unplaced.until(lambda: len(rig.objects(PODS)) == len(rig.objects(DEPLOYMENTS)) == 1, "those that failed to go")
