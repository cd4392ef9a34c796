import random
import statistics
from datetime import timedelta

import pytest
from sqlalchemy import insert, select

from myapp.accounts.actors import home_admin
from myapp.accounts.tokens import create_token
from myapp.database import utc_now
from myapp.serving.traffic.loads import Load
from myapp.serving.traffic.merging import floor, merge_old_samples
from myapp.serving.traffic.models import TrafficSample
from myapp.serving.traffic.reading import last_used_at, load_of


@pytest.fixture
def api(stage):
    with stage.database.write() as session:
        _, token = create_token(session, home_admin(session), f"test {random.random()}")

    def call(method, served, rest, **query):
        url = f"{stage.urls[1]}/api/v1/projects/default/services/{served.row.name}/{rest}"
        return stage.client.request(method, url, params=query, headers={"Authorization": f"Bearer {token}"})

    return call


def record(stage, revision, instants, outcomes=("answered", "error")):
    load = Load(busy_seconds=0.5)
    for outcome in outcomes:
        load.count(outcome, 0.01)
    with stage.database.write() as session:
        session.execute(insert(TrafficSample), [load.as_row(revision.id, at, 1) for at in instants])


def test_quantiles_are_near_those_of_the_latencies_themselves():
    draw, load = random.Random(1), Load()
    seconds = [draw.lognormvariate(-4, 1) for _ in range(5000)]
    for each in seconds:
        load.count("answered", each)
    load.count("shed", 0)
    exact = statistics.quantiles(seconds, n=100)
    for percent in (50, 95, 99):
        assert load.latency_ms(percent / 100) == pytest.approx(exact[percent - 1] * 1000, rel=0.1)
    assert Load().latency_ms(0.5) is Load().error_percent is None


def test_what_a_ticket_asks_is_counted_by_its_outcome(stage, serve, api):
    served = serve()
    served.replica()
    ticket = api("POST", served, "tickets").json()["key"]
    assert [served.ask(path, key=ticket).status_code for path in ("200", "200", "400", "500")] == [200, 200, 400, 500]
    load = stage.load_after(served.stable, 4)
    assert (load.requests, load.refused, load.errors, load.latencies.total()) == (4, 1, 1, 4)
    for name in ("requests_total", "request_duration_seconds_count"):
        assert stage.metric(stage.urls[0], served, name) == 4
    assert stage.metric(stage.urls[1], served, "ready_replicas") == 1


def test_the_series_have_every_step_of_each_revision_with_traffic(stage, serve, api):
    served = serve()
    canary, _ = served.revision("canary"), served.revision("shadow")
    start = floor(utc_now() - timedelta(hours=2), 60)
    record(stage, served.stable, [start + timedelta(seconds=second) for second in range(-5, 200)])
    record(stage, canary, [start + timedelta(seconds=61)] * 2, ["shed"])
    traffic = api("GET", served, "traffic", seconds=150, until=(start + timedelta(seconds=150)).isoformat()).json()
    stable, tried = traffic["revisions"]
    assert (traffic["step_seconds"], stable["number"], tried["number"]) == (60, 1, 2)
    figures = [(each["requests_per_second"], each["error_percent"], each["concurrency"]) for each in stable["points"]]
    assert figures == [(2, 50, 0.5)] * 3
    assert stable["total"]["requests"] == 300
    assert 8 <= stable["total"]["p99_ms"] <= 11.4
    assert [(point["shed"], point["p50_ms"]) for point in tried["points"]] == [(0, None), (2, None), (0, None)]
    assert api("GET", served, "traffic", seconds=90 * 86_400).json()["revisions"][0]["total"]["requests"] == 410


def test_merging_keeps_every_count_until_it_is_too_old(stage, serve):
    revision, now = serve().stable, floor(utc_now(), 3600)
    ages = [timedelta(minutes=5), timedelta(hours=1), timedelta(days=4), timedelta(days=91)]
    record(stage, revision, [now - age + timedelta(seconds=second) for age in ages for second in range(120)])
    for _ in range(2):
        merge_old_samples(stage.database, now)
    with stage.database.read() as session:
        grains = session.scalars(select(TrafficSample.seconds).filter_by(revision_id=revision.id)).all()
        load = load_of(session, [revision.id], now - timedelta(days=100), now)[revision.id]
        assert last_used_at(session, revision.id) == now - timedelta(minutes=3)
    assert sorted(grains) == [1] * 120 + [60, 60, 3600]
    assert (load.requests, load.errors, load.busy_seconds, load.latencies.total()) == (720, 360, 180, 720)
