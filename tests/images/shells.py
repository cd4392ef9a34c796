"""Drives an image shell through the API, as the studio does."""

from contextlib import contextmanager
from dataclasses import dataclass

from tests.harness import eventually
from tests.terminals.shells import attached, in_phase

PROJECT = "/projects/default"


def succeeded(response):
    assert response.is_success, response.text
    return response.json()


def refused(response, status):
    assert response.status_code == status, response.text
    return response.json()["error"]["message"]


def register(admin, host, **fields):
    body = {"name": "main", "host": host, "plain_http": True, "all_projects": True} | fields
    return admin.api("POST", "/registries", json=body)


@dataclass
class ImageShell:
    api: object
    id: str

    def run(self, command):
        with attached(self.api, self.id) as terminal:
            return terminal.run(command)

    def changes(self):
        return succeeded(self.api.get(f"/image-shells/{self.id}/changes"))

    def ask(self, name="saved", **body):
        return self.api.post(f"/image-shells/{self.id}/save", json={"name": name, **body})

    def ended(self, build, phase):
        def view():
            return (now := succeeded(self.api.get(f"/image-builds/{build['id']}")))["finished_at"] and now

        build = eventually(view, "the end of the save")
        assert build["phase"] == phase, build["cause"]
        return build

    def save(self, name="saved", **body):
        return self.ended(succeeded(self.ask(name, **body)), "Succeeded")

    def failure(self, name="saved", **body):
        return self.ended(succeeded(self.ask(name, **body)), "Failed")["cause"]


@contextmanager
def shell_of(api, image, phase="Running", **body):
    made = succeeded(api.post(f"{PROJECT}/image-shells", json={"image": image, **body}))["id"]
    try:
        in_phase(api, made, phase)
        yield ImageShell(api, made)
    finally:
        for build in succeeded(api.get(f"{PROJECT}/image-builds", params={"workload": made}))["items"]:
            api.post(f"/image-builds/{build['id']}/cancel")
        api.post(f"/workloads/{made}/stop")
        in_phase(api, made, "Stopped", "Failed")
