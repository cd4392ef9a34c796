"""The real routes and the real tuner's loop in this process. The fixture `lab` also drives the trials' runs."""

from sqlalchemy import select

from myapp.alerts import api as alert_routes
from myapp.errors import OutdatedError
from myapp.pipelines import api as pipeline_routes
from myapp.projects import api as project_routes
from myapp.runs import api as run_routes
from myapp.runs.models import Run
from myapp.tuning import api as study_routes
from tests.harness import eventually
from tests.routes import PROJECT, Routes

_ENDPOINTS = [
    each
    for routes in (study_routes, alert_routes, pipeline_routes, project_routes, run_routes)
    for each in routes.router.endpoints
]


def study(script="echo score=$X", **fields):
    """Of one parameter, which the script has as $X."""
    return {
        "kind": "Study",
        "name": "search",
        "parameters": {"x": {"type": "float", "min": 0, "max": 1}},
        "objectives": [{"metric": "score", "direction": "minimize"}],
        "sampler": {"name": "random", "seed": 1},
        "budget": {"trials": 3},
        "trial": {"command": ["sh", "-c", script], "env": {"X": "{{parameters.x}}", "N": "{{trial.number}}"}},
        **fields,
    }


def grid(values, script="echo score=$X", **fields):
    searched = {"parameters": {"x": {"type": "choice", "values": values}}, "sampler": {"name": "grid", "seed": 1}}
    return study(script, **{**searched, "budget": {}, **fields})


def workflow(script='echo "score=$1"', image="busybox", **template):
    container = {"image": image, "command": ["sh", "-c", script, "sh", "{{workflow.parameters.x}}"]}
    spec = {
        "entrypoint": "main",
        "arguments": {"parameters": [{"name": "x", "value": "0"}]},
        "templates": [{"name": "main", "container": container, **template}],
    }
    return {"apiVersion": "argoproj.io/v1alpha1", "kind": "Workflow", "metadata": {"name": "fixed"}, "spec": spec}


class Lab(Routes):
    def __init__(self, installation):
        super().__init__(installation, _ENDPOINTS)

    def start(self, document, user="admin"):
        return Started(self, self.do("POST", f"{PROJECT}/studies", json={"study": document}, user=user)["id"])

    def search(self, document):
        return self.start(document).conduct()

    def problems(self, document):
        return self.refusal("POST", f"{PROJECT}/studies", json={"study": document})["problems"]

    def runs(self):
        with self.database.read() as session:
            return session.scalars(select(Run).order_by(Run.id)).all()

    def log(self, run_id):
        [node] = [each for each in self.do("GET", f"/runs/{run_id}/nodes")["items"] if each["type"] == "Pod"]
        return self.request("GET", f"/runs/{run_id}/nodes/{node['id']}/log").content.decode()


class Started:
    def __init__(self, lab, study_id):
        self.lab, self.id, self.path = lab, study_id, f"/studies/{study_id}"

    def get(self, path="", **params):
        return self.lab.do("GET", self.path + path, params=params)

    def post(self, verb, user="admin", **body):
        return self.lab.do("POST", f"{self.path}/{verb}", user=user, **({"json": body} if body else {}))

    def trials(self, **params):
        return self.get("/trials", limit=10_000, **params)["items"]

    def column(self, name):
        return [trial[name] for trial in self.trials()]

    def conduct(self, until=lambda: False):
        """Until it needs no tuner, or the condition holds after a turn. Each call is a new tuner's."""
        from myapp.tuning.conductor import Conductor

        conductor = Conductor(self.lab.installation, self.id)

        def turns():
            nonlocal conductor
            try:
                while (seconds := conductor.turn()) == 0:
                    if until():
                        return True
            except OutdatedError:
                conductor = Conductor(self.lab.installation, self.id)
                return False
            return seconds is None or until()

        eventually(turns, "the study")
        return self
