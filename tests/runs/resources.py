"""Workflows of `resource` templates, for both backends."""

import json

CLAIM_SPEC = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}}


def resource(action, kind, metadata, body=None, outputs=None, **fields):
    metadata = {"name": metadata} if isinstance(metadata, str) else metadata
    manifest = json.dumps({"apiVersion": "v1", "kind": kind, "metadata": metadata, **(body or {})}, indent=1)
    parameters = [{"name": name, "valueFrom": {"jsonPath": path}} for name, path in (outputs or {}).items()]
    return {"resource": {"action": action, "manifest": manifest, **fields}, "outputs": {"parameters": parameters}}


def mounting(image, script):
    return {
        "container": {
            "image": image,
            "command": ["sh", "-ec", f"({script}) > /tmp/out"],
            "volumeMounts": [{"name": "data", "mountPath": "/data"}],
        },
        "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "{{inputs.parameters.claim}}"}}],
        "outputs": {"parameters": [{"name": "out", "valueFrom": {"path": "/tmp/out"}}]},
    }


def in_turn(**templates):
    """Each is a step. One that has the input `claim` gets the output `name` of the first."""
    steps = []
    for name, template in templates.items():
        steps.append([{"name": name, "template": name}])
        if "inputs.parameters.claim" in json.dumps(template):
            template["inputs"] = {"parameters": [{"name": "claim"}]}
            value = f"{{{{steps.{steps[0][0]['name']}.outputs.parameters.name}}}}"
            steps[-1][0]["arguments"] = {"parameters": [{"name": "claim", "value": value}]}
    listed = [{"name": "main", "steps": steps}, *({"name": name, **each} for name, each in templates.items())]
    spec = {"entrypoint": "main", "templates": listed}
    return {"apiVersion": "argoproj.io/v1alpha1", "kind": "Workflow", "metadata": {"generateName": "a-"}, "spec": spec}


def life_of_a_claim(image, **spec):
    return in_turn(
        make=resource(
            "create",
            "PersistentVolumeClaim",
            {"generateName": "data-", "labels": {"a.b/c": "d"}},
            {"spec": CLAIM_SPEC | spec},
            {
                "name": "{.metadata.name}",
                "size": "{.status.capacity.storage}",
                "modes": "{.spec.accessModes} {.spec.accessModes[*]}{.nothing.here}",
                "label": r"{.metadata.labels.a\.b/c}",
                "whole": "{}",
            },
            setOwnerReference=True,
            successCondition="status.phase in (Bound), !status.nothing",
            failureCondition="status.phase == Lost",
        ),
        write=mounting(image, "echo kept > /data/file"),
        read=mounting(image, "cat /data/file"),
        drop=resource("delete", "PersistentVolumeClaim", "{{inputs.parameters.claim}}"),
    )


def check_life_of_a_claim(outputs):
    """Takes each step's output parameters. Returns the claim's name."""
    made = dict(outputs["make"])
    name, whole = made.pop("name"), json.loads(made.pop("whole"))
    assert made == {"size": "1Mi", "modes": '["ReadWriteOnce"] ReadWriteOnce', "label": "d"}
    assert (name[:5], len(name), whole["metadata"]["name"], outputs["read"]["out"]) == ("data-", 10, name, "kept")
    return name


def outputs_of(nodes):
    return {
        node["displayName"]: {each["name"]: each["value"] for each in node.get("outputs", {}).get("parameters", [])}
        for node in nodes
    }
