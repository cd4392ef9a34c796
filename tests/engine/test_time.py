"""Retries, deadlines and suspend steps, on an injected clock."""

import pytest

from myapp.engine.events import Resumed
from tests.engine.simulation import START, dag, do, steps


def main(fields, *does):
    return f"templates: [{{name: main, {fields}, container: {{image: i, command: [c], args: {list(does)}}}}}]"


def start_times(run):
    return [(run[name].started_at - START).total_seconds() for name in run.starts]


def test_backoff_grows_by_its_factor_up_to_its_cap(simulate):
    run = simulate(main("retryStrategy: {limit: 4, backoff: {duration: 10s, factor: 2, cap: 30s}}", "exit=1")).run()
    assert start_times(run) == [0, 11, 32, 63, 94]
    assert (run.state.phase, run.state.message) == ("Failed", "No more retries left")


def test_a_backoff_that_would_pass_the_max_duration_is_not_waited_for(simulate):
    run = simulate(main("retryStrategy: {backoff: {duration: 10s, maxDuration: 20s}}", "exit=1")).run()
    assert (start_times(run), run.elapsed) == ([0, 11], 12)
    assert run.state.message == "Backoff would exceed max duration limit"


@pytest.mark.parametrize(
    ("strategy", "code", "attempts"),
    [
        ("", "1", 3),
        ("", "error", 1),
        ("retryPolicy: OnError", "1", 1),
        ("retryPolicy: OnError", "error", 3),
        ("retryPolicy: Always", "error", 3),
        ("retryPolicy: OnTransientError", "1", 1),
        ("retryPolicy: OnTransientError", "connection refused", 3),
        ("expression: 'lastRetry.exitCode == \"7\"'", "7", 3),
        ("expression: 'lastRetry.exitCode == \"7\"'", "8", 1),
        ("expression: 'lastRetry.status == \"Error\" && asInt(lastRetry.duration) < 5'", "error", 3),
    ],
)
def test_the_policy_and_the_expression_decide_what_is_retried(simulate, strategy, code, attempts):
    assert len(simulate(main(f"retryStrategy: {{limit: 2, {strategy}}}", f"exit={code}")).run().starts) == attempts


def test_an_instant_failure_retried_without_limit_lets_time_pass(simulate):
    run = simulate(steps("name: a, template: ok, when: 'not a condition'", template="retryStrategy: {},")).run(5)
    assert (run.state.phase, sum(node.retried for node in run.state.nodes)) == ("Running", 6)


@pytest.mark.parametrize(
    "limit", ["timeout: 30s", "activeDeadlineSeconds: 30", "podSpecPatch: 'activeDeadlineSeconds: 30'"]
)
def test_a_task_is_stopped_at_its_limit(simulate, limit):
    run = simulate(main(limit, "takes=100")).run()
    assert (run.state.phase, run.elapsed, run.state.diagnosis.reason) == ("Failed", 30, "TimedOut")
    assert "30 s" in run.state.diagnosis.cause


def test_a_malformed_limit_fails_before_the_task_starts(simulate):
    run = simulate(main("timeout: soon")).run()
    assert (run.state.phase, run.starts) == ("Error", {})
    assert "`timeout` is `soon`" in run.state.message


def test_the_runs_deadline_spares_the_exit_handler(simulate):
    slow = "{name: slow, container: {image: i, command: [c], args: [takes=50]}}"
    spec = "activeDeadlineSeconds: 20, onExit: slow,"
    run = simulate(steps("name: a, template: slow", "name: b, template: ok", spec=spec, templates=slow)).run()
    assert (run.state.phase, run[".onExit"].phase, run.elapsed) == ("Failed", "Succeeded", 70)
    assert "[1].b" not in run.starts


ASK = (
    "{name: ask, suspend: {%s}, inputs: {parameters: [{name: go, default: 'no'}]}, "
    "outputs: {parameters: [{name: go, valueFrom: {supplied: {}}}]}}"
)
USE = f"name: use, {do('{{tasks.ask.outputs.parameters.go}}')}, depends: ask"


def test_a_timed_suspend_step_ends_with_its_defaults(simulate):
    run = simulate(dag("name: ask, template: ask", USE, templates=ASK % "duration: 2h")).run()
    assert (run.value(".use"), run.elapsed) == ("no", 7201)


def test_a_manual_suspend_step_waits_and_takes_the_users_values(simulate):
    run = simulate(dag("name: ask, template: ask", USE, templates=ASK % "")).run()
    assert (run[".ask"].phase, run[".ask"].diagnosis.reason) == ("Running", "Suspended")
    run.tell(Resumed(run[".ask"].id, {"go": "yes"})).run()
    assert (run.state.phase, run.value(".use")) == ("Succeeded", "yes")
