"""`cubeyard watch`"""

import asyncio

from myapp.home import open_home
from myapp.settings import load_settings
from myapp.watch.main import watch_runs


def watch() -> None:
    """Run only the process that drives runs."""
    asyncio.run(watch_runs(open_home(load_settings())))
