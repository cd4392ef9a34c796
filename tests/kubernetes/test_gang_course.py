"""The steps of one gang, from what is stored of its pods. tests/cluster takes them."""

from datetime import timedelta

from myapp.clusters.options import ClusterOptions
from myapp.runs.kubernetes.gangs.course import Course, Setting
from myapp.runs.kubernetes.observing.accounts import Account
from myapp.runs.kubernetes.observing.states import state_of
from myapp.runs.queueing.gangs import Turn
from tests.kubernetes.test_gang_objects import declared, pattern
from tests.queueing.conftest import Queue
from tests.queueing.test_gang_gate import Gate


def test_a_member_of_the_last_try_whose_node_is_lost_holds_a_gang_up_only_for_a_while(installation):
    gate, stand_in = Gate(Queue(installation)), pattern(declared("indexed", worker_replicas=2)).stand_in
    run_id, uid = gate.run(), stand_in["metadata"]["uid"]
    gate.pod(run_id, node_id="train", gang_of="earlier", member_rank=1, host="lost")
    gate.pod(run_id, uid, node_id="train")
    course = Course(Setting(None, ClusterOptions(), str, lambda *_: Turn("start"), None), run_id, "train", stand_in)

    def look(second):
        with installation.database.write() as session:
            own = state_of(uid, "train", Account(is_stand_in=True), None, False)
            plan = course.look(session, own, gate.now + timedelta(seconds=second), None)
        return plan.step if plan else course.wait.cause

    assert look(0) == look(89) == "the members of its last try have not all gone yet"
    assert look(90) == "start"
