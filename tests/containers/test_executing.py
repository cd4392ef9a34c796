"""Commands in a workload's container."""

import asyncio
import hashlib
import random
from types import SimpleNamespace

import pytest

from myapp.compute.workloads import STDERR, STDOUT, TOKEN_VARIABLE
from myapp.engine.events import Ready
from myapp.errors import ConflictError
from myapp.workloads.local.console import attach
from myapp.workloads.local.executing import engine_of, execute
from tests.harness import PATIENCE


def reach(machine, task):
    installation = SimpleNamespace(home=SimpleNamespace(workloads=machine.options.scratch))
    return installation, SimpleNamespace(uid=task.run_id, start=task.id, token="token")


@pytest.fixture(scope="module")
def workload(machine, podman):
    task = machine.start({"container": {"image": podman.busybox, "command": ["sleep", "600"]}, "daemon": True})
    machine.wait(task, Ready)
    yield reach(machine, task)
    machine.stop(task)
    machine.wait(task)


async def collected(channel):
    streams = {STDOUT: b"", STDERR: b""}
    async for stream, chunk in channel.output():
        streams[stream] += chunk
    return streams[STDOUT], streams[STDERR], channel.exit_code


def test_binary_data_passes_both_ways_and_a_slow_reader_holds_the_writer_back(workload):
    data = random.Random(7).randbytes(8 * 2**20) + b"\x10\x11"  # the keys that would detach

    async def converse():
        async with execute(*workload, ["sh", "-c", "cat; echo done >&2; exit 3"]) as channel:

            async def feed():
                await channel.write(data)
                await channel.end_input()

            feeding = asyncio.create_task(feed())
            assert not (await asyncio.wait([feeding], timeout=0.5))[0]
            return await collected(channel)

    output, errors, code = asyncio.run(asyncio.wait_for(converse(), PATIENCE))
    assert (hashlib.sha256(output).digest(), errors, code) == (hashlib.sha256(data).digest(), b"done\n", 3)


def test_a_terminal_has_the_size_that_it_is_given(workload):
    script = 'until [ "$(stty size)" = "40 100" ]; do sleep 0.02; done; echo resized'

    async def converse():
        async with execute(*workload, ["sh", "-c", f"echo up; {script}"], tty=True) as channel:
            await anext(channel.output())
            await channel.resize(100, 40)
            return await collected(channel)

    output, _, code = asyncio.run(asyncio.wait_for(converse(), PATIENCE))
    assert (output.split()[-1], code) == (b"resized", 0)


def test_leaving_early_frees_a_writer_that_is_held_back(workload):
    async def converse():
        async with execute(*workload, ["sleep", "600"]) as channel:
            feeding = asyncio.create_task(channel.write(bytes(2**24)))
            await asyncio.sleep(0)
        await feeding
        async with execute(*workload, ["nope"]) as channel:
            return await collected(channel)

    assert asyncio.run(asyncio.wait_for(converse(), PATIENCE))[2] == 127


def test_a_console_in_an_image_is_a_terminal_and_ends_with_its_shell(machine, podman):
    template = {"container": {"image": podman.busybox}, "daemon": True}
    task = machine.start(template, console=True, secret_environment={TOKEN_VARIABLE: b"token"})
    machine.wait(task, Ready)

    async def converse():
        async with attach(*reach(machine, task)) as console:
            await anext(console.output())
            await console.resize(100, 40)
            await console.write(b'until [ "$(stty size)" = "40 100" ]; do sleep 0.02; done; exit 5\n')
            return await collected(console)

    assert asyncio.run(asyncio.wait_for(converse(), PATIENCE))[2] == 5
    assert machine.wait(task).outputs["exitCode"] == "5"


def test_there_is_nothing_to_enter_in_a_process_or_after_the_end(new_machine, sh):
    machine = new_machine(containers="off")
    machine.wait(task := machine.start({"container": sh("sleep 600"), "daemon": True}), Ready)
    with pytest.raises(ConflictError, match="not in its image"):
        engine_of(*reach(machine, task))
    machine.stop(task)
    machine.wait(task)
    with pytest.raises(ConflictError, match="not running"):
        engine_of(*reach(machine, task))
