"""A pipeline of kfp 2 on the real Argo."""

import importlib.util
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.cluster.projects import set_options
from tests.compat.clients import environment
from tests.compat.test_kfp2_pipelines import BIG, SOURCE, Run, put, stopped
from tests.pipelines.builders import AWKWARD
from tests.pipelines.conftest import Studio, ok
from tools.testcluster.roots import add_busybox, add_python


def _python_with_kfp(root):
    """The cluster reaches no package index, so a component's own `pip install kfp` must find it installed."""
    add_busybox(root)
    add_python(root)
    [packages] = root.glob("opt/venv/lib/*/site-packages")
    [clients] = environment("kfp2").parents[1].glob("lib/*/site-packages")
    for folder in (clients / "kfp", *clients.glob("kfp-2*"), Path(importlib.util.find_spec("pip").origin).parent):
        shutil.copytree(folder, packages / folder.name)
    (root / "opt/venv/bin/pip").symlink_to("/bin/true")


@pytest.fixture
def studio(kubernetes, argo, registered, server, common_folder):
    image = kubernetes.build_image("kfp-python:test", _python_with_kfp, common_folder)
    set_options(registered, images={"busybox:1.37": kubernetes.image, "python:3.11": image})
    studio = Studio(server.api)
    server.api.put(f"/clusters/test{studio.path}").raise_for_status()
    return studio


def test_a_compiled_pipeline_gives_the_same_outputs_in_both_places(studio, tmp_path):
    subprocess.run([environment("kfp2"), SOURCE], cwd=tmp_path, check=True, capture_output=True)
    text = "".join(filter(str.isprintable, "".join(AWKWARD))) + "\n"
    rows = [
        {"label": text, "id": BIG, "keep": "yes"},
        {"label": "never", "id": 0, "keep": "no"},
        {"label": "[2, 3]", "id": 1.0, "keep": "yes"},
    ]
    put(studio, "storage", "artifacts/data/in.csv", "a,b")
    parameters = {"rows": json.dumps(rows), "text": text, "big": str(BIG)}
    body = {"project": studio.name, "workflow": (tmp_path / "tour.yaml").read_text(), "parameters": parameters}
    started = [ok(studio.api.post("/runs", json={**body, "cluster": name}))["run"]["id"] for name in ("test", "local")]
    said = [f"{text}:{BIG}(none)", "[2, 3]:1.0(none)"]
    for run in started:
        done = Run(studio, f"/runs/{run}")
        assert done.outputs == {"Output": [said, "a,b", {"text": text}, said, BIG]}
        metrics = ok(studio.api.get(f"{done.path}/metrics"))["metrics"]
        assert [(each["name"], each["value"]) for each in metrics] == [("parts", 2)]


def test_an_exit_task_is_told_of_a_success_and_of_a_termination(studio, tmp_path):
    subprocess.run([environment("kfp2"), SOURCE], cwd=tmp_path, check=True, capture_output=True)
    files = [tmp_path / "guarded.yaml", tmp_path / "partly-guarded.yaml"]
    body = {"project": studio.name, "parameters": {"work": "true"}, "cluster": "test"}
    started = [ok(studio.api.post("/runs", json={**body, "workflow": file.read_text()}))["run"]["id"] for file in files]
    ends = [stopped(studio, file, cluster="test") for file in files] + [Run(studio, f"/runs/{run}") for run in started]
    assert [json.loads(each.text("leave"))["state"] for each in ends] == ["FAILED"] * 2 + ["SUCCEEDED"] * 2
