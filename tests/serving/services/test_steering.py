from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from myapp.errors import ConflictError
from tests.routes import PROJECT
from tests.serving.services.conftest import CHURN
from tests.serving.services.test_deploying import deploy_directly

REVISIONS, BETA = f"{CHURN}/revisions", {"name": "x-variant", "value": "beta"}


@pytest.fixture(autouse=True)
def serving(desk):
    desk.serving(model="churn")


def roll_back(desk, **body):
    """It lets the rollout succeed, and gives the model that then serves."""
    desk.take_over(desk.do("POST", f"{CHURN}/rollback", json=body)["latest"]["number"])
    return desk.view()["current"]["spec"]["model"]


def replace_with_new_version(desk):
    desk.replace(model=f"churn@{desk.register()['number']}")


def test_shares_have_defaults(desk):
    rollouts = [{"mode": "canary"}, {"mode": "canary", "header": BETA}, {"mode": "shadow"}]
    assert [desk.deploy(rollout=each)["rollout"]["percent"] for each in rollouts] == [10, 0, 100]
    assert desk.story()[-2].endswith("as a canary, to get the requests with the header `x-variant: beta`.")


def test_canaries_never_get_more_than_everything(desk):
    first, _ = desk.canary(percent=60), desk.canary(percent=30)
    field, message = desk.blame("POST", REVISIONS, 409, rollout={"mode": "canary", "percent": 11})
    assert (field, "leaves at most 10%" in message) == ("rollout.percent", True)
    assert desk.blame("PATCH", f"{REVISIONS}/{first}", 409, percent=71)[0] == "percent"
    assert desk.do("PATCH", f"{REVISIONS}/{first}", json={"percent": 70})["rollout"]["mode"] == "canary"
    assert desk.story()[-1] == "admin gave revision 2 (churn@1) 70% of the requests."


def test_nor_do_they_when_they_are_deployed_at_once(desk, installation):
    def try_one(_):
        with suppress(ConflictError):
            return deploy_directly(installation, rollout={"mode": "canary", "percent": 40})

    with ThreadPoolExecutor(6) as pool:
        assert sorted(filter(None, pool.map(try_one, range(6)))) == [2, 3]


def test_canaries_and_shadows_are_few_and_a_header_leads_to_one(desk):
    desk.canary(header=BETA)
    same = {"mode": "canary", "header": BETA | {"name": "X-Variant"}}
    assert "already go to revision 2" in desk.blame("POST", REVISIONS, 409, rollout=same)[1]
    for mode, room in (("canary", 3), ("shadow", 2)):
        for _ in range(room):
            desk.deploy(rollout={"mode": mode})
        assert "Promote or withdraw one" in desk.blame("POST", REVISIONS, 409, rollout={"mode": mode})[1]


def test_a_promoted_canary_is_the_next_and_frees_its_share(desk):
    canary = desk.canary(percent=100, header=BETA, max_error_percent=3)
    desk.deploy()
    for _ in range(2):
        rollout = desk.do("POST", f"{REVISIONS}/{canary}/promote")["rollout"]
    assert desk.roles() == {1: "stable", canary: "next"}
    assert [rollout[each] for each in ("mode", "header", "max_error_percent")] == ["replace", None, 3]
    desk.canary(percent=100, header=BETA)


def test_what_has_ended_or_is_stable_cannot_be_steered(desk):
    canary = desk.canary()
    assert desk.blame("PATCH", f"{REVISIONS}/{canary}", mode="shadow", percent=5)[0] == "mode"
    desk.do("DELETE", f"{REVISIONS}/{canary}")
    assert "admin withdrew" in desk.refusal("POST", f"{REVISIONS}/{canary}/promote", 409)["message"]
    desk.refusal("PATCH", f"{REVISIONS}/1", 409, json={"percent": 5})
    desk.refusal("DELETE", f"{REVISIONS}/1", 409)
    desk.refusal("GET", f"{REVISIONS}/{2**62}", 404)
    assert desk.roles() == {1: "stable"}


def test_a_rollback_first_withdraws_what_answers_beside_the_stable_one(desk):
    desk.canary()
    desk.deploy(rollout={"mode": "shadow"})
    desk.deploy()
    plan = desk.view()["rollback"]
    assert plan["message"] == "Withdraws revisions 2 and 4, and revision 1 (churn@1) gets all traffic."

    assert desk.do("POST", f"{CHURN}/rollback")["rollback"] is None
    assert desk.roles() == {1: "stable", 3: "shadow"}
    assert "no earlier revision" in desk.refusal("POST", f"{CHURN}/rollback", 409)["message"]


def test_each_rollback_goes_further_back_and_past_restarts(desk):
    replace_with_new_version(desk)
    replace_with_new_version(desk)
    desk.take_over(desk.do("POST", f"{CHURN}/restart")["latest"]["number"])
    assert desk.view()["rollback"]["message"] == "Deploys revision 2 (churn@2) again."

    assert roll_back(desk) == "churn@2"
    desk.take_over(desk.do("POST", f"{CHURN}/restart")["latest"]["number"])
    assert roll_back(desk) == "churn@1"
    assert desk.view()["rollback"] is None
    assert roll_back(desk, to=3) == "churn@3"


def test_a_second_click_does_not_withdraw_the_rollback(desk):
    replace_with_new_version(desk)
    coming = desk.do("POST", f"{CHURN}/rollback")["latest"]
    assert (coming["restores"], coming["rollout"]["max_error_percent"]) == (1, None)
    assert "under way" in desk.refusal("POST", f"{CHURN}/rollback", 409)["message"]
    assert desk.roles() == {2: "stable", 3: "next"}


def test_a_rollback_follows_the_order_in_which_revisions_served(desk):
    desk.register()
    canary = desk.deploy(model="churn@2", rollout={"mode": "canary"})["number"]
    replace_with_new_version(desk)
    desk.do("POST", f"{REVISIONS}/{canary}/promote")
    desk.take_over(canary)
    assert roll_back(desk) == "churn@3"


def test_a_deleted_version_is_not_mistaken_for_its_namesake(desk):
    desk.register("other")
    desk.replace(model="other")
    desk.do("DELETE", f"{PROJECT}/models/churn")
    desk.register("churn")
    assert desk.view()["rollback"] is None
    assert "was deleted" in desk.refusal("POST", f"{CHURN}/rollback", 409, json={"to": 1})["message"]


def test_a_deployment_to_a_stopped_service_waits_for_its_start(desk):
    desk.do("POST", f"{CHURN}/stop")
    desk.deploy()
    assert "until it is started" in desk.do("GET", f"{CHURN}/events")["items"][-1]["next_step"]
    assert desk.view()["state"] == "Stopped"
    assert desk.do("POST", f"{CHURN}/start")["state"] == "RollingOut"
