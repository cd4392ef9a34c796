"""The real routes of some subjects in this process, called as the admin or as a developer."""

import json

from myapp.accounts.actors import home_admin
from myapp.accounts.tokens import create_token
from myapp.web.application import Web
from tests.people.site import InProcess, Visitor
from tests.platform.conftest import add_user

PROJECT = "/projects/default"


class Routes:
    def __init__(self, installation, endpoints):
        self.installation, self.database = installation, installation.database
        self._visitor = Visitor(transport=InProcess(Web(installation, endpoints).asgi, "192.0.2.1"))
        with self.database.write() as session:
            self._tokens = {"admin": create_token(session, home_admin(session), "test")[1]}

    def request(self, method, path, user="admin", **options):
        headers = {"Authorization": f"Bearer {self._tokens[user]}"}
        return self._visitor.request(method, f"http://localhost/api/v1{path}", headers=headers, **options)

    def do(self, method, path, **options):
        response = self.request(method, path, **options)
        assert response.is_success, response.text
        return response.content and response.json()

    def refusal(self, method, path, status=400, **options):
        response = self.request(method, path, **options)
        assert response.status_code == status, response.text
        return response.json()["error"]

    def add_developer(self, name):
        with self.database.write() as session:
            self._tokens[name] = create_token(session, add_user(session, name), "test")[1]
        self.do("PUT", f"{PROJECT}/members/{name}", json={"role": "developer"})

    def upload(self, name, document):
        return self.do("POST", f"{PROJECT}/pipelines/upload", params={"name": name}, content=json.dumps(document))["id"]
