"""The routes of the registry. Viewers read, and developers change."""

from myapp.rest import Router
from myapp.serving.registry.api import adding, models, versions

router = Router("Models")
for part in (models, adding, versions):
    router.endpoints += part.router.endpoints
