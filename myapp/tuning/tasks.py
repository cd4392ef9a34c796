from myapp.background import background_task
from myapp.home import Installation
from myapp.tuning.finding import studies_in_need
from myapp.tuning.launching import TunerProcess
from myapp.tuning.topics import TEND

_tuner = TunerProcess()


@background_task(TEND)
def keep_a_tuner(installation: Installation) -> None:
    with installation.database.read() as session:
        is_needed = bool(studies_in_need(session))
    if is_needed:
        _tuner.keep_running(installation)
