"""The fleet and the workloads' leader in this process, with real replicas. A test says how many are wanted."""

from contextlib import ExitStack, closing
from dataclasses import replace

import httpx
import pytest
from sqlalchemy import select, update
from sqlalchemy.orm import undefer

from myapp.clusters.models import LOCAL, Cluster
from myapp.serving.local.fleet import LocalFleet
from myapp.serving.models import Replica, Service
from myapp.workloads.leading.loop import keeping_workloads
from myapp.workloads.models import Workload
from tests.harness import PATIENCE, eventually
from tests.serving.services.conftest import Desk, row_of


class Yard(Desk):
    def __init__(self, installation, folder):
        super().__init__(installation, folder)
        self._leading = ExitStack()

    def lead(self, **settings):
        self.resign()
        installation = replace(self.installation, settings=self.installation.settings.model_copy(update=settings))
        with self.database.read() as session:
            cluster = session.scalars(select(Cluster).filter_by(kind=LOCAL)).one()
        self._leading.enter_context(keeping_workloads(installation))
        self.fleet = self._leading.enter_context(closing(LocalFleet(installation, cluster)))

    def resign(self):
        self._leading.close()

    def start(self, name="churn", count=1, **fields):
        self.create(name, **fields)
        self.want(count, name)

    def want(self, count, name="churn", phase="Serving"):
        self.set(1, name, phase=phase, wanted_replicas=count)
        self.fleet.look()

    def revision(self, name="churn"):
        with self.database.read() as session:
            return row_of(session, 1, name)

    def rows(self, *phases, name="churn"):
        """Oldest first."""
        with self.database.read() as session:
            its = select(Replica).filter_by(revision=row_of(session, 1, name)).options(undefer(Replica.log_tail))
            return [row for row in session.scalars(its.order_by(Replica.id)) if not phases or row.phase in phases]

    def reach(self, phase, count=1, name="churn"):
        """The first so many in that phase."""
        return eventually(lambda: len(rows := self.rows(phase, name=name)) >= count and rows[:count], phase)

    def waiting(self, name="churn"):
        return eventually(lambda: next((row for row in self.rows("Pending", name=name) if row.cause), None), "a wait")

    def workloads(self):
        with self.database.read() as session:
            return session.scalars(select(Workload.uid)).all()

    def close(self):
        with self.database.write() as session:
            session.execute(update(Service).values(is_stopped=True))
        self.lead()
        eventually(lambda: not self.workloads(), "the replicas to end")
        self.resign()


def ask(row, method="GET", path="/", **options):
    return httpx.request(method, f"http://{row.address}{path}", timeout=PATIENCE, trust_env=False, **options)


@pytest.fixture
def yard(installation, tmp_path):
    with closing(Yard(installation, tmp_path)) as yard:
        yard.lead()
        yield yard
