import pytest

from tests.engine.simulation import do, steps

TEMPLATES = (
    "{name: frail, daemon: true, container: {image: i, command: [c], args: [takes=5, exit=1]}}, "
    f"{{name: client, steps: [[{{name: ask, {do('takes=50')}}}]]}}"
)


@pytest.mark.parametrize("work", ["template: client", do("takes=50")])
def test_a_daemon_that_dies_ends_its_steps_template(simulate, work):
    groups = "name: db, template: frail", f"name: work, {work}, onExit: ok", "name: last, template: ok"
    run = simulate(steps(*groups, templates=TEMPLATES)).run()
    assert (run.state.phase, run.state.culprit_id, run.elapsed) == ("Failed", run["[0].db"].id, 6)
    assert "the daemon db ended" in run["[1].work"].diagnosis.cause
    assert (run.phases["[1].work.onExit"], run["[2]"]) == ("Succeeded", None)

    run.overrides["[0].db"] = ["takes=999"]
    assert (run.retry().run().state.phase, run.starts["[0].db"], run.starts["[2].last"]) == ("Succeeded", 2, 1)


def test_continue_on_covers_a_daemon_that_dies(simulate):
    groups = "name: db, template: frail, continueOn: {failed: true}", "name: work, template: client"
    run = simulate(steps(*groups, templates=TEMPLATES)).run()
    assert (run.state.phase, run["[0].db"].phase, run.elapsed) == ("Succeeded", "Failed", 50)
