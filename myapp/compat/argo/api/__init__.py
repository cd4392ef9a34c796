"""Argo Server's routes. `project` is what its clients call the namespace."""

from myapp.compat.argo.api import about, archive, artifacts, crons, steering, streams, templates, workflows
from myapp.compat.argo.dialect import ARGO
from myapp.rest import Router

router = Router("Argo", ARGO)
router.endpoints += [
    endpoint
    for part in (workflows, steering, streams, artifacts, archive, templates, crons, about)
    for endpoint in part.router.endpoints
]
