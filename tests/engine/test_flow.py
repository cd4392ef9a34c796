from myapp.engine.graph import Graph, fnv1a
from myapp.engine.state import RunState
from myapp.engine.status import workflow_status
from tests.engine.simulation import Simulation, dag, do, steps


def test_groups_run_in_turn_and_their_steps_side_by_side(simulate):
    run = simulate(steps([f"name: a, {do('takes=5')}", f"name: b, {do('takes=2')}"], "name: c, template: ok")).run()
    assert (run.state.phase, run.elapsed, run.most_at_once) == ("Succeeded", 6, 2)


def test_the_status_has_argos_ids_names_and_edges(simulate):
    status = workflow_status(simulate(steps("name: a, template: ok", "name: b, template: bad")).run().state)
    a, second = (status["nodes"][f"wf-{fnv1a(name)}"] for name in ("wf[0].a", "wf[1]"))
    assert fnv1a("foobar") == 0xBF9CF968
    assert (a["displayName"], a["boundaryID"], a["children"]) == ("a", "wf", [second["id"]])
    assert (status["phase"], status["progress"]) == ("Failed", "1/2")
    assert status["message"] == f"child 'wf-{fnv1a('wf[1].b')}' failed"


def test_names_whose_hashes_collide_get_different_ids():
    graph = Graph("wf", RunState(), lambda _: None)
    assert fnv1a("costarring") == fnv1a("liquid")
    assert graph.id_for("costarring") != graph.id_for("liquid")


def test_a_failed_step_ends_the_template_unless_it_may_fail(simulate):
    tolerant = "name: a, template: bad, continueOn: {failed: true}"
    run = simulate(steps(tolerant, f"name: b, {do('exit=error')}", "name: c, template: ok")).run()
    assert (run.state.phase, set(run.starts)) == ("Failed", {"[0].a", "[1].b"})
    assert run.state.culprit_id == run["[1].b"].id


def test_only_targets_and_what_they_need_get_nodes(simulate):
    tasks = "{name: a, template: ok}, {name: b, template: ok, depends: a}, {name: c, template: bad}"
    run = simulate(f"templates: [{{name: main, dag: {{target: b, tasks: [{tasks}]}}}}]").run()
    assert run.phases == {"": "Succeeded", ".a": "Succeeded", ".b": "Succeeded"}


def test_a_failure_behind_a_retry_and_an_exit_hook_still_fails_the_dag(simulate):
    flaky = "{name: flaky, retryStrategy: {limit: 1}, container: {image: i, command: [c], args: [exit=1]}}"
    first = "name: a, template: flaky, hooks: {exit: {template: ok}}"
    run = simulate(dag(first, "name: b, template: ok, depends: a", templates=flaky)).run()
    assert (run.state.phase, run[".b"].phase, run[".a.onExit"].phase) == ("Failed", "Omitted", "Succeeded")


def test_fail_fast_starts_nothing_new_and_kills_nothing(simulate):
    tasks = "name: a, template: bad", f"name: b, {do('takes=9')}", "name: c, template: ok"
    run = simulate(dag(*tasks, template="failFast: true, parallelism: 2,")).run()
    assert run.phases == {"": "Failed", ".a": "Failed", ".b": "Succeeded"}
    assert "failFast" in run.state.message


def test_a_templates_parallelism_counts_its_children_and_the_specs_counts_pods(simulate):
    inner = "{name: inner, steps: [[{name: t, template: ok, withSequence: {count: 3}}]]}"
    loop = "name: x, template: inner, withSequence: {count: 4}"
    assert simulate(dag(loop, template="parallelism: 2,", templates=inner)).run().most_at_once == 6
    assert simulate(dag(loop, spec="parallelism: 2,", templates=inner)).run().most_at_once == 2


def test_endless_recursion_ends_at_depth_100():
    run = Simulation(steps("name: again, template: main")).run()
    assert (run.state.phase, run.state.diagnosis.reason) == ("Failed", "RecursionTooDeep")
    assert sum(node.type == "Steps" for node in run.state.nodes) == 99


def test_a_chain_of_thousands_of_omitted_tasks_needs_no_recursion():
    chain = [{"name": f"t{n}", "template": "ok", "depends": f"t{n - 1}"} for n in range(1, 3000)]
    run = Simulation({"templates": [{"name": "main", "dag": {"tasks": [{"name": "t0", "template": "bad"}, *chain]}}]})
    assert (run.run().state.phase, run[".t2999"].phase) == ("Failed", "Omitted")


def test_a_daemon_serves_later_steps_and_ends_with_its_template(simulate):
    server = "{name: server, daemon: true, container: {image: i, command: [c], args: [takes=999]}}"
    groups = "name: s, template: server", f"name: use, {do('{{steps.s.ip}}', 'takes=3')}", "name: more, template: ok"
    run = simulate(steps(*groups, spec="parallelism: 1,", templates=server)).run()
    assert (run.state.phase, run["[0].s"].phase, run.elapsed) == ("Succeeded", "Succeeded", 4)
    assert run.value("[1].use") == "127.0.0.1"


def test_a_daemon_that_dies_is_started_again_under_its_retry_strategy(simulate):
    server = (
        "{name: server, daemon: true, retryStrategy: {limit: 5}, container: {image: i, command: [c], args: [takes=4]}}"
    )
    run = simulate(dag("name: s, template: server", f"name: use, {do('takes=6')}, depends: s", templates=server)).run()
    assert run.state.phase == "Succeeded"
    assert [run[name].phase for name in (".s(0)", ".s(1)", ".s")] == ["Failed", "Succeeded", "Succeeded"]


def test_a_referenced_template_calls_its_own_neighbours(simulate):
    shared = """
        kind: WorkflowTemplate
        metadata: {name: shared}
        spec:
          templates:
          - {name: outer, steps: [[{name: inner, template: bad}]]}
          - {name: bad, container: {image: i, command: [c]}}
    """
    run = simulate(dag("name: a, templateRef: {name: shared, template: outer}"), library=[shared]).run()
    assert (run.state.phase, run[".a[0].inner"].template_scope) == ("Succeeded", "namespaced/shared")


def test_lifecycle_hooks_fire_once_and_hold_back_what_follows(simulate):
    hooks = (
        "hooks: {running: {expression: 'tasks.a.status == \"Running\"', " + do("takes=7") + "}, "
        "sad: {expression: 'tasks.a.status == \"Failed\"', template: ok}}"
    )
    run = simulate(dag(f"name: a, template: ok, {hooks}", "name: b, template: ok, depends: a")).run()
    assert run.starts == {".a": 1, ".a.hooks.running": 1, ".b": 1}
    assert run.elapsed == 8


def test_the_exit_handler_sees_the_status_and_the_failures(simulate):
    handler = f"{{name: bye, steps: [[{{name: tell, {do('{{workflow.status}}', '{{workflow.failures}}')}}}]]}}"
    run = simulate(dag("name: a, template: bad", spec="onExit: bye,", templates=handler)).run()
    assert run.value(".onExit[0].tell") == "Failed"
    assert r"\"displayName\":\"a\",\"message\":\"it exited with 1\"" in run.value(".onExit[0].tell", "also")


def test_a_failing_exit_handler_fails_a_good_run(simulate):
    run = simulate(dag("name: a, template: ok", spec="onExit: bad,")).run()
    assert (run[""].phase, run.state.phase, run.state.culprit_id) == ("Succeeded", "Failed", run[".onExit"].id)


def test_a_mutex_is_held_across_retries_and_given_back(simulate):
    alone = (
        "{name: alone, synchronization: {mutex: {name: m}}, retryStrategy: {limit: 1, backoff: {duration: '3'}}, "
        "container: {image: i, command: [c], args: ['exit={{= 1 - asInt(retries)}}']}}"
    )
    run = simulate(dag("name: t, template: alone, withSequence: {count: 3}", templates=alone)).run()
    assert (run.state.phase, run.most_at_once, run.elapsed, run.lock_holder) == ("Succeeded", 1, 15, None)


def test_only_a_success_is_cached(simulate):
    cached = (
        "{name: cached, memoize: {key: k, cache: {configMap: {name: c}}}, inputs: {parameters: [{name: it}]}, "
        "outputs: {parameters: [{name: v, valueFrom: {path: /v}}]}, "
        "container: {image: i, command: [c], args: ['{{inputs.parameters.it}}']}}"
    )
    calls = [
        f"name: s, {do(it).replace(': do', ': cached')}, continueOn: {{failed: true}}"
        for it in ("exit=1", "v=1", "v=2")
    ]
    run = simulate(steps(*calls, templates=cached)).run()
    assert set(run.starts) == {"[0].s", "[1].s"}
    assert (run["[2].s"].memoization.hit, run["[2].s"].outputs["parameters"][0]["value"]) == (True, "1")


def test_fail_fast_counts_the_first_failed_attempt(simulate):
    again = "{name: again, retryStrategy: {limit: 3}, container: {image: i, command: [c], args: [exit=1]}}"
    run = simulate(dag("name: a, template: again", template="failFast: true,", templates=again)).run()
    assert (run.state.phase, run.starts) == ("Failed", {".a(0)": 1})
    assert "failFast" in run[".a"].message


def test_no_item_starts_after_one_whose_condition_is_not_valid(simulate):
    run = simulate(steps("name: a, template: ok, withItems: ['true', '7', 'true'], when: '{{item}}'")).run()
    assert (run.state.phase, run["[0].a(1:7)"].phase, run["[0].a(2:true)"]) == ("Failed", "Error", None)
    assert run.starts == {"[0].a(0:true)": 1}
