"""Cubeyard's own server, plain services, and what each server refuses."""

import pytest

from cubeyard.serving.server.options import read_options
from myapp.errors import InvalidInputError
from myapp.serving.servers.planning import check_server
from myapp.serving.specs import ReplicaSpec
from tests.serving.samples import infer_body, linear_onnx
from tests.serving.server.served import Served
from tests.serving.servers.planned import GPU, lay_out, planned, version_of, version_with

ONNX = version_with("onnx", "model.onnx")
SCRIPT = version_with("torchscript", "model.pt")
LANGUAGE = version_with("transformers", "config.json", entry=".")
UNKNOWN = version_with("other", "weights.bin", remarks=["Its format is unknown."])


def adapter(**fields):
    given = {"base": "owner/base", "revision": None, "rank": 16} | fields
    return version_with("transformers", "adapter_config.json", entry=".", adapter=given)


def test_the_model_server_starts_from_its_plan_and_answers_at_the_plans_paths(tmp_path):
    source = linear_onnx(tmp_path / "source" / "export" / "model.onnx").parents[1]
    plan = planned(version_of(source), name="流失 rate", folder=tmp_path / "model", cache=tmp_path / "cache")
    lay_out(plan, source, tmp_path / "model")
    path, *flags = (word for word in plan.arguments if not word.startswith("--port"))
    with Served(path, *flags, name="流失 rate", env=plan.environment) as served:
        assert served.http.get(plan.ready_path).status_code == 200
        assert served.http.get(plan.metadata_path).json()["versions"] == ["7"]
        assert served.infer(infer_body([[1, 2, 3, 4]])).json()["outputs"][0]["data"] == [2, 4, 6, 8]


def test_the_model_server_reads_the_spec_from_its_flags_and_the_users_come_last():
    plan = planned(
        ONNX,
        name="-scores",
        resources={"cpu": "1500m", "cubeyard/accelerator-memory": "2Gi"},
        batching={"max_size": 8, "max_wait_ms": 2.5},
        packages=["onnxruntime-gpu"],
        drain_seconds=5,
        arguments=["--drain-seconds=9"],
    )
    read = read_options(plan.arguments)
    assert (read.name, read.port, read.threads, read.max_batch_size, read.max_wait_ms) == ("-scores", 8080, 2, 8, 2.5)
    assert (read.packages, read.install_missing, read.drain_seconds) == (["onnxruntime-gpu"], True, 9)
    assert plan.environment == {"CUBEYARD_GPU_MEMORY_BYTES": str(2 * 2**30)}


def test_a_plain_service_is_told_its_port_and_its_model():
    plan = planned(UNKNOWN, command=["./serve", "$(HOME)"], port=9000, environment={"PORT": "1", "MODE": "fast"})
    assert (plan.command, plan.port, plan.ready_path) == (["./serve", "$(HOME)"], 9000, None)
    assert plan.layout == {"weights.bin": "weights.bin"}
    model = {"CUBEYARD_MODEL": "churn@7", "CUBEYARD_MODEL_PATH": "/model/weights.bin"}
    assert plan.environment == {"HOST": "127.0.0.1", "PORT": "9000", "MODE": "fast", **model}


def test_an_image_alone_is_a_plain_service_with_its_own_command():
    plan = planned(None, image="nginx:1", ready_path="/up")
    assert (plan.image, plan.command, plan.port, plan.ready_path, plan.layout) == ("nginx:1", [], 8080, "/up", {})


@pytest.mark.parametrize(
    ("version", "fields", "blamed", "said"),
    [
        (None, {}, "command", "needs a model, a command or an image"),
        (ONNX, {"server": "plain"}, "command", "needs a command or an image"),
        (None, {"command": ["x"], "packages": ["flask"]}, "packages", "installs no"),
        (None, {"server": "triton"}, "model", "needs a model"),
        (UNKNOWN, {}, "model", "churn@7 cannot be served. Its format is unknown."),
        (adapter(base="/workspaces/shared/base"), {}, "model", "sees no workspace"),
        (ONNX, {"port": 80}, "port", "is for plain services"),
        (ONNX, {"resources": {"cpu": "many"}}, "resources", "no quantity"),
        (ONNX, {"server": "triton", "packages": ["x"]}, "packages", "Give an image"),
        (ONNX, {"server": "triton", "device": "gpu"}, "resources", "none is asked for"),
        (ONNX, {"server": "triton", "name": "a b"}, "name", "ASCII letters"),
        (ONNX, {"server": "tensorflow-serving"}, "server", "tensorflow models, and churn@7 is onnx"),
        (ONNX, {"server": "torchserve"}, "server", "Use the server `cubeyard`"),
        (SCRIPT, {"server": "triton"}, "model", "Register it with a `signature`"),
        (version_with("torch-export", "model.pt2"), {"server": "torchserve"}, "image", "the torch that saved it"),
        (LANGUAGE, {"server": "vllm"}, "resources", "needs a GPU"),
        (adapter(base="/workspaces/shared/base"), {"server": "vllm", "resources": GPU}, "model", "no name on a model"),
        (adapter(rank=1024), {"server": "vllm", "resources": GPU}, "model", "at most 512"),
    ],
)
def test_what_cannot_run_is_refused_beforehand_with_its_field(version, fields, blamed, said):
    with pytest.raises(InvalidInputError, match=said) as caught:
        planned(version, **fields)
    assert [problem.path for problem in caught.value.problems] == [("body", blamed)]


def test_the_other_servers_are_refused_on_the_local_cluster():
    with pytest.raises(InvalidInputError, match="only on Kubernetes"):
        check_server("scores", ReplicaSpec(model="churn@7", server="triton"), ONNX, on_kubernetes=False)
