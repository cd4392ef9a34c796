"""Runs inside a client's environment: executes the pieces of code that a test sends, in one namespace.

A request is a line of JSON on the standard input, and so is its reply on the standard output. What the code itself
prints goes to the standard error.
"""

import ast
import datetime
import json
import os
import sys
import traceback
import types


def plain(value):
    """What JSON cannot hold by itself: the clients' models and dates."""
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True, exclude_none=True)
    return value.isoformat() if isinstance(value, datetime.datetime) else repr(value)


def evaluate(path, namespace):
    with open(path, encoding="utf-8") as file:
        tree = ast.parse(file.read(), path)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, path, "exec"), namespace)
    return last and eval(compile(ast.Expression(last.value), path, "eval"), namespace)


def describe(error):
    return {
        "kind": type(error).__name__,
        "message": str(error),
        "status": getattr(error, "status", None) or getattr(error, "status_code", None),
        "body": getattr(error, "body", None),
        "traceback": traceback.format_exc(),
    }


def main():
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    module = sys.modules["client_code"] = types.ModuleType("client_code")
    for request in map(json.loads, sys.stdin):
        vars(module).update(request["values"], __file__=request["path"])
        try:
            reply = json.dumps({"value": evaluate(request["path"], vars(module))}, default=plain)
        except Exception as error:
            reply = json.dumps({"error": describe(error)}, default=plain)
        print(reply, file=replies, flush=True)


if __name__ == "__main__":
    main()
