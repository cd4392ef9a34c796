"""A search as a task, which the real Argo controller waits for."""

import json

from tests.harness import eventually
from tests.tuning.lab import Lab, grid


def search(name, study):
    outputs = [{"name": each, "valueFrom": {"supplied": {}}} for each in ("best", "x")]
    inputs = {"parameters": [{"name": "cubeyard-study", "value": json.dumps(study)}]}
    return {"name": name, "inputs": inputs, "outputs": {"parameters": outputs}, "suspend": {}}


def test_argo_goes_on_with_the_best_parameters_or_fails_with_the_cause(argo, registered, kubernetes, cli):
    lab = Lab(registered.installation)
    cli.start("watch")
    cli.start("worker")
    sound = grid([7])
    sound["trial"]["image"] = kubernetes.image
    then = {"name": "then", "template": "absent", "when": "{{steps.find.outputs.parameters.x}} == 7"}
    templates = [
        {"name": "main", "steps": [[{"name": "find", "template": "sound"}], [then]]},
        search("sound", sound),
        search("absent", grid([1], trial={"pipeline": "absent"})),
    ]
    spec = {"entrypoint": "main", "templates": templates}
    workflow = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Workflow", "metadata": {"name": "tuned"}, "spec": spec}
    run = "/runs/" + lab.do("POST", "/runs", json={"workflow": workflow, "cluster": "test"})["run"]["id"]
    eventually(lambda: lab.do("GET", run)["finished_at"], "the run's end")

    ended = lab.do("GET", run)
    assert (ended["phase"], ended["reason"]) == ("Failed", "SearchFailed")
    assert "no pipeline 'absent'" in ended["cause"]
    assert [(each.cluster.name, each.phase) for each in lab.runs()[1:]] == [("test", "Succeeded")]
