"""The commands that take a Python file."""

import json

import pytest
import yaml

_FLOW = """\
from cubeyard import dsl
from neighbour import TIMES

print("loading")

@dsl.task
def repeat(text: str, times: int) -> str:
    print("repeating")
    return text * times

@dsl.pipeline
def inner(text: str, times: int):
    return repeat(text, times).output

@dsl.pipeline
def 问候(text: str, times: int = TIMES, loud: bool = False):
    '''Says it again.'''
    return inner(text, times).output

if __name__ == "__main__":
    raise SystemExit(3)
"""


@pytest.fixture
def flow(tmp_path):
    (folder := tmp_path / "my flows").mkdir()
    (folder / "neighbour.py").write_text("TIMES = 2")
    (folder / "flow.py").write_bytes(b"\xef\xbb\xbf" + _FLOW.replace("\n", "\r\n").encode())
    return "my flows/flow.py"


def _result(done):
    assert done.returncode == 0, done.stderr
    return json.loads(json.loads(done.stdout)["status"]["outputs"]["parameters"][0]["value"])


def test_run_takes_the_files_pipeline_and_compile_prints_the_same_workflow(cli, flow, tmp_path):
    done = cli("run", flow, "-p", "text={{a}}$$", "--json")
    assert _result(done) == "{{a}}$$" * 2
    assert "loading" in done.stderr
    assert "repeating" in done.stderr
    printed = cli("compile", f"{flow}:inner", check=True).stdout
    assert [each["name"] for each in yaml.safe_load(printed)["spec"]["arguments"]["parameters"]] == ["text", "times"]
    (tmp_path / "flow.yaml").write_text(printed)
    assert 'output = "nonono"' in cli("run", "flow.yaml", "-p", "text=no", "-p", "times=3", check=True).stderr


def test_bad_parameters_and_mistakes_are_refused_before_anything_runs(cli, flow, tmp_path):
    done = cli("run", flow, "-p", "txet=a", "-p", "times=many")
    assert done.returncode == 2
    assert f"{flow}:15: error: The pipeline 问候 has no parameter 'txet'. Did you mean 'text'?" in done.stderr
    assert "The parameter times must be int, but is the str 'many'" in done.stderr
    (tmp_path / flow).write_text(_FLOW.replace("repeat(text, times)", "repeat(text)"))
    linted = cli("lint", flow, "--json")
    assert (linted.returncode, [(each["file"], each["line"]) for each in json.loads(linted.stdout)]) == (
        2,
        [(flow, 13)],
    )


def test_an_uploaded_file_has_a_typed_form_and_may_use_the_projects_templates(shared_server, client, flow, tmp_path):
    spec = {"name": "sdk-true", "image": "busybox", "command": ["true"]}
    client.request("POST", "/projects/default/job-templates", body={"spec": spec})
    (tmp_path / flow).write_text(
        _FLOW.replace("    return inner", "    dsl.job_template('sdk-true', scope='project')()\n    return inner")
    )
    saved = json.loads(
        shared_server.cli("pipeline", "upload", "sdk-file", tmp_path / flow, "--json", check=True).stdout
    )
    version = client.request("GET", f"/projects/default/pipelines/{saved['id']}/versions/1")
    form = [(each["name"], each["type"], each["default"]) for each in version["parameters"]]
    assert form == [("text", "text", None), ("times", "number", "2"), ("loud", "boolean", "false")]
    assert client.run(client.pipelines.get("sdk-file"), {"text": "a", "loud": True}).wait(progress=False).output == "aa"
