from collections import Counter
from contextlib import ExitStack
from datetime import timedelta

import pytest
from sqlalchemy import select

from myapp.database import utc_now
from myapp.serving.models import Replica
from myapp.serving.traffic.draining import is_drained
from myapp.serving.traffic.merging import merge_old_samples
from myapp.serving.traffic.models import GatewayReport
from tests.harness import PATIENCE, eventually
from tests.serving.gateway.stage import Served, Stage

pytestmark = pytest.mark.servers


def test_two_gateways_route_count_and_drain_together(database_server, redis, tmp_path):
    def ask(gateway):
        return stage.client.post(gateway.url + served.path, headers=served.headers()).json()["port"]

    def reporters():
        with stage.database.read() as session:
            return session.scalars(select(GatewayReport.gateway)).all()

    def has_drained():
        with stage.database.read() as session:
            return is_drained(session, session.get(Replica, old.row.id), utc_now())

    with ExitStack() as stack:
        stage = Stage(stack, tmp_path, database_url=database_server.new_url(), broker_url=redis.url(3))
        gateways = [stage.start_gateway(), stage.start_gateway()]
        served = Served(stage, stack, name="流失", requests_per_second=1e6)
        canary = served.revision("canary", percent=20)
        old, tried = served.replica(), served.replica(canary)
        assert Counter(map(ask, gateways * 10)) == {old.port: 16, tried.port: 4}
        assert len(reporters()) == 2

        new = served.replica()
        stage.change(old.row, phase="Draining", draining_at=utc_now())
        eventually(has_drained, "both to report the replica as drained")
        assert Counter(map(ask, gateways * 5)) == {new.port: 8, tried.port: 2}

        stage.load_after(served.stable, 24)
        stage.load_after(canary, 6)
        for gateway in gateways:
            gateway.terminate()
        assert [gateway.wait(PATIENCE) for gateway in gateways] == [0, 0]
        assert stage.reread(served.key_row).used_at
        merge_old_samples(stage.database, utc_now() + timedelta(hours=1))
        assert [stage.load(revision).requests for revision in (served.stable, canary)] == [24, 6]
