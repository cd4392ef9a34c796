import os

import pytest

from myapp.database import utc_now
from myapp.serving.local.folders import KEPT_FOR_A_ROLLBACK, sweep_copies
from myapp.serving.reaching import TOKEN_HEADER
from tests.harness import eventually
from tests.serving.local.conftest import ask
from tests.serving.rig import echo
from tests.serving.samples import corrupt_onnx, infer_body


def stored_file(yard):
    (file,) = yard.installation.home.storage.rglob("model.onnx")
    return file


def test_a_model_is_served_only_with_the_token_and_describes_itself(yard):
    yard.register()
    yard.start(model="churn")
    (row,) = yard.reach("Ready")
    revision, body = yard.revision(), infer_body([[1, 2, 3, 4]])
    token = {TOKEN_HEADER: yard.installation.cipher.decrypt(revision.encrypted_token).decode()}

    assert revision.served["inputs"] == [{"name": "x", "datatype": "FP32", "shape": [-1, 4]}]
    answer = ask(row, "POST", "/v2/models/churn/infer", json=body, headers=token)
    assert answer.json()["outputs"][0]["data"] == [2, 4, 6, 8]
    assert ask(row, "POST", "/v2/models/churn/infer", json=body).status_code == 401


def test_a_corrupt_model_fails_with_the_model_servers_own_sentence(yard, tmp_path):
    yard.register(content=corrupt_onnx(tmp_path / "half.onnx").read_bytes())
    yard.start(model="churn")
    (row,) = yard.reach("Failed")

    assert (row.reason, row.is_own_fault) == ("ModelNotLoaded", True)
    assert row.cause.startswith(f"Its model could not be loaded: “{row.log_tail.splitlines()[-1][:40]}")


def test_a_damaged_or_missing_file_is_never_served_and_a_mended_one_is(yard):
    yard.register()
    file = stored_file(yard)
    whole = file.read_bytes()
    file.unlink()
    file.write_bytes(whole[:-1] + b"!")

    yard.start(model="churn", **echo())
    assert "'model.onnx' does not match its checksum" in yard.reach("Failed")[0].cause
    file.unlink()
    eventually(lambda: "is missing from the storage" in yard.rows("Failed")[-1].cause, "the second cause")
    assert yard.workloads() == []

    file.with_suffix(".new").write_bytes(whole)
    os.rename(file.with_suffix(".new"), file)
    yard.reach("Ready")


@pytest.mark.parametrize("isolation", ["auto", "rewrite"])
def test_a_plain_service_reads_the_copy_which_stays_for_a_rollback(yard, isolation):
    yard.lead(local_isolation=isolation)
    yard.register()
    whole = stored_file(yard).read_bytes()
    serve = 'cd "$(dirname "$CUBEYARD_MODEL_PATH")" && exec python -m http.server -b 127.0.0.1 "$PORT"'
    yard.start(model="churn", command=["sh", "-c", serve])
    assert ask(yard.reach("Ready")[0], path="/model.onnx").content == whole
    (copy,) = yard.installation.home.volumes.rglob("model.onnx")
    assert not copy.stat().st_mode & 0o222

    later = utc_now() + 2 * KEPT_FOR_A_ROLLBACK
    sweep_copies(yard.installation, later)
    yard.fail(1)
    yard.reach("Stopped")
    sweep_copies(yard.installation, utc_now())
    assert copy.exists()
    sweep_copies(yard.installation, later)
    assert not list(yard.installation.home.volumes.rglob("*model*"))
