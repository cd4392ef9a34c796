"""The routes of what runs produce. Viewers of a project may use them all."""

from myapp.rest import Router
from myapp.results.api import artifacts, comparison, manifests, reports

router = Router("Results")
router.endpoints += [each for part in (reports, artifacts, manifests, comparison) for each in part.router.endpoints]
