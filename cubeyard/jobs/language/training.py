"""Takes a training from its newest checkpoint to its last step."""

import signal
import sys
import threading
import time
from collections.abc import Callable

from cubeyard.dsl.runtime.reporting import log_metrics
from cubeyard.jobs.errors import JobError
from cubeyard.jobs.language.checkpoints import Checkpoints
from cubeyard.jobs.language.ranks import Ranks
from cubeyard.jobs.language.scoring import Score
from cubeyard.jobs.language.stepping import Stepper
from cubeyard.jobs.language.telling import say, tell

_PROGRESS_SECONDS = 10
_MOST_CHARTED_STEPS = 100_000


def train(
    stepper: Stepper, checkpoints: Checkpoints, every: int, validate: Callable[[], Score] | None, ranks: Ranks
) -> dict[str, float]:
    """Returns the last value of each metric."""
    metrics: dict[str, float] = {}

    def chart(step: int, values: dict[str, float]) -> None:
        metrics.update(values)
        if ranks.is_first:
            log_metrics(values, step=step)

    def chart_held_out(step: int) -> None:
        if validate:
            found = validate()
            chart(step, {"held-out-loss": found.loss, "held-out-perplexity": found.perplexity})
            say(f"After step {step:,}, the held-out loss is {found.loss:.4f}.")

    done, loss = _resume(stepper, checkpoints)
    if done == stepper.steps:
        chart(done, {"loss": loss})
    chart_held_out(done)
    stopping, began, shown = threading.Event(), time.monotonic(), time.monotonic()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    for step in range(done + 1, stepper.steps + 1):
        loss, is_last = stepper.take(step), step == stepper.steps
        if is_last or step % (1 + stepper.steps // _MOST_CHARTED_STEPS) == 0:
            chart(step, {"loss": loss, "learning-rate": stepper.learning_rate(step)})
        if (now := time.monotonic()) - shown >= _PROGRESS_SECONDS or is_last:
            shown, pace = now, (now - began) / (step - done)
            say(f"Step {step:,} of {stepper.steps:,}: the loss is {loss:.4f}, at {pace:.2f} s a step.")
        must_stop = ranks.sums(stopping.is_set())[0] > 0
        if must_stop or (checkpoints.is_kept if is_last else step % every == 0):
            checkpoints.save({"step": step, "loss": loss, "scaler": stepper.scaler.state_dict()}, stepper.tensors())
            (tell if must_stop else say)(f"Saved the checkpoint of step {step:,} in {checkpoints.name}.")
        if must_stop:
            ranks.leave()
            sys.exit(128 + signal.SIGTERM)
        if is_last or step % every == 0:
            chart_held_out(step)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    metrics.pop("learning-rate", None)
    return metrics


def _resume(stepper: Stepper, checkpoints: Checkpoints) -> tuple[int, float]:
    """The last step that was taken, and its loss."""
    if (found := checkpoints.load()) is None:
        tell(f"Starting at step 1. Checkpoints go to {checkpoints.name}.")
        return 0, 0.0
    state, tensors = found
    if (step := state["step"]) > stepper.steps:
        raise JobError(
            f"The checkpoint in {checkpoints.name} is of step {step:,}, and this training has only {stepper.steps:,}: "
            "train for longer, or name another folder."
        )
    stepper.restore(tensors)
    if state["scaler"]:
        stepper.scaler.load_state_dict(state["scaler"])
    tell(f"Resuming after step {step:,}, from the checkpoint in {checkpoints.name}.")
    return step, state["loss"]
