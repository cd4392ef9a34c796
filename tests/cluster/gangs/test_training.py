"""A real framework computes across pods."""

import json

from tests.training.conftest import EXAMPLES, PATIENCE


def test_xgboost_learns_all_digits_from_two_pods_that_have_half_of_them_each(platform, argo, runtime_image, cli):
    done = cli("run", EXAMPLES / "xgboost_workers.py", "--cluster", "test", "--json", timeout=PATIENCE)

    assert done.returncode == 0, done.stderr
    uid = json.loads(done.stdout)["metadata"]["uid"]
    (value,) = platform.nodes(uid)["xgboost"].details["outputs"]["parameters"]
    result = json.loads(value["value"])
    assert result["workers"] == 2
    assert result["accuracy"] > 0.75  # rank 0 alone could not pass 0.5
    assert "[rank 1 worker-1] Worker 1 has" in done.stderr
    ran = [pod for pod in platform.pod_rows(uid) if pod.host]
    assert sorted((pod.member_rank, pod.phase) for pod in ran) == [(0, "Succeeded"), (1, "Succeeded")]
