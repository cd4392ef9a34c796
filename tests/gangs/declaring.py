"""Gangs as templates, and programs for their members."""

import json
from textwrap import dedent

from myapp.engine.events import MemberChanged

PRELUDE = """
import json, os, signal, socket, sys, time
rank, role = int(os.environ["CUBEYARD_RANK"]), os.environ["CUBEYARD_ROLE"]
addresses = [each for group in json.loads(os.environ["CUBEYARD_MEMBERS"]).values() for each in group]
ports = [int(each.rpartition(":")[2]) for each in addresses]

def listen():
    server = socket.socket()
    server.bind((os.environ["CUBEYARD_BIND_ADDRESS"], ports[rank]))
    server.listen()
    return server

def connect(other):
    while True:
        try:
            return socket.create_connection(("127.0.0.1", ports[other]))
        except ConnectionRefusedError:
            time.sleep(0.01)
"""


def annotations(framework="indexed", **roles):
    """A role is its number of replicas, or its fields."""
    fields = {role: value if isinstance(value, dict) else {"replicas": value} for role, value in roles.items()}
    own = {f"cubeyard/gang.{role}.{name}": str(text) for role in fields for name, text in fields[role].items()}
    return {"cubeyard/gang": framework, **own}


def shell_gang(source, declared, script=None, **fields):
    return {
        "annotations": declared,
        "script": {"command": ["sh", "-e"], "source": dedent(source), **(script or {})},
        **fields,
    }


def python_gang(source, declared, script=None, **fields):
    return shell_gang(PRELUDE + dedent(source), declared, {"command": ["python"], **(script or {})}, **fields)


def spec_of(*templates, **fields):
    """For the fixture `platform`. The first is the entry point, and each script can reach /shared."""
    shared = {"image": "i", "volumeMounts": [{"name": "shared", "mountPath": "/shared"}]}
    listed = [
        {"name": "main", **each} | ({"script": shared | each["script"]} if "script" in each else {})
        for each in templates
    ]
    return "".join(f"{name}: {json.dumps(value)}\n" for name, value in {**fields, "templates": listed}.items())


def members_of(machine, task):
    return {report.member["name"]: report.member for report in machine.reports_of(task, MemberChanged)}


def phases_of(node):
    return [member["phase"] for member in node.details["gang"]["members"]]
