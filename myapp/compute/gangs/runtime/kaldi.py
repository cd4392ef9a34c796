"""The driver runs a recipe, whose `$train_cmd JOB=1:N LOG COMMAND...` spreads the jobs over the workers' agents."""

from __future__ import annotations

import os
import shutil
import sys

from .agent import meet, serve_commands
from .kaldi_jobs import run_jobs
from .place import Place
from .programs import install, new_folder
from .starting import become

# A recipe's path.sh puts its own run.pl and queue.pl first, so there is also a name that Kaldi does not have.
_PROGRAM = "gang.pl"


def launch(place: Place, command: list[str]) -> None:
    if not shutil.which("bash"):
        sys.exit("There is no bash on PATH, which Kaldi's jobs need. Use an image that has it.")
    if place.role == "worker":
        serve_commands(place)
    meet(place.members["worker"], place.token)
    for name in ("train_cmd", "decode_cmd", "mkgraph_cmd"):
        os.environ.setdefault(name, _PROGRAM)
    os.environ.setdefault("cuda_cmd", f"{_PROGRAM} --gpu 1")
    install(new_folder(), dict.fromkeys((_PROGRAM, "run.pl", "queue.pl"), run_jobs))
    become(command)
