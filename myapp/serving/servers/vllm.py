"""vLLM, for a whole language model or a LoRA adapter on its base."""

import json
import re

from cubeyard.serving.formats.found import Adapter
from myapp.serving.registry.models import ModelVersion
from myapp.serving.servers import common
from myapp.serving.servers.plans import ServerPlan, Setting
from myapp.serving.specs import ReplicaSpec

IMAGE = "vllm/vllm-openai:v0.36.0"
_RANKS = (8, 16, 32, 64, 128, 256, 320, 512)
"""What --max-lora-rank may be."""
_ON_A_HUB = re.compile(r"\w[-\w.]*(/\w[-\w.]*)?", re.ASCII)


def check(name: str, spec: ReplicaSpec, version: ModelVersion) -> None:
    common.require_framework("vLLM", version, ("transformers",))
    if not spec.image and not common.gpus_of(spec):
        common.refuse(
            "resources", "vLLM's image needs a GPU. Add nvidia.com/gpu=1, or give an image built for the CPU."
        )
    if (adapter := version.adapter) is None:
        return
    merge = "Register the model with the adapter merged into it."
    if not _ON_A_HUB.fullmatch(adapter["base"] or ""):
        common.refuse("model", f"{version.reference} is an adapter whose base has no name on a model hub. {merge}")
    if not 0 < (adapter["rank"] or 0) <= _RANKS[-1]:
        common.refuse("model", f"{version.reference} is no LoRA adapter with a rank of at most {_RANKS[-1]}. {merge}")


def plan(setting: Setting, version: ModelVersion) -> ServerPlan:
    spec, path = setting.spec, common.entry_path(setting.folder, version)
    flags = (
        _adapted(setting.name, path, version.adapter)
        if version.adapter
        else [path, f"--served-model-name={setting.name}"]
    )
    flags += [f"--host={setting.host}", f"--port={setting.port}", f"--max-num-seqs={spec.batching.max_size}"]
    if (gpus := int(common.gpus_of(spec))) > 1:
        flags.append(f"--tensor-parallel-size={gpus}")
    if not spec.image:  # an older release would not start with it
        flags.append(f"--shutdown-timeout={spec.drain_seconds}")
    own = {"HF_HOME": f"{setting.cache}/hub", "VLLM_CACHE_ROOT": f"{setting.cache}/vllm", "VLLM_NO_USAGE_STATS": "1"}
    return ServerPlan(
        image=spec.image or IMAGE,
        command=["vllm", "serve"],
        arguments=[*flags, *spec.arguments],
        environment={**own, **spec.environment},
        port=setting.port,
        ready_path="/health",
        layout=common.layout_of(version),
    )


def _adapted(name: str, path: str, adapter: Adapter) -> list[str]:
    return [
        str(adapter["base"]),
        *([f"--revision={adapter['revision']}"] if adapter["revision"] else []),
        f"--served-model-name={name}-base",
        "--enable-lora",
        f"--max-lora-rank={next(rank for rank in _RANKS if rank >= (adapter['rank'] or 0))}",
        "--lora-modules",
        json.dumps({"name": name, "path": path}),
    ]
