"""The routes of TensorFlow Serving's REST API."""

from typing import Any

from cubeyard.serving.batching.batcher import Batcher
from cubeyard.serving.protocols.expectations import Expectations
from cubeyard.serving.protocols.predict_bodies import SIGNATURE, read_request, write_answer
from cubeyard.serving.server.exchange import Exchange, Routes, by_size, constant
from cubeyard.serving.server.options import Options
from cubeyard.serving.signatures import TensorSpec

_OTHER_NAMES = {"FP16": "HALF", "FP32": "FLOAT", "FP64": "DOUBLE", "BYTES": "STRING"}


def routes_for(batcher: Batcher, options: Options) -> Routes:
    expected, version = Expectations(batcher.model.signature), options.model_version

    async def predict(exchange: Exchange) -> None:
        batcher.check_room()
        body = await exchange.read()
        request = await by_size(len(body), read_request, body, expected)
        outputs = await batcher.predict(request.inputs, expected.output_names, exchange.until_gone)
        size = sum(array.nbytes for array in outputs.values())
        await exchange.answer(await by_size(size, write_answer, request, outputs))

    status = {"version": version, "state": "AVAILABLE", "status": {"error_code": "OK", "error_message": ""}}
    signature = {
        "inputs": {name: _tensor_info(spec) for name, spec in expected.inputs.items()},
        "outputs": {name: _tensor_info(spec) for name, spec in expected.outputs.items()},
        "method_name": "tensorflow/serving/predict",
    }
    described = {
        "model_spec": {"name": options.name, "signature_name": "", "version": version},
        "metadata": {"signature_def": {"signature_def": {SIGNATURE: signature}}},
    }
    routes: Routes = {}
    for path in (f"/v1/models/{options.name}", f"/v1/models/{options.name}/versions/{version}"):
        routes["POST", f"{path}:predict"] = predict
        routes["GET", path] = constant({"model_version_status": [status]})
        routes["GET", f"{path}/metadata"] = constant(described)
    return routes


def _tensor_info(spec: TensorSpec) -> dict[str, Any]:
    sizes = [{"size": str(size), "name": ""} for size in spec.get("shape", [])]
    return {
        "dtype": f"DT_{_OTHER_NAMES.get(spec['datatype'], spec['datatype'])}",
        "tensor_shape": {"dim": sizes, "unknown_rank": "shape" not in spec},
        "name": spec["name"],
    }
