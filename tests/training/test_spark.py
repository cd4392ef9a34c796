import pytest

pytestmark = pytest.mark.training


def test_both_executors_count_and_a_regression_is_fitted(train):
    done = train("spark_regression.py", "spark")
    assert done.result["slopes"] == pytest.approx([3, -2], abs=0.01)
    assert done.result["counts"] == {"executor-0": 50_000, "executor-1": 50_000}
    assert "[rank 2 executor-1] executor-1 counts" in done.log
