"""The routes of workspaces and of the object storage."""

from myapp.rest import Router
from myapp.workspaces.api import private, shared, storage

router = Router("Files")
router.endpoints = [endpoint for part in (private, shared, storage) for endpoint in part.router.endpoints]
