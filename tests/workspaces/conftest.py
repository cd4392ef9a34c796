from types import SimpleNamespace

import pytest

from tests.platform.conftest import api, new_user, project, served

__all__ = ["api", "new_user", "project", "served"]


class Files:
    """The routes of one area, as one user."""

    def __init__(self, client, base):
        self.client, self.base = client, base

    def get(self, part, path, headers=None, **query):
        return self.client.get(self.base + part, params={"path": path, **query}, headers=headers)

    def put(self, path, content=b"x", **query):
        return self.client.put(f"{self.base}/content", params={"path": path, **query}, content=content)

    def post(self, part, **body):
        return self.client.post(self.base + part, json=body)

    def delete(self, path):
        return self.client.delete(self.base, params={"path": path})

    def read(self, path):
        return self.get("/content", path).raise_for_status().content

    def entries(self, path="", **query):
        found = []
        while True:
            page = self.get("", path, **query).raise_for_status().json()
            found += page["items"]
            if not page["next_cursor"]:
                return found
            query["cursor"] = page["next_cursor"]

    def names(self, path="", **query):
        return [entry["name"] for entry in self.entries(path, **query)]


@pytest.fixture
def shared(api, project, served):
    """`folder` is where it lies on disk, for what only a task could put there."""
    files = Files(api, f"{project}/files")
    files.names()
    files.folder = served.home.workspaces / "shared" / str(api.get(project).json()["id"])
    return files


@pytest.fixture
def member(api, project, new_user):
    def add(role):
        user = new_user()
        api.put(f"{project}/members/{user.name}", json={"role": role}).raise_for_status()
        return SimpleNamespace(**vars(user), private=Files(user.api, "/me/files"))

    return add


def refusal(response):
    return response.status_code, response.json()["error"]["message"]
