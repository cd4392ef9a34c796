"""What the runtimes share about GPUs."""

import logging
import os

from cubeyard.serving.formats.found import ModelError
from cubeyard.serving.runtimes.interface import LoadOptions

MEMORY_VARIABLE = "CUBEYARD_GPU_MEMORY_BYTES"

log = logging.getLogger(__name__)


def memory_limit() -> int | None:
    """The bytes of its GPU that this process may take."""
    if not (text := os.environ.get(MEMORY_VARIABLE)):
        return None
    if not (text.isascii() and text.isdigit() and int(text)):
        raise ModelError(f"{MEMORY_VARIABLE} is `{text}`. Set it to a number of bytes above 0, or leave it out.")
    return int(text)


def do_without_gpu(options: LoadOptions, reason: str) -> None:
    """Refuses if a GPU was demanded, and otherwise logs the reason, which is a clause."""
    if options.device == "gpu":
        raise ModelError(f"The model must run on a GPU, but {reason}. Mend that, or choose the device `auto` or `cpu`.")
    log.info("The model runs on the CPU, because %s.", reason)


def in_one_line(error: BaseException | str, most: int = 500) -> str:
    """A framework's complaint, fit to end a sentence."""
    text = " ".join(str(error).split()).rstrip(".") or type(error).__name__
    return text if len(text) <= most else text[:most] + "…"
