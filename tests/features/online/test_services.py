"""Services that look features up: what a deployment checks, and real models behind the real gateway."""

import json
import math
import re
from contextlib import closing
from datetime import UTC, date, datetime

import numpy as np
import pytest
from onnx import TensorProto, helper
from tritonclient.http import InferenceServerClient, InferInput

from cubeyard.client import Client
from myapp.errors import ConflictError
from myapp.features.dependants import refuse_if_used
from myapp.home import open_home
from myapp.settings import Settings
from tests.features.online.shop import add_view
from tests.harness import Cli, Server, eventually
from tests.schedules.test_commands import InProcess
from tests.serving.rig import Rig
from tests.serving.samples import linear_onnx, onnx_model
from tests.serving.services.conftest import CHURN, SERVICES, Desk, row_of

STATS = {"spend": "float", "visits": "integer", "city": "text", "joined": "date", "taste": "float_list"}
BIG = 2**62 + 1


def scorer(path):
    """score = spend * amount. It gives `visits` and `city` back."""
    number, whole, text = ((kind, ["rows"]) for kind in (TensorProto.DOUBLE, TensorProto.INT64, TensorProto.STRING))
    nodes = [helper.make_node("Mul", ["spend", "amount"], ["score"])]
    nodes += [helper.make_node("Identity", [name], [f"{name}_seen"]) for name in ("visits", "city")]
    inputs = {"spend": number, "amount": number, "visits": whole, "city": text}
    return onnx_model(path, nodes, inputs, {"score": number, "visits_seen": whole, "city_seen": text})


@pytest.fixture
def desk(installation, tmp_path):
    desk = Desk(installation, tmp_path)
    desk.stats = add_view(installation, "stats", STATS)
    desk.register("scorer", scorer(tmp_path / "scorer.onnx").read_bytes())
    desk.register("pair", width=2)
    return desk


def test_a_revision_stores_the_features_that_its_model_takes(desk):
    current = desk.create(model="scorer", features=["stats"])["current"]
    assert current["spec"]["features"] == ["stats:spend", "stats:visits", "stats:city"]
    keys = [{"name": "customer", "datatype": "INT64", "shape": [-1]}]
    assert current["lookup"] == {"keys": keys, "filled": ["spend", "visits", "city"]}
    assert desk.deploy(drain_seconds=1)["spec"]["features"] == current["spec"]["features"]
    assert desk.deploy(features=[])["lookup"] is None


def test_features_that_do_not_fit_the_model_are_refused(desk):
    add_view(desk.installation, "other", {"visits": "float", "spend": "float", "age": "float"})
    desk.register("pickled", b"\x80\x04\x8c\x07sklearn\x8c\x05Ridge\x93.", "model.pkl")
    for fields, said in [
        ({"model": "scorer", "features": ["stats:spend", "stats:joined"]}, "No input of scorer@1 takes stats:joined"),
        ({"model": "scorer", "features": ["other:visits"]}, "INT64, which cannot hold other:visits"),
        ({"model": "scorer", "features": ["stats", "other:spend"]}, "could be stats:spend or other:spend"),
        ({"model": "scorer", "features": ["other:age"]}, "None of the model's inputs"),
        ({"model": "pair", "features": ["other"]}, "[-1, 2], which rows of 3 do not fit"),
        ({"model": "pair", "features": ["stats:spend", "stats:city"]}, "FP32, which cannot hold stats:city"),
        ({"model": "pickled", "features": ["stats"]}, "declared signature"),
        ({"command": ["serve"], "features": ["stats"]}, "only for a model"),
    ]:
        field, message = desk.blame("POST", SERVICES, name="churn", **fields)
        assert (field, said in message) == ("features", True), message
    assert desk.blame("POST", SERVICES, 404, name="churn", model="pair", features=["absent"])[0] == "features"


def test_a_view_is_kept_while_a_live_revision_looks_it_up(desk):
    def delete(view):
        with desk.database.read() as session:
            refuse_if_used(session, view, "deleted")

    desk.serving(model="scorer", features=["stats"])
    delete(add_view(desk.installation, "stat", STATS))
    with pytest.raises(ConflictError, match=r"churn \(revision 1\)"):
        delete(desk.stats)
    desk.replace(features=[])
    delete(desk.stats)


def test_a_revision_of_an_earlier_release_opens_and_equals_its_restart(desk):
    desk.serving(model="pair")
    with desk.database.write() as session:
        stored = row_of(session, 1)
        stored.spec = {field: value for field, value in stored.spec.items() if "features" not in field}
    assert desk.view()["current"]["spec"]["features"] == []
    desk.do("POST", f"{CHURN}/restart")
    desk.take_over(2)
    assert desk.view()["rollback"] is None


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with closing(Cli(tmp_path_factory.mktemp("features") / "home")) as cli:
        server = Server(cli)
        with closing(open_home(Settings(home=cli.home))) as installation:
            add_view(installation, "stats", STATS, ttl_seconds=86_400)
        client = Client(server.url, server.token)
        first = {
            "customer": BIG,
            "spend": 2.5,
            "visits": BIG,
            "city": "Köln",
            "joined": date(2020, 2, 29),
            "taste": [1],
        }
        old = first | {"customer": 3, "at": datetime(2020, 1, 1, tzinfo=UTC)}
        blank = dict.fromkeys(STATS) | {"customer": 2, "visits": 4}
        client.features.push("stats", [first, old, blank, first | {"customer": 7, "visits": np.int64(3)}])
        yield server
        for service in (left := list(client.services.list())):
            service.stop()
        eventually(lambda: not any(each.replicas() for each in left), "the replicas to end")
        server.stop()


@pytest.fixture(scope="module")
def scoring(server, tmp_path_factory):
    model = Rig(server).register("scorer", scorer(tmp_path_factory.mktemp("scorer") / "model.onnx"))
    return Rig(server).serve("scoring", model=model, features=["stats"])


def predict(served, headers=None, **body):
    return served.call("POST", f"v1/models/{served.name}:predict", json=body, headers=headers)


def test_the_gateway_fills_inputs_in_each_form_of_request(server, scoring):
    expected = {"score": [5.0], "visits_seen": [BIG], "city_seen": ["Köln"]}
    assert predict(scoring, inputs={"customer": [BIG], "amount": [2]}).json()["outputs"] == expected
    [row] = predict(scoring, instances=[{"customer": str(BIG), "amount": 2}]).json()["predictions"]
    assert row == {name: column[0] for name, column in expected.items()}
    service = Client(server.url, server.token).services.get("scoring")
    assert service.predict([{"customer": BIG, "amount": 2}]) == expected

    tensors = [InferInput("customer", [2], "INT64"), InferInput("amount", [2], "FP64")]
    for tensor, data in zip(tensors, ([7, BIG], [2.0, 4.0]), strict=True):
        tensor.set_data_from_numpy(np.array(data))
    with closing(InferenceServerClient(scoring.url.removeprefix("http://").rstrip("/"))) as triton:
        answer = triton.infer("scoring", tensors, headers=dict(scoring.headers))
    assert [answer.as_numpy(name).tolist() for name in ("score", "visits_seen")] == [[5, 10], [3, BIG]]


def test_what_the_caller_gives_is_not_looked_up_and_a_stored_null_is_a_blank(scoring):
    assert predict(scoring, inputs={"customer": [7], "amount": [2], "spend": [10]}).json()["outputs"]["score"] == [20]
    whole = {"amount": [2], "spend": [1], "visits": [1], "city": ["x"]}
    assert predict(scoring, inputs=whole).json()["outputs"]["score"] == [2]
    blank = predict(scoring, inputs={"customer": [2], "amount": [2]}).json()["outputs"]
    assert (math.isnan(blank["score"][0]), blank["city_seen"]) == (True, [""])
    assert scoring.call("GET", "v2/models/scoring").json()["name"] == "scoring"


def test_a_request_that_cannot_be_filled_is_told_why(scoring):
    for inputs, status, said in [
        ({"customer": [7, 9], "amount": [1, 1]}, 422, "stats has no value for customer=9"),
        ({"customer": [3], "amount": [1]}, 422, "only an expired value, of 2020-01-01"),
        ({"amount": [1]}, 400, "The request lacks customer"),
        ({"customer": ["seven"], "amount": [1]}, 400, "'customer' takes a whole number"),
        ({"customer": [7]}, 400, "'amount' is missing"),
    ]:
        refusal = predict(scoring, inputs=inputs)
        assert (refusal.status_code, said in refusal.json()["error"]) == (status, True), refusal.text
    for content in (b"{", b"[]", b'{"inputs": [1]}', b'{"inputs": [{"name": "customer"}, {"name": "customer"}]}'):
        assert scoring.call("POST", "v2/models/scoring/infer", content=content).status_code == 400


def test_a_canary_gets_its_own_features_in_the_order_given(server, scoring, tmp_path):
    model = Rig(server).register("pair", linear_onnx(tmp_path / "model.onnx", width=2))
    words = ("--feature", "stats:visits", "--feature", "stats:spend", "--missing-features", "blank")
    done = InProcess(server.cli.home)(
        "service", "deploy", "scoring", model, *words, "--header", "x-try=pair", env=server.client_env
    )
    assert done.returncode == 0, done.stderr

    def of_canary():
        answer = predict(scoring, {"x-try": "pair"}, inputs={"customer": [7, 9]})
        return answer.headers.get("x-cubeyard-revision") == "2" and answer.json()["outputs"]

    known, unknown = eventually(of_canary, "the gateway to know the canary")
    assert (known, all(map(math.isnan, unknown))) == ([6, 5], True)
    assert predict(scoring, inputs={"customer": [7], "amount": [2]}).json()["outputs"]["score"] == [5]
    uses = Rig(server).do("GET", "/feature-views/stats/online")["services"]
    assert uses == [{"service": "scoring", "revision": number} for number in (1, 2)]


def test_the_client_gives_typed_values_for_any_number_of_entities(server):
    found = Client(server.url, server.token).features.look_up("stats", [{"customer": BIG}] * 1000 + [{"customer": 3}])
    assert (found[0]["visits"], found[0]["joined"], found[0].statuses) == (BIG, date(2020, 2, 29), {"stats": "present"})
    assert (found[-1].statuses, found[-1].event_times["stats"].year, len(found)) == ({"stats": "expired"}, 2020, 1001)


def test_the_command_line_pushes_and_looks_up(server, tmp_path):
    def feature(*words):
        return InProcess(server.cli.home)("feature", *words, env=server.client_env)

    (file := tmp_path / "rows.jsonl").write_text(json.dumps(dict.fromkeys(STATS) | {"customer": 50, "visits": BIG}))
    assert "Written: 1." in feature("push", "stats", str(file)).stderr
    assert re.search(rf"stats:visits +{BIG} +present", feature("lookup", "stats", "-k", "customer=50").stdout)
    file.write_text("\ncustomer,visits\n")
    assert "Line 2 is not a JSON object" in feature("push", "stats", str(file)).stderr
