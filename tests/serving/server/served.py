"""A real model server for a test."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx
from prometheus_client.parser import text_string_to_metric_families

from cubeyard.serving.launching import command_for
from tests.harness import PATIENCE, eventually


class Served:
    """It is ready once made, and is stopped at the end of a `with`. `address` is as tritonclient takes it."""

    def __init__(self, path, *flags, name="m", python=None, env=None):
        arguments = [str(each) for each in (path, "--name", name, "--port", 0, *flags)]
        command = (
            command_for(str(python), *arguments) if python else [sys.executable, "-m", "cubeyard.serving", *arguments]
        )
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name, "log")
        with self._log.open("w") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | (env or {}))
        try:
            eventually(lambda: self._announced() or self.process.poll() is not None, "the model server")
            assert self.process.poll() is None, self.output
        except BaseException:
            self.process.kill()
            raise
        self.name, self.address = name, self._announced()[1]
        self.url = f"http://{self.address}"
        self.http = httpx.Client(base_url=self.url, timeout=PATIENCE, trust_env=False)

    @property
    def output(self):
        return self._log.read_text()

    def infer(self, body):
        return self.http.post(f"/v2/models/{self.name}/infer", json=body)

    def predict(self, body):
        return self.http.post(f"/v1/models/{self.name}:predict", json=body)

    def metric(self, name, **labels):
        samples = (
            each for family in text_string_to_metric_families(self.http.get("/metrics").text) for each in family.samples
        )
        return sum(
            each.value
            for each in samples
            if each.name == f"cubeyard_model_{name}" and labels.items() <= each.labels.items()
        )

    def stop(self):
        self.http.close()
        self.process.terminate()
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        self._folder.cleanup()

    def _announced(self):
        return re.search(r"^Serving .* at http://(\S+)\n", self.output, re.MULTILINE)
