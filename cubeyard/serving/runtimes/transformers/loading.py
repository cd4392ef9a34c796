"""Loads a model as the evaluation template does, so that what is served is what was measured."""

import io
import logging
import os
from contextlib import redirect_stdout
from pathlib import Path

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # both are read on import
os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")

import torch

from cubeyard.jobs.errors import JobError
from cubeyard.jobs.language.loading import load_config, load_model, load_tokenizer
from cubeyard.jobs.language.settings import Job
from cubeyard.jobs.language.sources import find_model
from cubeyard.serving.formats.found import ModelError
from cubeyard.serving.runtimes.interface import LoadOptions
from cubeyard.serving.runtimes.torch.placing import prepare_device
from cubeyard.serving.runtimes.transformers.generating import LanguageModel

# What a task is told, and what that is for a server.
_REWORDED = {
    "The input model": "The model",
    "set `trust_code` if you trust it": "the model server runs none, so use a plain service for it",
}

log = logging.getLogger(__name__)


def load(path: Path, options: LoadOptions) -> LanguageModel:
    device = prepare_device(options)
    precision = "bfloat16" if device.type == "cuda" and torch.cuda.is_bf16_supported(False) else "float32"
    torch.backends.cuda.enable_cudnn_sdp(False)  # it plans for each length anew, and each token makes a new one
    job = Job(
        method="evaluate",
        model="",
        model_folder=str(path.resolve()),
        revision="",
        trust_code=False,
        allow_pickle=True,  # Transformers takes only tensors from such a file
        data="",
        max_length=0,
        micro_batch_size=0,
        precision=precision,
        packages=(),
        loss_to="",
    )
    try:
        with redirect_stdout(_Log()):
            sources = find_model(job)
        config, tokenizer = load_config(job, sources[0]), load_tokenizer(job, sources)
        model = load_model(job, sources, config, precision).requires_grad_(False).eval().to(device)
        return LanguageModel(model, tokenizer)
    except JobError as error:
        message = str(error)
        for old, new in _REWORDED.items():
            message = message.replace(old, new)
        raise ModelError(message) from None
    except torch.OutOfMemoryError:
        raise ModelError(f"The model does not fit into the GPU's memory in {precision}. Ask for more of it.") from None


class _Log(io.StringIO):
    """Takes a task's lines on fetching an adapter's base."""

    def write(self, text: str) -> int:
        if (line := text.removeprefix("::event:: ").strip()) and "came as an input" not in line:
            log.info("%s", line)
        return len(text)
