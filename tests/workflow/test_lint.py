import json
import subprocess
import sys

import pytest

from cubeyard.workflow.writing import to_yaml

from .builders import leaf, saying, steps, workflow

CALLER = workflow(steps({"name": "a", "templateRef": {"name": "shared", "template": "say"}}))


@pytest.fixture
def lint(tmp_path):
    def run(*words, **files):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else to_yaml(content).encode())
        command = [sys.executable, "-c", "from myapp.cli.main import main; main()", "lint", *words]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    return run


def test_files_named_together_form_one_library(lint):
    alone = lint("caller", caller=CALLER, shared=workflow(leaf(), kind="WorkflowTemplate", name="shared"))
    assert alone.returncode == 0
    assert "warning: The WorkflowTemplate 'shared' was not supplied" in alone.stdout
    for words in (["caller", "shared"], ["caller", "--with", "shared"]):
        together = lint(*words)
        assert (together.returncode, together.stdout) == (0, "")


def test_a_problem_in_a_shared_template_is_listed_once_at_its_own_line(lint):
    shared = workflow(saying("{{inputs.parameters.x}}"), kind="WorkflowTemplate", name="shared")
    result = lint("caller", "shared", "--json", caller=CALLER, shared=shared)
    [problem] = json.loads(result.stdout)
    assert (result.returncode, problem["file"], problem["severity"]) == (2, "shared", "error")
    assert "{{inputs" in to_yaml(shared).split("\n")[problem["line"] - 1]


def test_files_that_cannot_be_read_are_each_reported(lint):
    names = ["absent", ".", "junk", "empty"]
    result = lint(*names, junk=bytes(range(256)), empty=b"")
    assert result.returncode == 2
    assert [line.split(":")[0] for line in result.stdout.splitlines()] == names
    assert result.stderr == "4 errors and 0 warnings.\n"
