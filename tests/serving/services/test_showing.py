from datetime import timedelta

from sqlalchemy import event, func, select

from myapp.database import utc_now
from myapp.serving.models import Replica, Revision, ServiceEvent
from myapp.serving.services import forgetting
from tests.serving.services.conftest import CHURN, SERVICES

NO_ROOM = {"cause": "It waits for 2 CPUs.", "next_step": "Stop something.", "reason": "NoRoom"}


def state_of(desk):
    view = desk.view()
    return view["state"], view["cause"]


def shares_of(desk):
    return {each["number"]: each["traffic_percent"] for each in desk.view()["revisions"]}


def test_a_first_rollout_waits_and_fails_with_its_cause(desk):
    desk.create(model="churn")
    assert state_of(desk) == ("RollingOut", "Rolling out revision 1 (churn@1): 0 of 1 replica is ready.")
    desk.add_replica(1, phase="Pending", **NO_ROOM)
    view = desk.view()
    assert (view["state"], view["next_step"], view["reason"]) == ("Waiting", "Stop something.", "NoRoom")
    assert view["cause"].endswith("It waits for 2 CPUs.")

    desk.fail(1)
    assert state_of(desk) == ("Failed", "Its model is cut short.")
    assert desk.do("POST", f"{CHURN}/restart")["state"] == "RollingOut"


def test_a_failed_rollout_is_shown_beside_the_state_of_what_serves(desk):
    desk.serving(model="churn")
    desk.deploy()
    desk.fail(2)
    view = desk.view()
    assert (view["state"], view["failed_rollout"]["cause"]) == ("Ready", "Its model is cut short.")
    message = "The rollout of revision 2 (churn@1) failed, and revision 1 (churn@1) keeps all traffic."
    assert view["failed_rollout"]["message"] == message
    desk.deploy()
    assert desk.view()["failed_rollout"] is None


def test_a_lost_replica_degrades_it_until_another_is_ready(desk):
    desk.serving(model="churn")
    desk.set(1, wanted_replicas=3)
    assert state_of(desk) == ("Ready", "1 of 3 replicas is ready. More are starting.")
    desk.add_replica(1, phase="Failed", cause="It ran out of memory.")
    assert state_of(desk) == ("Degraded", "1 of 3 replicas is ready. It ran out of memory.")
    desk.add_replica(1)
    assert state_of(desk) == ("Ready", "2 of 3 replicas are ready. More are starting.")


def test_zero_replicas_are_told_from_waiting_for_one(desk):
    desk.create(model="churn", scaling={"min_replicas": 0})
    desk.set(1, role="stable", phase="Serving")
    assert (state_of(desk)[0], shares_of(desk)) == ("ScaledToZero", {1: 100})
    desk.set(1, wanted_replicas=1)
    assert state_of(desk)[0] == "Waiting"


def test_shares_are_those_of_ready_replicas(desk):
    desk.serving(model="churn")
    desk.canary(percent=20)
    desk.deploy(rollout={"mode": "shadow"})
    desk.deploy()
    assert shares_of(desk) == {1: 100, 2: 0, 3: 0, 4: 0}
    for number in (2, 3, 4, 4, 4):
        desk.add_replica(number)
    assert shares_of(desk) == {1: 20, 2: 20, 3: 0, 4: 60}
    desk.do("POST", f"{CHURN}/stop")
    assert set(shares_of(desk).values()) == {0}


def test_what_a_replica_says_goes_before_the_registry_unless_it_is_nonsense(desk):
    desk.serving(model="churn")
    tensor = {"name": "text", "datatype": "BYTES", "shape": [-1]}
    parameters = {"provider": "CUDAExecutionProvider", "task": "text-generation"}
    desk.set(1, served={"inputs": [tensor], "parameters": parameters}, is_delegated=True)
    current = desk.view()["current"]
    assert (current["signature"]["inputs"], current["provider"]) == ([tensor], "CUDAExecutionProvider")
    assert (current["predict_path"], current["scaled_by"]) == ("v1/chat/completions", "horizontal-pod-autoscaler")

    desk.set(1, served={"inputs": 7, "parameters": []})
    assert desk.view()["current"]["signature"] is None


def test_an_ended_replica_keeps_its_log_for_its_own_service_alone(desk):
    desk.serving(model="churn")
    desk.serving("other", model="churn")
    ended = desk.add_replica(1, phase="Failed", log_tail="last words")
    assert [each["id"] for each in desk.do("GET", f"{CHURN}/replicas", params={"ended": True})["items"]] == [ended]
    assert desk.do("GET", f"{CHURN}/replicas/{ended}/log") == {"text": "last words"}
    desk.refusal("GET", f"{SERVICES}/other/replicas/{ended}/log", 404)


def test_services_are_found_by_name_and_by_what_they_serve(desk):
    desk.register()
    desk.serving(model="churn@1")
    desk.replace(model="churn@2")
    desk.create("old", model="churn@1")
    desk.create("100%", command=["serve"])

    def names(**query):
        return [each["name"] for each in desk.do("GET", SERVICES, params=query)["items"]]

    assert (names(model="churn"), names(model="churn", version=1)) == (["old", "churn"], ["old"])
    assert names(search="%") == ["100%"]


def test_a_list_takes_as_many_queries_however_long_it_is(desk, installation):
    statements = []
    event.listen(installation.database.engine, "before_cursor_execute", lambda *told: statements.append(told[2]))

    def queries_for(path):
        statements.clear()
        desk.do("GET", path)
        return len(statements)

    paths = (SERVICES, f"{CHURN}/revisions", f"{CHURN}/replicas")
    desk.serving(model="churn")
    few = list(map(queries_for, paths))
    for name in "abc":
        desk.register(name)
        desk.serving(name, model=name)
        desk.replace(model=name)
    assert list(map(queries_for, paths)) == few
    assert min(few) > 0


def test_history_is_bounded_for_each_service_and_spares_what_lives(desk, installation, monkeypatch):
    for limit in ("EVENTS_KEPT", "REVISIONS_KEPT", "ENDED_REPLICAS_KEPT"):
        monkeypatch.setattr(forgetting, limit, 2)
    desk.serving("quiet", model="churn")
    desk.serving(model="churn")
    for _ in range(5):
        desk.add_replica(desk.deploy()["number"], phase="Failed")
    desk.add_replica(2, phase="Draining")

    def left_at(now):
        with installation.database.write() as session:
            forgetting.forget_old_history(session, now)
            return [session.scalar(select(func.count(table.id))) for table in (ServiceEvent, Revision, Replica)]

    assert left_at(utc_now()) == [3, 7, 8]
    assert left_at(utc_now() + timedelta(hours=2)) == [3, 5, 5]
    assert [each["number"] for each in desk.do("GET", f"{CHURN}/revisions")["items"]] == [6, 5, 2, 1]
    assert "no longer kept" in desk.refusal("GET", f"{CHURN}/revisions/3", 404)["message"]
