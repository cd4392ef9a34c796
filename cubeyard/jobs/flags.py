"""The command line. Saved pipelines pin templates that use these flags, so none may go or change its meaning.

An empty value means the default, as a pipeline's parameter or another task's value may be empty. For the same reason
the ranges that the form enforces are checked again here.
"""

import argparse
import json
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from cubeyard.jobs.errors import JobError, quoted

_REQUIRED = object()


class Flag(NamedTuple):
    read: Callable[[str], object]
    """Raises ValueError with what the value must be."""
    default: object = _REQUIRED


class Program(NamedTuple):
    module: str
    function: str
    flags: dict[str, Flag]


def _number(low: float, high: float, *, whole: bool = False) -> Callable[[str], float]:
    def read(text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not low <= value <= high or (whole and not value.is_integer()):
            raise ValueError(f"a {'whole ' if whole else ''}number from {low} to {high}")
        return int(value) if whole else value

    return read


def _choice(*choices: str) -> Callable[[str], str]:
    def read(text: str) -> str:
        if text not in choices:
            raise ValueError(f"one of {', '.join(choices)}")
        return text

    return read


def _boolean(text: str) -> bool:
    return _choice("true", "false")(text) == "true"


def _list(text: str) -> list[str]:
    """Text that is no JSON list, such as a loop's item or another task's value, is the only item."""
    try:
        items = json.loads(text, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        items = None
    if not isinstance(items, list):
        return [text]
    if not all(isinstance(item, str) for item in items):
        raise ValueError('a JSON list of strings, such as ["a", "b"]')
    return items


def _mapping(text: str) -> dict[str, object]:
    try:
        mapping = json.loads(text)
    except (ValueError, RecursionError):
        mapping = None
    if not isinstance(mapping, dict):
        raise ValueError('a JSON object, such as {"max_depth": 5}')
    return mapping


_PATH, _TEXT, _LIST = Flag(Path), Flag(str, ""), Flag(_list, ())
_SEED = Flag(_number(0, 2**32 - 1, whole=True), 42)
_ENCODING = Flag(str, "auto")
_TABLE = {"data": _PATH, "encoding": _ENCODING, "decimal": Flag(_choice("auto", "point", "comma"), "auto")}
_TRAINING = _TABLE | {
    "target": Flag(str),
    "task": Flag(_choice("auto", "classification", "regression"), "auto"),
    "features": _LIST,
    "ignore": _LIST,
    "categorical": _LIST,
    "parameters": Flag(_mapping, {}),
    "seed": _SEED,
    "model_to": _PATH,
}
_LANGUAGE_MODEL = {
    "model": _TEXT,
    "model_folder": _TEXT,
    "revision": _TEXT,
    "trust_code": Flag(_boolean, False),
    "data": Flag(str),
    "max_length": Flag(_number(8, 1_048_576, whole=True), 1024),
    "micro_batch_size": Flag(_number(1, 4096, whole=True), 4),
    "precision": Flag(_choice("auto", "float32", "bfloat16", "float16"), "auto"),
    "packages": _LIST,
    "loss_to": _PATH,
}
_LANGUAGE_TRAINING = _LANGUAGE_MODEL | {
    "validation": _TEXT,
    "epochs": Flag(_number(0.001, 10_000), 1),
    "steps": Flag(_number(1, 100_000_000, whole=True), 0),
    "batch_size": Flag(_number(1, 65_536, whole=True), 16),
    "learning_rate": Flag(_number(1e-9, 1), 0.0),
    "schedule": Flag(_choice("cosine", "linear", "constant"), "cosine"),
    "warmup": Flag(_number(0, 1), 0.05),
    "weight_decay": Flag(_number(0, 1), 0.01),
    "seed": _SEED,
    "recompute": Flag(_boolean, False),
    "checkpoints": _TEXT,
    "checkpoint_steps": Flag(_number(1, 100_000_000, whole=True), 100),
    "model_to": _PATH,
}
_PICKLES = {"allow_pickle": Flag(_boolean, False)}

PROGRAMS = {
    "shell": Program("scripts", "run_shell", {"script": _PATH, "arguments": _LIST}),
    "python": Program("scripts", "run_python", {"script": _PATH, "arguments": _LIST, "packages": _LIST}),
    "run-notebook": Program(
        "notebooks",
        "run_notebook",
        {
            "path": _TEXT,
            "input": _TEXT,
            "parameters": Flag(Path, None),
            "argument": Flag(Path, None),
            "argument_name": _TEXT,
            "packages": _LIST,
            "notebook_to": _PATH,
        },
    ),
    "download": Program(
        "downloading", "download", {"url": _TEXT, "path": _TEXT, "sample": _TEXT, "sha256": _TEXT, "data_to": _PATH}
    ),
    "split-data": Program(
        "splitting",
        "split",
        {
            "data": _PATH,
            "encoding": _ENCODING,
            "test_size": Flag(_number(0.01, 0.99), 0.25),
            "stratify": _TEXT,
            "seed": _SEED,
            "train_to": _PATH,
            "test_to": _PATH,
        },
    ),
    "train-sklearn": Program("training", "train_sklearn", _TRAINING | {"algorithm": Flag(str, "random-forest")}),
    "train-xgboost": Program(
        "training",
        "train_xgboost",
        _TRAINING
        | {
            "rounds": Flag(_number(1, 100_000, whole=True), 100),
            "max_depth": Flag(_number(1, 64, whole=True), 6),
            "learning_rate": Flag(_number(0.0001, 1), 0.1),
        },
    ),
    "evaluate": Program(
        "evaluating",
        "evaluate",
        _TABLE
        | {
            "model": _PATH,
            "metric": Flag(str, "auto"),
            "positive_class": _TEXT,
            "score_to": _PATH,
            "metrics_to": _PATH,
            "visualizations_to": _PATH,
        },
    ),
    "batch-predict": Program(
        "predicting",
        "predict",
        _TABLE
        | {
            "model": _PATH,
            "column": Flag(str, "prediction"),
            "probabilities": Flag(_boolean, False),
            "chunk_rows": Flag(_number(1, 1_000_000, whole=True), 10_000),
            "predictions_to": _PATH,
        },
    ),
    "prepare-text-data": Program(
        "language.preparing",
        "prepare",
        {
            "path": _TEXT,
            "data": _TEXT,
            "test_size": Flag(_number(0, 0.99), 0.1),
            "seed": _SEED,
            "train_to": _PATH,
            "test_to": _PATH,
        },
    ),
    "train-language-model": Program(
        "language.programs",
        "train",
        _LANGUAGE_TRAINING
        | {
            "layers": Flag(_number(1, 128, whole=True), 4),
            "width": Flag(_number(16, 16_384, whole=True), 256),
            "heads": Flag(_number(1, 128, whole=True), 4),
            "vocabulary": Flag(_number(260, 262_144, whole=True), 8192),
        },
    ),
    "fine-tune-language-model": Program(
        "language.programs",
        "fine_tune",
        _LANGUAGE_TRAINING
        | _PICKLES
        | {
            "method": Flag(_choice("lora", "full"), "lora"),
            "lora_rank": Flag(_number(1, 1024, whole=True), 16),
            "lora_alpha": Flag(_number(1, 4096, whole=True), 32),
            "lora_dropout": Flag(_number(0, 0.9), 0.0),
            "lora_modules": _LIST,
            "lora_output": Flag(_choice("merged", "adapter"), "merged"),
        },
    ),
    "evaluate-language-model": Program(
        "language.programs", "evaluate", _LANGUAGE_MODEL | _PICKLES | {"perplexity_to": _PATH}
    ),
}


def parse_flags(arguments: Sequence[str] | None) -> tuple[Program, dict[str, object]]:
    """Also makes the folders of the outputs, which an image lacks."""
    parser = argparse.ArgumentParser(prog="cubeyard-job", description="Runs the program of a built-in job template.")
    choices = parser.add_subparsers(dest="program", required=True)
    for name, each in PROGRAMS.items():
        command = choices.add_parser(name, allow_abbrev=False)
        for key in each.flags:
            command.add_argument(f"--{key.replace('_', '-')}", default="")
    given = vars(parser.parse_args(arguments))
    program = PROGRAMS[given["program"]]
    values = {key: _value(key, flag, given[key]) for key, flag in program.flags.items()}
    for key, value in values.items():
        if key.endswith("_to") and isinstance(value, Path):
            value.parent.mkdir(parents=True, exist_ok=True)
    return program, values


def _value(key: str, flag: Flag, text: str) -> object:
    if not text:
        if flag.default is _REQUIRED:
            raise JobError(f"The argument `{key}` needs a value.")
        return flag.default
    try:
        return flag.read(text)
    except ValueError as error:
        raise JobError(f"The argument `{key}` must be {error}, not {quoted(text)}.") from None
