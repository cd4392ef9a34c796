"""The routes of the Open Inference Protocol, but for those of health."""

from collections.abc import Mapping
from contextlib import suppress
from importlib import metadata
from typing import Any

from cubeyard.serving.batching.batcher import Batcher
from cubeyard.serving.protocols.expectations import Expectations
from cubeyard.serving.protocols.inference_bodies import read_request, write_answer
from cubeyard.serving.runtimes.interface import Generator, Predictor
from cubeyard.serving.server.exchange import Exchange, Routes, by_size, constant
from cubeyard.serving.server.options import Options
from cubeyard.serving.signatures import ANY_SIZE, TensorSpec

_JSON_LENGTH = b"inference-header-content-length"


def describing_routes(model: Predictor | Generator, options: Options) -> Routes:
    described: dict[str, Any] = {"name": options.name, "versions": [options.model_version], "platform": model.platform}
    parameters = {"provider": model.provider}
    if isinstance(model, Generator):
        described |= {"inputs": [], "outputs": [], "parameters": parameters | {"task": "text-generation"}}
    else:
        described |= {
            "inputs": [*map(_tensor_metadata, model.signature["inputs"])],
            "outputs": [*map(_tensor_metadata, model.signature["outputs"])],
            "parameters": parameters,
        }
    server = {"name": "cubeyard", "version": _version(), "extensions": ["binary_tensor_data"]}
    return {("GET", "/v2"): constant(server), **{("GET", path): constant(described) for path in _paths(options)}}


def routes_for(batcher: Batcher, options: Options) -> Routes:
    expected = Expectations(batcher.model.signature, getattr(batcher.model, "takes_any_number", False))
    heading = {"model_name": options.name, "model_version": options.model_version}

    async def infer(exchange: Exchange) -> None:
        batcher.check_room()
        body = await exchange.read()
        request = await by_size(len(body), read_request, body, exchange.header(_JSON_LENGTH), expected)
        outputs = await batcher.predict(request.inputs, tuple(request.outputs), exchange.until_gone)
        size = sum(array.nbytes for array in outputs.values())
        answer, json_length = await by_size(size, write_answer, heading, request, outputs)
        if json_length is None:
            await exchange.answer(answer)
        else:
            await exchange.answer(answer, 200, b"application/octet-stream", [(_JSON_LENGTH, b"%d" % json_length)])

    return {("POST", f"{path}/infer"): infer for path in _paths(options)}


def _tensor_metadata(spec: TensorSpec) -> Mapping[str, object]:
    """The protocol demands a shape, and has no word for an unknown rank."""
    return spec if "shape" in spec else {**spec, "shape": [ANY_SIZE], "parameters": {"any_rank": True}}


def _paths(options: Options) -> tuple[str, str]:
    return f"/v2/models/{options.name}", f"/v2/models/{options.name}/versions/{options.model_version}"


def _version() -> str:
    with suppress(metadata.PackageNotFoundError):
        return metadata.version("cubeyard")
    return "unknown"  # the package was copied, or is run by another Python
