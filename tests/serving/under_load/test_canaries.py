import pytest

from tests.serving.rig import echo
from tests.serving.under_load.callers import Callers, by_revision


def counted(served, what):
    return sum(each["total"][what] for each in served.do("GET", "/traffic", params={"seconds": 10})["revisions"])


def test_a_canary_of_20_percent_gets_its_part_of_5000_and_is_promoted(rig):
    served = rig.serve("weighted", model="times@1")
    served.rolled_out(served.deploy(model="times@2", rollout={"mode": "canary", "percent": 20}))
    with Callers(served, infers=True) as callers:
        served.until(lambda: 2 in by_revision(callers.more()), "the gateway to know the canary")
    with Callers(served, infers=True, threads=8, total=5000, pause=0) as callers:
        callers.finish()
    assert (len(callers.answers), callers.lost) == (5000, [])
    assert 900 <= by_revision(callers.answers)[2] <= 1100

    with Callers(served, infers=True) as callers:
        served.do("POST", "/revisions/2/promote")
        served.until(lambda: served.revision(2)["role"] == "stable" and len(served.replicas(ended=False)) == 1)
        assert by_revision(callers.more()).keys() == {2}
    assert callers.lost == []


@pytest.mark.parametrize("mode", ["canary", "replace"])
def test_a_revision_that_answers_with_errors_is_rolled_back(rig, mode):
    served = rig.serve(f"erring-{mode}", **echo("good"))
    rollout = {"mode": mode, "min_requests": 5, **({"percent": 50} if mode == "canary" else {})}
    with Callers(served) as callers:
        served.until(lambda: counted(served, "requests") >= 20, "the traffic to be counted")
        served.deploy(**echo("bad", 500), rollout=rollout)
        served.until(lambda: served.revision(2)["outcome"] == "Failed", "the rollback")
        served.until(lambda: len(served.replicas(ended=False)) == 1, "its replica to end")
        assert {each.text for each in callers.more()} == {"good"}
    assert {(each.revision, each.status) for each in callers.lost} == {(2, 500)}
    assert (served.revision(2)["reason"], served.revision(1)["role"]) == ("ErrorRate", "stable")
    assert len(served.replicas()) == 2


def test_a_replacement_that_refuses_the_callers_is_rolled_back(rig):
    served = rig.serve("refusing", **echo("good"))
    with Callers(served) as callers:
        served.until(lambda: counted(served, "requests") >= 200, "the traffic to be counted")
        served.deploy(**echo("bad", 400))
        served.until(lambda: served.revision(2)["outcome"] != "Pending", "the verdict")
        assert served.revision(2)["reason"] == "RefusalRate"
        served.until(lambda: len(served.replicas(ended=False)) == 1, "its replica to end")
        assert {each.text for each in callers.more()} == {"good"}


def test_a_shadow_that_answers_with_errors_stays_and_reaches_no_caller(rig):
    served = rig.serve("shadowed", **echo("good"))
    served.rolled_out(served.deploy(**echo("bad", 500), rollout={"mode": "shadow", "min_requests": 1}))
    with Callers(served) as callers:
        served.until(lambda: counted(served, "errors") >= 20, "its errors to be counted")
    assert {(each.status, each.text) for each in callers.answers} == {(200, "good")}
    assert served.revision(2)["phase"] == "Serving"


@pytest.mark.parametrize(("moment", "line"), [("starting", "print("), ("answering", "self.send_response(")])
def test_a_canary_of_50_percent_that_crashes_fails_and_the_healthy_revision_keeps_all_traffic(rig, moment, line):
    served = rig.serve(f"crashes-{moment}", **echo("healthy"))
    crashing = echo("doomed")
    crashing["command"][-1] = crashing["command"][-1].replace(line, f"os._exit(3); {line}")
    with Callers(served) as callers:
        callers.more()
        served.deploy(**crashing, rollout={"mode": "canary", "percent": 50})
        served.until(lambda: served.revision(2)["outcome"] == "Failed", "the failure")
        callers.more()
    assert {(each.status, each.revision, each.text) for each in callers.answers} == {(200, 1, "healthy")}
    view = served.view()
    assert [(each["number"], each["traffic_percent"]) for each in view["revisions"]] == [(1, 100)]
    assert view["state"] == "Ready"
    assert "revision 2 failed, and revision 1 keeps all traffic" in view["failed_rollout"]["message"]
