"""`resource` templates on real Argo, with the rights that the allowance brings."""

import json
import secrets

import pytest

from myapp.compute.kubernetes.resources import CLAIMS, CONFIG_MAPS, VOLUMES
from tests.runs.resources import check_life_of_a_claim, in_turn, life_of_a_claim, outputs_of, resource


@pytest.fixture
def storage_class(kubernetes, tmp_path):
    """Of one volume, since the test cluster has no provisioner."""
    name = f"test-{secrets.token_hex(4)}"
    spec = {
        "accessModes": ["ReadWriteOnce"],
        "capacity": {"storage": "1Mi"},
        "storageClassName": name,
        "hostPath": {"path": str(tmp_path / "volume"), "type": "DirectoryOrCreate"},
    }
    kubernetes.api.create(VOLUMES, VOLUMES.new({"name": name}, spec=spec))
    yield name
    kubernetes.api.delete(VOLUMES, None, name)


def test_with_the_allowance_a_claim_is_made_mounted_and_deleted(
    registered, argo, kubernetes, storage_class, cli, tmp_path
):
    (file := tmp_path / "claim.json").write_text(
        json.dumps(life_of_a_claim(kubernetes.image, storageClassName=storage_class))
    )
    refused = cli("run", file, "--cluster", "test")
    assert (refused.returncode, "`cubeyard cluster allow test default resource-templates`" in refused.stderr) == (
        2,
        True,
    )

    for cluster in ("test", "local"):
        cli("cluster", "allow", cluster, "default", "resource-templates", check=True)
    (local := tmp_path / "local.json").write_text(json.dumps(in_turn(one=resource("create", "ConfigMap", "local"))))
    cli("run", local, check=True)
    ended = json.loads(cli("run", file, "--cluster", "test", "--json", check=True).stdout)
    name = check_life_of_a_claim(outputs_of(ended["status"]["nodes"].values()))
    claim = kubernetes.api.get(CLAIMS, registered.cluster.namespace_of(1), name)
    assert claim is None or "deletionTimestamp" in claim["metadata"]
    assert kubernetes.api.get(CONFIG_MAPS, registered.cluster.namespace_of(1), "local") is None
