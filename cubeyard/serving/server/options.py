"""The command line. It uses argparse, since the Python that runs it may have nothing but a framework."""

import argparse
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from cubeyard.serving.runtimes.interface import Device

TOKEN_VARIABLE = "CUBEYARD_SERVE_TOKEN"


@dataclass(frozen=True)
class Options:
    path: Path
    name: str = "model"
    port: int = 8000
    host: str = "127.0.0.1"
    model_version: str = "1"
    device: "Device" = "auto"
    threads: int | None = None
    max_batch_size: int = 64
    max_wait_ms: float = 0
    max_queue: int = 512
    max_body_bytes: int = 32 * 2**20
    drain_seconds: float = 30
    cache: Path | None = None
    packages: Sequence[str] = ()
    install_missing: bool = False
    token: str = ""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"The model server cannot start: {message}. See `cubeyard serve --help`.\n")


def read_options(arguments: Sequence[str]) -> Options:
    parser = _Parser(
        prog="cubeyard serve",
        description="Serve one model over HTTP: the Open Inference Protocol, TensorFlow Serving's `:predict`, "
        "and OpenAI's routes for a language model.",
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )

    def add(flag: str, metavar: str, kind: Callable[[str], object], meaning: str) -> None:
        default = getattr(Options, flag[2:].replace("-", "_"))
        told = "" if default is None else f" Default: {default}."
        parser.add_argument(flag, metavar=metavar, type=kind, help=meaning + told)

    count = _within(int, 1, 2**40)
    parser.add_argument("path", metavar="MODEL_FILE", type=Path, help="The model's file or folder.")
    add("--name", "NAME", _path_segment, "What requests call the model.")
    add("--port", "N", _within(int, 0, 65_535), "0 takes a free one.")
    add("--host", "H", str, "The address to listen on.")
    add("--model-version", "V", _path_segment, "The version in the protocols' paths and answers.")
    parser.add_argument("--device", choices=["auto", "cpu", "gpu"], help="`gpu` refuses to start without one.")
    add("--threads", "N", _within(int, 1, 4096), "For one computation. Without it, the framework chooses.")
    add("--max-batch-size", "N", count, "The most rows that are joined. 1 turns batching off.")
    add("--max-wait-ms", "X", _within(float, 0, 60_000), "How long a request waits for others to join it.")
    add("--max-queue", "N", count, "The most requests that wait. Further ones get 429.")
    add("--max-body-bytes", "N", count, "A larger request gets 413.")
    add("--drain-seconds", "S", _within(float, 0, 86_400), "How long requests may take to finish after SIGTERM.")
    add("--cache", "DIR", Path, "Keeps compiled engines and installed packages between starts.")
    parser.add_argument("--package", dest="packages", metavar="P", action="append", help="Install it first, by pip.")
    parser.add_argument("--install-missing", action="store_true", help="Install the model's framework if need be.")
    return Options(**vars(parser.parse_args(arguments)), token=os.environ.pop(TOKEN_VARIABLE, ""))


def _within(kind: Callable[[str], float], least: int, most: int) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= (value := kind(text)) <= most:
            raise argparse.ArgumentTypeError(f"{text} is not between {least} and {most}")
        return value

    return number


def _path_segment(text: str) -> str:
    if not text.strip(". ") or "/" in text or not text.isprintable():
        raise argparse.ArgumentTypeError(f"{text!r} cannot be part of an address: use printable text without a slash")
    return text
