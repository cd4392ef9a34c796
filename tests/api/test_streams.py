from collections import defaultdict
from contextlib import closing

import pytest

from myapp.runs.logs import BLOCK_BYTES
from tests.api.conftest import finished, items, stream, submit
from tests.api.workflows import shell, steps, workflow
from tests.harness import eventually

THOUSAND = "".join(f"{number}\n" for number in range(1, 1001))


def started(api, script):
    run = submit(api, workflow(steps("talk"), shell(script, "talk")))
    eventually(lambda: api.get(f"{run}/nodes/talk/log").is_success, "the task")
    return run, f"{run}/nodes/talk/log"


def one_at_a_time(api, path, **query):
    """Cuts the connection after every event."""
    cursor = None
    while True:
        with closing(stream(api, path, cursor, **query)) as events:
            name, cursor, data = next(events)
            if name == "update" and not (data["nodes"] or data["events"] or data["logs"]):
                name, cursor, data = next(events)
        if name == "end":
            return
        yield data


def test_a_log_stream_that_is_cut_at_line_500_gives_each_line_once(api, gate):
    run, log = started(api, f"seq 1 500; {gate.wait}; seq 501 1000")
    text, cursor = "", None
    with closing(stream(api, f"{log}/stream")) as events:
        while not text.endswith("\n500\n"):
            _, cursor, data = next(events)
            text += data["text"]
    assert api.get(log).headers["x-log-complete"] == "false"
    gate.open()
    assert finished(api, run)["phase"] == "Succeeded"
    *rest, end = stream(api, f"{log}/stream", cursor, tail=1)
    assert (text + "".join(data["text"] for _, _, data in rest), end[0]) == (THOUSAND, "end")


def test_a_character_that_is_written_in_halves_stays_whole(api, gate):
    _, log = started(api, rf"printf 'a\350\256'; {gate.wait}; printf '\255\377b\350'")
    events = stream(api, f"{log}/stream")
    assert next(events)[2] == {"offset": 0, "next_offset": 1, "text": "a"}
    gate.open()
    assert "".join(data.get("text", "") for _, _, data in events) == "训\ufffdb\ufffd"
    assert api.get(log).content == b"a\xe8\xae\xad\xffb\xe8"


def test_one_long_line_comes_in_bounded_parts(api):
    run, log = started(api, "yes 训练 | head -n 500000 | tr -d '\\n'")
    finished(api, run)
    parts = [data["text"] for name, _, data in stream(api, f"{log}/stream") if name == "log"]
    assert "".join(parts) == "训练" * 500_000
    assert max(len(part.encode()) for part in parts) <= BLOCK_BYTES
    assert len(api.get(log, params={"tail": 1}).content) == 3_000_000


def test_a_part_of_a_log_by_offset_limit_or_tail(api):
    run, log = started(api, "seq 1 100000")
    finished(api, run)
    whole = api.get(log).text
    assert whole.startswith(THOUSAND)
    for lines in (0, 1, 2, 60_000, 100_000, 100_001):
        assert api.get(log, params={"tail": lines}).text.splitlines() == (whole.splitlines()[-lines:] if lines else [])
    part = api.get(log, params={"offset": 4, "limit": 4})
    assert (part.text, part.headers["content-type"]) == ("3\n4\n", "text/plain; charset=utf-8")
    assert [int(part.headers[f"x-log-{name}"]) for name in ("offset", "next-offset", "size")] == [4, 8, len(whole)]
    assert api.get(log, params={"offset": 10**12}).text == ""


def test_a_run_stream_cut_after_every_event_loses_and_repeats_nothing(api, gate):
    tasks = [
        {"name": "slow", "template": "slow"},
        {"name": "big", "template": "big", "withSequence": {"count": "3"}},
        {"name": "none", "template": "big", "withSequence": {"count": "600"}, "when": "false"},
    ]
    slow, big = shell(f"seq 1 500; {gate.wait}; seq 501 1000", "slow"), shell("seq 1 200000", "big")
    run = submit(api, workflow({"name": "main", "dag": {"tasks": tasks}}, slow, big))
    nodes, events, logs = {}, [], defaultdict(str)
    for update in one_at_a_time(api, f"{run}/stream", include=["nodes", "events", "logs"]):
        ended = {event["node_id"] for event in events if event["type"] == "ended"}
        assert not ended.intersection(chunk["node_id"] for chunk in update["logs"])
        nodes |= {node["number"]: node for node in update["nodes"]}
        events += update["events"]
        for chunk in update["logs"]:
            logs[chunk["label"]] += chunk["text"]
        if logs["slow"].endswith("\n500\n"):
            gate.open()
    assert [nodes[number] for number in sorted(nodes)] == items(api, f"{run}/nodes")
    assert events == items(api, f"{run}/events")
    assert logs.pop("slow") == THOUSAND
    assert list(logs.values()) == ["".join(f"{number}\n" for number in range(1, 200_001))] * 3


def test_tail_shortens_only_the_logs_that_had_begun(api, gate):
    first, second = shell(f"seq 1 5; {gate.wait}; echo 6", "first"), shell("seq 7 9", "second")
    run = submit(api, workflow(steps("first", "second"), first, second))
    eventually(lambda: api.get(f"{run}/nodes/first/log").text.endswith("5\n"))
    eventually(lambda: api.get(f"{run}/nodes/first").json()["started_at"])
    text = ""
    for update in one_at_a_time(api, f"{run}/stream", include="logs", tail=1):
        text += "".join(chunk["text"] for chunk in update["logs"])
        gate.open()
    assert text.split() == ["5", "6", "7", "8", "9"]


@pytest.mark.parametrize("cursor", ["x", "-1", "1.2", "9" * 30])
def test_a_foreign_cursor_is_refused(api, cursor):
    run, log = started(api, "true")
    for path in (run, log):
        assert api.get(f"{path}/stream", headers={"Last-Event-ID": cursor}).status_code == 400
