"""A leader in this process, and a kind whose workloads run a shell script and then a small real server."""

import os
from contextlib import ExitStack, closing, contextmanager

import psutil
import pytest
from sqlalchemy import select

from myapp.accounts.actors import home_admin
from myapp.engine.diagnosis import SetupError
from myapp.home import open_home
from myapp.projects.access import require_project
from myapp.settings import Settings
from myapp.workloads import keeping, kinds
from myapp.workloads.leading.loop import keeping_workloads
from myapp.workloads.models import AT_REST, Workload, WorkloadEvent
from myapp.workloads.setups import Setup
from myapp.workloads.views import view_of
from tests.harness import eventually

MACHINE = {"local_cpus": 4, "local_memory": "8Gi", "local_gpus": 2}
SERVE = 'exec python -m http.server --bind "$HOST" "$PORT"'


class Script(kinds.Kind):
    name, noun = "script", "server"

    def __init__(self):
        self.ends, self.deletions = [], []

    def plan(self, occasion):
        options = occasion.workload.options
        if "unplannable" in options:
            occasion.workload.state = {"half": "done"}
            raise SetupError("Unplannable", options["unplannable"], "Think again.")
        container = occasion.container("busybox:test") | {
            "command": ["sh", "-c", options["script"]],
            "env": [{"name": "HOST", "value": occasion.host}, {"name": "PORT", "value": str(occasion.port)}],
            "readinessProbe": {"tcpSocket": {"port": occasion.port}},
            **options.get("container", {}),
        }
        return kinds.Plan({"template": {"container": container}, "port": occasion.port})

    def prepare(self, installation, target):
        if cause := target.options.get("unpreparable"):
            raise SetupError("Unpreparable", cause, "Think again.")

    def ended(self, session, workload):
        self.ends.append((workload.uid, workload.start))

    def deleted(self, installation, workload_uid, owner_id):
        self.deletions.append(workload_uid)


class Yard:
    def __init__(self, installation, kind):
        self.installation, self.database, self.kind = installation, installation.database, kind
        self._leading = ExitStack()
        with self.database.read() as session:
            self.admin = home_admin(session)

    def lead(self):
        self._leading.enter_context(keeping_workloads(self.installation))

    def resign(self):
        self._leading.close()

    def create(self, script=SERVE, *, name=None, actor=None, options=(), **setup):
        actor, options = actor or self.admin, {"script": script, **dict(options)}
        with self.database.write() as session:
            project = require_project(session, actor, "default", "developer")
            return keeping.create_workload(session, actor, project, "script", name, Setup(**setup), options).uid

    def ask(self, verb, uid, *arguments):
        with self.database.write() as session:
            getattr(keeping, f"{verb}_workload")(session, self.admin, self.row(session, uid), *arguments)

    def row(self, session, uid):
        return session.scalar(select(Workload).filter_by(uid=uid))

    @contextmanager
    def reading(self, uid):
        with self.database.read() as session:
            yield self.row(session, uid)

    def view(self, uid):
        with self.reading(uid) as row:
            return row and view_of(self.installation, self.admin, row)

    def settled(self, uid, phase="Running"):
        view = eventually(lambda: (view := self.view(uid)).phase in (phase, *AT_REST) and view, phase)
        assert view.phase == phase, view.cause
        return view

    def waiting(self, uid):
        view = eventually(lambda: (view := self.view(uid)).cause and view, "a cause")
        assert view.phase == "Pending", view.cause
        return view

    def timeline(self, uid):
        with self.database.read() as session:
            lines = select(WorkloadEvent.message).join(Workload).where(Workload.uid == uid)
            return session.scalars(lines.order_by(WorkloadEvent.id)).all()

    def server_of(self, uid):
        with self.reading(uid) as row:
            port = row.spec["port"]
        listening = (each for each in psutil.net_connections("tcp") if each.status == "LISTEN")
        return psutil.Process(next(each.pid for each in listening if each.laddr.port == port))

    def shared_file(self, name):
        return self.installation.home.workspaces / "shared/1" / name

    def close(self):
        with self.database.write() as session:
            rows = session.scalars(select(Workload).where(Workload.name.is_not(None))).all()
            for row in rows:
                keeping.delete_workload(session, None, row)
        self.resign()
        self.lead()
        for row in rows:
            eventually(lambda row=row: self.view(row.uid) is None, "the end of a workload")
        self.resign()


@pytest.fixture
def script_kind(monkeypatch):
    monkeypatch.setitem(kinds._kinds(), "script", kind := Script())
    return kind


@pytest.fixture
def yard(installation, script_kind, cli):
    cli.env |= {f"CUBEYARD_{name.upper()}": str(value) for name, value in MACHINE.items()}
    with closing(open_home(Settings(home=installation.home.root, **MACHINE))) as own:
        with closing(Yard(own, script_kind)) as yard:
            yard.lead()
            yield yard
        eventually(lambda: set(os.listdir(own.home.workloads)) <= {".spares"}, "the removal of their folders")
