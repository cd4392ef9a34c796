from tests.engine.simulation import dag, do, steps

ALWAYS = "hooks: {note: {expression: 'true', template: ok}}"


def test_the_runs_exit_hook_runs_whatever_its_expression_says(simulate):
    run = simulate(dag("name: a, template: ok", spec="hooks: {exit: {template: ok, expression: 'false'}},")).run()
    assert run.phases[".onExit"] == "Succeeded"


def test_a_skipped_step_fires_no_hook_but_a_skipped_task_does(simulate):
    skipped = f"name: a, template: ok, when: 'false', {ALWAYS}"
    assert not simulate(steps([skipped, f"name: b, template: ok, withParam: '[]', {ALWAYS}"])).run().starts
    assert simulate(dag(skipped)).run().starts == {".a.hooks.note": 1}


def test_hooks_read_the_status_of_the_steps_beside_theirs(simulate):
    hooks = (
        "hooks: {alarm: {expression: 'steps.first.status == \"Failed\"', template: ok}, "
        "exit: {" + do("{{steps.first.status}}") + "}}"
    )
    run = simulate(steps([f"name: first, {do('exit=1', 'takes=2')}", f"name: second, {do('takes=9')}, {hooks}"])).run()
    assert run["[0].second.hooks.alarm"].started_at == run["[0].first"].finished_at
    assert run.value("[0].second.onExit") == "Failed"


def test_a_hook_reads_an_item_by_its_full_name(simulate):
    hooks = 'hooks: {note: {expression: \'steps["a(0:x)"].status == "Running"\', template: ok}}'
    run = simulate(steps(f"name: a, template: ok, withItems: [x], {hooks}")).run()
    assert (run.state.phase, run.starts["[0].a(0:x).hooks.note"]) == ("Succeeded", 1)


def test_an_exit_hook_reads_an_output_that_was_never_written_as_empty(simulate):
    hook = "hooks: {exit: {" + do("got=[{{steps.a.outputs.parameters.v}}]") + "}}"
    run = simulate(steps(f"name: a, {do('exit=1', 'omits=v')}, {hook}")).run()
    assert run.value("[0].a.onExit") == "got=[]"


def test_a_daemon_outlasts_the_exit_hooks_of_a_stopped_run(simulate):
    server = "{name: server, daemon: true, container: {image: i, command: [c], args: [takes=999]}}"
    work = f"name: work, {do('takes=99')}, hooks: {{exit: {{{do('takes=4')}}}}}"
    run = simulate(steps("name: db, template: server", work, templates=server)).run(5).steer(shutdown="Stop").run()
    assert (run.state.phase, run["[0].db"].phase, run.elapsed) == ("Failed", "Succeeded", 9)
    assert run["[0].db"].finished_at == run["[1].work.onExit"].finished_at


def test_retrying_a_stopped_run_starts_its_daemon_again(simulate):
    server = "{name: server, daemon: true, container: {image: i, command: [c], args: [takes=999]}}"
    tasks = dag("name: db, template: server", f"name: work, {do('takes=9')}, depends: db", templates=server)
    run = simulate(tasks).run(5).steer(shutdown="Stop").run().retry().run()
    assert (run.state.phase, run.starts) == ("Succeeded", {".db": 2, ".work": 2})
