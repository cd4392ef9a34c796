"""With the platform's own account in place of an admin's."""

import base64
import json
from contextlib import ExitStack, closing

import pytest
import yaml

from myapp.clusters.checks import access
from myapp.clusters.options import ClusterOptions
from myapp.compute.kubernetes.account import CLUSTER_ROLE_BINDINGS, CLUSTER_ROLES
from myapp.compute.kubernetes.client import KubeApi
from myapp.compute.kubernetes.kubeconfig import endpoint_for
from myapp.compute.kubernetes.resources import SECRETS, SERVICE_ACCOUNTS
from tests.cluster.test_clusters import signed_in_by
from tests.harness import eventually

OF_SERVICES = ("deployments", "horizontalpodautoscalers")


@pytest.fixture
def role(kubernetes, namespace, cli, tmp_path):
    """Today's. The account in the file `config` has only what a release without services gave it."""
    api = kubernetes.api
    manifests = yaml.safe_load_all(cli("cluster", "rbac", "--namespace", namespace).stdout)
    printed = {each["kind"]: each for each in manifests}
    whole = printed[CLUSTER_ROLES.kind]
    earlier = [rule for rule in whole["rules"] if rule["resources"][0] not in OF_SERVICES]
    printed[CLUSTER_ROLES.kind] = whole | {"rules": earlier}
    with ExitStack() as stack:
        for kind in (SERVICE_ACCOUNTS, SECRETS, CLUSTER_ROLES, CLUSTER_ROLE_BINDINGS):
            made = api.create(kind, printed[kind.kind])["metadata"]
            stack.callback(api.delete, kind, made.get("namespace"), made["name"])
        token = eventually(lambda: api.get(SECRETS, namespace, "cubeyard-token").get("data"))["token"]
        (tmp_path / "config").write_text(yaml.safe_dump(signed_in_by(kubernetes, base64.b64decode(token).decode())))
        yield whole


def test_an_account_from_before_services_is_told_what_it_lacks_and_then_serves(role, rig, cli, tmp_path):
    def rights():
        with closing(KubeApi(endpoint_for(yaml.safe_load((tmp_path / "config").read_text())))) as api:
            return [each.model_dump() for each in access.rights(api, ClusterOptions())]

    cli("cluster", "set", "test", "--kubeconfig", "config", "--no-check", check=True)
    warnings = rights()
    assert {each["status"] for each in warnings} == {"warning"}
    assert all(name in json.dumps(warnings) for name in OF_SERVICES)

    served = rig.create("echo", **rig.echo("hello"))
    failed = served.rolled_out(1, "Failed")
    assert "deployments in the cluster `test`" in failed["cause"]
    assert "cubeyard cluster rbac" in failed["next_step"]
    assert rig.server.api.get("/clusters/test").json()["health"]["state"] == "healthy"

    rig.api.replace(CLUSTER_ROLES, role)
    eventually(lambda: [each["status"] for each in rights()] == ["ok"], "the rights")
    served.rolled_out(served.deploy(**rig.echo("hello")))
    assert served.call().text == "hello"
    served.do("DELETE")
    eventually(lambda: not rig.objects(), "the removal")
