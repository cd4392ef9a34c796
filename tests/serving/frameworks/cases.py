"""Models that a framework's own Python has saved, each with inputs and what the framework made of them."""

import os
import pickle
import subprocess
from pathlib import Path

import numpy as np
import tritonclient.http as triton
from tritonclient.utils import np_to_triton_dtype

from tests.serving.server.served import Served
from tests.training.frameworks import CACHE, environment

HERE = Path(__file__).parent


def run_in(framework, script, *arguments):
    command = [environment(framework) / "bin" / "python", "-P", HERE / script, *arguments]
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": str(HERE.parents[2])}
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def served_in(framework, path, *flags, env=None):
    """The libraries of the HTTP side, which that Python lacks, are installed once into a cache beside it."""
    python = environment(framework) / "bin" / "python"
    return Served(path, "--cache", CACHE / "served", "--threads", 1, *flags, python=python, env=env)


def recorded(folder, name):
    """The inputs and the outputs."""
    return pickle.loads((folder / f"{name}.case").read_bytes())


def infer(served, inputs):
    """All outputs, as tritonclient gets them."""
    tensors = [
        triton.InferInput(name, list(each.shape), np_to_triton_dtype(each.dtype)) for name, each in inputs.items()
    ]
    for tensor, values in zip(tensors, inputs.values(), strict=True):
        tensor.set_data_from_numpy(values)
    with triton.InferenceServerClient(served.address, network_timeout=120, connection_timeout=120) as client:
        result = client.infer(served.name, tensors)
    return {each["name"]: result.as_numpy(each["name"]) for each in result.get_response()["outputs"]}


def assert_same(found, expected):
    assert found.keys() == expected.keys()
    for name, values in expected.items():
        assert (found[name].dtype, found[name].shape) == (values.dtype, values.shape), name
        if values.dtype.kind == "f":
            np.testing.assert_allclose(found[name], values, rtol=1e-5, atol=1e-6)
        else:
            np.testing.assert_array_equal(found[name], values)


def shapes_of(served, side):
    """None for a tensor of any rank."""
    described = served.http.get(f"/v2/models/{served.name}").json()[side]
    return {each["name"]: (each["datatype"], None if "parameters" in each else each["shape"]) for each in described}
