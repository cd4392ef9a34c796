"""From readings to figures and samples."""

import random
from datetime import timedelta

import pytest

from myapp.monitoring.models import TaskUsage
from myapp.monitoring.readings import Reading
from myapp.monitoring.recording import record, samples_of
from myapp.monitoring.strain import near_memory_limit, with_idle_gpus
from myapp.monitoring.tally import LONGEST_STRETCH_SECONDS, add_reading
from myapp.monitoring.thinning import MOST_SAMPLES, thinned
from tests.monitoring.entries import GIB, MIB, START, after, entry, stored

WEEK = 7 * 86_400


def reading(at, cpu_seconds=0, memory=MIB, **fields):
    return Reading({"main": (after(at).timestamp(), cpu_seconds)}, memory, **fields)


def add(usage, at, *figures, **fields):
    return add_reading(usage, reading(at, *figures, **fields), after(at))


@pytest.fixture
def database(installation):
    with installation.database.write() as session:
        session.add(entry(id=1))
    return installation.database


def test_the_mean_is_weighted_by_time_and_a_short_burst_does_not_set_the_high_figure():
    usage = entry()
    samples = [add(usage, 3, 12, GIB), add(usage, 90, 12 + 43.5), add(usage, 100, 55.5 + 10)]
    assert [each.cpu for each in samples] == [4000, 500, 1000]
    assert (usage.cpu_mean, usage.cpu_high, usage.memory_peak) == (655, 1000, GIB)
    assert usage.memory_mean == round(0.03 * GIB + 0.97 * MIB)


def test_repeated_and_older_figures_are_no_news():
    usage = entry()
    assert add(usage, 10, 5)
    assert [add_reading(usage, reading(at, 5), after(30)) for at in (10, 11, 4)] == [None] * 3
    assert (usage.sample_count, usage.cpu_mean) == (1, 500)


def test_containers_that_are_read_at_different_times_or_restart_give_a_steady_rate():
    usage, rates = entry(), []
    for main, side, side_cpu in [(10, 7, 3.5), (20, 7, 3.5), (20, 25, 12.5), (30, 35, 5)]:
        counters = {"main": (after(main).timestamp(), main), "side": (after(side).timestamp(), side_cpu)}
        rates.append(add_reading(usage, Reading(counters, MIB), after(40)).cpu)
    assert rates == [1500] * 4


def test_a_peak_between_samples_belongs_to_one_stretch():
    usage = entry()
    peaks = [add(usage, at, memory_peak=peak).memory_peak for at, peak in [(5, MIB), (10, GIB), (15, GIB)]]
    assert peaks == [MIB, GIB, MIB]


def test_a_silence_keeps_the_cpu_total_but_leaves_a_gap_and_is_no_idleness():
    usage = entry()
    add(usage, 10, 10, gpu_loads=[0])
    late = add(usage, 3600, 3600, gpu_loads=[0])
    assert (usage.cpu_mean, late.seconds, usage.gpu_idle_since) == (1000, LONGEST_STRETCH_SECONDS, after(3600))


def test_a_week_stays_small_and_even_and_keeps_its_totals_and_peaks():
    chance, usage, samples, used = random.Random(5), entry(), [], 0
    for at in range(60, WEEK + 1, 60):
        used += 60 * (8 if at == 600 else chance.choice([0.5, 1, 2]))
        samples.append(add(usage, at, used, 9 * GIB if at == 86_400 else GIB))
        if len(samples) > MOST_SAMPLES:
            samples = thinned(samples, START)
            assert MOST_SAMPLES // 4 <= len(samples) <= MOST_SAMPLES // 2
    assert sum(each.seconds for each in samples) == WEEK
    assert max(each.seconds for each in samples) < WEEK / 80
    assert sum(each.cpu * each.seconds for each in samples) == pytest.approx(1000 * used)
    assert (samples[0].cpu_peak, max(each.memory_peak for each in samples)) == (8000, 9 * GIB)
    assert (usage.cpu_high, usage.cpu_mean) == (2000, pytest.approx(1000 * used / WEEK))
    assert len(str(usage.tally)) < 1000


def test_stored_samples_are_thinned(database, monkeypatch):
    for module in ("recording", "thinning"):
        monkeypatch.setattr(f"myapp.monitoring.{module}.MOST_SAMPLES", 8)
    for at in range(5, 151, 5):
        record(database, {1: reading(at, at / 2, gpu_loads=[0.2, 0.4], gpu_memory=at)}, after(at))
    with database.read() as session:
        samples = samples_of(session, session.get(TaskUsage, 1))
    assert 2 <= len(samples) <= 8
    assert (sum(each.seconds for each in samples), samples[-1].gpu_memory) == (150, 150)
    assert {(each.cpu, round(each.gpu, 6)) for each in samples} == {(500, 0.3)}


def test_a_new_pod_may_be_unknown_for_a_while_and_a_sample_clears_the_fault(database):
    gaps = []
    for at, outcome in [(20, "NotReported"), (100, "NotReported"), (110, "NoRight"), (120, reading(120))]:
        record(database, {1: outcome}, after(at))
        gaps.append(stored(database)["n"].gap)
    assert gaps == [None, "NotReported", "NoRight", None]


def test_strain_is_found_while_it_lasts(database):
    def strained(at, **fields):
        if fields:
            record(database, {1: reading(at, **fields)}, after(at))
        with database.read() as session:
            idle = with_idle_gpus(session, timedelta(seconds=100), after(at))
            return len(near_memory_limit(session, 0.9, after(at))), len(idle)

    assert strained(10, gpu_loads=[0, 0.01], memory_pressure=0.5) == (0, 0)
    assert strained(120, gpu_loads=[0, 0], memory_pressure=0.95) == (1, 1)
    assert strained(130, gpu_loads=[0, 0.06], memory_pressure=0.95) == (1, 0)
    assert strained(3600) == (0, 0)
