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
