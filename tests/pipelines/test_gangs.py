from tests.pipelines.builders import parameter, text
from tests.pipelines.conftest import ok, problems_of


def builtin(name, **arguments):
    given = {name: text(value) if isinstance(value, str) else value for name, value in arguments.items()}
    return {"id": "t", "name": "t", "template": {"scope": "builtin", "name": name, "version": 1}, "arguments": given}


def test_a_parameter_sets_the_size_and_arguments_arrive_as_typed(studio):
    command = 'printf "%s;" "$WORLD_SIZE" "$@" > "$CUBEYARD_VALUE"'
    task = builtin("pytorch", workers=parameter("n"), command=command, arguments='["a b", "$(HOME) {{x}}", "0.10"]')
    graph = {"parameters": [{"name": "n", "type": "number", "default": "2"}], "tasks": [task]}
    run = studio.run(studio.create(graph), parameters={"n": "3"})
    (node,) = (each for each in studio.nodes(run).values() if each["type"] == "Pod")
    assert studio.values(run, node)["value"] == "3;a b;$(HOME) {{x}};0.10;"


def test_an_impossible_gang_is_shown_at_its_field(studio):
    def found(**arguments):
        checked = studio.check({"tasks": [builtin("tensorflow", **arguments)]})
        return [(each["field"], each["message"]) for each in checked["problems"]]

    ((field, message),) = found(parameter_servers="1", parameter_server_memory="lots")
    assert (field, "'lots'" in message) == ("arguments.parameter_server_memory", True)
    assert "600 members" in found(workers="300", parameter_servers="300")[0][1]
    assert [field for field, _ in found(workers="0")] == ["arguments.workers"]


def test_a_template_of_ones_own_can_declare_a_gang(studio):
    def save(**gang):
        spec = {"name": "own", "image": "x", "command": ["true"], "arguments": [{"name": "n"}], "gang": gang}
        return studio.api.post(f"{studio.path}/job-templates", json={"spec": spec})

    assert "framework" in problems_of(save(framework="jax"))
    assert "no role 'ps'" in problems_of(save(framework="mpi", roles={"ps": {"replicas": "1"}}))["replicas"]
    assert "'m'" in problems_of(save(framework="mpi", roles={"worker": {"cpu": {"inputValue": "m"}}}))["cpu"]
    saved = ok(save(framework="mpi", roles={"worker": {"replicas": {"inputValue": "n"}}}))
    assert saved["spec"]["gang"]["roles"]["worker"]["replicas"] == {"inputValue": "n"}
