"""Chooses TensorRT, else CUDA, else the CPU. ONNX Runtime falls back in silence, so each choice is checked."""

import json
import logging
import tempfile
from contextlib import ExitStack
from pathlib import Path

import onnxruntime

from cubeyard.serving.formats.found import ModelError
from cubeyard.serving.runtimes.devices import do_without_gpu, in_one_line, memory_limit
from cubeyard.serving.runtimes.interface import LoadOptions
from cubeyard.serving.runtimes.onnx import engines
from cubeyard.serving.runtimes.onnx.sessions import CPU, CUDA, TENSORRT, OnnxModel, Providers
from cubeyard.serving.runtimes.probing import are_alike
from cubeyard.serving.signatures import ANY_SIZE

log = logging.getLogger(__name__)


class Unusable(Exception):
    """Why a provider does not compute this model, as a clause."""


def load(path: Path, options: LoadOptions) -> OnnxModel:
    if options.device == "cpu":
        return _on_cpu(path, options)
    try:
        model = _on_cuda(path, options)
    except Unusable as reason:
        model = _on_cpu(path, options)  # first, so that a damaged file is not blamed on the GPU
        do_without_gpu(options, str(reason))
        return model
    try:
        return _on_tensorrt(path, options, model)
    except (Unusable, OSError) as reason:
        log.info("The model runs on CUDA without TensorRT, because %s.", reason)
        return model


def _on_cpu(path: Path, options: LoadOptions) -> OnnxModel:
    try:
        return OnnxModel(path, options, {CPU: {}})
    except ModelError:
        raise
    except Exception as error:  # ONNX Runtime's errors share no other base
        raise ModelError(
            f"ONNX Runtime {onnxruntime.__version__} cannot load {path.name}: {in_one_line(error)}. "
            "Export the model again, and keep any external data beside it."
        ) from error


def _on_cuda(path: Path, options: LoadOptions) -> OnnxModel:
    if CUDA not in onnxruntime.get_available_providers():
        raise Unusable("this ONNX Runtime has no CUDA provider (the package onnxruntime-gpu has)")
    if hasattr(onnxruntime, "preload_dlls"):
        onnxruntime.preload_dlls()  # finds a CUDA and a cuDNN that pip installed
    model = _checked(path, options, {CUDA: _cuda_options(), CPU: {}})
    if model.trial is None and _runs_on_cpu(path, options):
        raise Unusable(f"{CUDA} fails on inputs that the CPU takes")
    return model


def _on_tensorrt(path: Path, options: LoadOptions, on_cuda: OnnxModel) -> OnnxModel:
    if TENSORRT not in onnxruntime.get_available_providers():
        raise Unusable("this ONNX Runtime has no TensorRT provider")
    if on_cuda.trial is None:
        raise Unusable("the model takes no made-up inputs, on which an engine could be checked")
    inputs = on_cuda.signature["inputs"]
    if any(ANY_SIZE in spec["shape"][1 if on_cuda.can_batch else 0 :] for spec in inputs):
        raise Unusable("more than the size of a batch varies, and requests would wait for new engines")
    if on_cuda.can_batch and any(set(":,") & set(spec["name"]) for spec in inputs):
        raise Unusable("the name of an input has a colon or a comma, which a profile of its shapes cannot hold")
    most_rows = max(options.max_batch_size, 8)  # the trial's rows have to fit
    profile = engines.profile_for(inputs, most_rows)
    settings = profile | ({"trt_max_workspace_size": str(limit // 2)} if (limit := memory_limit()) else {})
    folder = options.cache and options.cache / "tensorrt" / engines.key_of(path, settings, engines.describe_machine())
    log.info("TensorRT builds an engine, which may take minutes, unless the cache has it.")
    with ExitStack() as stack:
        caching = stack.enter_context(engines.kept_in(folder)) if folder else {}
        model = _checked(path, options, {TENSORRT: settings | caching, CUDA: _cuda_options(), CPU: {}})
        expected = on_cuda.trial.outputs
        if model.trial is None or not all(are_alike(model.trial.outputs[name], expected[name]) for name in expected):
            raise Unusable("its engine does not give CUDA's results")
    model.most_rows = most_rows if profile else None
    return model


def _cuda_options() -> dict[str, str]:
    # The default search times every algorithm for each new size of a batch, while its requests wait.
    settings = {"cudnn_conv_algo_search": "HEURISTIC"}
    if limit := memory_limit():
        settings |= {"gpu_mem_limit": str(limit), "arena_extend_strategy": "kSameAsRequested"}
    return settings


def _checked(path: Path, options: LoadOptions, providers: Providers) -> OnnxModel:
    """The model on the first of the providers, if the profile of its warm-up shows that one at work."""
    wanted = next(iter(providers))
    with tempfile.TemporaryDirectory() as folder:
        try:
            model = OnnxModel(path, options, providers, profile=Path(folder, "warm-up"))
        except Exception as error:
            raise Unusable(f"{wanted} cannot load the model: {in_one_line(error)}") from error
        events = json.loads(Path(model.session.end_profiling()).read_text(errors="replace"), strict=False)
    if model.provider != wanted:
        raise Unusable(f"{wanted} did not start, for lack of a GPU or of one of its libraries")
    steps = [event["args"] for event in events if "provider" in event.get("args", {})]
    at_work = {step["provider"] for step in steps if not step.get("op_name", "").startswith("Memcpy")}
    if model.trial is not None and wanted not in at_work:
        raise Unusable(f"{wanted} computes none of the model's operators")
    return model


def _runs_on_cpu(path: Path, options: LoadOptions) -> bool:
    try:
        return _on_cpu(path, options).trial is not None
    except ModelError:  # some operators exist only for CUDA
        return False
