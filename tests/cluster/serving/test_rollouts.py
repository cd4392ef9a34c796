from sqlalchemy import select

from myapp.compute.kubernetes.resources import PODS
from myapp.runs.queueing.models import Reservation
from tests.cluster.serving.conftest import under_load
from tests.harness import eventually
from tests.serving.samples import corrupt_onnx, infer_body, linear_onnx

WORD = "$(HOME) $$ {{name}} 训练"


def test_a_model_is_replaced_scaled_and_mended_under_load_and_no_request_is_lost(rig, runtime_image, tmp_path):
    double, triple = (rig.register("line", linear_onnx(tmp_path / f"{by}.onnx", by)) for by in (2, 3))
    corrupt = rig.register("line", corrupt_onnx(tmp_path / "corrupt.onnx"))
    served = rig.serve("line", model=double, cluster="test", resources={"cpu": "50m"})

    assert served.until(lambda: served.revision(1)["provider"], "its metadata") == "CPUExecutionProvider"

    def first_number(response):
        return response.json()["outputs"][0]["data"][0]

    def ready():
        return {each["name"] for each in served.replicas("Ready")}

    with under_load(served, "v2/models/line/infer", first_number, json=infer_body([[1.0] * 4])) as load:
        served.change(scaling={"min_replicas": 2, "max_replicas": 2})
        served.until(lambda: len(ready()) == 2, "the scale-up")

        victim = min(ready())
        rig.api.delete(PODS, rig.namespace, victim)
        served.until(lambda: len(ready() - {victim}) == 2, "its replacement")
        (lost,) = served.until(lambda: served.replicas("Failed"), "its end")
        assert (lost["name"], lost["reason"]) == (victim, "PodDeleted")

        failed = served.rolled_out(served.deploy(model=corrupt), "Failed")
        assert "could not be loaded" in failed["cause"]
        assert set(load.answers) == {2}

        served.rolled_out(served.deploy(model=triple))
        served.until(lambda: len(rig.objects(PODS)) == 2, "the old pods to go")
        served.until(lambda: len(served.replicas(ended=False)) == 2, "their rows to end")
    assert load.answers[-1] == 3
    assert all(each["phase"] == "Stopped" or each["name"] == victim for each in served.replicas(revision=1))


def test_a_plain_service_sleeps_wakes_outlives_watch_and_leaves_nothing(rig, registered):
    rig.do("PUT", "/secrets/PASSWORD", json={"value": "open sesame"})
    fields = rig.echo(WORD, resources={"cpu": "50m"})
    fields["command"][-1] = f"import os; print('with', os.environ['PASSWORD'])\n{fields['command'][-1]}"
    served = rig.serve("echo", **fields)
    assert served.call().text == WORD
    (replica,) = served.until(lambda: [each for each in served.replicas() if each["memory_bytes"]], "its usage")

    def log():
        return rig.server.api.get(f"/projects/default/services/echo/replicas/{replica['id']}/log").text

    assert "listening" in log()
    assert "sesame" not in log()

    rig.server.child("watch").kill()
    assert served.call().text == WORD
    served.change(scaling={"min_replicas": 0, "idle_seconds": 1})
    served.until(lambda: not rig.objects(PODS) and served.replicas("Stopped"), "its sleep")
    assert [each["id"] for each in served.replicas()] == [replica["id"]]
    assert "listening" in log()
    assert "sesame" not in log()
    assert served.call().text == WORD

    served.do("DELETE")

    def is_clean():
        with registered.installation.database.read() as session:
            return not session.scalar(select(Reservation)) and not rig.objects()

    eventually(is_clean, "the removal")
