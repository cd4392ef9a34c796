"""The client and the commands, on a real server and at home."""

import json
import uuid

import pytest

from cubeyard import Client
from cubeyard.client import errors
from tests.serving.registry.training import train
from tests.serving.samples import linear_onnx


@pytest.fixture
def project(shared_server):
    name = f"models-{uuid.uuid4().hex[:8]}"
    shared_server.api.post("/projects", json={"name": name}).raise_for_status()
    shared_server.api.put(f"/clusters/local/projects/{name}").raise_for_status()
    return name


@pytest.fixture
def client(shared_server, project):
    return Client(shared_server.url, shared_server.token, project=project)


@pytest.fixture
def folder(tmp_path):
    linear_onnx(tmp_path / "made" / "model.onnx")
    (tmp_path / "made" / "词表").mkdir()
    (tmp_path / "made" / "词表" / "a b.txt").write_text("words")
    return tmp_path / "made"


def files_in(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_run_s_output_comes_with_its_metrics_and_what_it_was_made_of(client, tmp_path):
    run = train(client, tmp_path)
    version = client.models.register("churn", run=run, metrics={"loss": 0.125})

    assert (version.framework, [each["path"] for each in version.files]) == ("onnx", ["model.onnx", "notes.txt"])
    assert version.metrics == {"loss": 0.125, "accuracy": 0.75}
    assert client.models.register("churn", run=run, task="fit").metrics == {"loss": 0.5, "accuracy": 0.75}
    fit, prepare = (lineage := version.lineage)["tasks"]
    assert (lineage["run"]["id"], lineage["run"]["parameters"]["rate"]) == (run.id, "0.25")
    assert (fit["task"], prepare["task"], prepare["parameters"]["rows"]) == ("fit", "prepare", "3")
    assert [(each["node_id"], each["output"]) for each in fit["inputs"]] == [(prepare["node_id"], "table")]
    assert [each.number for each in client.models.made_by(run)] == [2, 1]
    with pytest.raises(errors.NotFoundError, match=r"There are: .*model, table"):
        client.models.register("churn", run=run, artifact="weights")

    run.delete()
    assert (version.refresh().run_id, version.lineage) == (None, lineage)
    assert (version.download(tmp_path / "saved") / "notes.txt").read_text() == "3 rows at 0.25"


def test_the_client_registers_names_compares_downloads_and_deletes(client, folder, tmp_path):
    first = client.models.register("流失 #1?", folder, aliases=["production"], metrics={"f1": 0.5})
    second = client.models.register("流失 #1?", client.files.upload(folder / "model.onnx"), metrics={"f1": 0.75})
    (model,) = client.models.list()

    assert (model.aliases, list(model.versions())) == ({"production": 1}, [second, first])
    assert model.compare(first, "latest")["metrics"][0]["values"] == [0.5, 0.75]
    assert files_in(model.version("production").download(tmp_path / "saved")) == files_in(folder)
    with pytest.raises(errors.ConflictError, match="the alias production names version 1"):
        first.delete()
    with pytest.raises(errors.InvalidInputError, match="The metric f1 is nan"):
        client.models.register("other", "/workspaces/shared/model.onnx", metrics={"f1": float("nan")})

    assert second.set_alias("production").update(description="better").aliases == ["production"]
    first.delete()
    model.remove_alias("production").delete()
    assert list(client.models.list()) == []


def test_the_commands_register_and_download_through_a_server(cli, shared_server, project, folder, tmp_path):
    def model(*words):
        done = cli("model", *words, "--project", project, env=shared_server.client_env)
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert json.loads(model("register", "churn", folder, "--alias", "best", "--json"))["reference"] == "churn@1"
    model("download", "churn@best", "-o", tmp_path / "saved")
    assert files_in(tmp_path / "saved") == files_in(folder)


def test_the_commands_work_without_a_server(shelf, folder, tmp_path):
    def model(*words, exit_code=0):
        return shelf.command("model", *words, exit_code=exit_code).output

    assert "Registered churn@1: onnx" in model("register", "churn", folder, "--metric", "f1=0.5")
    model("register", "churn", linear_onnx(tmp_path / "model.onnx", width=8), "--metric", "f1=0.75")
    assert "churn@production is version 1" in model("alias", "churn@1", "production")
    assert "production: 1" in model("list")
    assert [each["number"] for each in json.loads(model("versions", "churn", "--json"))] == [2, 1]
    assert "x: FP32 [-1, 4]" in model("show", "churn@production")
    assert "metric f1 0.5 0.75 input x FP32 [-1, 4] FP32 [-1, 8]" in " ".join(model("compare", "churn", 1, 2).split())
    assert "missing cannot be used" in model("register", "churn", tmp_path / "missing", exit_code=2)

    shelf.storage.put_file(next(key for key in shelf.stored() if key.endswith(".txt")), folder / "model.onnx")
    assert "is not as it was registered" in model("download", "churn@1", "-o", tmp_path / "saved", exit_code=1)
    assert not (tmp_path / "saved").exists()

    assert "the alias production" in model("delete", "churn@1", exit_code=2)
    model("unalias", "churn", "production")
    model("delete", "churn", "--all")
    assert shelf.stored() == []
