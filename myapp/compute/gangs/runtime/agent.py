"""What a worker runs in place of sshd: it starts commands for whoever holds the gang's token. See remote.py."""

from __future__ import annotations

import contextlib
import hmac
import json
import os
import selectors
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path
from typing import IO, NoReturn

from .daemons import stop_on_sigterm
from .place import Address, Place, wait_for
from .programs import write_script
from .remote import CHALLENGE, CHUNK, EXIT, STDERR, STDOUT, Request, receive, run_in, send, signature

_GREETING_SECONDS = 60
_GRACE_SECONDS = 5
_CALLERS_PYTHON = "CUBEYARD_CALLERS_PYTHON"


def meet(workers: list[Address], token: str) -> None:
    """For the coordinator. Returns once every worker has run a command."""
    for worker in workers:
        wait_for(worker)
        try:
            status = run_in(worker, token, Request(["true"], {_CALLERS_PYTHON: sys.executable}), _complain)
        except OSError as error:
            sys.exit(f"The worker at {worker} does not answer: {error}.")
        if status:
            sys.exit(f"The worker at {worker} runs no commands.")


def _complain(_: int, data: bytes) -> None:
    os.write(2, data)


def serve_commands(place: Place) -> NoReturn:
    stop_on_sigterm()
    running: set[int] = set()
    try:
        with socket.create_server((place.bind_address, place.own.port), backlog=1024) as server:
            while True:
                with contextlib.suppress(ConnectionError):
                    threading.Thread(
                        target=_answer, args=(server.accept()[0], place.token, running), daemon=True
                    ).start()
    finally:
        for group in running.copy():
            _signal(group, signal.SIGTERM)


def _answer(connection: socket.socket, token: str, running: set[int]) -> None:
    with connection, contextlib.suppress(OSError):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.settimeout(_GREETING_SECONDS)
        send(connection, CHALLENGE, challenge := os.urandom(32))
        signed = receive(connection)[1]
        if hmac.compare_digest(signed[:32], signature(token, challenge, signed[32:])):
            connection.settimeout(None)
            _carry_out(connection, Request(**json.loads(signed[32:])), running)
        else:
            _refuse(connection, "The gang's token is wrong.", 255)


def _refuse(connection: socket.socket, why: str, code: int) -> None:
    send(connection, STDERR, os.fsencode(f"{why}\n"))
    send(connection, EXIT, b"%d" % code)
    connection.shutdown(socket.SHUT_WR)
    connection.settimeout(_GRACE_SECONDS)
    connection.recv(CHUNK)  # to close with unread bytes would reset the connection, and lose the answer


def _carry_out(connection: socket.socket, request: Request, running: set[int]) -> None:
    variables = {**os.environ, **request.variables}
    if python := variables.pop(_CALLERS_PYTHON, None):
        with contextlib.suppress(OSError):
            _mirror_programs(Path(python).parent)
    if request.gpus is not None:
        own = os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",")  # in a pod it is not set, and they count from 0
        variables["CUDA_VISIBLE_DEVICES"] = ",".join(own[each] if own[0] else str(each) for each in request.gpus)
    if request.folder and not os.path.isdir(request.folder):
        _refuse(connection, f"The worker has no folder {request.folder}. Work in a workspace, which all share.", 1)
        return
    if request.note:
        os.write(1, os.fsencode(f"{request.note}\n"))
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(
            request.words,
            cwd=request.folder,
            env=variables,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            start_new_session=True,
        )
    except OSError as error:
        _refuse(connection, f"{request.words[0]} cannot be run: {error.strerror}.", 127)
        return
    running.add(process.pid)
    listener = threading.Thread(target=_listen, args=(connection, process), daemon=True)
    listener.start()
    try:
        _send_output(connection, process)
        send(connection, EXIT, b"%d" % process.wait())
    except OSError:
        _end(process)
    finally:
        running.discard(process.pid)
    listener.join()


def _mirror_programs(callers: Path) -> None:
    """Each member installs the task's packages into a folder of its own, and the caller names programs by its paths."""
    if not callers.exists():
        for program in Path(sys.executable).parent.iterdir():
            write_script(callers / program.name, str(program))


def _listen(connection: socket.socket, process: subprocess.Popen[bytes]) -> None:
    """Until the caller hangs up."""
    assert process.stdin
    try:
        while True:
            data = receive(connection)[1]
            with contextlib.suppress(BrokenPipeError):
                if data:
                    process.stdin.write(data)
                    process.stdin.flush()
                else:
                    process.stdin.close()
    except OSError:
        _end(process)


def _send_output(connection: socket.socket, process: subprocess.Popen[bytes]) -> None:
    """It does not wait for what the command left in the background."""
    assert process.stdout
    assert process.stderr
    with process.stdout, process.stderr, selectors.DefaultSelector() as pipes:
        streams: dict[int, IO[bytes]] = {STDOUT: process.stdout, STDERR: process.stderr}
        for kind, stream in streams.items():
            pipes.register(stream, selectors.EVENT_READ, kind)
        while pipes.get_map():
            has_ended = process.poll() is not None
            if not (ready := pipes.select(0 if has_ended else 0.5)) and has_ended:
                return
            for key, _ in ready:
                if data := os.read(key.fd, CHUNK):
                    send(connection, key.data, data)
                else:
                    pipes.unregister(key.fileobj)


def _end(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        _signal(process.pid, signal.SIGTERM)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE_SECONDS)
        _signal(process.pid, signal.SIGKILL)


def _signal(group: int, number: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(group, number)
