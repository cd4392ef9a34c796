"""The routes of datasets and uploads. Viewers read, and developers change."""

from myapp.data.datasets.api import datasets, files, uploads, versions
from myapp.rest import Router

router = Router("Datasets")
for part in (datasets, versions, files, uploads):
    router.endpoints += part.router.endpoints
