from datetime import timedelta

import pytest

from myapp.database import utc_now
from myapp.serving.gateway.rates import Bucket, fair_share
from myapp.serving.traffic.models import GatewayReport
from tests.harness import eventually

MIB = 2**20


def test_a_service_and_each_key_have_a_rate(stage, serve):
    served = serve(requests_per_second=0.001, burst=3)
    served.replica()
    slow, _ = served.new_key(requests_per_second=0.001)
    assert [served.ask(key=slow).status_code for _ in range(3)] == [200, 429, 429]
    assert "This key is limited" in served.ask(key=slow).json()["error"]
    assert [served.ask().status_code for _ in range(2)] == [200, 200]
    stage.change(served.row, description="A change fills no bucket.")
    refused = served.ask(content="x")
    assert (refused.status_code, refused.headers.get("connection")) == (429, None)
    assert 0 < int(refused.headers["retry-after"]) <= 1000
    assert stage.load_after(served.stable, 7).shed == 4


def test_a_gateway_leaves_another_its_part_of_a_rate(stage, serve):
    served = serve(requests_per_second=0.0001, burst=1)
    served.replica()
    served.ask()
    stage.add(GatewayReport(gateway="other", at=utc_now() + timedelta(days=1), demands={f"service {served.row.id}": 1}))
    try:
        eventually(lambda: int(served.ask().headers["retry-after"]) > 10_000, "the rate to be halved")
    finally:
        with stage.database.write() as session:
            session.delete(session.get(GatewayReport, "other"))


@pytest.mark.parametrize(
    ("others", "share"), [([], 90), ([0], 90), ([10], 80), ([500], 45), ([10, 500], 40), ([500, 500], 30)]
)
def test_gateways_share_a_rate_by_their_demands(others, share):
    assert fair_share(90, others) == share


def test_unevenly_loaded_gateways_together_let_the_limit_through():
    buckets, offered, passed = [Bucket("a", 100, None) for _ in range(3)], [400, 20, 0], 0
    for second in range(20):
        for bucket, count in zip(buckets, offered, strict=True):
            for index in range(count):
                if not bucket.seconds_to_wait(second + index / count):
                    bucket.spend()
                    passed += second >= 10
        demands = {bucket: bucket.close_second() for bucket in buckets}
        for bucket in buckets:
            bucket.share_with(demand for other, demand in demands.items() if other is not bucket)
    assert passed == pytest.approx(1000, abs=5)


@pytest.mark.parametrize("through", [0, 1], ids=["gateway", "web"])
def test_a_body_over_the_limit_gets_413_however_it_is_sent(stage, serve, through):
    served = serve(max_body_bytes=MIB)
    replica = served.replica()
    served.url = stage.urls[through] + served.path
    for content in (bytes(MIB + 1), bytes(20 * MIB), iter([bytes(MIB // 4)] * 40)):
        answer = served.ask(content=content)
        assert (answer.status_code, "1,048,576 bytes" in answer.json()["error"]) == (413, True)
    assert not replica.requests
    assert served.ask(content=iter([bytes(MIB // 4)] * 4)).json()["bytes"] == MIB


def test_the_bodies_in_memory_are_bounded_for_each_service(serve, callers):
    served, other = serve(max_body_bytes=256 * MIB), serve()
    replica, _ = served.replica(), other.replica()
    large = callers.submit(served.ask, "hold", content=iter([bytes(MIB)] * 129))
    eventually(lambda: replica.requests, "the large request")
    assert served.ask(content="x").json()["code"] == "overloaded"
    assert other.ask(content="x").status_code == 200
    replica.gate.set()
    assert large.result().json()["bytes"] == 129 * MIB
    assert served.ask(content="x").status_code == 200


def test_overload_is_refused_while_the_admitted_requests_go_on(serve, callers):
    served = serve(max_in_flight=2)
    replica = served.replica()
    asked = [callers.submit(served.ask, "hold") for _ in range(2)]
    eventually(lambda: len(replica.requests) == 2, "the replica to be full")
    refused = served.ask()
    assert (refused.status_code, refused.json()["code"], refused.headers["retry-after"]) == (503, "overloaded", "1")
    replica.gate.set()
    assert [each.result().status_code for each in asked] == [200, 200]


def test_a_silent_replica_gets_504_and_the_request_is_not_sent_again(stage, serve):
    served = serve(timeout_seconds=0.1)
    served.replica()
    answer = served.ask("hold")
    assert (answer.status_code, "within 0.1 s" in answer.json()["error"]) == (504, True)
    assert stage.load_after(served.stable, 1).errors == 1
    assert stage.metric(stage.urls[0], served, "retries_total") == 0
