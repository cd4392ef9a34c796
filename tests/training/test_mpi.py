import math
import re

import pytest

from tests.compute.harness import is_gone

pytestmark = pytest.mark.training


@pytest.mark.parametrize("isolation", ["auto", "rewrite"])
@pytest.mark.parametrize("framework", [pytest.param("horovod", id="mpich"), "openmpi"])
def test_each_rank_runs_and_logs_in_its_worker(train, framework, isolation):
    done = train("mpi_integral.py", framework, processes=2, strips=10_000, env={"CUBEYARD_LOCAL_ISOLATION": isolation})
    assert done.result["pi"] == pytest.approx(math.pi, abs=1e-8)
    assert done.result["members"] == ["worker-0", "worker-0", "worker-1", "worker-1"]
    assert "[rank 0 launcher-0] MPI's rank 0 adds 0.7855, as one of 2 in its worker" in done.log
    assert "[rank 2 worker-1] MPI's rank 3 adds 0.7853, as one of 2 in its worker" in done.log


def test_the_ranks_of_horovod_end_with_equal_weights_that_none_could_find_alone(train):
    done = train("horovod_pytorch.py", "horovod")
    first, second = done.result
    assert "[rank 0 launcher-0] Horovod's rank 0 ends" in done.log
    assert [first["member"], second["member"]] == ["worker-0", "worker-1"]
    assert first["slopes"] == second["slopes"] == pytest.approx([1, 2], abs=0.01)


FAILING = """
from cubeyard import dsl

SCRIPT = '''
import os, time
from mpi4py import MPI

processes = MPI.COMM_WORLD.allgather([os.getpid(), os.getppid()])
if MPI.COMM_WORLD.rank == 1:
    print("Processes", *processes[0], *processes[1], flush=True)
    os._exit(3)
time.sleep(600)
'''


@dsl.pipeline
def failing():
    dsl.job_template("mpi")(script=SCRIPT)
"""


@pytest.mark.parametrize("framework", [pytest.param("horovod", id="mpich"), "openmpi"])
def test_a_rank_that_fails_ends_the_others_and_their_daemons(train, tmp_path, framework):
    (file := tmp_path / "failing.py").write_text(FAILING)
    done = train(file, framework, exits_with=1)
    assert "its member launcher-0 (rank 0) exited with code" in done.log
    assert re.search(r"MPI's rank 1 exited with code 3|Exit code: +3|with status 3|non-zero status", done.log)
    processes = re.search(r"\[rank 2 worker-1\] Processes (.*)", done.log)[1].split()
    assert [is_gone(int(each)) for each in processes] == [True] * 4
