"""The routes of services. Viewers read, and developers change."""

from myapp.rest import Router
from myapp.serving.services.api import keys, observing, revisions, services

router = Router("Services")
router.endpoints = [each for part in (services, revisions, observing, keys) for each in part.router.endpoints]
