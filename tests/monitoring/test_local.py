"""Real runs on this machine, from their processes to the routes and the command."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta

import pynvml
import pytest
from sqlalchemy import delete, event

from myapp.database import utc_now
from myapp.home import Home
from myapp.monitoring.models import TaskUsage, UnsettledRun
from myapp.monitoring.nvml import Gpus
from myapp.monitoring.sampling import Sampler
from myapp.monitoring.settling import settle_ended_runs
from myapp.runs.models import Run
from myapp.runs.steering import retry_run
from tests.harness import eventually
from tests.monitoring.entries import GIB, MIB, stored
from tests.runs.conftest import AT_GATE

MIXED = """
templates:
  - name: main
    steps:
      - [{name: brief, template: brief, withSequence: {count: "3"}}, {name: never, template: brief, when: "false"}]
      - [{name: greedy, template: greedy}]
  - name: brief
    initContainers: [{name: first, image: i, command: ["true"], resources: {requests: {memory: 1Gi}}}]
    container: {image: i, command: ["true"], resources: {requests: {cpu: 100m}, limits: {cpu: 200m, memory: 64Mi}}}
    sidecars: [{name: side, image: i, command: ["true"], resources: {requests: {cpu: 50m}}}]
  - name: greedy
    container:
      image: i
      command: [python, -Sc, "import time; held = b'x' * (80 << 20); time.sleep(600)"]
      resources: {limits: {memory: 48Mi}}
"""
ON_GPUS = f"""
templates:
  - name: main
    steps: [[{{name: first, template: hold}}, {{name: second, template: hold}}]]
  - name: hold
    container:
      {{SHARED, command: [sh, -c, 'echo $CUDA_DEVICE_ORDER >> /shared/order; {AT_GATE}'],
        resources: {{limits: {{nvidia.com/gpu: 2, memory: 64Mi}}}}}}
"""


class Driver:
    """Stands in for NVIDIA's C library below the real `pynvml`. Each device is its load and the bytes in use."""

    def __init__(self, monkeypatch, *devices):
        self.devices, self.users = devices, 0
        monkeypatch.setattr(pynvml, "nvmlLib", self)
        monkeypatch.setattr(pynvml, "_nvmlGetFunctionPointer_cache", {})

    def nvmlInitWithFlags(self, _):
        self.users += 1
        return pynvml.NVML_SUCCESS

    def nvmlShutdown(self):
        self.users -= 1
        return pynvml.NVML_SUCCESS

    def nvmlDeviceGetHandleByIndex_v2(self, index, _):
        self._asked = index.value
        return pynvml.NVML_SUCCESS if self.users and index.value < len(self.devices) else 2  # an invalid argument

    def nvmlDeviceGetUtilizationRates(self, _, answer):
        if self.devices[self._asked][0] is None:
            return pynvml.NVML_ERROR_NOT_SUPPORTED
        answer._obj.gpu = self.devices[self._asked][0]
        return pynvml.NVML_SUCCESS

    def nvmlDeviceGetMemoryInfo(self, _, answer):
        answer._obj.used = self.devices[self._asked][1]
        return pynvml.NVML_SUCCESS


def test_tasks_that_were_never_sampled_have_figures_at_once_and_are_entered_once(platform, site, cli):
    platform.start_watch()
    run = platform.submit(MIXED)
    platform.finished(run)
    admin = site.signed_in("admin")
    before = admin.api("GET", f"/runs/{run}/usage").json()["items"]
    *brief, greedy = before
    assert [task["label"] for task in before] == ["brief(0:0)", "brief(1:1)", "brief(2:2)", "greedy"]
    assert (brief[0]["cpu"]["request"], brief[0]["cpu"]["limit"]) == (0.15, None)
    assert (brief[0]["memory"]["request"], brief[0]["memory"]["limit"]) == (64 * MIB, None)
    assert all(task["cpu"]["mean"] > 0 and task["memory"]["peak"] > 0 and not task["note"] for task in before)
    assert [task["out_of_memory"] for task in before] == [False, False, False, True]
    assert greedy["memory"]["peak"] >= greedy["memory"]["limit"] == 48 * MIB
    assert "has not run" in admin.api("GET", f"/runs/{run}/nodes/never/usage").text
    assert platform.count(TaskUsage) == 0

    with ThreadPoolExecutor(3) as workers:
        list(workers.map(settle_ended_runs, [platform.database] * 3))
    assert (platform.count(TaskUsage), platform.count(UnsettledRun)) == (4, 0)
    assert admin.api("GET", f"/runs/{run}/usage").json()["items"] == before

    platform.act(retry_run, run)
    platform.until(run, lambda found: found.finished_at and found.attempt == 2)
    assert json.loads(cli("usage", "--json", check=True).stdout)["total"]["measured_tasks"] == 5
    lines = cli("usage", run, check=True).stdout.splitlines()
    assert (len(lines), lines[-1].split()[:4]) == (5, ["greedy", "Out", "of", "memory"])
    assert admin.api("GET", f"/runs/{run}/nodes/greedy/usage?attempt=1").json() == greedy | {
        "member": None,
        "samples": [],
    }


def test_running_tasks_are_sampled_with_their_own_gpus_by_the_worker_of_their_machine(
    platform, site, monkeypatch, tmp_path
):
    driver = Driver(monkeypatch, (80, GIB), (40, 2 * GIB), (0, MIB), (None, MIB))
    monkeypatch.setattr("myapp.monitoring.tally.SHORTEST_STRETCH_SECONDS", 0.1)
    platform.start_watch(local_gpus=4)
    run, admin = platform.submit(ON_GPUS), site.signed_in("admin")
    eventually(lambda: len(list(platform.installation.home.scratch.glob("*/*/usage"))) == 2)

    elsewhere = Sampler(replace(platform.installation, home=Home(tmp_path / "other")))
    eventually(lambda: elsewhere.round() and len(stored(platform.database)) == 2)
    with monkeypatch.context() as later:
        later.setattr("myapp.monitoring.api.utc_now", lambda: utc_now() + timedelta(minutes=5))
        unsampled = admin.api("GET", f"/runs/{run}/nodes/first/usage").json()
    assert (unsampled["note"]["reason"], unsampled["samples"], driver.users) == ("NotSampled", [], 0)

    sampler = Sampler(platform.installation)
    eventually(lambda: sampler.round() and all(each.sample_count > 1 for each in stored(platform.database).values()))
    first, second = (admin.api("GET", f"/runs/{run}/nodes/{name}/usage").json() for name in ("first", "second"))
    assert first["gpu"] == {"request": 2, "mean": pytest.approx(0.6), "memory_peak": 3 * GIB}
    assert (second["gpu"]["mean"], second["gpu"]["memory_peak"], second["note"]["reason"]) == (0, 2 * MIB, "GpuUnread")
    assert 0 < first["samples"][-1]["memory"] < 64 * MIB
    assert [name for name, each in stored(platform.database).items() if each.gpu_idle_since] == ["second"]
    assert platform.lines("order") == ["PCI_BUS_ID"] * 2

    with platform.database.write() as session:  # as if its run had been deleted
        session.get(TaskUsage, stored(platform.database)["second"].id).run_id = None
    platform.open_gate()
    platform.finished(run)
    assert sampler.round()
    assert (sampler.round(), driver.users) == (None, 0)
    with platform.database.write() as session:
        session.execute(delete(Run))
    ended = stored(platform.database)["first"]
    assert (ended.phase, ended.tally, ended.gpu_mean) == ("Succeeded", None, pytest.approx(0.6))
    assert admin.api("GET", "/usage").json()["total"]["gpu_hours"]["used"] > 0
    with platform.database.read() as session:
        assert not session.query(TaskUsage).filter_by(finished_at=None).count()


def test_with_nothing_running_a_round_only_looks(installation, monkeypatch):
    monkeypatch.setitem(sys.modules, "pynvml", None)  # importing it would fail
    statements = []
    event.listen(installation.database.engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    assert Sampler(installation).round() is None
    assert [text.split()[0] for text in statements if text != "BEGIN"] == ["SELECT"] * 3


def test_a_machine_without_the_driver_is_told_once(monkeypatch, caplog):
    Driver(monkeypatch).nvmlInitWithFlags = lambda _: pynvml.NVML_ERROR_DRIVER_NOT_LOADED
    gpus = Gpus()
    assert gpus.read([0]) == gpus.read([0]) == gpus.read([]) == {}
    assert caplog.messages == ["GPUs are not sampled: Driver Not Loaded"]
