"""The leader's turns on a real database. The test writes the rows that fleets and gateways would."""

import subprocess
import sys
from datetime import timedelta

import pytest
from sqlalchemy import delete, func, insert, select, update

from myapp.clusters.models import Cluster
from myapp.database import utc_now
from myapp.errors import ConflictError
from myapp.runs.queueing.models import Reservation
from myapp.serving.control.controller import Controller
from myapp.serving.models import ROOM_PREFIX, Replica, Revision, Service
from myapp.serving.traffic.models import TrafficSample
from tests.serving.services.conftest import CHURN, Desk, row_of

PLAIN = {"command": ["serve"]}


class IdleFleet:
    def __init__(self):
        self.looks, self.is_closed = 0, False

    def look(self):
        self.looks += 1

    def close(self):
        self.is_closed = True


class Leader(Desk):
    def __init__(self, installation, folder):
        super().__init__(installation, folder)
        self.fleets, self.refuses = [], None
        self._controller = Controller(installation, self._make_fleet)

    def turn(self, later=0):
        self._controller.take_turn(utc_now() + timedelta(seconds=later))

    def begin(self, **fields):
        self.create(**PLAIN | fields)
        self.turn()
        self.add_replica(1)
        self.turn()

    def wanted(self, number=1):
        with self.database.read() as session:
            return row_of(session, number).wanted_replicas

    def write(self, statement):
        with self.database.write() as session:
            session.execute(statement)

    def count(self, table):
        with self.database.read() as session:
            return session.scalar(select(func.count()).select_from(table))

    def sample(self, number, seconds_ago, at=None, **counts):
        at = at or (utc_now() - timedelta(seconds=seconds_ago)).replace(microsecond=0)
        with self.database.write() as session:
            session.add(TrafficSample(revision_id=row_of(session, number).id, at=at, **counts))
        return at

    def turn_at(self, moment):
        self._controller.take_turn(moment)

    def _make_fleet(self, installation, cluster):
        if self.refuses:
            raise ConflictError(self.refuses)
        self.fleets.append(IdleFleet())
        return self.fleets[-1]


@pytest.fixture
def leader(installation, tmp_path):
    return Leader(installation, tmp_path)


def test_the_timeline_tells_a_rollout_and_a_failure_once(leader):
    leader.begin()
    leader.deploy()
    leader.turn()
    leader.add_replica(2, phase="Failed", cause="Its machine was lost.")
    leader.turn()
    leader.add_replica(2, phase="Failed", is_own_fault=True, reason="Exited", cause="It exited with 3.")
    leader.turn()
    leader.turn()
    assert leader.story()[1:] == [
        "Scaled revision 1 from 0 to 1 replica: its rollout begins.",
        "The first replica of revision 1 is ready.",
        "The rollout of revision 1 is complete.",
        "admin deployed revision 2, to replace revision 1.",
        "Scaled revision 2 from 0 to 1 replica: it is replacing revision 1.",
        "Revision 2 could not start. It exited with 3.",
    ]
    assert (leader.view()["state"], leader.roles()) == ("Ready", {1: "stable"})


def test_only_the_last_minutes_errors_count(leader):
    leader.begin()
    leader.add_replica(leader.canary())
    leader.sample(2, 61, requests=100, errors=100)
    leader.turn()
    assert 2 in leader.roles()
    leader.turn_at(leader.sample(2, 0, requests=20, errors=3) + timedelta(seconds=59))
    assert leader.do("GET", f"{CHURN}/revisions/2")["reason"] == "ErrorRate"


def test_the_samples_of_all_gateways_add_up_to_the_load(leader):
    leader.begin(scaling={"max_replicas": 9, "targets": {"requests_per_second": 10}})
    leader.sample(1, 60, requests=10_000)
    at = leader.sample(1, 0, requests=150)
    leader.sample(1, 0, at=at, requests=1150, shed=1000)
    leader.turn_at(at + timedelta(seconds=3))
    assert leader.story()[-1].endswith("to 3 replicas: 30 requests come each second, and a replica's target is 10.")


@pytest.mark.parametrize(
    ("metric", "columns"),
    [
        ("cpu_percent", {"millicores": 450}),
        ("memory_percent", {"memory_bytes": 900 * 2**20}),
        ("gpu_percent", {"gpu_percent": 90}),
    ],
)
def test_use_is_measured_against_the_request_while_it_is_fresh(leader, metric, columns):
    resources = {"cpu": "500m", "memory": "1000Mi", "nvidia.com/gpu": "1"}
    leader.begin(resources=resources, scaling={"max_replicas": 9, "targets": {metric: 30}})
    measured_at = utc_now() + timedelta(seconds=30)
    leader.write(update(Replica).values(measured_at=measured_at, **columns))
    leader.turn_at(measured_at + timedelta(seconds=61))
    assert leader.wanted() == 1
    leader.turn_at(measured_at + timedelta(seconds=1))
    assert leader.wanted() == 3


def test_it_sleeps_by_the_last_sample_and_wakes_on_demand(leader):
    leader.begin(scaling={"min_replicas": 0, "idle_seconds": 1000})
    used_at = leader.sample(1, -5000, requests=1)
    leader.turn_at(used_at + timedelta(seconds=999))
    assert leader.wanted() == 1
    leader.turn_at(later := used_at + timedelta(seconds=1010))
    assert leader.wanted() == 0
    leader.set(1, demanded_at=later)
    leader.turn_at(later)
    assert leader.story()[-1] == "Scaled revision 1 from 0 to 1 replica: a request came."


def test_a_deleted_service_goes_after_its_replicas_and_its_fleet_after_that(leader):
    leader.begin()
    leader.sample(1, 0, requests=1)
    leader.do("DELETE", CHURN)
    leader.turn(later=3600)
    assert leader.count(Service) == 1
    leader.write(update(Replica).values(phase="Stopped"))
    leader.turn(later=3600)
    assert [leader.count(table) for table in (Service, Revision, Replica, TrafficSample)] == [0] * 4
    (fleet,) = leader.fleets
    assert (fleet.looks, fleet.is_closed) == (4, False)
    leader.turn(later=7200)
    assert fleet.is_closed


def test_a_deleted_service_keeps_a_fleet_until_its_room_is_given_back(leader):
    leader.begin()
    leader.do("DELETE", CHURN)
    leader.write(update(Replica).values(phase="Stopped"))
    held = select(ROOM_PREFIX + Revision.uid + "/0", Service.project_id, Revision.cluster_id).join(Revision.service)
    leader.write(insert(Reservation).from_select(["holder", "project_id", "cluster_id"], held))
    leader.turn(later=3600)
    leader.turn(later=7200)
    assert (leader.count(Service), [fleet.is_closed for fleet in leader.fleets]) == (1, [False])
    leader.write(delete(Reservation))
    leader.turn(later=7200)
    assert leader.count(Service) == 0


def test_a_changed_cluster_gets_a_new_fleet_and_an_unusable_one_is_the_revisions_cause(leader):
    leader.begin()
    leader.write(update(Cluster).values(revision=7))
    leader.refuses = "Its credentials cannot be read."
    leader.deploy()
    leader.turn()
    assert leader.refuses in leader.view()["cause"]
    leader.refuses = None
    leader.turn()
    assert "credentials" not in leader.view()["cause"]
    assert [each.is_closed for each in leader.fleets] == [True, False]


def test_watch_loads_nothing_of_services_until_there_is_one():
    listing = "import sys, myapp.watch.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", listing], capture_output=True, text=True, check=True).stdout.split()
    assert {name for name in loaded if name.startswith("myapp.serving.")} == {
        "myapp.serving.control",
        "myapp.serving.control.loop",
        "myapp.serving.topics",
    }
