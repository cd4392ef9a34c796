"""The output: a folder as Transformers saves it, with a description of where it came from."""

import hashlib
import json
import math
import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from cubeyard.jobs.errors import in_bytes
from cubeyard.jobs.language.settings import Job, Training
from cubeyard.jobs.language.sources import Source, needed_files
from cubeyard.jobs.language.telling import tell
from cubeyard.jobs.language.tokenizing import Rows

DESCRIPTION = "cubeyard-model.json"
_SHAPING = ("batch_size", "learning_rate", "schedule", "warmup", "weight_decay", "seed")


def identity_of(job: Job, training: Training, sources: Sequence[Source], data: Rows) -> dict[str, Any]:
    """All that makes a training the one it is, but for its length. It is as JSON would give it back."""
    lora = {f"lora_{name}": value for name, value in (asdict(job.lora) if job.lora else {}).items() if name != "output"}
    return {
        "method": job.method,
        "model": [each.commit or _digest(Path(each.folder), job) for each in sources],
        "data": data.digest,
        "max_length": job.max_length,
        **{name: getattr(training, name) for name in _SHAPING},
        **(asdict(job.shape) if job.shape else {}),
        **lora,
    }


def save_model(model: Any, tokenizer: Any, job: Job, sources: Sequence[Source], folder: Path) -> None:
    if job.lora and job.lora.output == "adapter":
        model.save_pretrained(folder, save_embedding_layers=False)
        # PEFT names the folder that the base was read from, which is a place in one project's cache.
        file = folder / "adapter_config.json"
        base = {"base_model_name_or_path": sources[0].name, "revision": sources[0].commit}
        file.write_text(json.dumps(json.loads(file.read_bytes()) | base, indent=2))
        (folder / "README.md").unlink(missing_ok=True)  # an empty form
    else:
        (model.merge_and_unload() if job.lora else model).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    for weights in folder.glob("*.safetensors"):  # the library closes them to other users, such as Argo's executor
        shutil.copymode(folder / "tokenizer_config.json", weights)


def describe(
    folder: Path, job: Job, sources: Sequence[Source], facts: Mapping[str, Any], metrics: Mapping[str, float]
) -> None:
    is_adapter = job.lora is not None and job.lora.output == "adapter"
    description = {
        "format": 1,
        "framework": "transformers",
        "task": "text-generation",
        "kind": "adapter" if is_adapter else "model",
        "base": {"name": sources[-1].name, "revision": sources[-1].commit} if sources else None,
        **facts,
        "metrics": {name: value for name, value in metrics.items() if math.isfinite(value)},
        "libraries": {name: version(name) for name in ("torch", "transformers", *(["peft"] if job.lora else []))},
        "run": os.environ.get("CUBEYARD_RUN_ID"),
    }
    (folder / DESCRIPTION).write_text(json.dumps(description, indent=2) + "\n")
    size = sum(each.stat().st_size for each in folder.iterdir())
    tell(f"Saved the {description['kind']}: {in_bytes(size)}.")


def _digest(folder: Path, job: Job) -> str:
    digest = hashlib.sha256()
    for name in needed_files([each.name for each in folder.iterdir() if each.name != DESCRIPTION], job):
        with (folder / name).open("rb") as file:
            while block := file.read(2**20):
                digest.update(block)
    return digest.hexdigest()
