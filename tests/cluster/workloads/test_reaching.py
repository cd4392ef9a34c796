"""The ways into a pod: its port, a command, its console and its log."""

import asyncio
import hashlib
import random
import socket

import psutil
import pytest

from myapp.compute.workloads import STDOUT, LogKept
from myapp.engine.events import Ready
from myapp.errors import ConflictError
from myapp.workloads import reaching
from myapp.workloads.kubernetes.reaching import execute
from tests.harness import PATIENCE, eventually

BLOCK = random.Random(1).randbytes(2**20)
ECHO = """
import socketserver
class Echo(socketserver.BaseRequestHandler):
    def handle(self):
        while (data := self.request.recv(65536)) not in (b"", b"bye"):
            self.request.sendall(data)
socketserver.ThreadingTCPServer(("", 8888), Echo).serve_forever()
"""


def test_a_dialled_socket_carries_bytes_both_ways_and_leaves_nothing_open(scene):
    probe = {"tcpSocket": {"port": 8888}, "periodSeconds": 1}
    server = {"image": scene.kubernetes.python_image, "command": ["python"], "source": ECHO, "readinessProbe": probe}
    started = scene.start(container=server, port=8888)
    started.report(Ready)
    target = started.target

    def dial(target=target):
        connection = asyncio.run(reaching.dial(scene.installation, target))  # it outlives that loop
        connection.settimeout(PATIENCE)
        return connection

    def echoes(connection, data):
        connection.sendall(data)
        with connection.makefile("rb") as answer:
            return answer.read(len(data)) == data

    with dial() as connection:
        assert all(echoes(connection, BLOCK[:size]) for size in (1, 2, 70_000))
        connection.sendall(b"bye")
        assert connection.recv(1) == b""
    open_before = psutil.Process().num_fds()
    connections = [dial() for _ in range(10)]
    assert all(echoes(each, bytes([number])) for number, each in enumerate(connections))
    for each in connections:
        each.close()
    eventually(lambda: psutil.Process().num_fds() <= open_before, "the tunnels to close")

    target.spec["port"] = 9
    with dial() as refused:
        assert refused.recv(1, socket.MSG_WAITALL) == b""
    scene.side.stop(started.launch)
    eventually(lambda: started.pod is None, "the pod to go")
    with pytest.raises(ConflictError, match="not running"):
        dial()


def test_a_command_streams_in_both_directions_and_waits_for_a_slow_reader(scene):
    started = scene.start()
    started.report(Ready)
    sent, is_reading = [], asyncio.Event()

    async def write(channel):
        while not is_reading.is_set():
            await channel.write(BLOCK)
            sent.append(BLOCK)

    async def through_cat():
        received = bytearray()
        async with execute(scene.installation, started.target, ["cat"], ends_input=False) as channel:
            writing, before = asyncio.create_task(write(channel)), None
            while before != (before := len(sent)):
                assert before < 400, "nobody reads, so the writer must be held up once the buffers on the way are full"
                await asyncio.sleep(1)
            is_reading.set()
            async for _, data in channel.output():
                received += data
                if len(received) >= (len(sent) + (not writing.done())) * len(BLOCK):
                    break
        return received

    async def read(script, given=b"", pause=0, **options):
        received = bytearray()
        async with execute(scene.installation, started.target, ["sh", "-c", script], **options) as channel:
            await channel.write(given)
            await channel.end_input()
            async for _, data in channel.output():
                received += data
                await asyncio.sleep(pause * len(data) / 2**20)
        return received, channel.exit_code

    is_whole = asyncio.run(through_cat()) == b"".join(sent)
    assert is_whole
    assert asyncio.run(read("sha256sum; exit 7", BLOCK)) == (f"{hashlib.sha256(BLOCK).hexdigest()}  -\n".encode(), 7)
    # It ends long before its output has been read. With `ends_input`, Kubernetes would lose the last megabytes.
    zeros, code = asyncio.run(read("head -c 20971520 /dev/zero; exit 7", pause=0.4, ends_input=False))
    assert (len(zeros), code) == (20 * 2**20, 7)
    with pytest.raises(ConflictError, match="no program 'nothing'"):
        started.run("nothing")


def test_a_console_outlives_its_viewers_and_is_in_no_log(scene):
    started = scene.start("echo greetings; exec sh", console=True)
    started.report(Ready)

    async def visit(typed, awaited, size=(80, 24)):
        shown = b""
        async with asyncio.timeout(PATIENCE), reaching.attach(scene.installation, started.target) as channel:
            await channel.resize(*size)
            await channel.write(typed)
            async for stream, data in channel.output():
                assert stream == STDOUT
                if awaited in (shown := shown + data):
                    break
        return shown, channel.exit_code

    shown, _ = asyncio.run(visit(b"kept=$((6 * 7)); echo set$kept\n", b"set42\r\n"))
    assert b"greetings\r\n" in shown
    shown, _ = asyncio.run(visit(b"sleep 0.5; echo $kept $(stty size)\n", b"42 31 101", (101, 31)))
    assert b"set42" in shown
    assert reaching.read_log(scene.installation, started.target) == ""
    assert asyncio.run(visit(b"exit 5\n", b"never"))[1] == 5
    assert started.failure().cause == "it exited with code 5"
    assert not started.reports(LogKept)
