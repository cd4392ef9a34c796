"""A model, opened with one of ONNX Runtime's providers."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import onnxruntime
from onnxruntime.capi.onnxruntime_pybind11_state import InvalidArgument

from cubeyard.serving.runtimes.devices import in_one_line
from cubeyard.serving.runtimes.interface import InputError, LoadOptions, Tensors
from cubeyard.serving.runtimes.onnx import values
from cubeyard.serving.runtimes.probing import in_slices, keeps_rows_apart, leaves_shapes_open, try_out
from cubeyard.serving.signatures import Signature

CPU, CUDA, TENSORRT = "CPUExecutionProvider", "CUDAExecutionProvider", "TensorrtExecutionProvider"
ONLY_FATAL = 4
LACKS_RESOURCES = re.compile(r"allocate memory|bad_alloc|Available memory|out of memory|CU[A-Z]+ failure")
PLACE_IN_SOURCE = re.compile(r"\S+\.(?:cc|h):\d+ .*?\)(?: const)?(?: \[with .*?\])? ")

Providers = Mapping[str, Mapping[str, str]]
"""Each with its options, the preferred one first."""


class OnnxModel:
    platform = "onnxruntime_onnx"

    def __init__(self, path: Path, options: LoadOptions, providers: Providers, profile: Path | None = None) -> None:
        self.session = _open(path, options, providers, profile)
        self.provider: str = self.session.get_providers()[0]
        # An input with an initializer is not among these, and keeps that value.
        inputs = [values.describe_input(each) for each in self.session.get_inputs()]
        outputs = [values.describe_output(each) for each in self.session.get_outputs()]
        if declared := options.signature:
            values.mark_scalars(inputs, declared["inputs"])
            values.mark_scalars(outputs, declared["outputs"])
        self.signature: Signature = {"inputs": inputs, "outputs": outputs}
        self.most_rows: int | None = None
        """What a compiled engine takes at once."""
        self._texts = [spec["name"] for spec in inputs if spec["datatype"] == "BYTES"]
        self._outputs = {spec["name"]: spec for spec in outputs}
        self._quietly = onnxruntime.RunOptions()
        self._quietly.log_severity_level = ONLY_FATAL  # an error is raised as well
        self.trial = try_out(self._compute_all, inputs)
        self.can_batch = keeps_rows_apart(self._compute_all, inputs, self.trial)

    def predict(self, inputs: Tensors, outputs: Sequence[str]) -> Tensors:
        return in_slices(lambda part: self._compute(part, outputs), inputs, self.most_rows)

    def _compute_all(self, inputs: Tensors) -> Tensors:
        return self._compute(inputs, list(self._outputs))

    def _compute(self, inputs: Tensors, outputs: Sequence[str]) -> Tensors:
        if self._texts:
            inputs = {**inputs, **{name: values.as_text(name, inputs[name]) for name in self._texts}}
        try:
            results = self.session.run(outputs, inputs, self._quietly)
        except Exception as error:
            self._check_named_sizes(inputs)
            is_of_shapes = leaves_shapes_open(self.signature["inputs"]) and not LACKS_RESOURCES.search(str(error))
            if is_of_shapes or isinstance(error, InvalidArgument):
                raise InputError(f"The model refuses the inputs: {_cause(error)}.") from None
            raise
        return {name: values.as_tensor(self._outputs[name], each) for name, each in zip(outputs, results, strict=True)}

    def _check_named_sizes(self, inputs: Tensors) -> None:
        """Only after a failure, since exporters also give one name to dimensions that may differ."""
        seen: dict[str, tuple[str, int]] = {}
        for argument in self.session.get_inputs():
            for dimension, size in zip(argument.shape or (), inputs[argument.name].shape, strict=False):
                if isinstance(dimension, str):
                    first, expected = seen.setdefault(dimension, (argument.name, size))
                    if size != expected:
                        raise InputError(
                            f"The dimension `{dimension}` is {expected} in the input `{first}` and {size} in "
                            f"`{argument.name}`. The model expects one size."
                        ) from None


def _cause(error: Exception) -> str:
    return in_one_line(PLACE_IN_SOURCE.sub("", str(error).rpartition("Status Message: ")[2]))


def _open(path: Path, options: LoadOptions, providers: Providers, profile: Path | None) -> Any:
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = options.threads or 0
    # A thread that spins between requests takes a core from the HTTP side, and looks like load to an autoscaler.
    settings.add_session_config_entry("session.intra_op.allow_spinning", "0")
    settings.add_session_config_entry("session.inter_op.allow_spinning", "0")
    if profile:
        settings.enable_profiling, settings.profile_file_prefix = True, str(profile)
    chosen = [(name, dict(each)) for name, each in providers.items()]
    session = onnxruntime.InferenceSession(path, settings, chosen, enable_fallback=False)
    session.disable_fallback()  # older versions ignore the keyword, and a failed request would change the provider
    return session
