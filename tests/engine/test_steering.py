"""Stop, terminate, suspend and retry."""

from tests.engine.simulation import dag, do, steps

TEN = f"name: t, {do('takes=60')}, withSequence: {{count: 10}}"


def test_stop_ends_what_runs_starts_nothing_else_and_runs_exit_handlers(simulate):
    run = simulate(dag(TEN, spec="parallelism: 2, onExit: ok,")).run(5).steer(shutdown="Stop").run()
    assert set(run.starts) == {".t(0:0)", ".t(1:1)", ".onExit"}
    assert (run.state.phase, run.state.message, run.elapsed) == ("Failed", "Stopped with strategy 'Stop'", 6)
    assert all(node.finished for node in run.state.nodes)


def test_terminate_runs_no_exit_handler_and_ends_one_that_runs(simulate):
    run = simulate(dag(TEN, spec="onExit: ok,")).run(5).steer(shutdown="Terminate").run()
    assert (run.state.phase, run[".onExit"]) == ("Failed", None)
    slow = "{name: slow, container: {image: i, command: [c], args: [takes=50]}}"
    run = simulate(dag(TEN, spec="onExit: slow,", templates=slow)).run(5).steer(shutdown="Stop").run(5)
    run.steer(shutdown="Terminate").run()
    assert (run[".onExit"].phase, run.elapsed) == ("Failed", 10)


def test_a_stopped_step_that_may_fail_does_not_make_the_run_succeed(simulate):
    run = simulate(steps(f"name: a, {do('takes=60')}, continueOn: {{failed: true}}")).run(5)
    assert run.steer(shutdown="Stop").run().state.phase == "Failed"


def test_stop_reaches_backoffs_suspend_steps_and_lock_queues(simulate):
    templates = (
        "{name: flaky, retryStrategy: {backoff: {duration: 1h}}, container: {image: i, command: [c], args: [exit=1]}}, "
        "{name: ask, suspend: {}}, {name: alone, synchronization: {mutex: {name: m}}, suspend: {}}"
    )
    tasks = "name: a, template: flaky", "name: b, template: ask", "name: c, template: alone, withItems: [1, 2]"
    run = simulate(dag(*tasks, templates=templates)).run(5).steer(shutdown="Stop").run()
    assert set(run.phases.values()) == {"Failed"}
    assert (run.elapsed, run.lock_holder) == (5, None)


def test_a_suspended_run_lets_tasks_end_and_starts_none(simulate):
    run = simulate(steps(f"name: a, {do('takes=9')}", "name: b, template: ok")).run(5).steer(suspended=True).run()
    assert (run["[0].a"].phase, run["[1].b"], run.state.phase) == ("Succeeded", None, "Running")
    assert run.steer().run().state.phase == "Succeeded"


def test_retry_keeps_successes_inside_nested_templates_and_repeats_the_exit_handler(simulate):
    inner = f"{{name: inner, steps: [[{{name: good, {do('v=kept')}}}], [{{name: flaky, template: bad}}], "
    inner += f"[{{name: last, {do('{{steps.good.outputs.parameters.v}}')}}}]]}}"
    tasks = "name: a, template: inner", "name: b, template: ok, depends: a"
    run = simulate(dag(*tasks, spec="onExit: ok,", templates=inner)).run()
    run.overrides[".a[1].flaky"] = []
    run.retry().run()
    assert run.starts == {".a[0].good": 1, ".a[1].flaky": 2, ".a[2].last": 1, ".b": 1, ".onExit": 2}
    assert (run.state.phase, run.value(".a[2].last")) == ("Succeeded", "kept")


def test_retry_after_a_stop_runs_the_rest_of_a_loop(simulate):
    run = simulate(dag(TEN, spec="parallelism: 2,")).run(70).steer(shutdown="Stop").run().retry().run()
    assert run.state.phase == "Succeeded"
    assert [run.starts[f".t({n}:{n})"] for n in range(10)] == [1, 1, 2, 2, 1, 1, 1, 1, 1, 1]


def test_retry_under_a_specs_retry_strategy_goes_on_in_the_last_attempt(simulate):
    tasks = "name: a, template: ok", "name: b, template: bad, depends: a"
    run = simulate(dag(*tasks, spec="retryStrategy: {limit: 1},")).run()
    run.overrides["(1).b(0)"] = []
    run.retry().run()
    assert (run.state.phase, run.starts["(1).a(0)"], run.starts["(1).b(0)"]) == ("Succeeded", 1, 2)


def test_retry_leaves_a_tolerated_failure_and_starts_daemons_again(simulate):
    server = "{name: server, daemon: true, container: {image: i, command: [c], args: [takes=999]}}"
    first = ["name: s, template: server", "name: may-fail, template: bad, continueOn: {failed: true}"]
    run = simulate(steps(first, "name: use, template: bad", templates=server)).run()
    run.overrides["[1].use"] = []
    run.retry().run()
    assert (run.state.phase, run.starts) == ("Succeeded", {"[0].s": 2, "[0].may-fail": 1, "[1].use": 2})


def test_retry_of_a_failed_exit_handler_runs_nothing_else(simulate):
    run = simulate(dag("name: a, template: ok", spec="onExit: bad,")).run()
    run.overrides[".onExit"] = []
    assert (run.retry().run().state.phase, run.starts) == ("Succeeded", {".a": 1, ".onExit": 2})
