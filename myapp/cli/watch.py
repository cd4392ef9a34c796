"""`cubeyard watch`"""

import signal
from contextlib import closing

from myapp.home import open_home
from myapp.settings import load_settings
from myapp.wake import WATCH


def watch() -> None:
    """Run only the process that drives runs."""
    stops = {signal.SIGINT, signal.SIGTERM}
    installation = open_home(load_settings())
    signal.pthread_sigmask(signal.SIG_BLOCK, stops)
    with closing(installation.wake.listen(WATCH)):
        signal.sigwait(stops)
