import pytest

pytestmark = pytest.mark.training


def test_jobs_in_both_workers_train_a_mixture(train):
    found = train("kaldi_gmm.py", "kaldi").result
    assert found["frames"] == 4 * 198
    assert found["after"] > found["before"] + 1
    assert found["members"] == ["worker-0", "worker-1"]
