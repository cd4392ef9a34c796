"""Holds a request against the model's signature. Each refusal names what was expected."""

from collections.abc import Collection

from cubeyard.serving.protocols.values import DTYPES
from cubeyard.serving.protocols.wording import described, listed, quoted
from cubeyard.serving.runtimes.interface import InputError
from cubeyard.serving.signatures import ANY_SIZE, Signature, TensorSpec

_NUMERIC = tuple(name for name, dtype in DTYPES.items() if dtype.kind in "iuf")


class Expectations:
    def __init__(self, signature: Signature, takes_any_number: bool = False) -> None:
        self.inputs = {spec["name"]: spec for spec in signature["inputs"]}
        self.outputs = {spec["name"]: spec for spec in signature["outputs"]}
        self.output_names = tuple(self.outputs)
        self._takes_any_number = takes_any_number

    def refusal(self, problem: str) -> InputError:
        return InputError(f"{problem} The model's inputs are: {listed(self.inputs.values())}.")

    def input_named(self, name: object) -> TensorSpec:
        if type(name) is not str or name not in self.inputs:
            raise self.refusal("An input has no `name`." if name is None else f"There is no input {quoted(name)}.")
        return self.inputs[name]

    def output_named(self, name: object) -> str:
        if type(name) is not str or name not in self.outputs:
            raise InputError(
                f"There is no output {quoted(name)}. The model's outputs are: {listed(self.outputs.values())}."
            )
        return name

    def check_all_given(self, names: Collection[str]) -> None:
        if len(names) < len(self.inputs):
            absent = next(name for name in self.inputs if name not in names)
            raise self.refusal(f"The input {quoted(absent)} is missing.")

    def checked_datatype(self, spec: TensorSpec, datatype: object) -> str:
        wanted = spec["datatype"]
        if datatype == wanted or (self._takes_any_number and wanted in _NUMERIC and datatype in _NUMERIC):
            return str(datatype)
        raise InputError(f"The input {described(spec)} must have the datatype {wanted}, not {quoted(datatype)}.")

    def check_shape(self, spec: TensorSpec, shape: list[int]) -> None:
        if (wanted := spec.get("shape")) is None or _fits(shape, wanted):
            return
        legend = " (-1 is any size)" if ANY_SIZE in wanted else ""
        raise InputError(f"The input {quoted(spec['name'])} must have the shape {wanted}{legend}, not {shape}.")


def _fits(shape: list[int], wanted: list[int]) -> bool:
    return len(shape) == len(wanted) and all(
        allowed in (size, ANY_SIZE) for size, allowed in zip(shape, wanted, strict=True)
    )
