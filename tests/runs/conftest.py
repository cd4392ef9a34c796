import subprocess
from textwrap import dedent, indent

import pytest
from sqlalchemy import func, select

from cubeyard.workflow.reading import read_documents
from myapp.accounts.actors import home_admin
from myapp.projects.applying import checked_objects
from myapp.projects.objects import save_object
from myapp.runs.documents import workflow_with_status
from myapp.runs.models import Run, RunEvent, RunNode
from myapp.runs.preparing import Submission
from myapp.runs.submitting import check_submission, submit_run
from myapp.wake import WATCH
from tests.harness import eventually


def workflow(spec, name="generateName: test-"):
    head = f"apiVersion: argoproj.io/v1alpha1\nkind: Workflow\nmetadata: {{{name}}}\nspec:\n  entrypoint: main\n"
    return head + indent(dedent(spec), "  ")


class Platform:
    """A real `watch` on a home, used through the logic that routes and commands share.

    Tasks can mount the claim `shared` (write SHARED in a container); the test sees it as `self.shared`.
    """

    def __init__(self, installation, cli):
        self.installation, self.cli, self.database = installation, cli, installation.database
        with self.database.read() as session:
            self.admin = home_admin(session)
        self.apply("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: shared}, spec: {}}")
        self.shared = installation.home.volumes / "project-1.shared"
        self.shared.mkdir()

    def start_watch(self, **settings):
        env = {f"CUBEYARD_{name.upper()}": str(value) for name, value in settings.items()}
        process = self.cli.start("watch", env=env, stdin=subprocess.DEVNULL)
        eventually(lambda: self.installation.wake.has_listeners(WATCH), "watch")
        return process

    def text(self, spec, **options):
        spec = spec.replace("SHARED", "image: i, volumeMounts: [{name: shared, mountPath: /shared}]")
        volume = "  volumes: [{name: shared, persistentVolumeClaim: {claimName: shared}}]\n"
        return workflow(spec, **options).rstrip(" ") + ("" if "volumes:" in spec else volume)

    def submit(self, spec, supplied="", key=None, **options):
        documents = read_documents(self.text(spec, **options).encode(), "test.yaml")
        submission = Submission(documents, read_documents(dedent(supplied).encode()) if supplied else ())
        with self.database.write() as session:
            prepared = check_submission(session, self.admin, submission)
            return submit_run(session, self.installation.cipher, self.admin, prepared, idempotency_key=key).run.uid

    def apply(self, text):
        with self.database.write() as session:
            for body in checked_objects(session, self.admin, "default", text.encode())[0]:
                save_object(session, self.installation.cipher, self.admin, "default", body)

    def act(self, verb, uid, *arguments):
        with self.database.write() as session:
            return verb(session, self.admin, uid, *arguments)

    def run(self, uid):
        with self.database.read() as session:
            return session.scalars(select(Run).filter_by(uid=uid)).one()

    def until(self, uid, condition):
        return eventually(lambda: condition(run := self.run(uid)) and run, "the run")

    def finished(self, uid):
        return self.until(uid, lambda run: run.finished_at)

    def nodes(self, uid):
        with self.database.read() as session:
            rows = session.scalars(select(RunNode).filter_by(run_id=self.run(uid).id, replaced=False))
            return {row.label: row for row in rows}

    def events(self, uid):
        with self.database.read() as session:
            return session.scalars(select(RunEvent).filter_by(run_id=self.run(uid).id).order_by(RunEvent.id)).all()

    def status(self, uid):
        with self.database.read() as session:
            return workflow_with_status(session, self.run(uid))["status"]

    def count(self, model):
        with self.database.read() as session:
            return session.scalar(select(func.count()).select_from(model))

    def lines(self, name):
        file = self.shared / name
        return file.read_text().splitlines() if file.exists() else []

    def open_gate(self):
        (self.shared / "gate").touch()


AT_GATE = "until [ -e /shared/gate ]; do sleep 0.02; done"
"""Keeps a task running until the test lets it end."""


@pytest.fixture
def platform(installation, cli):
    platform = Platform(installation, cli)
    yield platform
    platform.open_gate()
