"""The client, the templates and a schedule on a real server, and the commands on a home without one."""

import json
from datetime import UTC, date, datetime, timedelta

import pytest

from cubeyard import Client, dsl
from cubeyard.client import OperationFailedError
from tests.features.workshop import EVENTS, LABELS, day
from tests.harness import eventually
from tests.pipelines.conftest import studio  # noqa: F401

training_set, materialize = map(dsl.job_template, ("training-set", "materialize-features"))
ORDERS = (
    "customer;time;total\n00123;2024-01-01 10:00:00;1,5\n00123;2024-01-03 10:00:00;2,5\n123;2024-01-01 10:00:00;7\n"
)


@pytest.fixture(scope="module")
def client(shared_server, studio, tmp_path_factory):  # noqa: F811
    client = Client(shared_server.url, shared_server.token, project=studio.name)
    (orders := tmp_path_factory.mktemp("orders") / "orders.csv").write_text(ORDERS)
    client.datasets.upload("orders", orders)
    client.features.create_entity("customer", "customer")
    client.features.create_view("spending", entity="customer", dataset="orders", time_column="time", replace=True)
    return client


def test_the_client_joins_rows_and_files(client, tmp_path):
    features = client.features
    rows = [
        {"customer": "00123", "on": datetime(2024, 1, 2, tzinfo=UTC), "label": 2**53 + 1},
        {"customer": "123", "on": datetime(2024, 1, 1, tzinfo=UTC), "label": 0},
    ]
    made = features.training_set("churn", rows, features.view("spending"), time_column="on")
    assert [(row["customer"], row["label"], row["total"]) for row in made.rows] == [
        ("00123", 2**53 + 1, 1.5),
        ("123", 0, None),
    ]
    (file := tmp_path / "labels.csv").write_text(f"buyer,on\n123,{date(2024, 1, 9)}\n")
    made = features.training_set("churn", file, "spending:total", time_column="on", key_columns={"customer": "buyer"})
    assert (str(made), made.rows[0]["total"], made.origin["datasets"]) == ("churn@2", 7, ["churn-rows@2", "orders@1"])

    with pytest.raises(OperationFailedError, match="no column 'when' in orders@1"):
        features.create_view("spending", entity="customer", dataset="orders", time_column="when", replace=True)
    recent = features.create_view("recent", entity="customer", dataset="orders", time_column="time", ttl=60)
    assert recent.update(ttl=timedelta(days=2)).ttl_seconds == 2 * 86400
    assert [(each.name, each.views) for each in features.entities()] == [("customer", ["recent", "spending"])]


def test_runs_and_a_schedule_materialise_and_join(client):
    @dsl.pipeline
    def prepare() -> str:
        materialize(view="spending", full=True)
        joined = training_set(name="churn", rows="orders", time_column="time", features=["spending"], full_names=True)
        return joined.outputs["version"]

    view = client.features.view("spending")
    first = view.materialize().wait(progress=False, timeout=300)
    assert client.features.look_up("spending", [{"customer": "00123"}])[0]["total"] == 2.5
    run = client.run(prepare).wait(progress=False, timeout=300)
    made = client.datasets.version(*run.outputs.values())
    assert ([row["spending__total"] for row in made.rows], made.origin["run_id"]) == ([1.5, 2.5, 7], run.id)
    assert [(each["run_id"], each["full"]) for each in view.materializations()] == [(run.id, True), (first.id, True)]

    view.update(cron="@every 2s")
    try:
        eventually(lambda: len(view.materializations()) > 2, "a scheduled materialisation")
    finally:
        view.update(cron=None)
    assert view.materializations()[0]["keys_written"] == 0


def test_the_commands_need_no_server(workshop, cli):
    def feature(*arguments):
        ended = cli("feature", *arguments)
        assert ended.returncode == 0, ended.stderr
        return ended.stdout + ended.stderr

    workshop.table("events", EVENTS, ("00123", day(1), 1))
    workshop.table("labels", LABELS, ("00123", day(2)))
    feature("add-entity", "buyer", "--key", "customer:text")
    definition = "spending", "--entity", "buyer", "--dataset", "events", "--time"
    assert "total (float)" in feature("create", *definition, "time", "--feature", "total:float", "--ttl", "30d")
    assert feature("training-set", "churn", "spending", "--rows", "labels", "--time", "time").startswith("churn@1\n")
    assert (
        json.loads(feature("set", "spending", "--ttl", "none", "--json").rpartition("Changed")[0])["ttl_seconds"]
        is None
    )
    assert "wrote 1 of the 1 keys of spending" in feature("materialize", "spending")
    assert "In full." in feature("history", "spending")
    assert "fresh" in feature("show", "spending")
    assert workshop.online("00123") == [1]
