"""The line `::event::`, by which a task writes to its run's timeline."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from myapp.compute.local.runner.event_lines import TOO_MANY, EventLines
from tests.harness import eventually
from tests.runs.conftest import AT_GATE


def found_in(*pieces):
    lines = EventLines()
    return [text for piece in pieces for text in lines.feed(piece)] + lines.feed(b"", is_last=True)


@pytest.mark.parametrize(
    ("log", "events"),
    [
        (b"a\n::event:: one\r\nb\n::event:: one\n::event:: unended", ["one", "one", "unended"]),
        (b"\r 40%::event:: beside a bar\n", ["beside a bar"]),
        (b"+ echo '::event:: traced'\n+ echo ::event:: traced\n    print(\"::event:: quoted\")\n", []),
        (b"::event:: \n::event::\n::event::x\n", []),
        (
            "::event::  \x1b[1m模型\x1b[0m\t<b>\0 ::event:: 2\n".encode() + b"::event:: \xff\n",
            ["模型 <b> ::event:: 2", "\ufffd"],
        ),
        (f"::event:: {'训' * 9000}\n::event:: next\n".encode(), ["训" * 499 + "…", "next"]),
        (b"::event:: x\n" * 300, ["x"] * 100 + [TOO_MANY]),
    ],
    ids=["lines", "bar", "traces", "empty", "controls", "long", "many"],
)
def test_events_are_found_in_a_log(log, events):
    assert found_in(log) == events
    assert found_in(*(log[at : at + 1] for at in range(len(log)))) == events


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.sampled_from([b"::event:: ", b"::ev", b"ent:: ", b" ", b"\n", b"x", b":", b"'"])), st.integers(1, 25)
)
def test_it_does_not_matter_how_a_log_is_cut(parts, size):
    log = b"".join(parts)
    assert found_in(*(log[at : at + size] for at in range(0, len(log), size))) == found_in(log)


SPEC = f"""
templates:
- name: main
  annotations: ANNOTATIONS
  script:
    {{SHARED, command: [sh], env: [{{name: KEY, valueFrom: {{secretKeyRef: {{name: own, key: key}}}}}}],
     source: "echo \\"::event:: has $KEY\\"; {AT_GATE}; echo '::event:: again' >&2; printf '::event:: again'"}}
"""


@pytest.mark.parametrize("annotations", ["{}", "{cubeyard/gang: indexed, cubeyard/gang.worker.replicas: '2'}"])
def test_events_come_live_and_masked_and_once_though_watch_is_killed(platform, annotations):
    platform.apply("{apiVersion: v1, kind: Secret, metadata: {name: own}, stringData: {key: not-for-the-page}}")
    watch = platform.start_watch()
    uid = platform.submit(SPEC.replace("ANNOTATIONS", annotations))

    def told():
        events = (each for each in platform.events(uid) if each.node_id and each.type != "queued")
        return [each.message if each.type == "reported" else each.type for each in events]

    eventually(lambda: told() == ["started", "main: has ***"], "the first event")
    watch.kill()
    watch.wait()
    platform.open_gate()
    platform.start_watch()
    assert platform.finished(uid).phase == "Succeeded"
    assert told() == ["started", "main: has ***", "main: again", "main: again", "ended"]
