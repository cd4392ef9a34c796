"""The real routes and the real tick in this process, where the fixture `desk` puts them on the clock `now`.

Unless a test starts `watch`, nothing drives the runs, and the test says how each ends.
"""

from datetime import UTC, datetime, timedelta

from sqlalchemy import select, update

from myapp.alerts.models import Alert
from myapp.pipelines import api as pipeline_routes
from myapp.projects import api as project_routes
from myapp.runs import api as run_routes
from myapp.runs.models import Run
from myapp.schedules import api as schedule_routes
from myapp.schedules.ticking import tick
from tests.routes import PROJECT, Routes

MONDAY = "2024-01-01T00:00:00Z"
_ENDPOINTS = [
    each
    for routes in (schedule_routes, pipeline_routes, project_routes, run_routes)
    for each in routes.router.endpoints
]


def workflow(script="true", parameters=(), image="busybox"):
    main = {"name": "main", "container": {"image": image, "command": ["sh", "-c", script]}}
    arguments = {"parameters": [{"name": name, "value": ""} for name in parameters]}
    spec = {"entrypoint": "main", "templates": [main], "arguments": arguments}
    return {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Workflow",
        "metadata": {"generateName": "job-"},
        "spec": spec,
    }


def instant(text):
    """`09:00` is on MONDAY, and a time without an offset is in UTC."""
    written = datetime.fromisoformat(text if "-" in text else f"{MONDAY[:10]}T{text}")
    return written if written.tzinfo else written.replace(tzinfo=UTC)


class Desk(Routes):
    def __init__(self, installation):
        super().__init__(installation, _ENDPOINTS)
        self.now = instant(MONDAY)
        self.pipeline = self.upload("job", workflow(parameters=["day"]))

    def schedule(self, cron="@hourly", name="hourly", user="admin", **fields):
        settings = {"name": name, "pipeline": self.pipeline, "cron": cron, **fields}
        return Scheduled(self, self.do("POST", f"{PROJECT}/schedules", json=settings, user=user)["id"], settings)

    def tick(self, at=None, **later):
        """Sets the clock, and ticks until nothing is left to do. Returns when the tick wants to run next."""
        self.now = (instant(at) if at else self.now) + timedelta(**later)
        for _ in range(200):
            if (wanted := tick(self.installation, self.now)) is None or wanted > self.now:
                return wanted
        raise AssertionError("the tick never comes to rest")

    def runs(self):
        with self.database.read() as session:
            return session.scalars(select(Run).order_by(Run.id)).all()

    def end_runs(self, phase="Succeeded", *conditions):
        ended = {"phase": phase, "workflow_phase": phase, "finished_at": self.now}
        with self.database.write() as session:
            return session.execute(update(Run).where(Run.finished_at.is_(None), *conditions).values(ended)).rowcount

    def work_off(self):
        """Lets every run succeed, until no more start."""
        self.tick()
        while self.end_runs():
            self.tick()

    def missed_alerts(self):
        with self.database.read() as session:
            return session.scalars(select(Alert.cause).filter_by(event="missed_slot").order_by(Alert.id)).all()


class Scheduled:
    def __init__(self, desk, number, settings):
        self.desk, self.id, self.path, self.settings = desk, number, f"{PROJECT}/schedules/{number}", settings

    def get(self, below="", **query):
        return self.desk.do("GET", self.path + below, params=query)

    def post(self, below, user="admin", **body):
        return self.desk.do("POST", self.path + below, json=body, user=user)

    def edit(self, user="admin", **fields):
        self.settings |= fields
        return self.desk.do("PUT", self.path, json=self.settings, user=user)

    def act(self, verb, start, end=None, **fields):
        span = {"start": instant(start).isoformat(), "end": instant(end or start).isoformat()}
        answer = self.post(f"/slots/{verb}", ranges=[span], **fields)
        self.desk.tick()
        return answer

    def slots(self, **query):
        return self.get("/slots", order="oldest_first", limit=1000, **query)["items"]

    def slot(self, at):
        [found] = self.slots(start=instant(at).isoformat(), end=instant(at).isoformat())
        return found

    def reasons(self):
        return [slot["reason"] for slot in self.slots()]

    def end(self, at, phase="Succeeded"):
        assert self.desk.end_runs(phase, Run.uid == self.slot(at)["run"]["id"])
        self.desk.tick()
