"""A module from `torch.jit.save`. It names its arguments, and records neither their shapes nor their datatypes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from cubeyard.serving.formats.described import DESCRIPTION
from cubeyard.serving.formats.found import ModelError
from cubeyard.serving.runtimes.interface import InputError, Tensors
from cubeyard.serving.runtimes.probing import NUMPY_NAMES, Compute, keeps_rows_apart, try_out
from cubeyard.serving.runtimes.torch import guessing
from cubeyard.serving.runtimes.torch.predicting import TorchModel
from cubeyard.serving.runtimes.torch.values import as_array, as_tensor, named_outputs
from cubeyard.serving.signatures import ANY_SIZE, Datatype, Signature, TensorSpec

PLATFORM = "pytorch_torchscript"
DECLARE = f"Declare its `signature` in {DESCRIPTION}, or save it with torch.export."
_PLAIN: dict[str, tuple[Datatype, list[int]]] = {
    "bool": ("BOOL", []),
    "int": ("INT64", []),
    "float": ("FP64", []),
    "str": ("BYTES", []),
    "List[int]": ("INT64", [ANY_SIZE]),
    "List[float]": ("FP64", [ANY_SIZE]),
    "List[str]": ("BYTES", [ANY_SIZE]),
}


def load_scripted(path: Path, device: Any, declared: Signature | None) -> TorchModel:
    script = _Script(torch.jit.load(str(path), map_location=device, _restore_shapes=True).eval(), device)
    if declared:
        return _as_declared(script, declared)
    plain = [script.plain(each) for each in script.required if str(each.type) != "Tensor"]
    names = [each.name for each in script.required if str(each.type) == "Tensor"]
    inputs, trial = guessing.find_inputs(script.module, script.compute, names, plain)
    inputs.sort(key=lambda spec: list(script.arguments).index(spec["name"]))
    can_batch = keeps_rows_apart(script.compute, inputs, trial)
    outputs = guessing.outputs_of(trial, can_batch) if trial else script.likely_outputs()
    compute = script.compute if trial else _conforming(script, inputs, outputs)
    return TorchModel(
        PLATFORM, device, compute, {"inputs": inputs, "outputs": outputs}, can_batch, takes_any_number=not trial
    )


class _Script:
    def __init__(self, module: Any, device: Any) -> None:
        if not hasattr(module._c, "forward"):
            raise ModelError("The TorchScript module has no `forward`. Save one that has.")
        self.module, self.device = module, device
        self.arguments = {each.name: each for each in module.forward.schema.arguments[1:]}
        self.required = [each for each in self.arguments.values() if not each.has_default_value()]
        self.weights_dtype = guessing.dtype_of_weights(module)

    def compute(self, inputs: Tensors) -> Tensors:
        keywords = {name: self._taken(name, values) for name, values in inputs.items()}
        # The optimizer would compile anew in the second and third request of each shape.
        with torch.no_grad(), torch.jit.optimized_execution(False):
            results = named_outputs(self.module(**keywords))
        return {name: as_array(value) for name, value in results.items()}

    def plain(self, argument: Any) -> TensorSpec:
        if str(argument.type) not in _PLAIN:
            raise ModelError(
                f"The argument `{argument.name}` of `forward` is a {argument.type}, which no request can carry. "
                "Wrap the model in a module that takes tensors."
            )
        datatype, shape = _PLAIN[str(argument.type)]
        return {"name": argument.name, "datatype": datatype, "shape": shape}

    def likely_outputs(self) -> list[TensorSpec]:
        """From the annotation alone."""
        returned = self.module.forward.schema.returns[0].type
        parts = returned.elements() if isinstance(returned, torch.TupleType) else [returned]
        if any(str(part) != "Tensor" for part in parts):
            raise ModelError(f"The module returns a {returned}, whose parts only a fitting input would show. {DECLARE}")
        names = getattr(returned, "field_names", None) or [f"output_{place}" for place in range(len(parts))]
        datatype: Datatype = "FP64" if self.weights_dtype == torch.float64 else "FP32"
        return [{"name": name, "datatype": datatype} for name in names]

    def _taken(self, name: str, values: Any) -> Any:
        if "Tensor" in str(self.arguments[name].type):
            is_narrow = values.dtype == "float32" and self.weights_dtype == torch.bfloat16
            return as_tensor(values, self.device, torch.bfloat16 if is_narrow else None)
        if values.dtype != object:
            return values.tolist()
        try:
            return [each.decode() for each in values] if values.ndim else values.item().decode()
        except UnicodeDecodeError:
            raise InputError(f"The input `{name}` holds bytes that are not UTF-8. The model takes only text.") from None


def _as_declared(script: _Script, declared: Signature) -> TorchModel:
    inputs = declared["inputs"]
    if not len(script.required) <= len(inputs) <= len(script.arguments):
        raise ModelError(
            f"The signature in {DESCRIPTION} has {len(inputs)} inputs, but `forward` takes "
            f"({', '.join(script.arguments)}). Declare one for each argument without a default."
        )
    compute = _conforming(script, inputs, declared["outputs"])
    return TorchModel(
        PLATFORM, script.device, compute, declared, keeps_rows_apart(compute, inputs, try_out(compute, inputs))
    )


def _conforming(script: _Script, inputs: Sequence[TensorSpec], outputs: Sequence[TensorSpec]) -> Compute:
    """Computes under a signature's names, which are matched by their order unless the module has them all."""
    given, wanted = [spec["name"] for spec in inputs], [spec["name"] for spec in outputs]
    arguments = given if set(given) <= set(script.arguments) else list(script.arguments)

    def compute(request: Tensors) -> Tensors:
        results = script.compute({argument: request[name] for argument, name in zip(arguments, given, strict=False)})
        sources = wanted if set(wanted) <= set(results) else list(results)
        return {spec["name"]: _of_type(spec, results[name]) for spec, name in zip(outputs, sources, strict=False)}

    return compute


def _of_type(spec: TensorSpec, values: Any) -> Any:
    converted = values.astype(NUMPY_NAMES[spec["datatype"]], copy=False)
    is_exact = converted is values or converted.dtype.kind == values.dtype.kind == "f"
    if not is_exact and not (converted.astype(values.dtype) == values).all():
        raise TypeError(
            f"The output `{spec['name']}` is {values.dtype}, which {spec['datatype']} cannot hold. {DECLARE}"
        )
    return converted
