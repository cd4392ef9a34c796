"""Answers the Open Inference Protocol in TorchServe.

Its own envelope for that drops all requests of a batch but the first, and flattens each output.
"""

from __future__ import annotations

import json
import os
import signal
from contextlib import suppress
from typing import Any

import torch

_TYPES = {
    "BOOL": torch.bool,
    "UINT8": torch.uint8,
    "INT8": torch.int8,
    "INT16": torch.int16,
    "INT32": torch.int32,
    "INT64": torch.int64,
    "FP16": torch.float16,
    "FP32": torch.float32,
    "FP64": torch.float64,
}
_DATATYPES = {kind: name for name, kind in _TYPES.items()}
_FAULTS = (ValueError, TypeError, LookupError, RuntimeError, AssertionError, OverflowError, torch.jit.Error)


class Handler:
    def initialize(self, context: Any) -> None:
        model, settings = context.manifest["model"], context.model_yaml_config["handler"]
        self._about = {"model_name": model["modelName"], "model_version": model["modelVersion"]}
        self._device, self._signature = settings["device"], settings["signature"] or {"inputs": [], "outputs": []}
        try:
            self._load(os.path.join(context.system_properties["model_dir"], model["serializedFile"]))
        except Exception as error:
            print(f"The model cannot be loaded: {' '.join(str(error).split())[:500]}", flush=True)
            os.kill(os.getppid(), signal.SIGTERM)  # TorchServe itself, which would otherwise try again for ever
            raise

    def handle(self, requests: list[dict[str, Any]], context: Any) -> list[str]:
        answers: dict[int, dict[str, Any]] = {}
        bodies, inputs = {}, {}
        for place, request in enumerate(requests):
            context.set_response_content_type(place, "application/json")
            if not (body := request.get("data") or request.get("body")):
                answers[place] = self._metadata()
                continue
            try:
                bodies[place] = body if isinstance(body, dict) else json.loads(body)
                inputs[place] = self._read(bodies[place])
            except _FAULTS as error:
                answers[place] = _refusal(context, place, error)
        joined = dict(zip(inputs, self._together(list(inputs.values()))))
        for place, tensors in inputs.items():
            try:
                outputs = [_written(*each) for each in (joined.get(place) or self._run(tensors)).items()]
                answers[place] = {**self._about, "id": bodies[place].get("id", ""), "outputs": outputs}
            except _FAULTS as error:
                answers[place] = _refusal(context, place, error)
        return [json.dumps(answers[place]) for place in range(len(requests))]

    def _load(self, path: str) -> None:
        if path.endswith(".pt2"):
            program = torch.export.load(path)
            self._model, names = program.module().to(self._device), list(program.graph_signature.user_inputs)
        else:
            self._model = torch.jit.load(path, map_location=self._device).eval()
            names = [each.name for each in self._model.forward.schema.arguments[1:] if not each.has_default_value()]
        self._inputs = self._signature["inputs"] or [{"name": name} for name in names]

    def _metadata(self) -> dict[str, Any]:
        about = {"name": self._about["model_name"], "versions": [self._about["model_version"]], "platform": "pytorch"}
        return {**about, **self._signature, "parameters": {"provider": self._device}}

    def _read(self, body: Any) -> list[Any]:
        names = [each["name"] for each in self._inputs]
        given = body.get("inputs") if isinstance(body, dict) else None
        if not isinstance(given, list) or sorted(str(each["name"]) for each in given) != sorted(names):
            raise ValueError(f"The body must have `inputs`, named {', '.join(names)}")
        by_name = {each["name"]: each for each in given}
        return [_tensor(by_name[expected["name"]], expected).to(self._device) for expected in self._inputs]

    def _together(self, requests: list[list[Any]]) -> list[dict[str, Any]]:
        """Empty if they cannot be joined, or one is at fault. Then each runs alone."""
        with suppress(*_FAULTS):
            counts = [len(tensors[0]) for tensors in requests]
            if len(requests) > 1 and all(len({len(each) for each in tensors}) == 1 for tensors in requests):
                outputs = self._run([torch.cat(parts) for parts in zip(*requests)])
                split = {name: tensor.split(counts) for name, tensor in outputs.items()}
                return [{name: parts[at] for name, parts in split.items()} for at in range(len(requests))]
        return []

    def _run(self, tensors: list[Any]) -> dict[str, Any]:
        with torch.inference_mode():
            result = self._model(*tensors)
        if isinstance(result, dict):
            return result
        values = result if isinstance(result, (tuple, list)) else [result]
        names = [each["name"] for each in self._signature["outputs"]]
        return {names[at] if at < len(names) else f"output_{at}": value for at, value in enumerate(values)}


def _tensor(given: dict[str, Any], expected: dict[str, Any]) -> Any:
    name, datatype, shape = given["name"], given["datatype"], given["shape"]
    allowed = [expected["datatype"]] if "datatype" in expected else list(_TYPES)
    if datatype not in allowed or datatype not in _TYPES:
        raise ValueError(f"The input {name} must have the datatype {' or '.join(allowed)}")
    wanted = expected.get("shape", shape)
    if len(wanted) != len(shape) or any(size not in (-1, actual) for size, actual in zip(wanted, shape)):
        raise ValueError(f"The input {name} must have the shape {wanted}, and has {shape}")
    return torch.tensor(given["data"], dtype=_TYPES[datatype]).reshape(shape)


def _written(name: str, tensor: Any) -> dict[str, Any]:
    tensor = tensor if tensor.dtype in _DATATYPES else tensor.float()
    described = {"name": name, "datatype": _DATATYPES[tensor.dtype], "shape": list(tensor.shape)}
    return {**described, "data": tensor.flatten().tolist()}


def _refusal(context: Any, place: int, error: Exception) -> dict[str, Any]:
    context.set_response_status(400, "Bad Request", place)
    lines = str(error).strip().splitlines() or [type(error).__name__]  # TorchScript's end with the cause
    return {"error": f"An input lacks {error}" if isinstance(error, KeyError) else lines[-1]}
