"""One real server, with its gateway, its leader and local replicas."""

from contextlib import closing

import pytest

from tests.harness import Cli, Server
from tests.serving.rig import Rig
from tests.serving.samples import linear_onnx


class Yard(Rig):
    def __init__(self, server):
        super().__init__(server)
        self.made = []

    def create(self, name, **fields):
        self.made.append(super().create(name, **fields))
        return self.made[-1]


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    """Version n of its model `times` multiplies by n. Its machine claims to have 100 cores."""
    folder = tmp_path_factory.mktemp("under_load")
    with closing(Cli(folder / "home")) as cli:
        server = Server(cli, env={"CUBEYARD_LOCAL_CPUS": "100"})
        for factor in (1, 2):
            Rig(server).register("times", linear_onnx(folder / "model.onnx", factor))
        yield server
        server.stop()


@pytest.fixture
def rig(server):
    rig = Yard(server)
    yield rig
    for served in rig.made:
        served.delete()
