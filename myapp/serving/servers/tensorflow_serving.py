"""TensorFlow Serving: a numbered folder for the SavedModel, a model configuration and batching parameters."""

from myapp.serving.registry.models import ModelVersion
from myapp.serving.servers import common
from myapp.serving.servers.plans import ServerPlan, Setting
from myapp.serving.servers.text_format import as_text
from myapp.serving.specs import ReplicaSpec

IMAGE = "tensorflow/serving:2.20.0"
_ANY_MILLISECONDS = 3_600_000  # the gateway has the service's time limit
_QUEUED_BATCHES = 1024  # its default of 10 would refuse requests that the gateway has let through


def check(name: str, spec: ReplicaSpec, version: ModelVersion) -> None:
    common.require_simple_name("TensorFlow Serving", name)
    common.require_framework("TensorFlow Serving", version, ("tensorflow",))


def plan(setting: Setting, version: ModelVersion) -> ServerPlan:
    spec, on_gpu = setting.spec, bool(common.gpus_of(setting.spec))
    model = {"name": setting.name, "base_path": f"{setting.folder}/model", "model_platform": "tensorflow"}
    generated = {"models.config": as_text({"model_config_list": {"config": model}})}
    flags = [
        f"--model_config_file={setting.folder}/models.config",
        f"--rest_api_port={setting.port}",
        f"--rest_api_timeout_in_ms={_ANY_MILLISECONDS}",
        "--port=0",
        f"--grpc_socket_path={setting.cache}/grpc.socket",  # it does not start without some place for gRPC
        "--max_num_load_retries=0",  # or a corrupt model would take five minutes to fail
        "--file_system_poll_wait_seconds=0",
    ]
    if spec.batching.max_size > 1 and common.has_rows(version):
        batching = {
            "max_batch_size": spec.batching.max_size,
            "batch_timeout_micros": round(spec.batching.max_wait_ms * 1000),
            "max_enqueued_batches": _QUEUED_BATCHES,
        }
        generated["batching.config"] = as_text({name: {"value": value} for name, value in batching.items()})
        flags += ["--enable_batching=true", f"--batching_parameters_file={setting.folder}/batching.config"]
    return ServerPlan(
        image=spec.image or IMAGE + ("-gpu" if on_gpu else ""),
        command=["tensorflow_model_server"],
        arguments=[*flags, *spec.arguments],
        environment={**({"TF_FORCE_GPU_ALLOW_GROWTH": "true"} if on_gpu else {}), **spec.environment},
        port=setting.port,
        ready_path=f"/v1/models/{setting.name}",
        layout=common.layout_of(version, source=version.entry, target=f"model/{version.number}"),
        generated=generated,
    )
