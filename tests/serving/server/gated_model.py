"""A model that a test can hold still, so that what waits for it does not depend on timing. The server imports this."""

import time

HOLDS, REFUSED, BREAKS = -1, -2, -3
LEAKS_FROM = 1000


def wait_at(gate):
    """Until a test removes that file."""
    gate.touch()
    while gate.exists():
        time.sleep(0.01)


class GatedModel:
    """Doubles its one column. To a large value it adds the number of other rows, which batching must not show."""

    n_features_in_ = 1

    def __init__(self, folder):
        self.gate, self.calls = folder / "gate", folder / "calls"

    def predict(self, rows):
        if (rows == HOLDS).any():
            wait_at(self.gate)
        if (rows == REFUSED).any():
            raise ValueError("no such customer")
        if (rows == BREAKS).any():
            raise RuntimeError("out of order")
        with self.calls.open("a") as calls:
            print(len(rows), file=calls)
        return 2 * rows[:, 0] + (rows[:, 0] >= LEAKS_FROM) * (len(rows) - 1)
