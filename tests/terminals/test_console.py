"""The way to a shell: who gets in, and what outlasts a connection."""

import asyncio
import dataclasses
import termios
from contextlib import closing

import psutil
import pytest
from sqlalchemy import select
from websockets.exceptions import InvalidStatus

from myapp.compute.local.runner.console_screen import KEPT_BYTES, Screen
from myapp.compute.workloads import TOKEN_VARIABLE
from myapp.database import utc_now
from myapp.errors import UnavailableError
from myapp.home import open_home
from myapp.settings import Settings
from myapp.workloads import reaching
from myapp.workloads.culling import cull
from myapp.workloads.models import Workload
from myapp.workloads.shells import shell_active_at
from myapp.workloads.targets import target_of
from tests.harness import PATIENCE, Server, eventually
from tests.platform.conftest import sign_in
from tests.terminals.shells import attached, failure_with_image, in_phase, terminal_of
from tests.terminals.workflows import PRINTED, ended_run, failing


def target_in(installation, terminal):
    with installation.database.read() as session:
        return target_of(session, installation.cipher, session.scalar(select(Workload).filter_by(uid=terminal)))


def is_busy(installation, terminal):
    now = utc_now()
    return shell_active_at(installation, target_in(installation, terminal), now) >= now


async def first_output(installation, target):
    async with reaching.attach(installation, target) as console:
        return await anext(console.output())


def test_only_its_owner_gets_in_and_only_while_they_may(studio, failed_run, developer, new_user, served, shared_server):
    with terminal_of(developer.api, studio.path, run=failed_run, task="train") as terminal:
        colleague = new_user()
        studio.api.put(f"{studio.path}/members/{colleague.name}", json={"role": "developer"}).raise_for_status()
        callers = [
            (studio.api, {"Origin": shared_server.url}),
            (new_user().api, None),
            (colleague.api, None),
            (studio.api, None),
        ]
        refusals = []
        for api, headers in callers:
            with attached(api, terminal, headers) as shell:
                refusals.append(shell.last_word()["code"])
        assert refusals == ["unauthenticated", "not_found", "not_found", "forbidden"]

        target = target_in(served, terminal)
        assert asyncio.run(first_output(served, target))
        with pytest.raises(UnavailableError):
            asyncio.run(first_output(served, dataclasses.replace(target, secrets={TOKEN_VARIABLE: "another"})))

        with attached(developer.api, terminal) as shell:
            assert shell.run("echo in") == "in\n"
            studio.api.put(f"{studio.path}/members/{developer.name}", json={"role": "viewer"}).raise_for_status()
            assert shell.last_word().get("code") in ("forbidden", 129), "refused, or hung up on"


def test_a_page_of_another_origin_cannot_use_its_owners_cookie(studio, failed_run, browser, shared_server):
    sign_in(browser)
    cookie = {"Cookie": "; ".join(f"{name}={value}" for name, value in browser.cookies.items())}
    with terminal_of(studio.api, studio.path, run=failed_run, task="train") as terminal:
        for origin in ({}, {"Origin": "null"}, {"Origin": f"{shared_server.url}.example.org"}):
            with pytest.raises(InvalidStatus, match="403"), attached(studio.api, terminal, cookie | origin):
                pass
        with attached(studio.api, terminal, cookie | {"Origin": shared_server.url}) as shell:
            shell.type("exit 3\n")
            assert shell.last_word() == {"type": "exit", "code": 3}
        in_phase(studio.api, terminal, "Stopped")
        with attached(studio.api, terminal) as shell:
            assert shell.last_word()["code"] == "conflict"


def test_a_viewer_that_reads_nothing_holds_nothing_up(studio, failed_run):
    with terminal_of(studio.api, studio.path, run=failed_run, task="train") as terminal:
        with attached(studio.api, terminal) as shell:
            supervisor = psutil.Process(int(shell.run("echo $PPID")))
            place = shell.run("echo $$").strip()
            before = supervisor.memory_info().rss
            shell.type("head -c 16000000 /dev/zero | tr '\\0' x; echo; echo over-$((6 * 7)); exec sleep 600\n")
            eventually(lambda: psutil.Process(int(place)).name() == "sleep", "the end of the flood")
            assert supervisor.memory_info().rss - before < 6 * KEPT_BYTES
        with attached(studio.api, terminal) as shell:
            shell.read_until("over-42")


def test_a_terminal_stops_when_idle(studio, failed_run, served):
    def is_stopped():
        cull(served, utc_now())
        return studio.api.get(f"/workloads/{terminal}").json()["phase"] == "Stopped"

    with terminal_of(studio.api, studio.path, run=failed_run, task="train") as terminal:
        studio.api.patch(f"/workloads/{terminal}", json={"idle_seconds": 1}).raise_for_status()
        eventually(is_stopped, "the stop")
        assert "without activity" in in_phase(studio.api, terminal, "Stopped")["cause"]


@pytest.mark.parametrize("way", ["rewrite", "podman"])
def test_the_same_shell_is_there_after_a_restart_of_the_platform(way, cli, tty, request, monkeypatch, tmp_path):
    podman = request.getfixturevalue("podman") if way == "podman" else None
    for name, value in (podman.settings if podman else {"CUBEYARD_LOCAL_ISOLATION": "rewrite"}).items():
        cli.env[name] = value
        monkeypatch.setenv(name, value)
    server = Server(cli)
    api, run = server.api, ended_run(server.api, failing(podman.busybox if podman else "busybox"))
    with (
        closing(api),
        closing(open_home(Settings(home=cli.home))) as home,
        terminal_of(api, "/projects/default", run=run, task="train") as terminal,
    ):
        following = tty.start(cli, "attach", terminal, env=server.client_env)
        tty.read_until("Type `rerun`")
        with attached(api, terminal) as shell:
            assert shell.run("rerun") == f"{PRINTED}[]"
            shell.resize(91, 17)
            shell.run("kept=whispered-$((6 * 7)); until [ \"$(stty size)\" = '17 91' ]; do sleep 0.05; done")
            shell.type("sh -c 'echo running-$((6 * 7)); exec sleep 600'\n")
            shell.read_until("running-42")

        for process in server.processes():
            process.kill()
        tty.read_until("Reconnecting")
        Server(cli, port=server.port)
        tty.read_until("running-42")

        with attached(api, terminal) as shell:
            shell.read_until("running-42")
            assert is_busy(home, terminal)
            shell.type("\x1a")  # Ctrl-Z
            shell.read_until("Stopped")
            eventually(lambda: not is_busy(home, terminal), "the prompt, whose output counts as activity")
            shell.type("fg\n")
            eventually(lambda: is_busy(home, terminal), "the job to go on")
            shell.type("\x03")
            eventually(lambda: not is_busy(home, terminal), "the job to end")
            assert shell.run("echo $kept; jobs") == "whispered-42\n"
        files = [each for each in cli.home.rglob("*") if each.is_file() and not each.is_symlink()]
        assert [each for each in files if b"whispered" in each.read_bytes()] == []
        tty.type("exit 3\n")
        assert following.wait(PATIENCE) == 3
        in_phase(api, terminal, "Stopped")
        if podman:
            (tmp_path / "root/etc").mkdir(parents=True)
            assert "/bin/sh" in failure_with_image(
                api, terminal, podman.load("localhost/empty:test", tmp_path / "root")
            )


def test_debug_and_attach_from_a_real_terminal(studio, failed_run, shared_server, tty):
    before = termios.tcgetattr(tty.theirs)
    debugging = tty.start(shared_server.cli, "debug", failed_run, "train", env=shared_server.client_env)
    tty.read_until("Type `rerun`")
    tty.type("until [ \"$(stty size)\" = '19 93' ]; do :; done; code=3; echo set-$((6 * 7))\n")
    tty.read_until("set-42")
    tty.type("\x1d")
    assert (debugging.wait(PATIENCE), termios.tcgetattr(tty.theirs)) == (0, before)
    terminal = studio.api.get(f"{studio.path}/workloads").json()["items"][0]["id"]
    tty.read_until(f"cubeyard attach {terminal}")

    attaching = tty.start(shared_server.cli, "attach", terminal)
    tty.read_until("set-42")
    tty.type("exit $code\n")
    assert attaching.wait(PATIENCE) == 3


def test_the_replay_begins_at_a_line_and_asks_the_terminal_nothing():
    screen = Screen()
    screen.add(b"\x1b[31m" * KEPT_BYTES + b"\n$ \x1b[6n\x1b[>c\x1b]11;?\x07\x1b[1mbold")
    assert screen.recent() == b"$ \x1b[1mbold"
    assert screen.read(screen.end - 4, 2) == (b"bo", screen.end - 2)
    skipped, position = screen.read(0, 2)
    assert (b"left out" in skipped, skipped.endswith(b"bold"), position) == (True, True, screen.end)
