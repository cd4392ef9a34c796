"""The routes of pipelines. In each path, `pipeline` is an id and `version` a number."""

from myapp.pipelines.api import pipelines, repeating, running, versions
from myapp.rest import Router

router = Router("Pipelines")
router.endpoints += [each for part in (pipelines, versions, running, repeating) for each in part.router.endpoints]
