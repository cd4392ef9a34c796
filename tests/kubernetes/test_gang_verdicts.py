"""How a gang ends, from what is known of its members at one moment."""

from datetime import UTC, datetime, timedelta

import pytest

from cubeyard.workflow.gangs import read_gang
from myapp.engine.diagnosis import Diagnosis
from myapp.runs.kubernetes.gangs.members import SeenMember
from myapp.runs.kubernetes.gangs.verdicts import judge
from myapp.runs.kubernetes.observing.accounts import Account

START = datetime(2030, 1, 1, tzinfo=UTC)
GANG = read_gang({"cubeyard/gang": "indexed", "cubeyard/gang.worker.replicas": 2, "cubeyard/gang.server.replicas": 1})
RUNNING = Account(running_at=START)


def exited(code, second, reason="NonZeroExit", **fields):
    failure = Diagnosis(reason, f"it exited with code {code}", "") if code else None
    fields = {"exited_at": START + timedelta(seconds=second), "failure": failure, **fields}
    return Account(running_at=START, exit_code=code, **fields)


def verdict(*accounts, is_settled=True):
    members = [SeenMember(member, account, "pod") for member, account in zip(GANG.members, accounts, strict=True)]
    found = judge(members, is_settled=is_settled)
    return found and (found.phase, found.culprit)


@pytest.mark.parametrize(
    ("accounts", "expected"),
    [
        pytest.param((exited(0, 1), RUNNING, RUNNING), None, id="a worker is still at work"),
        pytest.param((RUNNING, RUNNING, exited(0, 1)), None, id="a server that ends well changes nothing"),
        pytest.param((exited(0, 1, is_saving=True), exited(0, 1), RUNNING), None, id="the outputs are being saved"),
        pytest.param((exited(0, 1), exited(0, 2), RUNNING), ("Succeeded", None), id="the server sleeps"),
        pytest.param((exited(0, 1), exited(0, 2), Account()), ("Succeeded", None), id="the server never started"),
        pytest.param((exited(0, 1), exited(0, 2), exited(1, 2)), ("Succeeded", None), id="the server fails afterwards"),
        pytest.param((exited(0, 1), exited(0, 3), exited(1, 2)), ("Failed", 2), id="the server failed before"),
        pytest.param((exited(1, 1), exited(1, 2), RUNNING), ("Failed", 0), id="the earliest is blamed"),
        pytest.param((exited(1, 1), exited(1, 1), RUNNING), ("Failed", 1), id="rank 0 is last in a tie"),
        pytest.param((exited(137, 1, "OutOfMemory"), exited(1, 1), RUNNING), ("Failed", 0), id="unless it was killed"),
        pytest.param((RUNNING, exited(143, 1, "PodDeleted"), RUNNING), ("Error", 1), id="a pod was deleted"),
        pytest.param(
            (exited(0, 1, failure=Diagnosis("OutputNotFound", "", ""), culprit="wait"), exited(0, 1), RUNNING),
            ("Error", 0),
            id="an output is missing",
        ),
    ],
)
def test_the_verdict(accounts, expected):
    assert verdict(*accounts) == expected


def test_a_servers_failure_waits_for_news_that_the_workers_were_done_and_a_workers_does_not():
    assert verdict(RUNNING, RUNNING, exited(1, 1), is_settled=False) is None
    assert verdict(RUNNING, RUNNING, exited(1, 1), is_settled=True) == ("Failed", 2)
    assert verdict(RUNNING, exited(1, 1), RUNNING, is_settled=False) == ("Failed", 1)
