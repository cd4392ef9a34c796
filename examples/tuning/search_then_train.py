"""A search as a task, whose best parameters feed the next one: `cubeyard run examples/tuning/search_then_train.py`."""

from cubeyard import dsl


@dsl.task
def fit(rate: float, momentum: float, steps: int) -> float:
    """Fits y = 3x by gradient descent, and gives the error that is left."""
    slope = velocity = 0.0
    for _ in range(steps):
        gradient = sum(2 * (slope * x - 3 * x) * x for x in (0.5, 1.0, 1.5)) / 3
        velocity = momentum * velocity - rate * gradient
        slope += velocity
    return abs(slope - 3)


@dsl.pipeline
def search_then_train(trials: int = 12) -> float:
    best = dsl.search(
        fit,
        {"rate": dsl.Range(0.001, 0.5, log=True), "momentum": [0.0, 0.5, 0.9]},
        arguments={"steps": 10},
        trials=trials,
        parallelism=2,
    ).output
    return fit(rate=best["rate"], momentum=best["momentum"], steps=1000).output
