from datetime import datetime

from myapp.background import background_task
from myapp.home import Installation
from myapp.images.builds import BUILD
from myapp.images.crew import Crew

_crew = Crew()


@background_task(BUILD)
def build(installation: Installation) -> datetime | None:
    return _crew.dispatch(installation)
