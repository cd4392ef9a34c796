"""Repeats a call under its `retryStrategy`."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count
from typing import Any

from cubeyard.workflow.models import RetryStrategy
from myapp.engine.admission import while_suspended
from myapp.engine.deadlines import timed_out
from myapp.engine.diagnosis import Diagnosis, SetupError
from myapp.engine.execution import STEERING, Call, Execution, Halt
from myapp.engine.scheduler import Steps, Wait
from myapp.engine.state import Node, NodeType, Phase
from myapp.engine.values import LONGEST_SECONDS, duration, in_words, whole_number

_TRANSIENT = re.compile(
    r"connection (reset by peer|refused|timed out|closed by foreign host)|i/o timeout|TLS handshake timeout", re.I
)
_LEAST_PAUSE = timedelta(seconds=1)

RunAttempt = Callable[[Call, dict[str, Any]], Steps[None]]


def run_attempts(run: Execution, call: Call, node: Node, strategy: RetryStrategy, attempt: RunAttempt) -> Steps[None]:
    run.graph.start(node, run.now)
    deadline = _deadline(node, strategy)
    last: Node | None = None
    for number in count():
        name = f"{call.name}({number})"
        stored = run.graph.named(name)
        if last and not stored:
            if refusal := _why_not_again(run, call, strategy, last, number):
                _give_up(run, node, last, refusal)
                return
            due = (last.finished_at or run.now) + _pause(strategy, last, number)
            if deadline and max(due, run.now) > deadline.at:
                late = run.now > deadline.at
                _give_up(
                    run,
                    node,
                    last,
                    "Max duration limit exceeded" if late else "Backoff would exceed max duration limit",
                )
                return
            yield from _back_off(run, call, node, last, due)
        if not (stored and stored.finished):
            one = replace(
                call, name=name, owner=node, parents=[node.id], retried=True, deadline=deadline if last else None
            )
            try:
                if stored or not run.halt(call):
                    yield from attempt(one, _attempt_variables(number, last))
            except SetupError as error:
                run.fail(run.open_node(one, NodeType.SKIPPED), error.diagnosis)
        current = run.graph.named(name)
        if current is None:
            _end_early(run, call, node, last)
            return
        node.outputs, node.address, last = current.outputs, None, current
        if not last.unsuccessful:
            run.graph.finish(node, run.now, Phase.SUCCEEDED)
            return


def _end_early(run: Execution, call: Call, node: Node, last: Node | None) -> None:
    """The next attempt was not let in."""
    if last and not run.halt(call):
        _give_up(run, node, last, last.message)
    else:
        run.turn_away(call, node)


def _give_up(run: Execution, node: Node, last: Node, message: str) -> None:
    run.graph.blame(node, run.now, last.phase, message, last)


def _why_not_again(run: Execution, call: Call, strategy: RetryStrategy, last: Node, attempts: int) -> str | None:
    if halt := run.halt(call):
        return halt.message
    policy = strategy.get("retryPolicy") or ("Always" if strategy.get("expression") else "OnFailure")
    covered = {
        "Always": True,
        "OnFailure": last.phase is Phase.FAILED,
        "OnError": last.phase is Phase.ERROR,
        "OnTransientError": bool(_TRANSIENT.search(last.message)),
    }
    if not covered.get(policy) or (call.boundary and call.boundary.ending):
        return last.message or str(last.phase)
    if "limit" in strategy and attempts > whole_number(strategy["limit"], "retryStrategy.limit"):
        return "No more retries left"
    if call.boundary and call.boundary.fail_fast and not call.hooked:
        return "not retried: under its template's failFast, the first failed attempt counts as a failure"
    if expression := strategy.get("expression"):
        variables = {"retries": str(attempts - 1), "lastRetry": _last_retry(last, no_exit_code="-1")}
        if not run.scope(last.name, variables).holds(expression):
            return "retryStrategy.expression evaluated to false"
    return None


def _pause(strategy: RetryStrategy, last: Node, attempts: int) -> timedelta:
    backoff = strategy.get("backoff", {})
    pause = duration(backoff.get("duration", 0), "backoff.duration")
    if (factor := whole_number(backoff.get("factor", 1), "backoff.factor")) > 1:
        growth = min(factor ** min(attempts - 1, 128), 10**30)
        pause = timedelta(seconds=min(pause.total_seconds() * growth, LONGEST_SECONDS))
    if backoff.get("cap"):
        pause = min(pause, duration(backoff["cap"], "backoff.cap"))
    # What fails in no time and is retried without a limit would keep the engine from ever resting.
    instant = last.finished_at == last.started_at and "limit" not in strategy
    return max(pause, _LEAST_PAUSE) if instant else pause


def _deadline(node: Node, strategy: RetryStrategy) -> Halt | None:
    if not (text := strategy.get("backoff", {}).get("maxDuration")):
        return None
    span = duration(text, "backoff.maxDuration")
    at = (node.running_at or node.started_at) + span
    return Halt(at, "Step exceeded its deadline", timed_out("backoff.maxDuration", in_words(span)))


def _back_off(run: Execution, call: Call, node: Node, last: Node, due: datetime) -> Steps[None]:
    if due > run.now:
        pause = in_words(due - (last.finished_at or run.now))
        cause = f"an attempt failed, and the next one starts after a backoff of {pause}"
        run.graph.wait(node, run.now, Diagnosis("Backoff", cause, "Read the failed attempt's log meanwhile."))
    while run.now < due and not run.halt(call) and not (call.boundary and call.boundary.ending):
        yield Wait((STEERING, call.boundary), due)
    run.graph.stop_waiting(node)
    yield from while_suspended(run, call)


def _attempt_variables(number: int, last: Node | None) -> dict[str, Any]:
    first = {"exitCode": "0", "status": "", "duration": "0", "message": ""}
    return {"retries": str(number), "lastRetry": _last_retry(last, no_exit_code="0") if last else first}


def _last_retry(last: Node, no_exit_code: str) -> dict[str, str]:
    # Argo keeps whole seconds, and expressions such as `asInt(lastRetry.duration)` rely on that.
    seconds = round(((last.finished_at or last.started_at) - last.started_at).total_seconds())
    return {
        "exitCode": (last.outputs or {}).get("exitCode", no_exit_code),
        "status": str(last.phase),
        "duration": str(seconds),
        "message": last.message,
    }
