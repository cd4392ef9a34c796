import json
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil

from myapp.compute.local.runner import journal
from myapp.engine.events import Ended, InputsStaged, Started, Warned
from tests.compute.harness import Machine, is_gone, make_task, sh, until

HOLD = "echo $$; until test -e /w/go; do sleep 0.01; done"


def effect(folder, script, **fields):
    """The arguments of a task that has the host's `folder` at /w."""
    template = {"container": sh(script, volumeMounts=[{"name": "w", "mountPath": "/w"}]), **fields}
    return {"template": template, "volumes": [{"name": "w", "hostPath": {"path": str(folder)}}]}


def hold_and_count(folder):
    inputs = {"artifacts": [{"name": "in", "path": "/in", "raw": {"data": "given "}}]}
    return effect(folder, f"echo once >> /w/runs; echo changed >> /in; {HOLD}; cat /in", inputs=inputs)


def shared_folder(tmp_path):
    (tmp_path / "shared").mkdir()
    return tmp_path / "shared"


def supervisor_of(machine, task):
    return journal.read(str(machine.options.scratch / task.run_id / task.id))[0][0]["pid"]


def helpers_of(machine):
    """The launcher and supervisors that this machine's backend started."""
    spares = str(machine.options.scratch.resolve() / ".spares")
    return [each for each in psutil.process_iter(["cmdline"]) if spares in " ".join(each.info["cmdline"] or [])]


def test_a_running_task_is_adopted_undisturbed(new_machine, way, tmp_path):
    folder, first = shared_folder(tmp_path), new_machine()
    task = first.start(**hold_and_count(folder))
    first.first_line(task)
    original = first.wait(task, Started)
    first.close()
    second = new_machine()
    assert second.call(second.backend.adopt, task)
    assert second.wait(task, Started) == original
    (folder / "go").touch()
    assert second.wait(task).outputs["result"].endswith("given changed")
    warned = [Warned] if way == "rewrite" else []
    assert [type(report) for report in second.reports] == [InputsStaged, *warned, Started, Ended]
    assert (folder / "runs").read_text() == "once\n"


def test_an_ended_task_repeats_its_reports(new_machine, tmp_path):
    folder, machine = shared_folder(tmp_path), new_machine()
    outputs = {"artifacts": [{"name": "out", "path": "/tmp/f"}]}
    task = machine.start(**effect(folder, "echo once | tee -a /w/runs /tmp/f; exit 3", outputs=outputs))
    machine.wait(task)
    successor = new_machine()
    successor.call(successor.backend.start, task)
    successor.wait(task)
    assert (successor.reports, (folder / "runs").read_text()) == (machine.reports, "once\n")


def test_starting_a_running_task_again_repeats_its_reports(machine, tmp_path):
    task = machine.start(**hold_and_count(tmp_path))
    machine.wait(task, Started)
    machine.call(machine.backend.start, task)
    until(lambda: len(machine.reports_of(task, Started)) == 2)
    (tmp_path / "go").touch()
    machine.wait(task)
    assert (tmp_path / "runs").read_text() == "once\n"


def test_adopting_a_task_that_never_began_does_nothing(machine):
    task = make_task({"container": sh("true")})
    assert not machine.call(machine.backend.adopt, task)
    assert not (machine.options.scratch / "run" / task.id).exists()


def test_two_backends_that_race_run_each_task_once(new_machine, tmp_path):
    folder, machines = shared_folder(tmp_path), [new_machine(), new_machine()]
    inputs = {"artifacts": [{"name": "in", "path": "/in", "raw": {"data": "x"}}]}
    tasks = [make_task(**effect(folder, f"echo {n} >> /w/runs; cat /in", inputs=inputs)) for n in range(20)]
    for task in tasks:
        for machine in machines:
            machine.call(machine.backend.start, task)
    assert {machine.wait(task).outputs["result"] for machine in machines for task in tasks} == {"x"}
    assert sorted(map(int, (folder / "runs").read_text().split())) == list(range(20))


def test_killing_the_server_at_random_moments_runs_each_task_once(way, tmp_path):
    folder, chance = shared_folder(tmp_path), random.Random(1)
    tasks = [{"id": f"t{n}", **effect(folder, f"sleep 0.0{n % 9}; echo {n} >> /w/runs")} for n in range(60)]
    (tmp_path / "tasks.json").write_text(json.dumps(tasks))
    command = [sys.executable, "-m", "tests.compute.driver", tmp_path / "home", way, tmp_path / "tasks.json"]
    options = {"stdout": subprocess.PIPE, "text": True, "cwd": Path(__file__).parents[2], "start_new_session": True}
    for _ in range(4):
        with subprocess.Popen(command, **options) as server:
            server.stdout.readline()
            time.sleep(chance.uniform(0, 0.15))
            os.killpg(server.pid, signal.SIGKILL)
    assert subprocess.run(command, **options).stdout.split() == ["started"] + ["Succeeded"] * 60
    assert sorted(map(int, (folder / "runs").read_text().split())) == list(range(60))


def test_tasks_are_not_descendants_of_the_server(machine, tmp_path):
    task = machine.start(**effect(tmp_path, HOLD))
    assert os.getpid() not in [parent.pid for parent in psutil.Process(int(machine.first_line(task))).parents()]
    (tmp_path / "go").touch()
    machine.wait(task)


def test_a_task_whose_supervisor_is_killed_is_lost_with_all_its_processes(new_machine):
    source = (
        "import os, subprocess, time\n"
        "orphan = subprocess.check_output('sleep 600 >/dev/null & echo $!', shell=True, start_new_session=True)\n"
        "print(os.getpid(), int(orphan), subprocess.Popen(['sleep', '600'], env={}).pid)\ntime.sleep(600)"
    )
    for is_adopted in (False, True):
        machine = new_machine()
        task = machine.start({"script": {"command": ["python"], "source": source}})
        pids = list(map(int, machine.first_line(task).split()))
        if is_adopted:
            machine.close()
        os.kill(supervisor_of(machine, task), signal.SIGKILL)
        if is_adopted:
            machine = new_machine()
            assert machine.call(machine.backend.adopt, task)
        ended = machine.wait(task)
        assert (ended.phase, ended.diagnosis.reason) == ("Error", "TaskLost")
        assert list(map(is_gone, pids)) == [True] * 3
        assert machine.log(ended).split() == list(map(str, pids))


def test_a_reused_process_id_is_neither_awaited_nor_killed(machine):
    task = make_task({"container": sh("true")})
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        old = journal.Journal.acquire(str(machine.options.scratch / "run" / task.id))
        old.append({"kind": "claimed", "at": 1000.0, "pid": bystander.pid, "mark": "old"})
        old.append({"kind": "running", "at": 1000.0, "container": "main", "role": "main", "pid": bystander.pid})
        old.close()
        machine.stop(task)
        machine.call(machine.backend.start, task)
        assert machine.wait(task).diagnosis.reason == "TaskLost"
        assert bystander.poll() is None


def test_requests_in_flight_survive_the_launcher(new_machine, tmp_path):
    folder, machine = shared_folder(tmp_path), new_machine()
    machine.result({"container": sh("true")})
    helpers = helpers_of(machine)
    assert len(helpers) == 2
    for helper in helpers:
        helper.suspend()
    tasks = [machine.start(**effect(folder, f"echo {n} >> /w/runs")) for n in range(10)]
    for helper in helpers:
        helper.kill()
    assert {machine.wait(task).phase for task in tasks} == {"Succeeded"}
    assert sorted(map(int, (folder / "runs").read_text().split())) == list(range(10))


def test_a_request_of_a_dead_backend_is_not_run_late(new_machine, tmp_path):
    folder, first = shared_folder(tmp_path), new_machine()
    warm = first.start({"container": sh("true")})
    first.wait(warm)
    supervisor = psutil.Process(supervisor_of(first, warm))
    supervisor.suspend()
    task = first.start(**effect(folder, "echo once >> /w/runs"))
    first.call(lambda: None)
    first.close()
    second = new_machine()
    second.call(second.backend.start, task)
    second.wait(task)
    second.call(second.backend.discard_run, "run").result()
    supervisor.resume()
    until(lambda: is_gone(supervisor.pid))
    assert (folder / "runs").read_text() == "once\n"


def test_closing_leaves_no_process_or_spare_root(new_machine):
    machine = new_machine()
    for task in [machine.start({"container": sh("true")}) for _ in range(5)]:
        machine.wait(task)
    assert helpers_of(machine)
    machine.close()
    until(lambda: not helpers_of(machine))
    assert not list((machine.options.scratch / ".spares").glob("[0-9]*"))


def test_stop_is_polite_first_and_then_forceful(machine):
    task = machine.start(
        {"container": sh("trap 'echo asked' TERM; echo up; while :; do sleep 0.01 || :; done")}, grace_seconds=0.3
    )
    machine.first_line(task)
    machine.stop(task)
    ended = machine.wait(task)
    assert (ended.outputs["exitCode"], ended.diagnosis.reason) == ("137", "Stopped")
    assert "asked" in machine.log(ended)


def test_an_adopted_task_can_be_stopped(new_machine):
    first, second = new_machine(), new_machine()
    task = first.start({"container": sh("echo $$; sleep 600")})
    pid = int(first.first_line(task))
    first.close()
    second.call(second.backend.adopt, task)
    second.stop(task)
    assert (second.wait(task).outputs["exitCode"], is_gone(pid)) == ("143", True)


def test_a_task_stopped_before_its_start_never_runs(machine, tmp_path):
    early, late = (make_task(**effect(tmp_path, "touch /w/ran")) for _ in range(2))
    backend = machine.backend
    machine.call(lambda: (backend.stop("run", early.id), backend.start(early)))
    machine.call(lambda: (backend.start(late), backend.stop("run", late.id)))
    for task in (early, late):
        assert (machine.wait(task).diagnosis.reason, machine.reports_of(task, Started)) == ("Stopped", [])
    assert not (tmp_path / "ran").exists()


def test_a_stopped_task_does_not_end_while_a_supervisor_may_still_take_it_up(new_machine, tmp_path):
    """Its end lets its journal be removed, and the supervisor would then run it with nobody watching."""
    folder, machine = shared_folder(tmp_path), new_machine()
    machine.result({"container": sh("true")})

    def settle():
        for _ in range(20):
            machine.call(lambda: None)

    helpers = helpers_of(machine)
    for helper in helpers:
        helper.suspend()
    task = machine.start(**effect(folder, "touch /w/ran"))
    settle()
    machine.stop(task)
    settle()
    early = machine.reports_of(task, Ended)
    for helper in helpers:
        helper.resume()
    assert early == []
    assert machine.wait(task).diagnosis.reason == "Stopped"
    assert not (folder / "ran").exists()


def test_stop_works_at_any_moment_of_the_start(machine):
    chance = random.Random(2)
    inputs = {"artifacts": [{"name": "in", "path": "/in", "raw": {"data": "x"}}]}
    for number in range(40):
        task = machine.start({"container": {"command": ["sleep", "600"]}, "inputs": inputs if number % 2 else {}})
        time.sleep(chance.uniform(0, 0.004))
        machine.stop(task)
        assert machine.wait(task).diagnosis.reason == "Stopped"


def test_running_tasks_are_not_limited_to_the_starting_ones(new_machine, tmp_path):
    folder, machine = shared_folder(tmp_path), new_machine(max_starting=1)
    tasks = [machine.start(**effect(folder, HOLD)) for _ in range(8)]
    for task in tasks:
        machine.wait(task, Started)
    (folder / "go").touch()
    assert {machine.wait(task).phase for task in tasks} == {"Succeeded"}


def test_a_launcher_that_cannot_start_ends_the_task(tmp_path, monkeypatch):
    machine = Machine(tmp_path)
    monkeypatch.setattr(sys, "executable", "/usr/bin/false")
    ended, isolation = machine.run({"container": sh("true")}), machine.isolation
    machine.close()
    assert (ended.phase, ended.diagnosis.reason, isolation.way) == ("Error", "LauncherFailed", "unavailable")
