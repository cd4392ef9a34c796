"""How fast the list of runs answers with many stored: `python -m benchmarks.run_list [--runs N]`.

Every filter of the studio's page is tried where it matches most runs, only the oldest ones, and none.
"""

import argparse
import statistics
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from benchmarks.server import Server, running_server
from myapp.accounts.actors import Actor
from myapp.accounts.models import USER_ROLE, Role, User, UserRole
from myapp.accounts.tokens import create_token
from myapp.home import open_home
from myapp.projects.models import Member, Project
from myapp.runs.models import Experiment, MetricsFile, Run, RunLabel, RunMetric, RunNode
from myapp.settings import Settings

TARGET_MS = 100
PAGE = 25
OLD = 30
"""So many of the first runs differ from the rest in every field."""
START = datetime(2025, 1, 1, tzinfo=UTC)
METRICS = ("accuracy", "precision", "recall", "loss")


def filters(runs: int) -> dict[str, dict[str, Any]]:
    def at(number: int) -> str:
        return (START + timedelta(minutes=number)).isoformat()

    common = {"phase": "Succeeded", "experiment": "main", "label": "team=main", "creator": "admin", "name": "train"}
    old = {"phase": "Error", "experiment": "old", "label": "team=old", "creator": "member", "name": "legacy"}
    none = {"phase": "Pending", "experiment": "none", "label": "team=none", "creator": "nobody", "name": "absent"}
    groups = {"common": common, "old": old, "none": none}
    return {
        "no filter": {},
        **{f"{field}, {group}": {field: value} for group, all_of in groups.items() for field, value in all_of.items()},
        "two phases, common": {"phase": ["Succeeded", "Failed"]},
        "time, common": {"created_after": at(runs // 2)},
        "time, old": {"created_before": at(OLD)},
        "time, none": {"created_after": at(runs)},
        "two labels, common": {"label": ["team=main", "stage=dev"]},
        "two labels, none": {"label": ["stage=dev", "stage=live"]},
        "all, common": common,
        "all common but the name, none": common | {"name": "absent"},
        "all common but the time, none": common | {"created_before": at(OLD)},
        "label and phase, none": {"label": "team=main", "phase": "Error"},
        "label and name, none": {"label": "team=main", "name": "absent"},
        "experiment and name, none": {"experiment": "main", "name": "absent"},
        "phase and name, none": {"phase": "Succeeded", "name": "absent"},
        "creator and name, none": {"creator": "admin", "name": "absent"},
    }


def fill(server: Server, runs: int) -> str:
    """Gives the token of an ordinary member. Nine in ten runs are in the project `default`."""
    with closing(open_home(Settings(home=Path(server.environment["CUBEYARD_HOME"])))) as installation:
        with installation.database.write() as session:
            member = _add_member(session)
            token = create_token(session, member, "benchmark")[1]
        for first in range(0, runs, 5000):
            with installation.database.write() as session:
                _add_runs(session, range(first + 1, min(first + 5000, runs) + 1), member.id)
    return token


def _add_member(session: Session) -> Actor:
    user = User(username="member", first_name="", last_name="", email="member@example.org")
    session.add_all([user, Project(id=2, name="other")])
    session.flush()
    session.add(UserRole(user_id=user.id, role_id=session.scalar(select(Role.id).filter_by(name=USER_ROLE))))
    session.add_all(Member(project_id=project_id, user_id=user.id, role="viewer") for project_id in (1, 2))
    session.add_all([Experiment(id=1, project_id=1, name="main"), Experiment(id=2, project_id=1, name="old")])
    return Actor(user.id, user.username, is_admin=False)


def _add_runs(session: Session, numbers: range, member_id: int) -> None:
    runs = [_run(number, member_id) for number in numbers]
    texts = dict.fromkeys(("node_id", "name", "display_name", "label", "message"), "train")
    node = {**texts, "number": 0, "revision": 1, "attempt": 1, "type": "Pod", "phase": "Succeeded", "details": {}}
    metric = {"node_number": 0, "value": 0.5, "text": "0.5", "format": "RAW"}
    rows: dict[Any, list[dict[str, Any]]] = {
        Run: runs,
        RunLabel: [{"run_id": run["id"], "name": k, "value": v} for run in runs for k, v in run["labels"].items()],
        RunNode: [{**node, "run_id": number, "started_at": START} for number in numbers],
        MetricsFile: [{"run_id": number, "node_number": 0, "is_read": True} for number in numbers],
        RunMetric: [
            {**metric, "run_id": n, "position": at, "name": k} for n in numbers for at, k in enumerate(METRICS)
        ],
    }
    for model, values in rows.items():
        session.connection().execute(insert(model), values)


def _run(number: int, member_id: int) -> dict[str, Any]:
    old, uid, created = number <= OLD, uuid.uuid4(), START + timedelta(minutes=number - 1)
    phase = "Error" if old else "Failed" if number % 7 == 0 else "Succeeded"
    name = f"{'legacy' if old else 'train-churn-model'}-{uid.hex[:10]}"
    elsewhere = number % 10 == 0 and not old
    return {
        **{"id": number, "uid": str(uid), "trace_id": uid.hex, "name": name, "artifact_folder": name},
        **{"project_id": 2 if elsewhere else 1, "cluster_id": 1, "creator_id": member_id if old else 1},
        **{"phase": phase, "workflow_phase": phase, "request_digest": uid.hex * 2, "annotations": {}},
        **{"created_at": created, "started_at": created, "finished_at": created + timedelta(seconds=40)},
        "experiment_id": None if elsewhere else 2 if old else 1,
        "cause": None if phase == "Succeeded" else "train failed: it exited with code 1. " * 3,
        "parameters": {f"parameter-{each}": uid.hex for each in range(8)},
        "labels": {"team": "old" if old else "main", "stage": "dev" if number % 2 else "live"},
    }


def timings(server: Server, path: str, query: dict[str, Any], token: str | None, repeats: int) -> Iterator[float]:
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    for _ in range(repeats):
        start = time.perf_counter()
        server.api.get(path, params=query, headers=headers).raise_for_status()
        yield (time.perf_counter() - start) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=40)
    arguments = parser.parse_args()
    with running_server() as server:
        tokens = {"admin": None, "member": fill(server, arguments.runs)}
        callers = [(who, scope) for scope in ({"project": "default"}, {}) for who in tokens]

        def p95(path: str, query: dict[str, Any], who: str) -> float:
            return statistics.quantiles(
                timings(server, path, query, tokens[who], arguments.repeats), n=20, method="inclusive"
            )[-1]

        print(f"p95 in ms of {arguments.repeats} requests, with {arguments.runs:,} runs")
        print(f"{'':32}{'rows':>5}" + "".join(f"{who + (', one' if scope else ', all'):>13}" for who, scope in callers))
        worst = 0.0
        for name, query in filters(arguments.runs).items():
            query = {**query, "limit": PAGE}
            rows = len(server.api.get("/runs", params=query).raise_for_status().json()["items"])
            if rows != (0 if name.endswith("none") else PAGE):
                sys.exit(f"The filter `{name}` gave {rows} runs.")
            figures = [p95("/runs", query | scope, who) for who, scope in callers]
            worst = max(worst, *figures)
            print(f"{name:32}{rows:5}" + "".join(f"{figure:13.1f}" for figure in figures), flush=True)
        print(f"The list of experiments: {p95('/projects/default/experiments', {}, 'member'):.1f}")
    print(f"The slowest filter takes {worst:.1f} ms, and the target is {TARGET_MS} ms.")
    sys.exit(worst >= TARGET_MS)


if __name__ == "__main__":
    main()
