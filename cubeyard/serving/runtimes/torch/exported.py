"""A program from `torch.export.save`. It records its types, and which sizes may vary within what bounds."""

from pathlib import Path
from typing import Any

import torch
from torch.export.passes import move_to_device_pass
from torch.utils._pytree import tree_unflatten

from cubeyard.serving.runtimes.interface import InputError, Tensors
from cubeyard.serving.runtimes.probing import in_slices, keeps_rows_apart, try_out
from cubeyard.serving.runtimes.torch.predicting import TorchModel
from cubeyard.serving.runtimes.torch.values import as_array, as_tensor, datatype_of, named_outputs
from cubeyard.serving.signatures import ANY_SIZE, Datatype, Signature, TensorSpec

_NUMBERS: tuple[tuple[Any, Datatype], ...] = (
    (bool | torch.SymBool, "BOOL"),
    (int | torch.SymInt, "INT64"),
    (float | torch.SymFloat, "FP64"),
)


def load_exported(path: Path, device: Any) -> TorchModel:
    with path.open("rb") as file:  # by its name, torch takes only a .pt2
        program = _Program(move_to_device_pass(torch.export.load(file), device), device)
    inputs = [_describe(name, value) for name, value in program.inputs.items()]
    outputs = [_describe(name, value) for name, value in program.outputs.items()]
    examples = [program.example_of(spec) for spec in inputs]
    most_rows = program.most_rows()

    def sliced(given: Tensors) -> Tensors:
        return in_slices(program.compute, given, most_rows)

    # Slices would hide that rows are mixed, if none were larger than the parts that the trial compares.
    can_batch = (most_rows or 4) > 3 and keeps_rows_apart(sliced, inputs, try_out(sliced, examples))
    signature: Signature = {"inputs": inputs, "outputs": outputs}
    return TorchModel("pytorch_export", device, program.compute, signature, can_batch, most_rows if can_batch else None)


class _Program:
    def __init__(self, program: Any, device: Any) -> None:
        self._program, self._module, self._device = program, program.module(), device
        declared, shapes = program.graph_signature, {node.name: node.meta.get("val") for node in program.graph.nodes}
        self._arguments = [each.arg for each in declared.input_specs if each.kind.name == "USER_INPUT"]
        results = [each.arg for each in declared.output_specs if each.kind.name == "USER_OUTPUT"]
        # An argument with a value, such as a flag, was fixed by the export.
        self.inputs = {each.name: shapes[each.name] for each in self._arguments if not hasattr(each, "value")}
        flat = [each.value if hasattr(each, "value") else shapes[each.name] for each in results]
        self.outputs = named_outputs(tree_unflatten(flat, program.call_spec.out_spec))

    def compute(self, inputs: Tensors) -> Tensors:
        self._check_sizes(inputs)
        flat = [each.value if hasattr(each, "value") else self._taken(each.name, inputs) for each in self._arguments]
        arguments, keywords = tree_unflatten(flat, self._program.call_spec.in_spec)
        with torch.no_grad():
            results = named_outputs(self._module(*arguments, **keywords))
        return {name: as_array(value) for name, value in results.items()}

    def most_rows(self) -> int | None:
        firsts = [size for value in self.inputs.values() for size in getattr(value, "shape", ())[:1]]
        return min((most for size in firsts if (most := self._bounds(size)[1]) is not None), default=None)

    def example_of(self, spec: TensorSpec) -> TensorSpec:
        """With the least sizes that the program takes, where those are larger than a trial's."""
        sizes = getattr(self.inputs[spec["name"]], "shape", ())
        shape = list(spec["shape"])
        for axis in (axis for axis in range(1, len(shape)) if shape[axis] == ANY_SIZE):
            least, most = self._bounds(sizes[axis])
            shape[axis] = least if least > 8 or (most or 8) < 8 else ANY_SIZE
        return {**spec, "shape": shape}

    def _taken(self, name: str, inputs: Tensors) -> Any:
        if isinstance(expected := self.inputs[name], torch.Tensor):
            return as_tensor(inputs[name], self._device, expected.dtype)
        return inputs[name].item()

    def _check_sizes(self, inputs: Tensors) -> None:
        for name, expected in self.inputs.items():
            for axis, (size, given) in enumerate(zip(getattr(expected, "shape", ()), inputs[name].shape, strict=True)):
                least, most = self._bounds(size)
                # Torch records 2 as the least of any size that varies, and takes less.
                if (least > 2 and given < least) or (most is not None and given > most):
                    span = f"at least {least}" if given < least else f"at most {most}"
                    raise InputError(f"Dimension {axis} of the input `{name}` is {given}. The model expects {span}.")

    def _bounds(self, size: Any) -> tuple[int, int | None]:
        if not (bounds := isinstance(size, torch.SymInt) and self._program.range_constraints.get(size.node.expr)):
            return 0, None
        return int(bounds.lower), int(bounds.upper) if bounds.upper.is_Integer else None


def _describe(name: str, value: Any) -> TensorSpec:
    if isinstance(value, torch.Tensor):
        shape = [size if isinstance(size, int) else ANY_SIZE for size in value.shape]
        return {"name": name, "datatype": datatype_of(value.dtype, name), "shape": shape}
    datatype = next((datatype for kind, datatype in _NUMBERS if isinstance(value, kind)), None)
    return {"name": name, "datatype": datatype, "shape": []} if datatype else _of_constant(name, value)


def _of_constant(name: str, value: Any) -> TensorSpec:
    array = as_array(value)
    return {"name": name, "datatype": datatype_of(array.dtype, name), "shape": list(array.shape)}
