"""The routes in this process. Nothing leads, so a test moves the rows as the leader would."""

from itertools import count

import pytest
from sqlalchemy import select

from myapp.database import utc_now
from myapp.projects.api import router as projects
from myapp.serving.models import Replica, Revision, Service
from myapp.serving.registry.api import router as models
from myapp.serving.revisions import end_revision, live_revisions
from myapp.serving.services.api import router as services
from tests.routes import PROJECT, Routes
from tests.serving.samples import linear_onnx

SERVICES = f"{PROJECT}/services"
CHURN = f"{SERVICES}/churn"
_LIVES = count()


class Desk(Routes):
    def __init__(self, installation, folder):
        super().__init__(installation, [*services.endpoints, *models.endpoints, *projects.endpoints])
        self._folder = folder

    def register(self, name="churn", content=None, file_name="model.onnx", **shape):
        content = content or linear_onnx(self._folder / file_name, **shape).read_bytes()
        return self.do("POST", f"{PROJECT}/models/{name}/uploads", params={"file_name": file_name}, content=content)

    def create(self, name="churn", **fields):
        return self.do("POST", SERVICES, json={"name": name, **fields})

    def serving(self, name="churn", **fields):
        self.create(name, **fields)
        self.take_over(1, name)

    def deploy(self, **fields):
        return self.do("POST", f"{CHURN}/revisions", json=fields)

    def replace(self, **fields):
        self.take_over(self.deploy(**fields)["number"])

    def canary(self, **rollout):
        return self.deploy(rollout={"mode": "canary", **rollout})["number"]

    def view(self):
        return self.do("GET", CHURN)

    def roles(self):
        return {each["number"]: each["role"] for each in self.view()["revisions"]}

    def story(self):
        return [each["message"] for each in self.do("GET", f"{CHURN}/events")["items"]]

    def blame(self, method, path, status=400, **body):
        """The field and the message."""
        error = self.refusal(method, path, status, json=body)
        return ".".join(map(str, error["problems"][0]["path"][1:])), error["message"]

    def take_over(self, number, name="churn"):
        with self.database.write() as session:
            revision = row_of(session, number, name)
            for old in live_revisions(session, revision.service):
                if old.role == "stable":
                    end_revision(session, old, "Retired", "Replaced", "It was replaced.")
            revision.role = "stable"
        self.set(number, name, phase="Serving", wanted_replicas=1)
        self.add_replica(number, name)

    def set(self, number, name="churn", **columns):
        with self.database.write() as session:
            revision = row_of(session, number, name)
            for column, value in columns.items():
                setattr(revision, column, value)

    def add_replica(self, number, name="churn", phase="Ready", **columns):
        times = {"Ready": {"ready_at": utc_now()}, "Failed": {"ended_at": utc_now()}}.get(phase, {})
        with self.database.write() as session:
            life = f"life-{next(_LIVES)}"
            revision = row_of(session, number, name)
            session.add(replica := Replica(revision=revision, name=life, life=life, phase=phase, **times | columns))
        return replica.id

    def fail(self, number, cause="Its model is cut short."):
        with self.database.write() as session:
            end_revision(session, row_of(session, number), "Failed", "ModelUnloadable", cause, "Register it again.")


def row_of(session, number, name="churn"):
    return session.scalars(select(Revision).join(Service).where(Service.name == name, Revision.number == number)).one()


@pytest.fixture
def desk(installation, tmp_path):
    desk = Desk(installation, tmp_path)
    desk.register()
    return desk
