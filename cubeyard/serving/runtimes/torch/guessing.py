"""Finds a TorchScript module's signature by trials: with its traced shapes, or those that its first layer suggests."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch

from cubeyard.serving.runtimes.probing import Compute, Trial, keeps_rows_apart, try_out
from cubeyard.serving.runtimes.torch.values import datatype_of
from cubeyard.serving.signatures import ANY_SIZE, Datatype, TensorSpec

_USUAL_SIDES = (8, 28, 32, 64, 224)


def find_inputs(
    module: Any, compute: Compute, names: Sequence[str], others: Sequence[TensorSpec]
) -> tuple[list[TensorSpec], Trial | None]:
    """The tensors of these names, and then the others. Where nothing fits, they have no shape."""
    if len(traced := _traced_inputs(module)) == len(names) and not others:
        return _as_traced(compute, [_describe(name, each) for name, each in zip(names, traced, strict=True)])
    real, unproven = datatype_of(dtype_of_weights(module), "weights"), None
    for datatype, shape in _suggestions(module, real):
        specs = [*(TensorSpec(name=name, datatype=datatype, shape=shape) for name in names), *others]
        trial = try_out(compute, specs, _USUAL_SIDES if ANY_SIZE in shape[1:] else (1,))
        # A recurrent layer also takes a table, as a single sequence. Only rows kept apart show the rank to be right.
        if keeps_rows_apart(compute, specs, trial):
            return specs, trial
        unproven = unproven or (trial and (datatype, trial))
    datatype, trial = unproven or (real, None)
    return [*(TensorSpec(name=name, datatype=datatype) for name in names), *others], trial


def outputs_of(trial: Trial, can_batch: bool) -> list[TensorSpec]:
    """One trial does not show which sizes vary, except the classes or values of a table."""
    is_table = can_batch and all(each.ndim <= 2 and each.dtype.kind == "f" for each in trial.inputs.values())
    specs = []
    for name, values in trial.outputs.items():
        spec = TensorSpec(name=name, datatype=datatype_of(values.dtype, name))
        if can_batch:
            spec["shape"] = [ANY_SIZE, *(size if is_table else ANY_SIZE for size in values.shape[1:])]
        specs.append(spec)
    return specs


def dtype_of_weights(module: Any) -> Any:
    return next((each.dtype for each in module.parameters() if each.is_floating_point()), torch.float32)


def _traced_inputs(module: Any) -> list[Any]:
    """Loading has written the examples' types and sizes into the graph."""
    kinds = (each.type() for each in module.graph.inputs())
    return [each for each in kinds if isinstance(each, torch.TensorType) and each.sizes() is not None]


def _describe(name: str, kind: Any) -> TensorSpec:
    return TensorSpec(name=name, datatype=datatype_of(kind.dtype(), name), shape=kind.sizes())


def _as_traced(compute: Compute, examples: list[TensorSpec]) -> tuple[list[TensorSpec], Trial | None]:
    """A dimension may vary if the module takes another size there, in all inputs that share the traced one."""
    places = {(axis, size) for spec in examples for axis, size in enumerate(spec["shape"])}

    def changed(sizes: dict[tuple[int, int], int]) -> list[TensorSpec]:
        return [{**s, "shape": [sizes.get(place, place[1]) for place in enumerate(s["shape"])]} for s in examples]

    def takes(place: tuple[int, int], size: int) -> bool:
        return size > 0 and try_out(compute, changed({place: size}), (1,)) is not None

    free = {place: ANY_SIZE for place in places if takes(place, place[1] * 2) or takes(place, place[1] // 2)}
    with_rows = changed({place: ANY_SIZE for place in free if place[0] == 0})
    return changed(free), try_out(compute, with_rows, (1,)) or try_out(compute, examples, (1,))


def _suggestions(module: Any, real: Datatype) -> Iterator[tuple[Datatype, list[int]]]:
    first = next((each for each in module.parameters() if each.ndim > 1), None)
    if first is not None and first.ndim > 2:  # a convolution's, with the channels second
        yield real, [ANY_SIZE, first.shape[1], *[ANY_SIZE] * (first.ndim - 2)]
    elif first is not None:
        yield real, [ANY_SIZE, first.shape[1]]
        yield real, [ANY_SIZE, ANY_SIZE, first.shape[1]]
        yield "INT64", [ANY_SIZE, ANY_SIZE]
    else:
        yield real, []
