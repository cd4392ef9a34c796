from myapp.rest import Router
from myapp.tuning.api import importing, studies, trials

router = Router("Studies")
router.endpoints += [each for part in (studies, trials, importing) for each in part.router.endpoints]
