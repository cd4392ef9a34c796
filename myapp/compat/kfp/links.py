"""The links that clients print, such as `HOST/#/runs/details/ID`. Only a browser sees what follows the `#`."""

from typing import Literal
from urllib.parse import urlencode

from starlette.responses import RedirectResponse

from myapp.compat.kfp import runs
from myapp.compat.kfp.dialect import KFP
from myapp.compat.kfp.experiments import EXPERIMENTS
from myapp.compat.kfp.pipelines import PIPELINES
from myapp.rest import Call, Router

router = Router("Kubeflow", KFP)


@router.get("/links/{kind}/{id}")
def follow_link(call: Call, kind: Literal["runs", "experiments", "pipelines"], id: str) -> RedirectResponse:
    """The studio, which does see the fragment, comes here for the page's address."""
    if kind == "runs":
        found = runs.require(call, id)
        page = f"runs/{found.Run.uid}"
    elif kind == "experiments":
        found = EXPERIMENTS.require(call.session, call.actor, id)
        page = f"runs?{urlencode({'experiment': found.Experiment.name})}"
    else:
        found = PIPELINES.require(call.session, call.actor, id)
        page = f"pipelines/{found.id}"
    return RedirectResponse(f"/projects/{found.project}/{page}", 302)
