"""An installation with something of everything in it, whose state can be compared and put back."""

import json
import shutil
import socket
import sqlite3
from contextlib import ExitStack, closing
from dataclasses import dataclass

from myapp.clusters.models import ClusterNode
from myapp.storage.keys import project_prefix
from myapp.workspaces.places import shared_folder
from tests.access import subjects
from tests.clusters.kubeconfigs import kubeconfig
from tests.harness import eventually
from tests.people.site import Site
from tests.platform.conftest import page_token

PROJECT, OTHER_PROJECT = "treasury", "outsiders-own"
CONTENT = "for-members-only"
PRIVATE = "for-the-owner-only"
SECRET = "for-no-eyes"
CALLERS = ("anonymous", "outsider", "viewer", "developer", "owner", "admin")

PAGE = {"outputs": [{"type": "web-app", "storage": "inline", "source": f"<p>{CONTENT}</p>"}]}
METRICS = {"metrics": [{"name": CONTENT, "numberValue": 1}]}
SCRIPT = f"""
echo {CONTENT} "$API_KEY"
mkdir -p /tmp/out/model && echo {CONTENT} | tee /tmp/out/model/a.txt > /tmp/out/model/b.txt
echo '{json.dumps(PAGE)}' > /tmp/out/page.json
echo '{json.dumps(METRICS)}' > /tmp/out/metrics.json
exit 1
"""
SPEC = {"name": "own-template", "description": CONTENT, "image": "busybox", "command": ["true"]}
COMPONENT = json.dumps({"name": "imported", "implementation": {"container": {"image": "busybox", "command": ["true"]}}})


def workflow(name, script="true", **template):
    main = {"name": "main", "container": {"image": "busybox", "command": ["sh", "-c", script]}, **template}
    spec = {"entrypoint": "main", "templates": [main]}
    return {"apiVersion": "argoproj.io/v1alpha1", "kind": "Workflow", "metadata": {"name": name}, "spec": spec}


def graph(name):
    return {
        "tasks": [{"id": "one", "name": name, "template": {"scope": "project", "name": SPEC["name"], "version": 1}}]
    }


@dataclass(frozen=True)
class State:
    rows: frozenset
    """Each is a table's name with the pairs of a column and its value."""
    files: frozenset


class World:
    """`names` fills the parameters of routes. `hidden` maps each text that must not leak to those who may read it."""

    def __init__(self, installation, cli, spare_folder):
        self.installation, self.site, self._spare = installation, Site(installation), spare_folder
        self.cleanup = ExitStack()
        self.ids = {"admin": 1} | {name: self.site.add_user(name).id for name in CALLERS[1:-1]}
        self._visitors = {name: self.site.signed_in(name) for name in CALLERS[1:]}
        self._furnish_projects()
        self._furnish_console()
        self._make_runs(cli)
        self._furnish_clusters()
        self._note_credentials()
        for subject in subjects.every():
            subject.furnish(self)
        self._database = sqlite3.connect(installation.home.database_file, isolation_level=None)
        self._copy = sqlite3.connect(":memory:")
        self._database.backup(self._copy)
        self._folders = [installation.home.storage, installation.home.workspaces, installation.home.volumes]
        for folder in self._folders:
            shutil.copytree(folder, spare_folder / folder.name)
        self._version = self._rows = None
        self.pristine = self.state()

    def state(self):
        version = self._database.execute("PRAGMA data_version").fetchone()  # moves when another connection commits
        if version != self._version:
            self._version, self._rows = version, frozenset(self._dump())
        paths = [path for folder in self._folders for path in folder.rglob("*")]
        return State(self._rows, frozenset((path, path.is_file() and path.read_bytes()) for path in paths))

    def restore(self, state):
        if state.rows != self.pristine.rows:
            self._copy.backup(self._database)
            self._rows = self.pristine.rows
        for folder in self._folders if state.files != self.pristine.files else ():
            shutil.rmtree(folder)
            shutil.copytree(self._spare / folder.name, folder)

    def close(self):
        self.cleanup.close()
        self._database.close()
        self._copy.close()
        self._closed_port.close()

    def _dump(self):
        for (table,) in self._database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            rows = self._database.execute(f'SELECT * FROM "{table}"')
            columns = [column[0] for column in rows.description]
            yield from ((table, tuple(zip(columns, row, strict=True))) for row in rows)

    def do(self, caller, method, path, **options):
        response = self._visitors[caller].api(method, path, **options)
        assert response.is_success, response.text
        return response.content and response.json()

    def _furnish_projects(self):
        here = f"/projects/{PROJECT}"
        self.project_id = self.do("owner", "POST", "/projects", json={"name": PROJECT, "description": CONTENT})["id"]
        other_id = self.do("outsider", "POST", "/projects", json={"name": OTHER_PROJECT})["id"]
        for project in (PROJECT, OTHER_PROJECT):
            self.do("admin", "PUT", f"/clusters/local/projects/{project}")
        for role in ("viewer", "developer"):
            self.do("owner", "PUT", f"{here}/members/{role}", json={"role": role})
        self.do("owner", "POST", "/projects", json={"name": "ungranted"})
        self.site.add_user("spare-member")
        self.do("owner", "PUT", f"{here}/members/spare-member", json={"role": "viewer"})
        config = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "config"}, "data": {"key": CONTENT}}
        self.do("owner", "POST", f"{here}/objects", json=config)
        secret = {**config, "kind": "Secret", "data": {}, "stringData": {"key": SECRET}}
        self.do("owner", "POST", f"{here}/objects", json=secret)
        self.do("owner", "PUT", f"{here}/secrets/API_KEY", json={"value": SECRET})
        self.do("owner", "POST", f"{here}/experiments", json={"name": "first-try", "description": CONTENT})
        for name in (SPEC["name"], "old-template"):
            self.do("owner", "POST", f"{here}/job-templates", json={"spec": SPEC | {"name": name}})
        self.do("owner", "POST", f"{here}/job-templates/import?name=from-component", content=COMPONENT)
        self.do("owner", "PUT", f"{here}/job-templates/project/old-template", json={"archived": True})
        pipeline = self.do("owner", "POST", f"{here}/pipelines", json={"name": CONTENT, "graph": graph("first")})["id"]
        self.do(
            "owner", "POST", f"{here}/pipelines/{pipeline}/versions", json={"graph": graph(CONTENT), "base_version": 1}
        )
        upload = {"params": {"path": "data/notes.txt"}}
        self.do("owner", "PUT", f"{here}/files/content", content=CONTENT, **upload)
        self.do("owner", "PUT", f"{here}/storage/content", content=CONTENT, params={"path": "artifacts/notes.txt"})
        for caller in CALLERS[1:]:
            self.do(caller, "PUT", "/me/files/content", content=PRIVATE if caller == "owner" else "mine", **upload)
        self.do("owner", "PUT", "/me/files/content", params={"path": PRIVATE}, content="")
        self.do("outsider", "PUT", "/me/files/content", params={"path": "landmark"}, content="")
        home = self.installation.home
        self.outsiders_folders = (
            next(home.workspaces.rglob("landmark")).parent,
            home.workspaces / shared_folder(other_id),
            home.storage / project_prefix(other_id),
        )
        self.names = {"project": PROJECT, "cluster": "local", "experiment": "first-try", "pipeline": pipeline}

    def _furnish_console(self):
        self.names["spare_user"] = self.site.add_user("spare-user", password=False).id
        for table in ("roles", "groups"):
            assert self._visitors["admin"].submit(f"/{table}/add", name=f"spare-{table}").status_code == 302

    def _make_runs(self, cli):
        """One has run and failed. Nothing drives the others, so that nothing changes unless a request changes it."""

        def submit(document):
            return self.do("owner", "POST", "/runs", json={"project": PROJECT, "workflow": document})["run"]["id"]

        artifacts = [
            {"name": "model", "path": "/tmp/out/model", "globalName": "model"},
            {"name": "mlpipeline-ui-metadata", "path": "/tmp/out/page.json"},
            {"name": "mlpipeline-metrics", "path": "/tmp/out/metrics.json"},
        ]
        notes = {"name": "notes", "path": "/tmp/notes", "raw": {"data": CONTENT}}
        with closing(cli):
            cli.start("watch")
            run = submit(
                workflow("failed-run", SCRIPT, inputs={"artifacts": [notes]}, outputs={"artifacts": artifacts})
            )
            eventually(lambda: self.do("owner", "GET", f"/runs/{run}")["finished_at"], "the run")
        node = self.do("owner", "GET", f"/runs/{run}/nodes")["items"][0]["id"]
        self.names |= {"run": run, "node": node, "live": submit(workflow("live-run")), "held": submit(workflow("held"))}
        self.do("owner", "POST", f"/runs/{self.names['held']}/suspend")
        self.names["member"] = "model/a.txt"

    def _furnish_clusters(self):
        """Both projects share a group of a cluster that refuses connections."""
        self._closed_port = socket.socket()
        self._closed_port.bind(("127.0.0.1", 0))
        config = kubeconfig(f"https://127.0.0.1:{self._closed_port.getsockname()[1]}", token=SECRET)
        body = {"name": "east", "kubeconfig": json.dumps(config), "check": False, "projects": [PROJECT, OTHER_PROJECT]}
        cluster = self.do("admin", "POST", "/clusters", json=body)["id"]
        self.do("admin", "POST", "/resource-groups", json={"name": "own-pool", "cluster": "east"})
        self.do("admin", "PUT", f"/resource-groups/own-pool/projects/{PROJECT}")
        with self.installation.database.write() as session:
            empty = {"labels": {}, "taints": [], "allocatable": {}}
            session.add(ClusterNode(cluster_id=cluster, name="one", ready=True, cordoned=False, **empty))
        self.names["group"] = "own-pool"

    def _note_credentials(self):
        token = self.do("owner", "POST", "/tokens", json={"name": PRIVATE})
        self.names["token_id"] = token["id"]
        self._visitors["anonymous"] = stranger = self.site.visitor()
        stranger.headers["X-CSRFToken"] = page_token(stranger, "/login/")  # which anyone can have
        self.headers = {
            name: {
                "X-CSRFToken": each.headers["X-CSRFToken"],
                "Cookie": f"cubeyard_session={each.cookies['cubeyard_session']}",
            }
            for name, each in self._visitors.items()
        }
        # The API prefers it to the cookie, so the walk tries both ways in.
        outsiders = self.do("outsider", "POST", "/tokens", json={"name": "own"})["token"]
        self.headers["outsider"]["Authorization"] = f"Bearer {outsiders}"
        of_project = [
            CONTENT,
            PROJECT,
            "own-pool",
            "failed-run",
            "live-run",
            "first-try",
            SPEC["name"],
            self.names["run"],
        ]
        self.hidden = {
            **dict.fromkeys(of_project, CALLERS[2:]),
            PRIVATE: ("owner", "admin"),  # the audit log tells admins the names of tokens
            "spare-user@": ("admin",),
            **dict.fromkeys([SECRET, token["token"], outsiders, "pbkdf2:", "scrypt:"], ()),
        }
