from myapp.notebooks.api import notebooks, programs, tensorboards
from myapp.rest import Router

router = Router("Notebooks")
router.endpoints = [*notebooks.router.endpoints, *programs.router.endpoints, *tensorboards.router.endpoints]
