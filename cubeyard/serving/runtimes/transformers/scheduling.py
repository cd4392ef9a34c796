"""The one thread that runs the model. Requests join and leave between any two tokens."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from typing import Any

import torch

from cubeyard.serving.runtimes.devices import in_one_line
from cubeyard.serving.runtimes.torch.placing import leave_if_spoiled
from cubeyard.serving.runtimes.transformers.answers import Answer
from cubeyard.serving.runtimes.transformers.batches import Batch, Network


class Scheduler:
    def __init__(self, model: Any) -> None:
        self._network = Network(model)
        self._arrived: SimpleQueue[Answer] = SimpleQueue()
        self._batches: list[Batch] = []
        threading.Thread(target=self._work, name="generating", daemon=True).start()

    def submit(self, answer: Answer) -> None:
        self._arrived.put(answer)

    def _work(self) -> None:
        with torch.inference_mode():
            while True:
                self._admit()
                self._take_turns()

    def _admit(self) -> None:
        while not self._batches or not self._arrived.empty():
            self._batches.append(Batch(self._network, self._arrived.get()))

    def _take_turns(self) -> None:
        stepped: list[Batch] = []
        for batch in self._batches:
            with self._guarding(batch):
                batch.drop_ended()
                if batch.answers:
                    batch.step()
                    batch.drop_ended()
            if batch.answers and (host := next((each for each in stepped if each.suits(batch)), None)):
                with self._guarding(host):
                    host.take_in(batch)
            stepped = [each for each in (*stepped, batch) if each.answers]
        self._batches = stepped

    @contextmanager
    def _guarding(self, batch: Batch) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # its traceback would keep the batch's memory
            for answer in batch.answers:
                answer.end_with(RuntimeError(in_one_line(error)))
            batch.answers = []
            leave_if_spoiled(self._network.model.device)
