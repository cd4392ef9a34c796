"""The project as users get it: installed into a fresh environment, far from the checkout."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.harness import Cli, Server
from tests.platform.conftest import new_browser, sign_in

pytestmark = pytest.mark.packaging

CHECKOUT = Path(__file__).parents[2]
WORKFLOW = """
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {generateName: hello-}
spec:
  entrypoint: main
  templates:
  - name: main
    script: {image: python, command: [python], source: "print(6 * 7, 'installed')"}
"""


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(params=["wheel", "git"])
def installed(request, tmp_path, monkeypatch):
    if not (shutil.which("uv") and shutil.which("git") and (CHECKOUT / ".git").exists()):
        pytest.skip("needs uv, git and a git checkout")
    source = tmp_path / "source"  # a copy, so that changes which are not committed yet count too
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT).split("\0"):
        if (CHECKOUT / name).is_file():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, source / name)
    if request.param == "wheel":
        run("uv", "build", "--quiet", "--out-dir", tmp_path, cwd=source)  # by way of a source distribution
        [requirement] = tmp_path.glob("*.whl")
    else:
        run("git", "init", "--quiet", cwd=source)
        run("git", "add", ".", cwd=source)
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false")
        run("git", *identity, "commit", "--quiet", "--message", "Test", cwd=source)
        requirement = f"git+{source.as_uri()}"
        (tmp_path / "old").mkdir()  # with a Node that is too old, the build must fetch its own
        (tmp_path / "old/node").write_text("#!/bin/sh\necho v12.22.0\n")
        (tmp_path / "old/node").chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path / "old"), prepend=":")
    run("uv", "venv", "--quiet", "--python", sys.executable, "env", cwd=tmp_path)
    pins = ("--constraint", CHECKOUT / "requirements.txt")
    run("uv", "pip", "install", "--quiet", "--python", "env", *pins, requirement, cwd=tmp_path)
    shutil.rmtree(source)
    with closing(Cli(tmp_path / "home", [tmp_path / "env/bin/cubeyard"])) as cli:
        yield cli


def test_an_installed_cubeyard_serves_and_runs(installed, tmp_path):
    def check_run(env):
        result = installed("run", "hello.yaml", "--json", env=env)
        assert result.returncode == 0, result.stderr
        assert json.loads(result.stdout)["status"]["phase"] == "Succeeded"
        assert "42 installed" in result.stderr

    (tmp_path / "hello.yaml").write_text(WORKFLOW)
    server = Server(installed)
    with new_browser(server) as browser:
        sign_in(browser)
        assert [browser.get(path).status_code for path in ("/", "/static/card.css", "/api/v1/me")] == [200] * 3
        assets = re.findall(r'"(/assets/[^"]+)"', browser.get("/").text)
        assert {browser.get(path).status_code for path in assets} == {200}
    check_run(server.client_env)
    assert server.stop() == 0
    check_run({})
