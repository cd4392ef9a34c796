"""Starts the tuner, the only process that loads Optuna."""

from myapp.background_process import BackgroundProcess
from myapp.tuning.topics import TEND

_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # its matrices are small, and trials need the cores


class TunerProcess(BackgroundProcess):
    """The tuner leaves when no study needs it, and the moment that this process has gone."""

    def __init__(self, only: int | None = None) -> None:
        super().__init__("myapp.tuning.tuner", TEND, only, _ONE_THREAD)
