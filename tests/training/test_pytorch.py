import pytest

pytestmark = pytest.mark.training


def test_the_ranks_of_ddp_end_with_equal_weights(train):
    ranks = train("pytorch_ddp.py", "torch", workers=2, processes=2, steps=60).result
    assert len(ranks) == len({each["data"] for each in ranks}) == 4
    assert len({each["weights"] for each in ranks}) == 1
    assert all(last < first / 5 for first, last in (each["losses"] for each in ranks))


def test_a_function_runs_in_every_worker_without_torchrun(train):
    found = train("pytorch_function.py", "torch", env={"CUBEYARD_LOCAL_ISOLATION": "rewrite"}).result
    assert found == {"darts": 1_000_000, "pi": pytest.approx(3.1416, abs=0.01)}
