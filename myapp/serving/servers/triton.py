"""NVIDIA's Triton: a repository of one model, with a config.pbtxt written from its signature."""

import posixpath
import re

from cubeyard.dsl.names import ACCELERATOR_MEMORY
from cubeyard.serving.signatures import TensorSpec
from myapp.serving.registry.models import ModelVersion
from myapp.serving.servers import common
from myapp.serving.servers.own import ANY_BODY_BYTES
from myapp.serving.servers.plans import ServerPlan, Setting
from myapp.serving.servers.text_format import Constant, as_text
from myapp.serving.specs import ReplicaSpec

IMAGE = "nvcr.io/nvidia/tritonserver:26.07-py3"
_CONFIG = "config.pbtxt"
_BACKENDS = {"onnx": "onnxruntime", "torchscript": "pytorch"}
_STEERING_APIS = "shared-memory,model-repository,trace,logging"


def check(name: str, spec: ReplicaSpec, version: ModelVersion) -> None:
    common.require_simple_name("Triton", name)
    if _is_laid_out(version):
        return
    common.require_framework("Triton", version, ("onnx", "torchscript"))
    if version.framework == "torchscript" and not _is_fully_known(version) and not _has_config(version):
        common.refuse(
            "model",
            f"Triton needs the type and shape of each tensor, which the TorchScript of {version.reference} does not "
            "tell. Register it with a `signature` in cubeyard-model.json, or with a config.pbtxt.",
        )


def plan(setting: Setting, version: ModelVersion) -> ServerPlan:
    spec, name = setting.spec, setting.name
    generated = {} if _has_config(version) else {f"{name}/{_CONFIG}": as_text(_config(setting, version))}
    if _is_laid_out(version):
        layout = common.layout_of(version, target=name)
    else:
        layout = common.layout_of(version, source=posixpath.dirname(version.entry), target=f"{name}/{version.number}")
        if not generated:
            layout = {path: source for path, source in layout.items() if source != _CONFIG} | {
                f"{name}/{_CONFIG}": _CONFIG
            }
    flags = [
        f"--model-repository={setting.folder}",
        f"--http-address={setting.host}",
        f"--http-port={setting.port}",
        f"--http-max-input-size={ANY_BODY_BYTES}",
        # The gateway passes every path on, and a service's key is not meant to steer its server.
        f"--http-restricted-api={_STEERING_APIS}:x-cubeyard-steering={version.uid}",
        "--allow-grpc=false",
        "--allow-metrics=false",
        f"--exit-timeout-secs={spec.drain_seconds}",
        *(["--disable-auto-complete-config"] if generated and _is_fully_known(version) else []),
    ]
    return ServerPlan(
        image=spec.image or IMAGE,
        command=[],  # the image's entry point sets CUDA up for older drivers
        arguments=["tritonserver", *flags, *spec.arguments],
        environment=spec.environment,
        port=setting.port,
        ready_path=f"/v2/models/{name}/ready",
        metadata_path=f"/v2/models/{name}",
        layout=layout,
        generated=generated,
    )


def _config(setting: Setting, version: ModelVersion) -> dict[str, object]:
    spec = setting.spec
    batches, on_gpu = spec.batching.max_size > 1 and common.has_rows(version), bool(common.gpus_of(spec))
    config: dict[str, object] = {
        "name": setting.name,
        "backend": _BACKENDS[version.framework],
        "default_model_filename": posixpath.basename(version.entry),
        "max_batch_size": spec.batching.max_size if batches else 0,
        "instance_group": {"kind": Constant("KIND_GPU" if on_gpu else "KIND_CPU"), "count": 1},
    }
    if version.signature and _is_fully_known(version):
        config["input"] = [_tensor(each, batches=batches) for each in version.signature["inputs"]]
        config["output"] = [_tensor(each, batches=batches) for each in version.signature["outputs"]]
    if batches:
        config["dynamic_batching"] = {"max_queue_delay_microseconds": round(spec.batching.max_wait_ms * 1000)}
    if on_gpu and version.framework == "onnx":
        cached = {"trt_engine_cache_enable": "1", "trt_engine_cache_path": setting.cache}
        accelerator = {
            "name": "tensorrt",
            "parameters": [{"key": key, "value": value} for key, value in cached.items()],
        }
        config["optimization"] = {"execution_accelerators": {"gpu_execution_accelerator": accelerator}}
        if limit := int(common.amount_of(spec, ACCELERATOR_MEMORY)):
            config["parameters"] = {"key": "gpu_mem_limit", "value": {"string_value": str(limit)}}
    return config


def _tensor(tensor: TensorSpec, *, batches: bool) -> dict[str, object]:
    """Triton leaves out the dimension of the rows, and has no tensors without another."""
    datatype = "STRING" if tensor["datatype"] == "BYTES" else tensor["datatype"]
    dims = tensor["shape"][1:] if batches else tensor["shape"]
    shape: dict[str, object] = {"dims": dims} if dims else {"dims": [1], "reshape": {}}
    return {"name": tensor["name"], "data_type": Constant(f"TYPE_{datatype}"), **shape}


def _is_fully_known(version: ModelVersion) -> bool:
    return version.signature is not None and all("shape" in each for each in common.tensors_of(version))


def _has_config(version: ModelVersion) -> bool:
    return any(file["path"] == _CONFIG for file in version.files)


def _is_laid_out(version: ModelVersion) -> bool:
    """As a model of Triton's repositories is, for any of its backends."""
    return _has_config(version) and any(re.match("[0-9]+/", file["path"]) for file in version.files)
