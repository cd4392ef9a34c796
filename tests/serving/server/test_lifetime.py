"""How the server starts, refuses to start, and ends."""

import pickle
import re
import socket
import subprocess
import sys

import httpx
import psutil
import pytest
from sklearn.linear_model import Ridge

from tests.harness import PATIENCE, eventually
from tests.serving.samples import corrupt_onnx, infer_body, iris_classifier, linear_onnx
from tests.serving.server.gated import Gated, body_of, values_of
from tests.serving.server.gated_model import HOLDS, wait_at
from tests.serving.server.served import Served


def refusal(*arguments):
    """Its last line, which a failed rollout shows."""
    command = [sys.executable, "-m", "cubeyard.serving", "--port=0", *map(str, arguments)]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert ended.returncode == 2, ended.stderr
    assert "Traceback" not in ended.stderr
    return ended.stderr.splitlines()[-1]


def is_listening(served):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", served.http.base_url.port)) == 0


def test_the_command_needs_only_a_file(tmp_path):
    command = [sys.executable, "-P", "-m", "myapp", "serve", linear_onnx(tmp_path / "a b.onnx"), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = next(found[1] for line in process.stderr if (found := re.match(r"Serving model .* at (\S+)", line)))
            body = infer_body([[1, 2, 3, 4]])
            answer = httpx.post(f"{url}/v2/models/model/infer", json=body, timeout=PATIENCE, trust_env=False)
        finally:
            process.terminate()
    assert url.startswith("http://127.0.0.1:")
    assert values_of(answer) == [2, 4, 6, 8]
    assert process.returncode == 0


def test_a_corrupt_onnx_file_is_named(tmp_path):
    assert refusal(corrupt_onnx(tmp_path / "model.onnx")).startswith("model.onnx seems damaged: ")


def test_a_pickle_that_was_cut_short_is_named(tmp_path):
    path = iris_classifier(tmp_path / "model.joblib")
    path.write_bytes(path.read_bytes()[:300])
    assert re.match(r"model\.joblib cannot be unpickled .* It is damaged", refusal(path))


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("notes.txt", b"hello", "No model was found in it"),
        ("model.json", b'{"learner": {"attributes"', "XGBoost cannot load model.json: "),
        ("model.pkl", pickle.dumps(Ridge()), "The Ridge was saved before it was fitted."),
        ("model.pkl", b"\x80\x04cchurn_code\nModel\n)\x81.", "model.pkl needs the module churn_code"),
    ],
    ids=["no model", "xgboost", "not fitted", "own code"],
)
def test_a_file_that_cannot_be_served_says_why(tmp_path, name, content, said):
    (tmp_path / name).write_bytes(content)
    assert said in refusal(tmp_path / name)


def test_a_wrong_flag_path_or_port_says_so(tmp_path, doubling):
    path, port = linear_onnx(tmp_path / "model.onnx"), doubling.http.base_url.port
    assert "--max-queue: 0 is not between 1 and" in refusal(path, "--max-queue=0")
    assert "There is no file or folder" in refusal(tmp_path / "absent.onnx")
    assert f"cannot listen on 127.0.0.1:{port}: Address already in use" in refusal(path, f"--port={port}")


def test_a_token_guards_all_but_health(tmp_path):
    with Served(linear_onnx(tmp_path / "model.onnx"), env={"CUBEYARD_SERVE_TOKEN": "right"}) as served:
        assert served.http.get("/v2/health/ready").status_code == 200
        assert [served.http.get(path).status_code for path in ("/metrics", "/v2/models/m", "/absent")] == [401] * 3
        for token, status in [("wrong", 401), ("right", 200)]:
            served.http.headers["x-cubeyard-token"] = token
            assert served.infer(infer_body([[1, 2, 3, 4]])).status_code == status


class SlowToLoad:
    def __init__(self, gate):
        self.gate = gate

    def __reduce__(self):
        return wait_at, (self.gate,)


def test_while_it_loads_it_is_live_but_not_ready_and_can_be_stopped(tmp_path, pytestconfig):
    (path := tmp_path / "model.pkl").write_bytes(pickle.dumps(SlowToLoad(gate := tmp_path / "gate")))
    command = [sys.executable, "-m", "cubeyard.serving", path, "--port=0"]
    with psutil.Popen(command, cwd=pytestconfig.rootpath) as process:
        try:
            eventually(gate.exists, "the loading to begin")
            [port] = [each.laddr.port for each in process.net_connections() if each.status == psutil.CONN_LISTEN]
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=PATIENCE, trust_env=False) as http:
                assert [http.get(f"/v2/health/{what}").status_code for what in ("live", "ready")] == [200, 503]
            process.terminate()
            assert process.wait(PATIENCE) == 0
        finally:
            gate.unlink(missing_ok=True)


def test_sigterm_stops_the_listening_and_lets_every_request_finish(tmp_path):
    with Gated(tmp_path, "--drain-seconds", PATIENCE) as gated:
        with gated.held():
            waiting = [gated.queue(body_of(number)) for number in (1, 2)]
            gated.process.terminate()
            eventually(lambda: not is_listening(gated), "the port to close")
        assert [values_of(each.result()) for each in (gated.holder, *waiting)] == [[2 * HOLDS], [2], [4]]
        assert gated.process.wait(PATIENCE) == 0


def test_what_outlasts_the_drain_gets_503(tmp_path):
    with Gated(tmp_path, "--drain-seconds", 0.1) as gated:
        with gated.held():
            waiting = gated.queue(body_of(1))
            gated.process.terminate()
            assert gated.process.wait(PATIENCE) == 0
        for answer in (gated.holder.result(), waiting.result()):
            assert answer.status_code == 503
            assert "stopped before it had the answer" in answer.json()["error"]
