"""Which of ONNX Runtime's providers is chosen and reported, and TensorRT's cache.

The GPU is acted: sessions compute on the CPU, and claim another provider. on_devices.py is the check for a real one.
"""

import json
import logging
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

from cubeyard.serving.formats.found import ModelError
from cubeyard.serving.runtimes.devices import MEMORY_VARIABLE
from cubeyard.serving.runtimes.interface import LoadOptions
from cubeyard.serving.runtimes.onnx import engines, load
from cubeyard.serving.runtimes.onnx.sessions import CPU, CUDA, TENSORRT
from tests.serving.samples import linear_onnx


class Gpu:
    def __init__(self):
        self.faults, self.options, self.builds, self.machine = {}, {}, 0, {"gpu": "one"}

    def open(self, provider, options):
        self.options[provider] = options
        if self.faults.get(provider) == "raises":
            raise RuntimeError("no kernel image")
        if (folder := options.get("trt_engine_cache_path")) and not (engine := Path(folder, "graph.engine")).exists():
            engine.touch()
            self.builds += 1


@pytest.fixture
def gpu(monkeypatch):
    gpu, real = Gpu(), onnxruntime.InferenceSession

    class Session:
        def __init__(self, path, settings, providers, **keywords):
            self._real, (self._claimed, self._options) = real(path, settings, [CPU], **keywords), providers[0]
            self._fault = gpu.faults.get(self._claimed)
            gpu.open(*providers[0])

        def __getattr__(self, name):
            return getattr(self._real, name)

        def get_providers(self):
            return [CPU if self._fault == "falls back" else self._claimed]

        def run(self, outputs, inputs, options):
            if largest := self._options.get("trt_profile_max_shapes"):
                assert len(inputs["x"]) <= int(largest.removeprefix("x:").split("x")[0])
            return [each + (self._fault == "is wrong") for each in self._real.run(outputs, inputs, options)]

        def end_profiling(self):
            file = Path(self._real.end_profiling())
            if self._fault != "is idle":
                file.write_text(file.read_text().replace(json.dumps(CPU), json.dumps(self._claimed)))
            return str(file)

    monkeypatch.setattr(onnxruntime, "InferenceSession", Session)
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [TENSORRT, CUDA, CPU])
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: None)
    monkeypatch.setattr(engines, "describe_machine", lambda: gpu.machine)
    return gpu


@pytest.fixture
def path(tmp_path):
    return linear_onnx(tmp_path / "model.onnx")


@pytest.fixture
def log(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("cubeyard.serving"), "propagate", True)
    caplog.set_level(logging.INFO, "cubeyard.serving")
    return caplog


@pytest.mark.parametrize(
    ("faults", "provider", "said"),
    [
        ({}, TENSORRT, "builds an engine"),
        ({TENSORRT: "falls back"}, CUDA, "did not start"),
        ({TENSORRT: "raises"}, CUDA, "no kernel image"),
        ({TENSORRT: "is idle"}, CUDA, "computes none"),
        ({TENSORRT: "is wrong"}, CUDA, "does not give CUDA's results"),
        ({CUDA: "falls back"}, CPU, "did not start"),
        ({CUDA: "is idle"}, CPU, "computes none"),
    ],
)
def test_the_best_provider_that_really_computes_is_reported_with_why(gpu, path, log, faults, provider, said):
    gpu.faults, x = faults, np.arange(400, dtype=np.float32).reshape(100, 4)
    model = load(path, LoadOptions(max_batch_size=16))
    assert (model.provider, said in log.text) == (provider, True)
    np.testing.assert_array_equal(model.predict({"x": x}, ["y"])["y"], 2 * x)


def test_a_gpu_that_is_demanded_and_missing_is_refused(path):
    with pytest.raises(ModelError, match="must run on a GPU, but this ONNX Runtime has no CUDA provider"):
        load(path, LoadOptions(device="gpu"))


def test_the_device_cpu_leaves_the_gpu_alone(gpu, path):
    assert (load(path, LoadOptions(device="cpu")).provider, list(gpu.options)) == (CPU, [CPU])


def test_a_model_with_inputs_of_any_width_stays_on_cuda(gpu, tmp_path):
    assert load(linear_onnx(tmp_path / "model.onnx", width="width"), LoadOptions()).provider == CUDA


def test_the_memory_that_a_service_asked_for_bounds_both_providers(gpu, path, monkeypatch):
    monkeypatch.setenv(MEMORY_VARIABLE, "1000")
    load(path, LoadOptions())
    assert (gpu.options[CUDA]["gpu_mem_limit"], gpu.options[TENSORRT]["trt_max_workspace_size"]) == ("1000", "500")


def test_an_engine_is_built_once_for_these_weights_sizes_and_this_gpu(gpu, path, tmp_path):
    def builds(rows=16):
        before = gpu.builds
        assert load(path, LoadOptions(cache=tmp_path / "cache", max_batch_size=rows)).provider == TENSORRT
        return gpu.builds - before

    assert [builds(), builds(), builds(rows=32), builds()] == [1, 0, 1, 0]
    linear_onnx(path, factor=3)
    assert [builds(), builds()] == [1, 0]
    gpu.machine = {"gpu": "another"}
    assert [builds(), builds()] == [1, 0]
    onnx.save(onnx.load(path), path, save_as_external_data=True, location="weights.bin", size_threshold=0)
    assert [builds(), builds()] == [1, 0]
    (tmp_path / "weights.bin").write_bytes(np.float32(5).tobytes())
    assert builds() == 1


def test_an_engine_that_was_wrong_is_not_used_again(gpu, path, tmp_path):
    gpu.faults, options = {TENSORRT: "is wrong"}, LoadOptions(cache=tmp_path / "cache")
    assert load(path, options).provider == CUDA
    gpu.faults = {}
    assert (load(path, options).provider, gpu.builds) == (TENSORRT, 2)
