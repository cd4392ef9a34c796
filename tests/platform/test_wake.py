import os
import select
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from myapp.wake import PipeWake

LISTEN = """
import pathlib, sys
from myapp.wake import PipeWake
listener = PipeWake(pathlib.Path(sys.argv[1])).listen("topic")
print(listener.id, flush=True)
print(listener.wait(), flush=True)
sys.stdin.read()
"""


@pytest.fixture
def folder(tmp_path):
    return tmp_path / ("longer than a socket's path may be " * 4)


@pytest.fixture
def wake(folder):
    return PipeWake(folder)


@pytest.fixture
def other_process(folder):
    with subprocess.Popen([sys.executable, "-c", LISTEN, folder], stdin=-1, stdout=-1, text=True) as process:
        yield process
        process.kill()


def test_every_listener_of_the_topic_wakes_once_and_no_other(wake):
    with closing(wake.listen("a")) as one, closing(wake.listen("a")) as two, closing(wake.listen("b")) as other:
        wake.notify("a")
        wake.notify("a")
        assert [listener.wait(0) for listener in (one, two, other)] == [True, True, False]
        assert wake.has_listeners("a")
        assert select.select([one, two, other], [], [], 0)[0] == []
    assert not wake.has_listeners("a")


def test_a_listener_that_never_reads_does_not_block_notifiers(wake):
    wake.notify("nobody")
    with closing(wake.listen("topic")) as listener:
        for _ in range(70_000):  # more than a pipe holds
            wake.notify("topic")
        assert listener.drain()
        assert not listener.drain()


def test_another_process_is_woken_and_is_seen_to_die(wake, folder, other_process):
    listener_id = other_process.stdout.readline().strip()
    assert wake.is_listening("topic", listener_id)
    wake.notify("topic")
    assert other_process.stdout.readline() == "True\n"
    other_process.kill()
    other_process.wait()
    assert not wake.is_listening("topic", listener_id)
    assert os.listdir(folder / "topic") == []


def test_sweeping_never_takes_a_starting_listener(wake):
    done = threading.Event()

    def sweep():
        while not done.is_set():
            wake.sweep()

    sweeper = threading.Thread(target=sweep)
    sweeper.start()
    try:
        for _ in range(200):
            with closing(wake.listen("topic")) as listener:
                wake.notify("topic")
                assert listener.drain()
    finally:
        done.set()
        sweeper.join()
