"""The rules of idleness, for a kind that says what the test wants."""

from dataclasses import replace
from datetime import timedelta

import pytest

from myapp.clusters.health import record_health
from myapp.errors import InvalidInputError, UnavailableError
from myapp.settings import Settings
from myapp.workloads.culling import cull
from myapp.workloads.idling import with_idle_limit
from myapp.workloads.setups import Setup
from tests.harness import eventually

MINUTE = timedelta(minutes=1)


class Clock:
    """In minutes since the workload became ready."""

    def __init__(self, yard, idle_seconds=7200):
        self.yard, self.installation, self.shown = yard, yard.installation, []
        self.uid = yard.create(idle_seconds=idle_seconds)
        self.zero = yard.settled(self.uid).ready_at
        with yard.database.write() as session:
            yard.row(session, self.uid).active_at = self.zero
        yard.kind.warn = lambda installation, target, seconds: self.shown.append(seconds)

    def at(self, minutes):
        self.next_look = cull(self.installation, self.zero + minutes * MINUTE)
        with self.yard.reading(self.uid) as row:
            return "stopped" if row.wanted_start is None else "warned" if row.warned_at else "kept"

    @property
    def warnings(self):
        return [line for line in self.yard.timeline(self.uid) if "stopped in" in line or "as idle" in line]


def test_a_warning_comes_once_and_then_the_stop(yard):
    clock = Clock(yard)
    assert (clock.at(109), clock.next_look) == ("kept", clock.zero + 110 * MINUTE)
    assert (clock.at(110), clock.next_look) == ("warned", clock.zero + 120 * MINUTE)
    assert [clock.at(119), clock.at(120)] == ["warned", "stopped"]
    assert clock.warnings == ["The server is idle, and will be stopped in 10 minutes."]
    assert clock.shown[:2] == [600, 60]
    assert "after 2 hours without activity" in yard.settled(clock.uid, "Stopped").cause


def test_after_downtime_a_whole_warning_comes_first_even_if_one_was_given_before_it(yard):
    clock = Clock(yard)
    assert [clock.at(minutes) for minutes in (600, 609, 900, 909, 910)] == ["warned"] * 4 + ["stopped"]
    assert len(clock.warnings) == 2


def test_work_or_a_renewal_takes_the_warning_back(yard):
    clock = Clock(yard)
    assert clock.at(110) == "warned"
    yard.kind.active_at = lambda *_: clock.zero + 115 * MINUTE
    assert (clock.at(120), clock.shown) == ("kept", [600, None])
    assert [clock.at(224), clock.at(225)] == ["kept", "warned"]
    yard.ask("renew", clock.uid, 86_400)
    assert [clock.at(minutes) for minutes in (235, 1425, 1439, 1450)] == ["kept", "kept", "warned", "stopped"]


def silent(*_):
    raise UnavailableError("No answer.")


def test_an_outage_of_its_cluster_stops_no_busy_one(yard):
    def set_health(problem):
        with yard.database.write() as session:
            record_health(session, yard.row(session, clock.uid).cluster_id, problem)

    clock = Clock(yard)
    yard.kind.active_at = silent
    set_health("Its credentials have expired.")
    assert [clock.at(minutes) for minutes in (110, 180, 3000)] == ["kept"] * 3
    set_health(None)
    yard.kind.active_at = lambda installation, target, now: now
    assert (clock.at(3001), clock.warnings) == ("kept", [])


def test_one_that_does_not_answer_gets_an_hour_more_and_not_for_ever(yard):
    clock = Clock(yard)
    yard.kind.active_at = silent
    assert [clock.at(minutes) for minutes in (110, 120, 179, 180)] == ["warned"] * 3 + ["stopped"]
    assert "did not answer" in yard.settled(clock.uid, "Stopped").cause


def test_an_admins_maximum_also_binds_one_that_was_made_without_a_limit(yard):
    clock = Clock(yard, idle_seconds=None)
    assert clock.at(100_000) == "kept"
    settings = yard.installation.settings.model_copy(update={"max_idle_seconds": 600})
    clock.installation = replace(yard.installation, settings=settings)
    assert [clock.at(minutes) for minutes in (4, 5, 10)] == ["kept", "warned", "stopped"]


def test_the_default_gives_way_to_the_maximum_and_more_is_refused():
    free, capped = Settings(), Settings(max_idle_seconds=3600)
    assert with_idle_limit(free, Setup(), 7200).idle_seconds == 7200
    assert with_idle_limit(free, Setup(idle_seconds=None), 7200).idle_seconds is None
    assert with_idle_limit(capped, Setup(), 7200).idle_seconds == 3600
    for seconds in (3601, None):
        with pytest.raises(InvalidInputError, match="at most 1 hour"):
            with_idle_limit(capped, Setup(idle_seconds=seconds), 7200)


def test_only_a_temporary_kind_is_deleted_and_only_a_day_after_it_came_to_rest(yard):
    failed, up = yard.create("exit 1"), yard.create()
    rested = yard.settled(failed, "Failed").stopped_at
    yard.settled(up)
    cull(yard.installation, rested + timedelta(days=9))
    yard.kind.is_temporary = True
    cull(yard.installation, rested + timedelta(hours=23))
    assert yard.view(failed).name
    cull(yard.installation, rested + timedelta(days=1))
    eventually(lambda: yard.view(failed) is None, "the deletion")
    assert yard.view(up).phase == "Running"
