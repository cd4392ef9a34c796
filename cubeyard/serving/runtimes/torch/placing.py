"""Where torch computes."""

import logging
import os
import signal
from typing import Any

import torch

from cubeyard.serving.runtimes.devices import do_without_gpu, in_one_line, memory_limit
from cubeyard.serving.runtimes.interface import LoadOptions

log = logging.getLogger(__name__)


def prepare_device(options: LoadOptions) -> Any:
    if options.threads:
        torch.set_num_threads(options.threads)
    if options.device == "cpu":
        return torch.device("cpu")
    if reason := _against_gpu():
        do_without_gpu(options, reason)
        return torch.device("cpu")
    if limit := memory_limit():
        torch.cuda.set_per_process_memory_fraction(min(1.0, limit / torch.cuda.get_device_properties(0).total_memory))
    return torch.device("cuda:0")


def leave_if_spoiled(device: Any) -> None:
    """After a kernel's failed assertion, as on an index out of range, CUDA refuses all further work of the process."""
    if device.type != "cuda":
        return
    try:
        torch.cuda.synchronize(device)
    except RuntimeError as error:
        log.error("The GPU takes no more work from this process, so it stops: %s.", in_one_line(error))
        os.kill(os.getpid(), signal.SIGTERM)


def _against_gpu() -> str | None:
    if not torch.backends.cuda.is_built():
        return f"torch {torch.__version__} was built without CUDA"
    if not torch.cuda.is_available():
        return "torch finds no GPU with a driver that suits it"
    try:
        torch.ones(1, device="cuda:0").add(1).item()
    except RuntimeError as error:
        return f"torch cannot compute on the GPU: {in_one_line(error)}"
    return None
