"""Schedules whose runs use what the test says, or really run once it starts `watch`."""

from sqlalchemy import select
from typer.testing import CliRunner

from myapp.cli.main import _application
from myapp.monitoring.models import TaskUsage
from myapp.runs.models import RunDocument, RunEvent
from myapp.sizing.amounts import MIB
from myapp.web.application import Web, declared_endpoints
from tests.harness import eventually
from tests.people.site import InProcess, Visitor
from tests.schedules.desk import Desk, workflow

BOUNDS = {"cpu": {"min": "100m", "max": "4"}, "memory": {"min": "64Mi", "max": "8Gi"}}


def asking(cpu="2", memory="2Gi", script="true", image="busybox"):
    document = workflow(script, image=image)
    resources = {"requests": {"cpu": cpu, "memory": memory}, "limits": {"memory": memory}}
    document["spec"]["templates"][0]["container"]["resources"] = resources
    return document


def hungry(memory, enough, fill, image="busybox"):
    """It fills its memory, and ends only if its limit is `enough` MiB. So a starved machine cannot miss the kill."""
    document = asking("100m", memory, fill.replace("WAIT", f"$((LIMIT < {enough} ? 600 : 0))"), image)
    limit = {"resourceFieldRef": {"resource": "limits.memory", "divisor": "1Mi"}}
    document["spec"]["templates"][0]["container"]["env"] = [{"name": "LIMIT", "valueFrom": limit}]
    return document


class Bench(Desk):
    def __init__(self, installation):
        super().__init__(installation)
        self._visitor = Visitor(transport=InProcess(Web(installation, declared_endpoints()).asgi, "192.0.2.1"))

    def sized(self, document=None, name="sized", policy=None, **fields):
        """An hourly schedule of a new pipeline."""
        self.pipeline = self.upload(name, document or asking())
        schedule = self.schedule(name=name, **fields)
        self.do("PUT", f"{schedule.path}/sizing", json=BOUNDS | {"min_runs": 2} | (policy or {}))
        return schedule

    def next_run(self):
        self.tick(hours=1)
        return self.runs()[-1]

    def next_slot(self, schedule):
        """Once it has really ended."""

        def ended():
            self.tick()
            return (slot := schedule.slots()[-1])["state"] in ("succeeded", "failed") and slot

        self.tick(hours=1)
        return eventually(ended, "the slot's end")

    def use(self, run, mebibytes=400, cpu=500, template="main", items=1, **fields):
        """Ends the run."""
        figures = {"seconds": 3600, "cpu_high": cpu, "memory_peak": mebibytes * MIB, "phase": "Succeeded"}
        where = {"run_id": run.id, "project_id": run.project_id, "cluster_id": run.cluster_id, "template": template}
        when = {"started_at": self.now, "finished_at": self.now}
        with self.database.write() as session:
            for number in range(items):
                session.add(TaskUsage(**where, **when, **figures | fields, node_number=number, node_id="n", name="n"))
        self.end_runs()

    def learn(self, runs=2, **figures):
        for _ in range(runs):
            self.use(self.next_run(), **figures)

    def command(self, *arguments, exit_code=0):
        """In this process, which spares each call the seconds of a start."""
        words, settings = list(map(str, arguments)), self.installation.settings
        given = {name: getattr(settings, name) for name in ("home", "database_url", "storage_url")}
        env = {f"CUBEYARD_{name.upper()}": str(value) for name, value in given.items() if value}
        result = CliRunner().invoke(_application(words), words, env=env, catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result

    def resources(self, run):
        with self.database.read() as session:
            return session.get_one(RunDocument, run.id).workflow["spec"]["templates"][0]["container"]["resources"]

    def told(self, run, kind="sized"):
        lines = select(RunEvent.message).filter_by(run_id=run.id, type=kind).order_by(RunEvent.id)
        with self.database.read() as session:
            return session.scalars(lines).all()
