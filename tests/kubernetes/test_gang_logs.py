"""The logs of a gang, from nodes that the test writes to. tests/cluster has the real kubelet."""

import re
import threading
from collections import defaultdict
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from itertools import count

import pytest
from sqlalchemy import select

from myapp.compute.kubernetes import labels
from myapp.compute.kubernetes.changes import Change
from myapp.compute.kubernetes.client import KubeError
from myapp.compute.kubernetes.gangs import marks
from myapp.compute.kubernetes.resources import PODS
from myapp.runs.kubernetes.logs import LogArchiver
from myapp.runs.kubernetes.logs.merging import Backlog, Budget, Entry, in_time_order
from myapp.runs.kubernetes.logs.models import PodLog
from myapp.runs.kubernetes.logs.pieces import LogAddress, Pieces, RowKey
from myapp.runs.kubernetes.logs.transcript import Bookmark
from myapp.runs.logs import Log
from tests.harness import eventually
from tests.kubernetes.still import StillCluster
from tests.kubernetes.test_following import admitted
from tests.queueing.conftest import Queue

GANGS = "myapp.runs.kubernetes.logs.gangs"
STATES = {"Pending": {}, "Running": {"running": {}}, "Succeeded": {"terminated": {"containerID": "id", "exitCode": 0}}}


class Answer:
    def __init__(self, nodes, lines, since, follow):
        self._nodes, self._lines, self._since, self._is_open = nodes, lines, since.encode(), follow

    def blocks(self):
        sent = 0
        while True:
            with self._nodes.changed:
                self._nodes.changed.wait_for(lambda: len(self._lines) > sent or not self._is_open)  # noqa: B023
                new, sent, is_open = self._lines[sent:], len(self._lines), self._is_open
            yield b"".join(line for line in new if line >= self._since)
            if not is_open:
                return

    def abort(self):
        with self._nodes.changed:
            self._is_open = False
            self._nodes.changed.notify_all()


class Nodes(StillCluster):
    def __init__(self):
        super().__init__()
        self.changed, self.logs, self.pods, self.down = threading.Condition(), defaultdict(list), {}, set()
        self.most_threads = 0

    def get(self, resource, namespace, name):
        return self.pods.get(name)

    def list(self, resource, namespace=None, **query):
        return list(self.pods.values())

    @contextmanager
    def stream(self, path, query, silence_seconds):
        self.most_threads = max(self.most_threads, threading.active_count())
        if (name := path.split("/")[-2]) in self.down:
            raise KubeError(500, "no route to the node")
        yield Answer(self, self.logs[name], (query["sinceTime"] or "").rstrip("Z"), query["follow"])


class Gang:
    def __init__(self, installation, size, stack):
        self._installation, self._stack, self.size = installation, stack, size
        self.run, self.nodes, self._ticks = admitted(Queue(installation)), Nodes(), count()
        notes = {"cubeyard/gang": "indexed", "cubeyard/gang.worker.replicas": str(size), marks.STANDS_IN: "true"}
        self._put("gang", {}, notes, "Pending", schedulerName=marks.NO_SCHEDULER)

    def _put(self, name, own_labels, notes, phase, **spec):
        about = {"name": name, "namespace": "team", "uid": name, "labels": {labels.RUN: self.run.uid, **own_labels}}
        status = {"phase": phase, "containerStatuses": [{"name": "main", "state": STATES[phase]}]}
        spec = {"containers": [{"name": "main"}], **spec}
        self.nodes.pods[name] = PODS.new({**about, "annotations": notes}, spec=spec, status=status)

    def set_phase(self, phase, *ranks):
        for rank in ranks or range(self.size):
            own = {marks.GANG_OF: "gang", marks.JOB_INDEX: str(rank)}
            self._put(f"pod-{rank}", own, {marks.FIRST_RANK: "0"}, phase, nodeName="a")

    def say(self, *lines):
        """Each is a rank and a text, and gets a later time than all before it."""
        with self.nodes.changed:
            for rank, text in lines:
                at = datetime.fromtimestamp(1_900_000_000 + next(self._ticks) / 100, UTC)
                self.nodes.logs[f"pod-{rank}"].append(f"{at:%Y-%m-%dT%H:%M:%S.%f}Z {text}\n".encode())
            self.nodes.changed.notify_all()

    def watch(self, *, listed=True):
        archiver = LogArchiver(self._installation, self.nodes, self.run.cluster, lambda _: None)
        self.archiver = self._stack.enter_context(closing(archiver))
        if listed:
            self.tell()

    def tell(self):
        self.archiver.notice([Change(PODS, "listed", list(self.nodes.pods.values()))])

    def sizes(self):
        return eventually(lambda: self.archiver.archived(self.run.id, "gang"), "the gang's logs")

    def text(self, name="main"):
        address, own = (
            LogAddress(self.run.project_id, self.run.uid, RowKey(self.run.id, "gang", name)),
            self._installation,
        )
        log = Log(own.storage, address, Pieces(own.database, own.storage, address))
        return b"".join(log.blocks(0, log.size())).decode()


@pytest.fixture
def gang_of(installation):
    with ExitStack() as stack:
        yield lambda size: Gang(installation, size, stack)


def merged(lines):
    return "".join(f"[rank {rank} worker-{rank}] {text}\n" for rank, text in lines)


@pytest.mark.parametrize("streamed", [3, 1])
def test_lines_come_live_in_time_order_and_once_across_restarts(gang_of, monkeypatch, streamed):
    monkeypatch.setattr(f"{GANGS}.STREAMED_RANKS", streamed)
    gang, lines = gang_of(3), [(number * number % 7 % 3, f"line {number // 2}") for number in range(90)]
    gang.set_phase("Running")
    gang.say(*lines[:30])
    gang.watch()
    eventually(lambda: gang.text() == merged(lines[:30]), "the first lines")
    gang.say(lines[30])
    eventually(lambda: gang.text() == merged(lines[:31]), "a line of one while the others are quiet")
    gang.archiver.close()
    gang.say(*lines[31:60])
    gang.watch()
    eventually(lambda: gang.text() == merged(lines[:60]), "the lines that nobody watched")
    gang.archiver.close()
    gang.say(*lines[60:])
    gang.set_phase("Succeeded")
    gang.watch()
    sizes = gang.sizes()
    assert gang.text() == merged(lines)
    for rank in range(3):
        assert gang.text(f"worker-{rank}") == "".join(f"{text}\n" for own, text in lines if own == rank)
    assert sizes == {name: len(gang.text(name)) for name in ("main", "worker-0", "worker-1", "worker-2")}
    assert gang.archiver.tail("gang", "worker-1").decode() == gang.text("worker-1")
    gang.archiver.close()
    gang.nodes.pods = {"gang": gang.nodes.pods["gang"]}
    gang.watch()
    assert gang.sizes() == sizes


def test_512_members_take_few_threads_and_little_memory(gang_of, monkeypatch):
    monkeypatch.setattr(f"{GANGS}._MOST_HELD_BYTES", most := 512 * 1024)
    monkeypatch.setattr(f"{GANGS}._POLLS_A_SECOND", 1000)
    held, change = [], Budget.change
    monkeypatch.setattr(Budget, "change", lambda budget, weight: (change(budget, weight), held.append(budget.used)))
    gang, threads = gang_of(512), threading.active_count()
    lines = [(rank, f"step {step} " + "x" * 200) for step in range(8) for rank in reversed(range(512))]
    gang.say(*lines)
    gang.set_phase("Running")
    gang.watch()
    eventually(lambda: gang.text(), "the first lines")
    gang.set_phase("Succeeded")
    gang.tell()
    assert len(gang.sizes()) == 513
    assert gang.text() == merged(lines)
    assert gang.nodes.most_threads < threads + 70
    assert most <= max(held) < 3 * most < len(lines) * 600


def test_points_of_rank_0_stay_readable_and_the_token_is_masked(gang_of, installation):
    gang, point = gang_of(2), "::metrics:: step=1 loss=0.5"
    gang.say((0, point), (1, point), (1, f"token {marks.gang_token(installation.cipher.sign, 'gang')}"))
    gang.set_phase("Succeeded")
    gang.watch(listed=False)
    gang.sizes()
    assert gang.text() == f"{point}\n[rank 1 worker-1] token ***\n"
    assert gang.text("worker-1") == f"{point}\ntoken ***\n"


def test_a_member_that_has_not_started_or_cannot_be_reached_holds_the_others_back_only_for_a_while(
    gang_of, monkeypatch
):
    monkeypatch.setattr("myapp.runs.kubernetes.logs.members._PATIENCE_SECONDS", 0.2)
    monkeypatch.setattr(f"{GANGS}._START_SECONDS", 0.2)
    gang = gang_of(3)
    gang.nodes.down.add("pod-1")
    gang.say((1, "late"), (0, "early"))
    gang.set_phase("Running", 0, 1)
    gang.set_phase("Pending", 2)
    gang.watch()
    eventually(lambda: gang.text() == merged([(0, "early")]), "the line of the member that answers")
    gang.nodes.down.clear()
    eventually(lambda: gang.text() == merged([(0, "early"), (1, "late")]), "the other's")


def test_a_member_that_went_while_nobody_watched_leaves_a_mark(gang_of, installation):
    gang = gang_of(2)
    gang.say((0, "a"), (1, "b"))
    gang.set_phase("Running")
    gang.watch()
    eventually(lambda: gang.text("worker-1"), "its line")
    gang.archiver.close()
    del gang.nodes.pods["pod-1"]
    gang.set_phase("Succeeded", 0)
    gang.watch()
    gang.sizes()
    assert re.search(r"^\[rank 1 worker-1\] \[cubeyard\] The rest of this log may be missing", gang.text(), re.M)
    with installation.database.read() as session:
        assert "growing" not in session.scalars(select(PodLog.state)).all()


def test_a_gang_that_never_had_pods_has_empty_logs(gang_of):
    gang = gang_of(2)
    gang.watch()
    assert gang.sizes() == {"main": 0, "worker-0": 0, "worker-1": 0}


def test_a_line_waits_until_every_silent_member_has_been_heard_since_it_arrived():
    budget = Budget(10_000, 3)
    backlogs = {rank: Backlog(budget) for rank in range(3)}
    for rank, stamp, arrived, data in [(0, 20, 1, b"b"), (0, 20, 2, b"c\n"), (1, 10, 3, b"a\n"), (0, 30, 4, b"d\n")]:
        backlogs[rank].add(Entry(stamp, arrived, data, 0, Bookmark()))

    def taken(*heard):
        return [entry.data for _, entry in in_time_order(backlogs, dict(enumerate(heard)))]

    assert taken(9, 9, 2) == []
    assert taken(0, 1, 9) == [b"a\n"]
    assert taken(0, 3, 9) == [b"bc\n"]
    assert (taken(0, 4, 4), budget.used) == ([b"d\n"], 0)


def test_the_events_of_rank_0_are_known_live_and_once_across_restarts(gang_of):
    gang = gang_of(2)
    gang.set_phase("Running")
    gang.say((0, "::event:: one"), (1, "::event:: of another rank"))
    gang.watch()
    assert eventually(lambda: gang.archiver.events("gang"), "the first event") == ["one"]
    gang.archiver.close()
    gang.say((0, "::event:: one"), (0, "::event:: two"))
    gang.set_phase("Succeeded")
    for _ in range(2):
        gang.watch()
        gang.sizes()
        assert gang.archiver.events("gang") == ["one", "one", "two"]
        gang.archiver.close()
