"""A server of the gated model."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from tests.harness import eventually
from tests.serving.samples import infer_body
from tests.serving.server.gated_model import HOLDS, GatedModel
from tests.serving.server.served import Served


def body_of(*values):
    return infer_body([[value] for value in values], "input", "FP64")


def values_of(answer):
    assert answer.status_code == 200, answer.text
    return answer.json()["outputs"][0]["data"]


class Gated(Served):
    def __init__(self, folder, *flags):
        self.model = GatedModel(folder)
        (path := folder / "model.pkl").write_bytes(pickle.dumps(self.model))
        super().__init__(path, *flags, env={"PYTHONPATH": str(Path(__file__).parents[3])})

    @contextmanager
    def held(self):
        """The model is busy with `holder` until the end, when all that was sent has been answered."""
        with ThreadPoolExecutor(64) as self._callers:
            try:
                self.holder = self.send(body_of(HOLDS))
                eventually(self.model.gate.exists, "the model to be held")
                self.model.calls.write_text("")
                yield
            finally:
                self.model.gate.unlink(missing_ok=True)

    def send(self, body):
        return self._callers.submit(self.infer, body)

    def queue(self, body):
        count = self.metric("waiting_requests") + 1
        future = self.send(body)
        self.until_waiting(count)
        return future

    def until_waiting(self, count):
        eventually(lambda: self.metric("waiting_requests") == count, f"{count} requests to wait")

    def rows_of_calls(self):
        """Since the model was last held, and without the call that held it."""
        return [*map(int, self.model.calls.read_text().split())][1:]
