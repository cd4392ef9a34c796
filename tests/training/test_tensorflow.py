import pytest

pytestmark = pytest.mark.training


def test_workers_together_find_what_none_could_alone(train):
    done = train("tensorflow_workers.py", "tensorflow")
    assert done.result == pytest.approx([3, -2], abs=0.01)
    assert "Worker 1 ends with the slopes" in done.log


def test_the_chief_ends_a_job_whose_workers_and_parameter_server_never_exit(train):
    found = train("tensorflow_parameter_server.py", "tensorflow").result
    assert found["slopes"] == pytest.approx([3, -2], abs=0.01)
    assert found["kept_on"].startswith("/job:ps/")
    assert sorted(found["steps"]) == ["0", "1"]
