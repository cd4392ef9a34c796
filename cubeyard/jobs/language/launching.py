"""One worker's start on the task's own Python: its libraries, its model, and then its processes."""

import json
import os
import signal
import subprocess
import sys
from importlib.util import find_spec

from cubeyard.dsl.runtime.packages import install
from cubeyard.jobs.language.interpreter import command_for
from cubeyard.jobs.language.settings import Job
from cubeyard.jobs.language.sources import find_model
from cubeyard.jobs.language.telling import tell
from cubeyard.jobs.workspaces import SHARED, in_workspace

_LIBRARIES = {"torch": "torch>=2.6,<3", "transformers": "transformers>=5.27,<6", "peft": "peft>=0.22,<1"}
_QUIET = {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}


def main(settings: str) -> int:
    job = Job.load(settings)
    if missing := [requirement for module, requirement in _LIBRARIES.items() if not find_spec(module)]:
        tell(f"This Python lacks {' '.join(missing)}, so pip or the package cache provides them.")
    install([*missing, *job.packages])
    _set_up_hub()
    sources = [] if job.shape else find_model(job)
    return _run_processes(command_for(sys.executable, "working", settings, json.dumps(sources)))


def _set_up_hub() -> None:
    """The library reads these when it is imported."""
    variables = os.environ
    for name, value in _QUIET.items():
        variables.setdefault(name, value)
    if token := variables.pop("CUBEYARD_HUB_TOKEN", "").strip():
        variables["HF_TOKEN"] = token
    if "HF_HOME" not in variables and os.access(shared := in_workspace(SHARED), os.W_OK):
        variables.setdefault("HF_HUB_CACHE", str(shared / ".cache/huggingface/hub"))


def _run_processes(command: list[str]) -> int:
    """Not through torchrun, which would end the log, and so the task's cause, with a report of its own."""
    processes, workers, worker = (
        int(os.environ.get(f"PET_{name}", default))
        for name, default in (("NPROC_PER_NODE", 1), ("NNODES", 1), ("NODE_RANK", 0))
    )
    neighbours = processes * (workers if os.environ.get("CUBEYARD_BIND_ADDRESS") == "127.0.0.1" else 1)
    if neighbours > 1:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        os.environ.setdefault("OMP_NUM_THREADS", str(max(1, cores // neighbours)))
    os.environ.update(WORLD_SIZE=str(workers * processes), LOCAL_WORLD_SIZE=str(processes))
    running: dict[int, subprocess.Popen[bytes]] = {}
    for index in range(processes):
        place = {"RANK": str(worker * processes + index), "LOCAL_RANK": str(index)}
        child = subprocess.Popen(command, env=os.environ | place)
        running[child.pid] = child

    def pass_on(number: int, _: object) -> None:
        for pid in list(running):
            os.kill(pid, number)

    signal.signal(signal.SIGTERM, pass_on)
    status = 0
    while running and not status:
        pid, wait_status = os.wait()
        if ended := running.pop(pid, None):
            status = ended.returncode = os.waitstatus_to_exitcode(wait_status)
    for child in running.values():  # at once, before their complaints about the lost one bury its cause
        child.kill()
    return 128 - status if status < 0 else status
