import os
import shutil
import subprocess
import sys
import time

import pytest

from myapp.notebooks.runtime.processes import Processes, read_proc, read_ps
from tests.harness import eventually

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it needs /proc")


@linux_only
def test_a_job_that_computes_is_found_though_its_shell_has_gone(monkeypatch, tmp_path):
    monkeypatch.setenv("CUBEYARD_NOTEBOOK", "")
    processes, end = Processes(tmp_path.name), tmp_path / "end"
    job = f"(until [ -e {end} ]; do :; done) >/dev/null 2>&1 & echo $!"
    orphan = int(subprocess.check_output(["sh", "-c", job]))
    try:
        assert orphan in [each.id for each in processes._own() if each.parent != os.getpid()]
        eventually(processes.are_busy, "the job to count")
    finally:
        end.touch()


@linux_only
@pytest.mark.skipif(not shutil.which("ps"), reason="ps is not installed")
def test_ps_gives_what_proc_does():
    by_proc, by_ps = (next(each for each in read() if each.id == os.getpid()) for read in (read_proc, read_ps))
    assert by_ps[:3] == by_proc[:3]
    assert by_ps.cpu_seconds == pytest.approx(time.process_time(), abs=2)
