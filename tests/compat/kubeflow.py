"""What the tests of both Kubeflow clients share."""

import json
import uuid
from contextlib import closing

from myapp.accounts.tokens import create_token
from myapp.home import open_home
from myapp.settings import Settings
from tests.harness import eventually
from tests.platform.conftest import add_user

CONNECT = """
import json, kfp, kfp_server_api as api
client = kfp.Client(host=url, existing_token=token, namespace=project, cookies=f"cubeyard_project={project}")
"""


def workflow(name="echo", script='printf %s "$0" > /tmp/said', **defaults):
    """One task, which gets the parameters' values between bars."""
    defaults = defaults or {"word": "hello"}
    said = "|".join(f"{{{{workflow.parameters.{each}}}}}" for each in defaults)
    main = {
        "name": "main",
        "container": {"image": "busybox", "command": ["sh", "-c", script, said]},
        "outputs": {"parameters": [{"name": "said", "valueFrom": {"path": "/tmp/said", "default": ""}}]},
    }
    arguments = {"parameters": [{"name": each, "value": value} for each, value in defaults.items()]}
    spec = {"entrypoint": "main", "arguments": arguments, "templates": [main]}
    return {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Workflow",
        "metadata": {"generateName": f"{name}-"},
        "spec": spec,
    }


def only(key, operation, **value):
    return json.dumps({"predicates": [{"key": key, "op": operation, **value}]})


def message_of(error):
    return json.loads(error.body)["message"]


class Place:
    """A new project on a running server, to which `client` in the interpreter is connected."""

    def __init__(self, server, python):
        self.server, self.python, self.name = server, python, f"kfp-{uuid.uuid4().hex[:8]}"
        server.api.post("/projects", json={"name": self.name}).raise_for_status()
        server.api.put(f"/clusters/local/projects/{self.name}").raise_for_status()
        python(CONNECT, url=f"{server.url}/kfp", token=server.token, project=self.name)

    def get(self, path, **params):
        """What the studio sees. A path without a leading slash is within the project."""
        path = path if path.startswith("/") else f"/projects/{self.name}/{path}"
        return self.server.api.get(path, params=params).raise_for_status().json()

    def send(self, method, path, **options):
        return self.server.api.request(method, f"/projects/{self.name}/{path}", **options).raise_for_status().json()

    def file(self, name, document):
        (self.python.folder / name).write_text(json.dumps(document))
        return name

    def ended(self, run_id):
        return eventually(lambda: (run := self.get(f"/runs/{run_id}"))["finished_at"] and run, "the run")

    def said(self, run_id):
        assert self.ended(run_id)["phase"] == "Succeeded"
        [node] = self.get(f"/runs/{run_id}/workflow")["status"]["nodes"].values()
        return node["outputs"]["parameters"][0]["value"]

    def member(self, role, *others):
        """The token of a new user, who has this role here and in the other places."""
        name = f"user-{uuid.uuid4().hex[:8]}"
        with closing(open_home(Settings(home=self.server.cli.home))) as home, home.database.write() as session:
            _, token = create_token(session, add_user(session, name), "kfp")
        for place in (self, *others):
            place.send("PUT", f"members/{name}", json={"role": role})
        return token
