"""The routes that act on a thing by its id and answer nothing. The two versions differ only in their paths."""

from collections.abc import Callable
from functools import partial

from myapp.compat.kfp import experiments, jobs, pipelines, runs, versions
from myapp.compat.kfp.dialect import KFP, Reply
from myapp.rest import Call, Router
from myapp.runs.deleting import delete_run
from myapp.runs.steering import retry_run, stop_run

router = Router("Kubeflow", KFP)
_Action = Callable[[Call, str], object]


def _terminate(call: Call, run_id: str) -> None:
    """Kubeflow sets the Workflow's deadline to zero, after which exit handlers still run. Argo calls that Stop."""
    stop_run(call.session, call.actor, run_id, "Stop")


def _retry(call: Call, run_id: str) -> None:
    retry_run(call.session, call.actor, run_id)


def _delete_run(call: Call, run_id: str) -> None:
    delete_run(call.session, call.actor, run_id)


_IN_BOTH: dict[str, _Action] = {
    "POST experiments/{id}:archive": experiments.archive,
    "POST experiments/{id}:unarchive": experiments.unarchive,
    "DELETE experiments/{id}": experiments.delete,
    "POST runs/{id}:archive": partial(runs.set_archived, archived=True),
    "POST runs/{id}:unarchive": partial(runs.set_archived, archived=False),
    "DELETE runs/{id}": _delete_run,
}
_ACTIONS: dict[str, dict[str, _Action]] = {
    "v1beta1": {
        **_IN_BOTH,
        "DELETE pipelines/{id}": pipelines.delete,
        "DELETE pipeline_versions/{id}": versions.delete,
        "POST runs/{id}/terminate": _terminate,
        "POST runs/{id}/retry": _retry,
        "POST jobs/{id}/enable": jobs.enable,
        "POST jobs/{id}/disable": jobs.disable,
        "DELETE jobs/{id}": jobs.delete,
    },
    "v2beta1": {
        **_IN_BOTH,
        "POST runs/{id}:terminate": _terminate,
        "POST runs/{id}:retry": _retry,
        "POST recurringruns/{id}:enable": jobs.enable,
        "POST recurringruns/{id}:disable": jobs.disable,
        "DELETE recurringruns/{id}": jobs.delete,
    },
}


def _add_route(version: str, route: str, action: _Action) -> None:
    method, path = route.split()

    @(router.post if method == "POST" else router.delete)(f"/apis/{version}/{path}")
    def act(call: Call, id: str) -> Reply:
        action(call, id)
        return {}


for _version, _actions in _ACTIONS.items():
    for _route, _action in _actions.items():
        _add_route(_version, _route, _action)
