"""The start of each heavy task. What can be found wrong without a model is found here."""

import os
import sys
from dataclasses import fields
from pathlib import Path
from typing import Any, NoReturn

from cubeyard.jobs.errors import JobError
from cubeyard.jobs.language.interpreter import command_for
from cubeyard.jobs.language.lines import DataFile
from cubeyard.jobs.language.settings import Job, Lora, Shape, Training
from cubeyard.jobs.language.sources import check_named
from cubeyard.jobs.language.telling import tell
from cubeyard.jobs.scripts import requirements_in, task_python

_LEARNING_RATES = {"scratch": 1e-3, "full": 5e-5, "lora": 2e-4}


def train(**flags: Any) -> NoReturn:
    shape = Shape(**_take(flags, Shape))
    follows_model = flags["model"].strip() or flags["model_folder"]
    if not follows_model and shape.width % (2 * shape.heads):  # rotary positions turn pairs of a head's dimensions
        raise JobError(
            f"With {shape.heads} heads the width must be a multiple of {2 * shape.heads}, not {shape.width}."
        )
    _start("scratch", flags, training=_training("scratch", flags), shape=None if follows_model else shape)


def fine_tune(method: str, **flags: Any) -> NoReturn:
    lora = Lora(**_take(flags, Lora, "lora_"))
    _start(method, flags, training=_training(method, flags), lora=lora if method == "lora" else None)


def evaluate(**flags: Any) -> NoReturn:
    _start("evaluate", flags)


def _training(method: str, flags: dict[str, Any]) -> Training:
    flags["learning_rate"] = flags["learning_rate"] or _LEARNING_RATES[method]
    return Training(**_take(flags, Training))


def _take(flags: dict[str, Any], kind: type, prefix: str = "") -> dict[str, Any]:
    return {each.name: _plain(flags.pop(prefix + each.name)) for each in fields(kind)}


def _plain(value: object) -> Any:
    return str(value) if isinstance(value, Path) else value.strip() if isinstance(value, str) else value


def _start(method: str, flags: dict[str, Any], **parts: Any) -> NoReturn:
    flags["packages"] = requirements_in(flags["packages"])
    job = Job(method, **{name: _plain(value) for name, value in flags.items()}, **parts)
    if not job.shape:
        check_named(job)
    tell(DataFile(job.data, job.data_name).check())
    if job.training and job.training.validation:
        tell(DataFile(job.training.validation, "validation data").check())
    sys.stdout.flush()
    command = command_for(task_python(), "launching", job.dump())
    os.execvp(command[0], command)
