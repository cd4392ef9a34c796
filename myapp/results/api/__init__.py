"""The routes of what runs produce. Viewers of a project may use them all."""

from myapp.rest import Router
from myapp.results.api import artifacts, comparison, manifests, reports, series

router = Router("Results")
for part in (reports, series, artifacts, manifests, comparison):
    router.endpoints += part.router.endpoints
