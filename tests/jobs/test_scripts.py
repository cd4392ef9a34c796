import json
import os
import signal
import subprocess
import sys

import pytest

AWKWARD = ['echo "foo"', "a\\b\nc", "$(x) $$ `y`", "", "--flag", "3544790567247868102"]


@pytest.fixture
def outputs(jobs, monkeypatch):
    paths = {name: jobs.folder / "outputs" / name for name in ("OUTPUT", "VALUE", "METRICS")}
    for name, path in paths.items():
        monkeypatch.setenv(f"CUBEYARD_{name}", str(path))
    monkeypatch.setenv("PATH", f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}")
    return paths


def test_arguments_arrive_byte_for_byte(jobs, outputs):
    assert jobs.run("shell", script=jobs.file("printf '%s\\0' \"$@\""), arguments=AWKWARD).split("\0")[:-1] == AWKWARD
    script = jobs.file("import json, sys; print(json.dumps(sys.argv[1:]))")
    assert json.loads(jobs.run("python", script=script, arguments=AWKWARD)) == AWKWARD


@pytest.mark.parametrize("item", ["b c", "0.10", '{"a": 1}', "[INFO] 丙"])
def test_a_loop_item_given_for_the_arguments_is_the_only_one(jobs, outputs, item):
    assert jobs.run("shell", script=jobs.file('printf "$#:%s" "$1"'), arguments=item) == f"1:{item}"


def test_unwritten_outputs_are_empty_and_a_folder_is_an_output(jobs, outputs):
    jobs.run("shell", script=jobs.file('mkdir "$CUBEYARD_OUTPUT"'))
    assert outputs["OUTPUT"].is_dir()
    assert outputs["VALUE"].read_text() == ""
    assert json.loads(outputs["METRICS"].read_text()) == {"metrics": []}


@pytest.mark.parametrize(("script", "status"), [("exit 3", 3), ("false | true; echo went on", 1), ("kill -9 $$", 137)])
def test_the_first_failure_ends_a_shell_script_with_its_status(jobs, script, status):
    assert jobs.status("shell", script=jobs.file(script)) == status
    assert jobs.log == ""


def test_an_option_is_not_a_package(jobs):
    assert "`--pre` is an option of pip" in jobs.refusal("python", script=jobs.file(""), packages=["--pre"])


def test_a_stopped_script_gets_to_clean_up_and_no_heavy_library_is_loaded(jobs):
    script = jobs.file("trap 'echo cleaned; exit 5' TERM; echo ready; while :; do sleep 0.05 & wait; done")
    program = (
        "import sys; from cubeyard.jobs.main import main; status = main();"
        "print(sorted({'numpy', 'httpx'} & set(sys.modules))); sys.exit(status)"
    )
    command = [sys.executable, "-c", program, "shell", f"--script={script}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as process:
        assert process.stdout.readline() == "ready\n"
        os.killpg(process.pid, signal.SIGTERM)
        assert process.stdout.read() == "cleaned\n[]\n"
    assert process.returncode == 5
