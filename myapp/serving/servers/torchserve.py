"""TorchServe: an unpacked model archive with a manifest and our handler, and its config.properties."""

import json
import math
from functools import cache
from importlib.resources import files

from myapp.serving.registry.models import ModelVersion
from myapp.serving.servers import common
from myapp.serving.servers.own import ANY_BODY_BYTES
from myapp.serving.servers.plans import ServerPlan, Setting
from myapp.serving.specs import ReplicaSpec

IMAGE = "pytorch/torchserve:0.12.0"
_FOLDER = "store/model"
_ANY_SECONDS = 3600  # the gateway has the service's time limit
_QUEUED_REQUESTS = 1024


def check(name: str, spec: ReplicaSpec, version: ModelVersion) -> None:
    common.require_simple_name("TorchServe", name)
    common.require_framework("TorchServe", version, ("torchscript", "torch-export"))
    if version.framework == "torch-export" and not spec.image:
        common.refuse(
            "image",
            "An exported program needs the torch that saved it, and TorchServe's last image has torch 2.4. "
            "Give an image with both, or use the server `cubeyard`.",
        )


def plan(setting: Setting, version: ModelVersion) -> ServerPlan:
    spec, on_gpu = setting.spec, bool(common.gpus_of(setting.spec))
    file = "model.pt2" if version.framework == "torch-export" else "model.pt"
    model = {"modelName": setting.name, "modelVersion": str(version.number), "serializedFile": file}
    manifest = {"runtime": "python", "model": {**model, "handler": "handler.py", "configFile": "model-config.yaml"}}
    joins = spec.batching.max_size > 1 and common.has_rows(version)
    config = {
        "minWorkers": 1,
        "maxWorkers": 1,
        "batchSize": spec.batching.max_size if joins else 1,
        "maxBatchDelay": max(1, math.ceil(spec.batching.max_wait_ms)),  # it takes 0 for its default of 100
        "responseTimeout": _ANY_SECONDS,
        "startupTimeout": spec.ready_seconds,
        "handler": {"signature": version.signature, "device": "cuda" if on_gpu else "cpu"},
    }
    properties = {
        "inference_address": f"http://{setting.host}:{setting.port}",
        "model_store": f"{setting.folder}/store",
        "load_models": f"{setting.folder}/{_FOLDER}",  # a bare name is first looked for in the working folder
        "job_queue_size": _QUEUED_REQUESTS,
        "max_request_size": ANY_BODY_BYTES,
        "max_response_size": ANY_BODY_BYTES,
        "enable_metrics_api": "false",
        "disable_system_metrics": "true",
        "enable_envvars_config": "true",
    }
    flags = ["--start", "--foreground", "--no-config-snapshots", "--disable-token-auth"]
    return ServerPlan(
        image=spec.image or f"{IMAGE}-{'gpu' if on_gpu else 'cpu'}",
        command=["torchserve"],
        arguments=[*flags, f"--ts-config={setting.folder}/config.properties", *spec.arguments],
        environment={
            "TEMP": setting.cache,
            "LOG_LOCATION": setting.cache,
            "METRICS_LOCATION": setting.cache,
            **spec.environment,
        },
        port=setting.port,
        ready_path=f"/predictions/{setting.name}",  # /ping is healthy for five minutes after a model has failed to load
        metadata_path=f"/predictions/{setting.name}",
        layout={f"{_FOLDER}/{file}": version.entry},
        generated={
            "config.properties": "".join(f"{name}={value}\n" for name, value in properties.items()),
            f"{_FOLDER}/MAR-INF/MANIFEST.json": json.dumps(manifest, indent=2),
            f"{_FOLDER}/model-config.yaml": json.dumps(config, indent=2, ensure_ascii=False),
            f"{_FOLDER}/handler.py": _handler(),
        },
    )


@cache
def _handler() -> str:
    return files(__package__).joinpath("runtime/torchserve_handler.py").read_text()
