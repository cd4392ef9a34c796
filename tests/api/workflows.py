"""Small workflows for the tests of routes and verbs."""

import uuid

CLAIM = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: gates}, spec: {}}"


def shell(script, name="main", **more):
    mounts = {"volumeMounts": [{"name": "gates", "mountPath": "/gates"}]} if "/gates" in script else {}
    return {"name": name, "container": {"image": "i", "command": ["sh", "-c", script], **mounts}, **more}


def steps(*names):
    return {"name": "main", "steps": [[{"name": name, "template": name}] for name in names]}


def workflow(*templates, **spec):
    if "/gates" in str(templates):
        spec["volumes"] = [{"name": "gates", "persistentVolumeClaim": {"claimName": "gates"}}]
    return {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Workflow",
        "metadata": {"generateName": f"t{uuid.uuid4().hex[:8]}-"},
        "spec": {"entrypoint": "main", "templates": list(templates), **spec},
    }


def echoing(**parameters):
    """Prints the parameter `word`."""
    container = {"image": "i", "command": ["printf", "%s\\n", "{{workflow.parameters.word}}"]}
    declared = [{"name": name, "value": value} for name, value in ({"word": "hello"} | parameters).items()]
    return workflow({"name": "main", "container": container}, arguments={"parameters": declared})


def approval():
    inputs = {"parameters": [{"name": "answer", "default": "no", "enum": ["yes", "no"]}]}
    outputs = {"parameters": [{"name": "answer", "valueFrom": {"supplied": {}}}]}
    return workflow(steps("approve"), {"name": "approve", "suspend": {}, "inputs": inputs, "outputs": outputs})


def with_artifacts():
    artifacts = [
        {"name": "page", "path": '/tmp/out/训"练.html', "archive": {"none": {}}, "globalName": "report"},
        {"name": "folder", "path": "/tmp/out", "archive": {"none": {}}},
        {"name": "packed", "path": "/tmp/out/deep/b"},
        {"name": "absent", "path": "/tmp/nothing", "optional": True},
    ]
    script = "mkdir -p /tmp/out/deep; printf '<script>' > '/tmp/out/训\"练.html'; printf bee > /tmp/out/deep/b"
    inputs = {"artifacts": [{"name": "given", "path": "/tmp/given", "raw": {"data": "raw é"}}]}
    return workflow(steps("make"), shell(script, "make", inputs=inputs, outputs={"artifacts": artifacts}))


class Gate:
    """A file in the default project's claim `gates`, for which a task waits until the test makes it."""

    def __init__(self, home):
        self._file = home / "volumes" / "project-1.gates" / uuid.uuid4().hex
        self.is_open = f"[ -e /gates/{self._file.name} ]"
        self.wait = f"until {self.is_open}; do sleep 0.02; done"

    def open(self):
        self._file.parent.mkdir(exist_ok=True)
        self._file.touch()
