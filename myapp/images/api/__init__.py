from myapp.images.api import builds, catalogue, shells
from myapp.rest import Router

router = Router("Images")
router.endpoints += [each for part in (catalogue, shells, builds) for each in part.router.endpoints]
