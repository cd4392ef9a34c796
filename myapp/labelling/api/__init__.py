"""The routes of labelling. Viewers read, and developers label, review and change."""

from myapp.labelling.api import exchanging, items, projects
from myapp.rest import Router

router = Router("Labelling")
for part in (projects, items, exchanging):
    router.endpoints += part.router.endpoints
