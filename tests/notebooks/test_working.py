"""A day in a notebook."""

import json
import re
import zipfile
from contextlib import closing

import httpx
import pytest

from cubeyard.client import ConflictError, NotFoundError
from tests.harness import PATIENCE, eventually
from tests.notebooks.conftest import Site, running
from tests.notebooks.programs import needs_code_server, needs_jupyterlab
from tools.testcluster.roots import make_notebook

pytestmark = [pytest.mark.notebooks, needs_jupyterlab]
TEXT = {"type": "file", "format": "text", "content": "text"}
WHO = "from cubeyard import Client; client = Client(); print(client.request('GET', '/me')['username'], client.project)"


def reading(*paths):
    template = {"name": "main", "script": {"image": "busybox", "command": ["sh"], "source": f"cat {' '.join(paths)}"}}
    spec = {"entrypoint": "main", "templates": [template]}
    return {"apiVersion": "argoproj.io/v1alpha1", "kind": "Workflow", "metadata": {"generateName": "a-"}, "spec": spec}


def make_wheel(folder):
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(folder / "pebble-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("pebble.py", "")
        wheel.writestr("pebble-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: pebble\nVersion: 1\n")
        wheel.writestr("pebble-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("pebble-1.dist-info/RECORD", "")


@pytest.mark.parametrize("place", ["site", "rewriting_site"])
def test_files_packages_and_settings_are_where_they_are_expected_also_after_a_restart(request, place):
    site = request.getfixturevalue(place)
    make_wheel(site.shared)
    has_pebble = "import importlib.util; print(bool(importlib.util.find_spec('pebble')))"
    theme = "lab/api/settings/@jupyterlab/apputils-extension:themes"
    with running(site.client.notebooks.create()) as notebook:
        jupyter = site.through_proxy(notebook)
        assert sorted(each["name"] for each in jupyter.request("GET", "api/contents").json()["content"]) == [
            "private",
            "shared",
        ]
        kernel = jupyter.new_kernel()
        kernel.run("open('mine', 'w').write('from a cell, ')")
        jupyter.request("PUT", "api/contents/shared/ours", json=TEXT).raise_for_status()
        run = site.client.run(reading("/workspaces/private/mine", "/workspaces/shared/ours")).wait(progress=False)
        assert "from a cell, text" in run.logs()

        kernel.run('!pip install --no-index "$CUBEYARD_SHARED_WORKSPACE"/pebble-1-py3-none-any.whl')
        jupyter.request("PUT", theme, json={"raw": '{"theme": "JupyterLab Dark"}'}).raise_for_status()
        token = kernel.run("import os; print(os.environ['CUBEYARD_TOKEN'])")
        assert kernel.run("!env").count(site.target(notebook).token) == 0
        assert kernel.run(WHO) == "admin default"
        assert notebook.name in kernel.run("!cubeyard notebook list")

        notebook.restart().wait(PATIENCE)
        assert site.server.api.get("/me", headers={"Authorization": f"Bearer {token}"}).status_code == 401
        assert jupyter.new_kernel().run(f"{has_pebble}\n{WHO}") == "True\nadmin default"

        with running(site.client.notebooks.create()) as second:
            other = site.through_proxy(second)
            assert other.request("GET", theme).json()["settings"] == {"theme": "JupyterLab Dark"}
            assert other.new_kernel().run(has_pebble) == "False"
    eventually(lambda: not (site.private / ".cubeyard/notebooks" / notebook.id).exists(), "its own folder's removal")
    assert (site.private / "mine").exists()
    assert notebook.id not in site.server.api.get("/tokens").text


def test_nothing_is_saved_where_it_would_be_lost(site, lab):
    jupyter = site.through_proxy(lab)
    jupyter.request("PUT", "api/contents/private/kept", json=TEXT).raise_for_status()
    refusals = [
        jupyter.request("PUT", "api/contents/lost", json=TEXT),
        jupyter.request("PATCH", "api/contents/private/kept", json={"path": "lost"}),
        jupyter.request("DELETE", "api/contents/private"),
    ]
    assert [(each.status_code, "is kept" in each.text) for each in refusals] == [(400, True)] * 3
    assert jupyter.request("POST", "api/contents", json={"type": "notebook"}).json()["path"].startswith("private/")
    jupyter.request("PATCH", "api/contents/private/kept", json={"path": "shared/kept"}).raise_for_status()
    assert (site.shared / "kept").read_text() == "text"


def test_it_asks_for_no_news_and_no_updates(site, lab):
    jupyter = site.through_proxy(lab)
    page = re.search(r'id="jupyter-config-data"[^>]*>(.*?)</script>', jupyter.request("GET", "lab").text, re.S)
    assert json.loads(page[1])["news"] == {"disabled": True}
    assert "@jupyterlab/apputils-extension:announcements" in json.loads(page[1])["disabledExtensions"]
    assert jupyter.request("GET", "lab/api/update").json()["notification"] is None


def test_the_commands_and_the_client_manage_one(site):
    def cubeyard(*arguments):
        return site.cli("notebook", *arguments, env={"CUBEYARD_URL": site.server.url, "CUBEYARD_TOKEN": site.token})

    made = cubeyard("create", "训练 $(x)", "--memory", "1Gi")
    notebook = site.client.notebooks.get("训练 $(x)")
    assert (made.returncode, made.stdout) == (0, f"{notebook.url}\n"), made.stderr
    assert (notebook.idle_seconds, notebook.resources) == (7200, {"memory": "1Gi"})
    assert cubeyard("create", "训练 $(x)").returncode == 2
    with pytest.raises(ConflictError, match="Stop it"):
        notebook.update(resources={})
    with pytest.raises(NotFoundError):
        site.client.tensorboards.get(notebook.id)
    assert notebook.update(idle_seconds=None).renew().stops_at is None
    assert notebook.stop().wait(PATIENCE).phase == "Stopped"
    assert cubeyard("open", notebook.id).stdout == made.stdout
    notebook.delete()
    assert notebook not in site.client.notebooks.list()


def test_a_kernel_keeps_its_variables_and_its_client_when_the_platform_comes_back_on_another_port(home):
    with closing(Site(home)) as site:
        headers = {"Origin": "https://studio.example.org"}  # as through a tunnel
        made = site.server.api.post("/projects/default/notebooks", json={}, headers=headers).json()
        notebook = site.client.notebooks.get(made["id"]).wait(PATIENCE)
        kernel, first_url = site.through_proxy(notebook).new_kernel(), site.server.url
        kernel.run(f"answer = 42\n{WHO}")
        site.restart()
        assert site.server.url != first_url
        kernel.jupyter = site.through_proxy(notebook)
        assert kernel.run("print(answer)") == "42"
        eventually(lambda: kernel.run("print(client.url)") == site.server.url, "the new address")
        assert kernel.run("print(client.notebooks.list()[0].url)") == f"{headers['Origin']}/open/{notebook.id}/"
        assert notebook.name in kernel.run("!cubeyard notebook list")


def test_it_works_in_a_container_of_its_image(home, podman):
    make_notebook(root := home.with_name("root"))
    image = podman.load("localhost/notebook:test", root)
    with closing(Site(home, **podman.settings)) as site:
        notebook = site.client.notebooks.create(image=image).wait(PATIENCE)
        kernel = site.through_proxy(notebook).new_kernel()
        assert kernel.run(f"import os; print(os.path.exists('/run/.containerenv'))\n{WHO}") == "True\nadmin default"
        kernel.run("open('mine', 'w').write('text')")
        assert (site.private / "mine").read_text() == "text"


@needs_code_server
@pytest.mark.parametrize("place", ["site", "rewriting_site"])
def test_vs_code_opens_on_both_workspaces(request, place):
    site = request.getfixturevalue(place)
    with running(site.client.notebooks.create(kind="vscode")) as notebook:
        server = site.through_proxy(notebook)

        def read(path):
            return server.request("GET", "vscode-remote-resource", params={"path": path}).raise_for_status()

        workspace = httpx.URL(server.request("GET", "").headers["location"]).params["workspace"]
        for name, folder in zip(("private", "shared"), read(workspace).json()["folders"], strict=True):
            (getattr(site, name) / "seen").write_text(name)
            assert read(f"{folder['path']}/seen").text == name
