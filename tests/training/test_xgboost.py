"""XGBoost comes with the platform, so these are part of `make test`."""

import pytest


@pytest.mark.parametrize("isolation", ["auto", "rewrite"])
def test_workers_with_half_of_the_digits_each_learn_all_of_them(train, isolation):
    done = train("xgboost_workers.py", None, env={"CUBEYARD_LOCAL_ISOLATION": isolation})
    assert done.result["workers"] == 2
    assert done.result["accuracy"] > 0.75
    assert "digits [0, 2, 4, 6, 8]" in done.log
    assert "digits [1, 3, 5, 7, 9]" in done.log
