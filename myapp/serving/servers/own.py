"""Cubeyard's own model server."""

from urllib.parse import quote

from myapp.serving.registry.models import ModelVersion
from myapp.serving.servers.common import RUNTIME_IMAGE, refuse, whole_layout
from myapp.serving.servers.plans import ServerPlan, Setting
from myapp.serving.specs import ReplicaSpec

_ANY_BODY_BYTES = 2**30  # the gateway has the service's limit, which changes without a rollout


def check(name: str, spec: ReplicaSpec, version: ModelVersion) -> None:
    if version.framework == "other":
        why = " ".join(version.remarks)
        refuse(
            "model", f"{version.reference} cannot be served. {why} A plain service can use it with your own command."
        )


def plan(setting: Setting, version: ModelVersion) -> ServerPlan:
    spec = setting.spec
    flags = {
        "name": setting.name,
        "host": setting.host,
        "port": setting.port,
        "device": spec.device,
        "max-batch-size": spec.batching.max_size,
        "max-wait-ms": spec.batching.max_wait_ms,
        "max-body-bytes": _ANY_BODY_BYTES,
        "cache": setting.cache,
        "model-version": version.number,
        "drain-seconds": spec.drain_seconds,
    }
    arguments = [
        f"--{flag}={value}" for flag, value in [*flags.items(), *(("package", each) for each in spec.packages)]
    ]
    return ServerPlan(
        image=spec.image or RUNTIME_IMAGE,
        command=["python", "-m", "cubeyard.serving"],
        arguments=[setting.folder, *arguments, *spec.arguments],
        environment=spec.environment,
        port=setting.port,
        ready_path="/v2/health/ready",
        metadata_path=f"/v2/models/{quote(setting.name, safe='')}",
        layout=whole_layout(version),
    )
