"""Job templates and graphs for the tests."""

import json

# Each of the first four outputs ends in a bar, so that a final newline would be seen.
_ECHO = """\
printf '%s|' "$1" > "$3"; printf '[%s]|' "$2" > "$4"; printf '%s|' "$TEXT" > "$5"
{ cat "$6"; printf '|'; } > "$7"; printf '%s\\n' "$1" > "$8"; printf '%s|' "$SHARED" > "$9"
"""
SPECS = [
    {
        "name": "echo",
        "image": "busybox",
        "command": [
            *("sh", "-c", _ECHO, "sh", {"inputValue": "text"}),
            {"concat": ["{", {"inputValue": "text"}, {"inputValue": "text"}, "{(x)$"]},
            *({"outputPath": name} for name in ("word", "joined", "variable")),
            {"inputPath": "text"},
            *({"outputPath": name} for name in ("file", "same", "shared")),
        ],
        "environment": {"TEXT": {"inputValue": "text"}},
        "arguments": [{"name": "text", "default": ""}],
        "outputs": [
            {"name": each, "kind": "value"} for each in ("word", "joined", "variable", "file", "same", "shared")
        ],
    },
    {
        "name": "sh",
        "image": "busybox",
        "command": [
            *("sh", "-ec", ': > "$OUT"; : > "$VALUE"; eval "$0"', {"inputValue": "script"}),
            {"if": {"cond": {"inputValue": "flag"}, "then": ["--on", "{{x}}"], "else": ["--off"]}},
            {"if": {"cond": {"isPresent": "count"}, "then": ["--count", {"inputValue": "count"}]}},
            {"concat": ["mode=", {"if": {"cond": {"inputValue": "flag"}, "then": ["$(HOME)'}}"], "else": ["plain"]}}]},
        ],
        "environment": {
            "IN": {"inputPath": "data"},
            "OUT": {"outputPath": "out"},
            "VALUE": {"outputPath": "value"},
            "TOKEN": {"inputValue": "token"},
            "NOTE": {"inputValue": "note"},
        },
        "arguments": [
            {"name": "script", "type": "code", "required": True},
            {"name": "flag", "type": "boolean"},
            {"name": "count", "type": "number", "integer": True, "minimum": "1"},
            {"name": "token", "type": "secret"},
            {"name": "note"},
        ],
        "inputs": [{"name": "data", "optional": True}],
        "outputs": [{"name": "out"}, {"name": "value", "kind": "value"}],
    },
]
ITEM = {"kind": "item"}
AWKWARD = [
    *('echo "foo"', "it's", "back\\slash\\n\\\\", "two\nlines\n", "", " ", "{{workflow.name}}", "{{=1}}", "{{item}}"),
    *(
        "{{{",
        "{",
        "}}",
        "$(HOME)",
        "$$",
        "$",
        "$$(CUBEYARD_EMPTY)",
        "{$(CUBEYARD_EMPTY){",
        "`id`;$HOME",
        "\\u0024\\u007b",
    ),
    *("10:30", "no", "1e3", "0148", "3544790567247868102", '{"b": 1.0, "a": [2]}', "<训练>&\t\r\x1b[0m\x7f😀"),
]


def text(value):
    return {"kind": "text", "text": value}


def listed(items):
    return text(json.dumps(items))


def parameter(name):
    return {"kind": "parameter", "name": name}


def output(task_id, name):
    return {"kind": "output", "task": task_id, "output": name}


def task(task_id, template, arguments=None, scope="project", **fields):
    given = {name: text(each) if isinstance(each, str) else each for name, each in (arguments or {}).items()}
    ref = {"scope": scope, "name": template, "version": 1}
    return {"id": task_id, "name": task_id, "template": ref, "arguments": given, **fields}


def echo(task_id, value, **fields):
    return task(task_id, "echo", {"text": value}, **fields)


def sh(task_id, script="true", arguments=None, **fields):
    return task(task_id, "sh", {"script": script, **(arguments or {})}, **fields)


def when(left, operator, right):
    return {"left": left, "operator": operator, "right": text(right) if isinstance(right, str) else right}


def echoed(value):
    """The outputs of `echo`, less that of the pipeline's variable."""
    return {
        **dict.fromkeys(("word", "variable", "file"), f"{value}|"),
        "joined": f"[{{{value}{value}{{(x)$]|",
        "same": value,
    }


def every_way(values):
    """Sends the last value as a constant, a parameter and an output, and all as the items of three kinds of loop."""
    value = values[-1]
    return {
        "parameters": [
            {"name": "one", "default": value},
            {"name": "all", "type": "list", "default": json.dumps(values)},
        ],
        "environment": [{"name": "SHARED", "value": value}],
        "tasks": [
            echo("constant", value),
            echo("given", parameter("one"), condition=when(parameter("one"), "equals", value)),
            echo("read", output("given", "same"), condition=when(output("given", "same"), "contains", value)),
            echo("listed", ITEM, loop={"items": listed(values)}),
            echo(
                "chosen", ITEM, loop={"items": parameter("all")}, condition=when(ITEM, "equals", output("read", "same"))
            ),
            echo("again", ITEM, loop={"items": output("listed", "same"), "parallelism": 3}),
        ],
    }
