"""A TensorFlow SavedModel, through its signature `serving_default` or its only one."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")  # read on import, which otherwise fills the log

import numpy as np
import tensorflow as tf

from cubeyard.serving.formats.found import ModelError
from cubeyard.serving.formats.saved_model import GRAPH_FILE
from cubeyard.serving.runtimes.devices import do_without_gpu, in_one_line, memory_limit
from cubeyard.serving.runtimes.interface import InputError, LoadOptions, Tensors
from cubeyard.serving.runtimes.probing import DATATYPES, keeps_rows_apart, try_out
from cubeyard.serving.signatures import ANY_SIZE, Signature, TensorSpec

DEFAULT = "serving_default"


def load(path: Path, options: LoadOptions) -> "SavedModel":
    if not (path / GRAPH_FILE).is_file():
        raise ModelError(f"{path.name} is no SavedModel. Write one with Keras' model.export or tf.saved_model.save.")
    device = _prepare_device(options)
    try:
        loaded = tf.saved_model.load(str(path), tags=["serve"])
    except Exception as error:  # the graph and the variables have readers of their own
        raise ModelError(
            f"TensorFlow {tf.__version__} cannot load {path.name}: {in_one_line(error)}. "
            "Export the model again, and give its whole folder."
        ) from error
    return SavedModel(loaded, device)


class SavedModel:
    platform = "tensorflow_savedmodel"

    def __init__(self, loaded: Any, device: str) -> None:
        self._loaded = loaded  # the function holds its variables only weakly
        self._function = _chosen(loaded.signatures)
        self._inputs = self._function.structured_input_signature[1]
        inputs = [_describe(name, each) for name, each in sorted(self._inputs.items())]
        outputs = [_describe(name, each) for name, each in sorted(self._function.structured_outputs.items())]
        self.signature: Signature = {"inputs": inputs, "outputs": outputs}
        self.provider = device
        self.can_batch = keeps_rows_apart(self._compute, inputs, try_out(self._compute, inputs))

    def predict(self, inputs: Tensors, outputs: Sequence[str]) -> Tensors:
        try:
            results = self._compute(inputs)
        except tf.errors.InvalidArgumentError as error:
            raise InputError(f"The model refuses the inputs: {_cause(error)}.") from None
        except tf.errors.OpError as error:
            raise RuntimeError(_cause(error)) from error
        return {name: results[name] for name in outputs}

    def _compute(self, inputs: Tensors) -> Tensors:
        given = {name: tf.convert_to_tensor(values, self._inputs[name].dtype) for name, values in inputs.items()}
        return {name: _as_array(each) for name, each in self._function(**given).items()}


def _prepare_device(options: LoadOptions) -> str:
    if options.threads:
        tf.config.threading.set_intra_op_parallelism_threads(options.threads)
    gpus = [] if options.device == "cpu" else tf.config.list_physical_devices("GPU")[:1]
    tf.config.set_visible_devices(gpus, "GPU")
    if not gpus and options.device != "cpu":
        is_able = tf.test.is_built_with_gpu_support()
        do_without_gpu(options, "TensorFlow finds no GPU" if is_able else "this TensorFlow was built without CUDA")
    elif gpus and (limit := memory_limit()):
        tf.config.set_logical_device_configuration(gpus[0], [tf.config.LogicalDeviceConfiguration(limit / 2**20)])
    elif gpus:
        tf.config.experimental.set_memory_growth(gpus[0], True)  # or it would take all, also of a GPU that is shared
    return str(tf.square(1.0).backing_device.rpartition("device:")[2])


def _chosen(signatures: Any) -> Any:
    if len(signatures) == 1:
        return next(iter(signatures.values()))
    if DEFAULT not in signatures:
        found = f"only {', '.join(sorted(signatures))}" if signatures else "nor any other"
        raise ModelError(f"The SavedModel has no signature `{DEFAULT}`, {found}. Save it again with one.")
    return signatures[DEFAULT]


def _describe(name: str, tensor: Any) -> TensorSpec:
    is_dense = isinstance(tensor, tf.TensorSpec | tf.Tensor)
    kind = tensor.dtype.name if is_dense else type(tensor).__name__
    if not (datatype := DATATYPES.get({"string": "object", "bfloat16": "float32"}.get(kind, kind))):
        raise ModelError(
            f"The model's `{name}` is of the type {kind}, which the inference protocol cannot carry. "
            "Export it as a dense tensor of numbers or text."
        )
    spec = TensorSpec(name=name, datatype=datatype)
    if tensor.shape.rank is not None:
        spec["shape"] = [ANY_SIZE if size is None else size for size in tensor.shape.as_list()]
    return spec


def _as_array(tensor: Any) -> Any:
    values = (tf.cast(tensor, tf.float32) if tensor.dtype == tf.bfloat16 else tensor).numpy()
    return np.asarray(values, dtype=object if tensor.dtype == tf.string else None)


def _cause(error: Any) -> str:
    """Without the stack of the model's source before it, and the nodes after it."""
    lines = [line for line in error.message.partition("[[")[0].splitlines() if line.strip()]
    return in_one_line(lines[-1] if lines else error)
