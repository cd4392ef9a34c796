"""Cubeyard's own model server."""

import math
from urllib.parse import quote

from cubeyard.dsl.names import ACCELERATOR_MEMORY
from myapp.serving.registry.models import ModelVersion
from myapp.serving.servers.common import RUNTIME_IMAGE, amount_of, layout_of, refuse
from myapp.serving.servers.plans import ServerPlan, Setting
from myapp.serving.specs import ReplicaSpec

ANY_BODY_BYTES = 2**30
"""The gateway has the service's limit, which changes without a rollout."""


def check(name: str, spec: ReplicaSpec, version: ModelVersion) -> None:
    if version.framework == "other":
        said = (f"{version.reference} cannot be served.", *version.remarks)
        refuse("model", f"{' '.join(said)} A plain service can use it with your own command.")
    if version.adapter and (base := version.adapter["base"] or "").startswith("/workspaces/"):
        refuse(
            "model",
            f"{version.reference} is an adapter of {base}, and the model server sees no workspace. "
            "Register the model with the adapter merged into it.",
        )


def plan(setting: Setting, version: ModelVersion) -> ServerPlan:
    spec = setting.spec
    flags = [
        ("name", setting.name),
        ("host", setting.host),
        ("port", setting.port),
        ("device", spec.device),
        ("max-batch-size", spec.batching.max_size),
        ("max-wait-ms", spec.batching.max_wait_ms),
        ("max-body-bytes", ANY_BODY_BYTES),
        ("cache", setting.cache),
        ("model-version", version.number),
        ("drain-seconds", spec.drain_seconds),
        *([("threads", cores)] if (cores := math.ceil(amount_of(spec, "cpu"))) else []),
        *(("package", each) for each in spec.packages),
    ]
    gpu_bytes = int(amount_of(spec, ACCELERATOR_MEMORY))
    return ServerPlan(
        image=spec.image or RUNTIME_IMAGE,
        command=["python", "-m", "cubeyard.serving"],
        arguments=[
            setting.folder,
            *(f"--{flag}={value}" for flag, value in flags),
            "--install-missing",
            *spec.arguments,
        ],
        environment={**({"CUBEYARD_GPU_MEMORY_BYTES": str(gpu_bytes)} if gpu_bytes else {}), **spec.environment},
        port=setting.port,
        ready_path="/v2/health/ready",
        metadata_path=f"/v2/models/{quote(setting.name, safe='')}",
        layout=layout_of(version),
    )
