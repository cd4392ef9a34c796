"""Describes a task's HTTP requests and downloads for `transfer_program`, and reads its answer."""

import json
import os
import sys
from collections.abc import Mapping
from datetime import UTC, datetime
from random import Random
from typing import NotRequired, TypedDict

from cubeyard.workflow.expressions import ExpressionError, parse_expression
from cubeyard.workflow.models import HTTP, Artifact, BasicAuth
from myapp.compute.local import references
from myapp.compute.local.inputs import is_downloaded, staged_path
from myapp.compute.local.runner import plan
from myapp.compute.local.runner.faults import Fault, TaskError
from myapp.compute.tasks import Task

ANSWER = "transfer-answer.json"


class Download(TypedDict):
    artifact: Artifact
    target: str
    credentials: tuple[str, str] | None
    ssh_key: str | None


class Request(TypedDict):
    call: HTTP | None
    headers: list[tuple[str, str]]
    downloads: list[Download]


class Response(TypedDict):
    statusCode: int
    headers: dict[str, list[str]]
    body: str


class Answer(TypedDict):
    fault: NotRequired[Fault]
    response: NotRequired[Response]


def plan_transfer(
    task: Task, log: str, environment: Mapping[str, str], folder: str, staging: str
) -> plan.Transfer | None:
    call = task.template.get("http")
    downloads = [
        _download(task, artifact, staged_path(staging, index))
        for index, artifact in enumerate(task.template.get("inputs", {}).get("artifacts", []))
        if artifact.get("path") and is_downloaded(artifact)
    ]
    if not call and not downloads:
        return None
    headers = []
    for header in call.get("headers", []) if call else ():
        selector = header.get("valueFrom", {}).get("secretKeyRef")
        value = references.selected(task, "Secret", selector) if selector else header.get("value", "")
        headers += [(header["name"], value)] if value is not None else []
    container = plan.Container(
        name=log,
        role="transfer",
        argv=[sys.executable, "-m", f"{__package__}.transfer_program", folder],
        env={},
        fixed_env={**environment, "HOME": folder, "PYTHONPATH": ":".join(map(os.path.abspath, sys.path))},
        working_dir="/",
        mounts=[],
        mirrors_inputs=False,
        after=[],
        attempts=1,
        retry_delay=0,
        memory_limit=None,
        probe=None,
        lifecycle=None,
    )
    return plan.Transfer(
        container=container, request=json.dumps(Request(call=call, headers=headers, downloads=downloads))
    )


def _download(task: Task, artifact: Artifact, target: str) -> Download:
    login: BasicAuth = artifact.get("git") or artifact.get("http", {}).get("auth", {}).get("basicAuth", {})
    key = artifact["git"].get("sshPrivateKeySecret") if "git" in artifact else None
    user, password, ssh_key = (
        references.selected(task, "Secret", selector) if selector else None
        for selector in (login.get("usernameSecret"), login.get("passwordSecret"), key)
    )
    credentials = (user or "", password or "") if user or password else None
    return Download(artifact=artifact, target=target, credentials=credentials, ssh_key=ssh_key)


def read_answer(folder: str) -> Answer:
    try:
        with open(f"{folder}/{ANSWER}", "rb") as file:
            answer: Answer = json.load(file)
    except (FileNotFoundError, ValueError):  # the program was stopped or killed, as its exit code tells
        return {}
    return answer


def judge_response(call: HTTP, response: Response) -> Fault | None:
    status = response["statusCode"]
    if not (condition := call.get("successCondition")):
        if 200 <= status < 300:
            return None
        return TaskError(
            "HttpRequestFailed",
            f"the server answered with status {status}",
            "Read the answer in the task's result, or accept it with a `successCondition`.",
            message=f"received non-2xx response code: {status}",
            phase="Failed",
        ).fault
    headers = group_headers([(header["name"], header.get("value", "")) for header in call.get("headers", [])])
    request = {"method": call.get("method", ""), "url": call["url"], "body": call.get("body", ""), "headers": headers}
    try:
        scope = {"request": request, "response": response}
        verdict = parse_expression(condition).evaluate(scope, now=datetime.now(UTC), random=Random())
        if not isinstance(verdict, bool):
            raise ExpressionError("it is neither true nor false")
    except ExpressionError as error:
        cause = f"its `successCondition` could not be evaluated: {error}"
        return TaskError("InvalidCondition", cause, "Correct the condition.").fault
    if verdict:
        return None
    return TaskError(
        "HttpConditionFalse",
        f"the server's answer, with status {status}, does not meet the `successCondition`",
        "Read the answer in the task's result.",
        message=f"successCondition '{condition}' evaluated false",
        phase="Failed",
    ).fault


def group_headers(headers: list[tuple[str, str]]) -> dict[str, list[str]]:
    """In Go's form, which conditions are written for: `{"Content-Type": ["text/plain"]}`."""
    grouped: dict[str, list[str]] = {}
    for name, value in headers:
        grouped.setdefault("-".join(part.capitalize() for part in name.split("-")), []).append(value)
    return grouped
