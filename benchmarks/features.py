"""The feature store beside Feast, on the same files: a point-in-time join, and online look-ups over HTTP.

Feast is installed once, under $PEERS_HOME. It has its default stores, and its server has no authentication and no log.
Its join is timed in a warm process, from Parquet to Parquet. Ours is timed from the request until the API shows the new
dataset version. Prints Markdown tables, and exits with 1 if a target is missed or the results differ.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from typing import Any

import duckdb
import httpx
import psutil

from benchmarks import peers
from benchmarks.model_server import WRK, Contender, free_port, installed, load
from benchmarks.server import Server, running_server
from cubeyard.client import Client

JOIN_TIMES_FASTER, LOOKUP_TIMES_FASTER = 5, 2
FEATURES = ("spend", "rate", "visits", "orders", "city")
_REFERENCES = [f"stats:{name}" for name in FEATURES]
_HISTORY = timedelta(days=60)
_BODIES = 256
_PROJECT = "/projects/default"

_FEAST_YAML = """{project: bench, provider: local, registry: registry.db, entity_key_serialization_version: 3,
online_store: {type: sqlite, path: online.db}}"""
_FEAST = """
import os, sys, time
from datetime import UTC, datetime, timedelta
import pandas as pd
from feast import Entity, FeatureStore, FeatureView, Field, FileSource, ValueType
from feast.types import Float64, Int64, String

answers, sys.stdout = sys.stdout, sys.stderr
types = {"spend": Float64, "rate": Float64, "visits": Int64, "orders": Int64, "city": String}
customer = Entity(name="customer", join_keys=["customer"], value_type=ValueType.INT64)
source = FileSource(path=os.path.abspath("history.parquet"), timestamp_field="happened")
schema = [Field(name=name, dtype=dtype) for name, dtype in types.items()]
ttl = timedelta(seconds=int(sys.argv[1]))
view = FeatureView(name="stats", entities=[customer], ttl=ttl, schema=schema, source=source)
store = FeatureStore(".")
store.apply([customer, view])

def join():
    rows = pd.read_parquet("rows.parquet")
    store.get_historical_features(rows, [f"stats:{name}" for name in types]).to_df().to_parquet("feast.parquet")

def materialize():
    store.materialize_incremental(datetime.now(UTC))

for line in sys.stdin:
    start = time.monotonic()
    globals()[line.strip()]()
    print(time.monotonic() - start, file=answers, flush=True)
"""


def write_tables(top: Path, rows: int, history: int, keys: int) -> int:
    """Gives a time to live with which some rows find only an expired value, and each key has one today."""
    now, period = datetime.now(UTC), int(_HISTORY.total_seconds()) // (history // keys)
    # Feast merges rows that have the same key and time, so no two have.
    duckdb.execute(f"""
        COPY (
            SELECT i % {keys} AS customer,
                '{now}'::TIMESTAMPTZ - to_seconds(i // {keys} * {period} + hash(i, 1) % {period}) AS happened,
                hash(i, 2) % 100000 / 100 AS spend, hash(i, 3) % 9973 / 9973 AS rate,
                (hash(i, 4) % 500)::BIGINT AS visits, (hash(i, 5) % 50)::BIGINT AS orders,
                'city ' || hash(i, 6) % 300 AS city
            FROM range({history}) AS numbers(i) ORDER BY happened
        ) TO '{top}/history.parquet';
        COPY (
            SELECT i AS id, (hash(i, 7) % {keys})::BIGINT AS customer, i % 2 AS label,
                '{now}'::TIMESTAMPTZ - to_microseconds((hash(i, 8) % {_HISTORY // timedelta(microseconds=1)})::BIGINT)
                AS event_timestamp
            FROM range({rows}) AS numbers(i)
        ) TO '{top}/rows.parquet'
    """)
    return period + 3600


class Feast:
    def __init__(self, top: Path, ttl_seconds: int) -> None:
        self._programs, version = installed("feast")
        self.label, self._top = f"Feast {version}", top
        (top / "feature_store.yaml").write_text(_FEAST_YAML)
        self._script = self._start("python", "-c", _FEAST, str(ttl_seconds))

    def _start(self, program: str, *words: str) -> subprocess.Popen[str]:
        env = {"PATH": os.defpath, "HOME": str(self._top), "LANG": "C.UTF-8", "DO_NOT_TRACK": "1"}
        env |= {"FEAST_USAGE": "False", "OTEL_SDK_DISABLED": "true"}
        with (self._top / "log").open("a") as log:
            pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            return subprocess.Popen([self._programs / program, *words], cwd=self._top, env=env, text=True, **pipes)

    def do(self, function: str) -> float:
        """Its seconds."""
        assert self._script.stdin
        assert self._script.stdout
        print(function, file=self._script.stdin, flush=True)
        if not (answer := self._script.stdout.readline()):
            raise RuntimeError(f"Feast has ended:\n{(self._top / 'log').read_text()}")
        return float(answer)

    def serve(self) -> Contender:
        """Without the restart after each 1,000 requests and the reloads of its registry, which would slow it."""
        self._script.communicate()
        quickest = ("--no-access-log", "--max-requests=0", "--max-requests-jitter=0", "--gc-freeze", "-r", "86400")
        url = f"http://127.0.0.1:{(port := free_port())}"
        process = self._start("feast", "serve", "--host=127.0.0.1", f"--port={port}", *quickest)

        def is_up() -> bool:
            with suppress(httpx.TransportError):
                return httpx.get(f"{url}/health", trust_env=False).is_success
            return False

        peers.until(is_up)
        return Contender(self.label, url, psutil.Process(process.pid), "/get-online-features")


class Ours:
    def __init__(self, server: Server, top: Path, ttl_seconds: int) -> None:
        self._server, self._top, api = server, top, server.api
        self._url = str(api.base_url).removesuffix("/api/v1/")
        client = Client(self._url, api.headers["Authorization"].removeprefix("Bearer "))
        for name in ("history", "rows"):
            client.datasets.upload(name, top / f"{name}.parquet")
        self._post("/entities", name="customer", keys=[{"name": "customer", "type": "integer"}])
        view = {"entity": "customer", "dataset": "history", "time_column": "happened", "ttl_seconds": ttl_seconds}
        self._operate("/feature-views", name="stats", **view)

    def _post(self, path: str, **body: object) -> Any:
        return self._server.api.post(_PROJECT + path, json=body).raise_for_status().json()

    def _until_ended(self, path: str) -> Any:
        while not (found := self._server.api.get(path).raise_for_status().json())["finished_at"]:
            time.sleep(0.02)
        if found["phase"] != "Succeeded":
            raise RuntimeError(f"It ended so: {found}")
        return found

    def _operate(self, path: str, **body: object) -> Any:
        return self._until_ended(f"{_PROJECT}/operations/{self._post(path, **body)['id']}")["result"]

    def join(self) -> float:
        order = {"name": "training", "rows": "rows", "time_column": "event_timestamp", "features": _REFERENCES}
        start = time.monotonic()
        self._operate("/training-sets", **order)
        seconds = time.monotonic() - start
        table = self._server.api.get(
            f"{_PROJECT}/datasets/training/versions/latest/table", params={"format": "parquet"}
        )
        (self._top / "ours.parquet").write_bytes(table.raise_for_status().content)
        return seconds

    def materialize(self) -> None:
        self._until_ended(f"/runs/{self._post('/feature-views/stats/materializations')['run']['id']}")

    def serve(self) -> Contender:
        token = {"Authorization": self._server.api.headers["Authorization"]}
        return Contender("Cubeyard", self._url, self._server.process, f"/api/v1{_PROJECT}/online-features", token)


def check_joins(top: Path, rows: int) -> str:
    """Where Feast leaves a row out for lack of a value, we must have nulls."""
    same = " AND ".join(f"ours.{name} IS NOT DISTINCT FROM feast.{name}" for name in FEATURES)
    [(count, equal, matched, left_out)] = duckdb.execute(f"""
        SELECT count(*), count_if({same}), count(ours.spend), count(*) - count(feast.id)
        FROM '{top}/ours.parquet' AS ours FULL JOIN '{top}/feast.parquet' AS feast USING (id)
    """).fetchall()
    if not (count == equal == rows and matched):
        raise RuntimeError(f"The joins differ: {equal:,} of {count:,} rows are equal, and {rows:,} were asked for.")
    return f"All {rows:,} rows are equal. {rows - matched:,} have no value, and Feast leaves {left_out:,} of those out."


def compare_joins(ours: Ours, feast: Feast, top: Path, options: argparse.Namespace) -> bool:
    turns = [(ours.join(), feast.do("join")) for _ in range(options.rounds)]
    own, other = map(median, zip(*turns, strict=True))
    title = f"{options.rows:,} rows against {options.history:,}, of {options.keys:,} keys"
    print(f"| {title} | Join |\n|---|---:|")
    print(f"| Cubeyard | {own:.2f} s |")
    print(f"| {feast.label} | {other:.2f} s |")
    print(f"\nThe join is {other / own:.1f} times as fast. {check_joins(top, options.rows)}\n", flush=True)
    return bool(other / own >= JOIN_TIMES_FASTER)


def prepare_lookups(ours: Contender, feast: Contender, batches: list[list[int]], top: Path) -> list[Path]:
    """Checks that both answer each request alike, and gives the folders from which wrk sends them."""
    own: list[object] = [{"features": _REFERENCES, "entities": [{"customer": key} for key in keys]} for keys in batches]
    other: list[object] = [{"features": _REFERENCES, "entities": {"customer": keys}} for keys in batches]
    with httpx.Client(trust_env=False) as http:
        for own_body, other_body in zip(own, other, strict=True):
            rows = (
                http.post(ours.url + ours.path, json=own_body, headers=ours.headers).raise_for_status().json()["rows"]
            )
            answer = http.post(feast.url + feast.path, json=other_body).raise_for_status().json()
            columns = dict(zip(answer["metadata"]["feature_names"], answer["results"], strict=True))
            for name in FEATURES:
                if (values := [row["values"][name] for row in rows]) != columns[name]["values"] or None in values:
                    raise RuntimeError(f"The look-ups differ in {name}: {values} and {columns[name]['values']}.")
    folders = [Path(tempfile.mkdtemp(dir=top)) for _ in (ours, feast)]
    for folder, bodies in zip(folders, (own, other), strict=True):
        (folder / "bodies").write_text("\n".join(map(json.dumps, bodies)))
        (folder / "load.lua").write_text(WRK)
    return folders


def compare_lookups(ours: Contender, feast: Contender, top: Path, options: argparse.Namespace) -> bool:
    """The target is held against the median latency of each case."""
    print("| Look-up | Server | Requests a second | Median | p99 | CPU | Times as fast |\n|---|---|" + "---:|" * 5)
    gains, chance = [], random.Random(0)
    for entities, connections in ((1, 1), (1, 8), (100, 1)):
        batches = [chance.sample(range(options.keys), entities) for _ in range(max(_BODIES // entities, 16))]
        sides = list(zip((ours, feast), prepare_lookups(ours, feast, batches, top), strict=True))
        for side, folder in sides:
            side.rounds[connections] = []
            load(side, connections, 1, folder)  # to warm it
        for side, folder in sides * options.rounds:  # in turns, so that a slow spell of the machine falls on both
            side.rounds[connections].append(load(side, connections, options.seconds, folder))
        own, other = ours.figures(connections), feast.figures(connections)
        gains.append(other.median_ms / own.median_ms)
        for label, it, gain in ((ours.label, own, f"{gains[-1]:.1f}"), (feast.label, other, "")):
            case = f"Entities: {entities}, connections: {connections}"
            times = f"{it.median_ms:.2f} ms | {it.p99_ms:.2f} ms | {it.cpu_us:,.0f} µs"
            print(f"| {case} | {label} | {it.rate:,.0f} | {times} | {gain} |")
    return min(gains) >= LOOKUP_TIMES_FASTER


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"rows": 100_000, "history": 1_000_000, "keys": 10_000, "rounds": 3, "seconds": 2}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    if not shutil.which("wrk"):
        parser.error("wrk makes the load, and is not on PATH. Install it, as with `apt-get install wrk`.")
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        ttl_seconds = write_tables(top := Path(folder), options.rows, options.history, options.keys)
        try:
            with running_server() as server:
                feast, ours = Feast(top, ttl_seconds), Ours(server, top, ttl_seconds)
                is_met = compare_joins(ours, feast, top, options)
                ours.materialize()
                feast.do("materialize")
                is_met &= compare_lookups(ours.serve(), feast.serve(), top, options)
        finally:
            peers.stop_all()
    print("\nThe targets are met." if is_met else "\nA target is missed.")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
