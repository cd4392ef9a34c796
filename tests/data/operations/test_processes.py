"""With a real dispatcher and its children."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import psutil
import pytest
from sqlalchemy import select, update

from myapp.accounts.actors import home_admin
from myapp.background_process import BackgroundProcess
from myapp.data.operations import limits
from myapp.data.operations.models import Operation
from myapp.data.operations.performing import perform
from myapp.data.operations.starting import cancel_operation, start_operation
from myapp.data.operations.tasks import sweep_operations
from myapp.data.operations.views import operation_view
from myapp.database import utc_now
from myapp.errors import ThrottledError
from myapp.projects.access import require_project
from tests.data.operations import kinds
from tests.harness import eventually, has_ended


class Bench:
    def __init__(self, installation, tmp_path):
        self.installation, self._tmp_path, self.dispatchers = installation, tmp_path, []

    def dispatch(self):
        path = {"PYTHONPATH": str(Path(__file__).parents[3])}
        self.dispatchers.append(started := BackgroundProcess(kinds.__name__, "test", environment=path))
        started.keep_running(self.installation)
        return started

    def start(self, kind, once_key=None, **arguments):
        with self.installation.database.write() as session:
            actor = home_admin(session)
            project = require_project(session, actor, "default")
            return start_operation(session, actor, project, kind, arguments, title="Try", once_key=once_key).id

    def hold(self, name):
        (folder := self._tmp_path / name).mkdir()
        return self.start(kinds.hold, folder=str(folder)), folder

    def view(self, operation):
        with self.installation.database.read() as session:
            return operation_view(session, session.get_one(Operation, operation))

    def ended(self, operation):
        eventually(lambda: self.view(operation).finished_at, "its end")
        return self.view(operation)

    def cancel(self, operation):
        with self.installation.database.write() as session:
            return cancel_operation(session, session.get_one(Operation, operation), "Enough.")

    def change(self, operation, **values):
        with self.installation.database.write() as session:
            session.execute(update(Operation).filter_by(id=operation).values(**values))

    def scratch(self):
        return list(self.installation.home.scratch.glob("operations/*"))


@pytest.fixture
def bench(installation, tmp_path):
    yield (bench := Bench(installation, tmp_path))
    for dispatcher in bench.dispatchers:
        dispatcher.close()


def process_in(folder):
    """The one that holds there."""
    file = eventually(lambda: next(folder.glob("pid-*"), None), "a process")
    file.unlink()
    return psutil.Process(int(file.name.removeprefix("pid-")))


def test_a_quick_one_passes_long_ones_and_a_cancelled_one_makes_room_and_is_ended(bench):
    bench.dispatch()
    (first, folder), (second, _), (third, last_folder) = map(bench.hold, "abc")
    process = process_in(folder)
    eventually(lambda: bench.view(first).progress and bench.view(second).progress, "progress")
    assert dict(bench.view(first).progress) == {"stage": "Holding", "done": 1, "total": 2, "unit": "files"}
    assert bench.view(third).waiting.cause == "It waits its turn behind 2 other operations."

    answer = bench.ended(bench.start(kinds.echo, say=2**70)).result
    assert (answer["said"], answer["by"]) == (2**70, "admin")
    assert answer["pid"] not in (os.getpid(), process.pid, process.ppid())

    assert bench.cancel(first)
    eventually((folder / "hooked").exists, "the hook")
    (last_folder / "go").touch()
    assert bench.ended(third).phase == "Succeeded"
    assert not bench.cancel(third)
    eventually(lambda: has_ended(process), "the kill")
    eventually(lambda: len(bench.scratch()) == 1, "only the second's folder to be left")
    assert (bench.view(first).phase, bench.view(first).attempt) == ("Cancelled", 1)


def test_one_that_is_killed_is_done_again_but_not_for_ever(bench):
    bench.dispatch()
    operation, folder = bench.hold("a")
    process_in(folder).kill()
    process_in(folder)
    (folder / "go").touch()
    ended = bench.ended(operation)
    assert (ended.phase, ended.attempt, (folder / "effect").read_text()) == ("Succeeded", 2, ended.id)

    ended = bench.ended(bench.start(kinds.die))
    assert (ended.phase, ended.attempt, ended.failure.code) == ("Failed", limits.MOST_DEATHS, "killed")
    assert "lack of memory" in ended.failure.message
    eventually(lambda: not bench.scratch(), "the folders to go")


def test_children_go_with_a_killed_dispatcher_and_the_next_takes_over_when_the_lease_ends(bench):
    dispatcher, (operation, folder) = bench.dispatch(), bench.hold("a")
    process = process_in(folder)
    dispatcher.close()
    eventually(lambda: has_ended(process), "the child's end")
    bench.change(operation, leased_until=utc_now())
    assert "Its process has gone" in bench.view(operation).waiting.cause

    bench.dispatch()
    (folder / "go").touch()
    assert (bench.ended(operation).phase, bench.view(operation).attempt) == ("Succeeded", 2)
    eventually(lambda: not bench.scratch(), "both attempts' folders to go")


def test_a_worker_that_stops_gives_its_operations_back_and_lets_them_cancel_their_queries(bench):
    dispatcher, (operation, folder) = bench.dispatch(), bench.hold("a")
    parent = process_in(folder).parent()
    dispatcher._process.stdin.close()
    eventually((folder / "hooked").exists, "the hook")
    (folder / "go").touch()
    eventually(lambda: has_ended(parent), "the dispatcher's end")
    with bench.installation.database.read() as session:
        assert session.execute(select(Operation.phase, Operation.deaths)).all() == [("Pending", 0)]
    assert (bench.scratch(), (folder / "effect").exists(), bench.view(operation).failure) == ([], False, None)


def test_a_cancelled_one_stores_nothing_more(bench):
    operation, folder = bench.hold("a")
    with ThreadPoolExecutor() as pool:
        performed = pool.submit(perform, bench.installation, operation)
        try:
            process_in(folder)
            bench.cancel(operation)
        finally:
            (folder / "go").touch()
    assert (performed.result().phase, (folder / "effect").exists()) == ("Cancelled", False)


def test_a_failure_gives_its_choices_and_a_fault_gives_nothing_away(bench):
    failure = perform(bench.installation, bench.start(kinds.fail)).failure
    assert (failure["message"], failure["next_step"], failure["details"]) == (
        "It is ambiguous.",
        "Choose.",
        {"line": 3},
    )
    assert failure["choices"] == [{"label": "Day first", "options": {"date_order": "dmy"}}]
    failure = perform(bench.installation, bench.start(kinds.fail, by_a_bug=True)).failure
    assert (failure["code"], "for-no-eyes" in str(failure)) == ("internal", False)


def test_one_whose_creator_has_gone_is_not_done(bench):
    bench.change(operation := bench.start(kinds.echo, say=1), creator_id=None)
    assert "no longer an active user" in perform(bench.installation, operation).failure["message"]


def test_a_key_makes_one_operation_and_a_flood_is_refused(bench, monkeypatch):
    monkeypatch.setattr("myapp.data.operations.starting.MOST_UNFINISHED", 2)
    first, _ = bench.start(kinds.fail, "once"), bench.start(kinds.fail)
    assert bench.start(kinds.fail, "once") == first
    with pytest.raises(ThrottledError, match="2 unfinished operations"):
        bench.start(kinds.fail)
    bench.change(first, created_at=utc_now() - timedelta(minutes=1))
    assert "cubeyard up" in bench.view(first).waiting.next_step


def test_ended_ones_expire_and_the_quick_ones_first(bench):
    quick, long, old, waiting = bench.start(kinds.echo), *(bench.start(kinds.fail) for _ in range(3))
    for operation, days in ((quick, 2), (long, 2), (old, 31)):
        bench.change(operation, phase="Failed", finished_at=utc_now() - timedelta(days=days))
    sweep_operations(bench.installation)
    with bench.installation.database.read() as session:
        assert set(session.scalars(select(Operation.id))) == {long, waiting}


def test_no_process_that_stays_loads_a_heavy_library():
    script = """if True:
        import sys, threading
        from myapp.subjects import subject_modules
        for name in ("models", "api", "tasks", "reactions", "operations", "steps"):
            subject_modules(name)
        print(sorted({"duckdb", "PIL", "numpy", "python_calamine"} & sys.modules.keys()), threading.active_count())
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[] 1\n"
