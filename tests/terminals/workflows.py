"""A run whose last task fails, for want of a file that a person at its shell can make."""

from tests.api.conftest import finished, submit

AWKWARD = "it's \"q\" `id`; $HOME \\ * '' 训练\n"
SCRIPT = """\
printf '[%s]' "$@" "$MODE" "$TOKEN" "$(cat /data/in/rows.txt)" "$(cat /note.txt)" "$(cat /conf/colour)" "$(ls)"
echo done > /result.txt
test -e mended
"""


def failing(image="busybox"):
    note = {"name": "note", "raw": {"data": "a note"}}
    made = {"name": "rows", "from": "{{steps.make.outputs.artifacts.rows}}"}
    arguments = {"parameters": [{"name": "text", "value": AWKWARD}], "artifacts": [made, note]}
    steps = [[{"name": "make", "template": "make"}], [{"name": "train", "template": "train", "arguments": arguments}]]
    make = {
        "container": {"image": image, "command": ["sh", "-c", "mkdir /tmp/out; echo 1,2,3 > /tmp/out/rows.txt"]},
        "outputs": {"artifacts": [{"name": "rows", "path": "/tmp/out"}]},
    }
    train = {
        "inputs": {
            "parameters": [{"name": "text"}],
            "artifacts": [{"name": "rows", "path": "/data/in"}, {"name": "note", "path": "/note.txt"}],
        },
        "outputs": {"artifacts": [{"name": "result", "path": "/result.txt", "s3": {"key": "kept/result.tgz"}}]},
        "container": {
            "image": image,
            "command": ["sh", "-c", SCRIPT, "sh"],
            "args": ["{{inputs.parameters.text}}\x1b[31m\n", "", "$(MODE)", "$$(MODE)"],
            "workingDir": "/work/here",
            "env": [
                {"name": "MODE", "value": "fast"},
                {"name": "TOKEN", "valueFrom": {"secretKeyRef": {"name": "came-along", "key": "token"}}},
            ],
            "volumeMounts": [{"name": "conf", "mountPath": "/conf"}],
            "resources": {"requests": {"cpu": "10m"}, "limits": {"memory": "256Mi"}},
        },
    }
    templates = [{"name": "main", "steps": steps}, {"name": "make", **make}, {"name": "train", **train}]
    return workflow(*templates, volumes=[{"name": "conf", "configMap": {"name": "came-along"}}])


SUPPLIED = [
    {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "came-along"}, "stringData": {"token": "s3cret"}},
    {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "came-along"}, "data": {"colour": "green"}},
]
PRINTED = f"[{AWKWARD}\n][][fast][$(MODE)][fast][s3cret][1,2,3][a note][green]"


def workflow(*templates, **spec):
    spec = {"entrypoint": templates[0]["name"], "templates": list(templates), **spec}
    return {"apiVersion": "argoproj.io/v1alpha1", "kind": "Workflow", "metadata": {"generateName": "x-"}, "spec": spec}


def ended_run(api, document, phase="Failed", **fields):
    run = finished(api, submit(api, document, supplied=[{"content": each} for each in SUPPLIED], **fields))
    assert run["phase"] == phase, run["cause"]
    return run["id"]
