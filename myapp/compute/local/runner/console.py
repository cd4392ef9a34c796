"""A task's terminal. Its supervisor holds it, so it outlives the server and all who look at it."""

import fcntl
import hmac
import os
import selectors
import signal
import socket
import struct
import termios
import time
from contextlib import suppress

from . import console_wire as wire
from .console_screen import Screen
from .plan import Container

_TOKEN_VARIABLE = "CUBEYARD_WORKLOAD_TOKEN"
_MOST_VIEWERS = 16
_CHUNK = 64 * 1024
_MOST_READS = 32  # of 4 KiB each: more than a terminal holds, yet a flood leaves time for Ctrl-C
_FIRST_SIZE = (80, 24)
_FAREWELL_SECONDS = 1
_IUTF8 = 0x4000  # on Linux and macOS; Python names it from 3.13 on


class _Viewer:
    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self.received = bytearray()
        self.unsent = b""
        self.position: int | None = None
        """How far it has been given the screen, once it is attached."""


class Console:
    """The program never waits for a viewer. Call `serve` whenever `fileno` is readable."""

    def __init__(self, folder: str, container: Container) -> None:
        self._token = os.fsencode(container["fixed_env"].get(_TOKEN_VARIABLE, ""))
        self._listener = _listen(folder)
        # Our own copy of the program's end keeps the terminal from hanging up between two of its users.
        self._master, self._slave = os.openpty()
        self.terminal = os.ttyname(self._slave)
        """The path that the program opens, as the leader of a new session."""
        self.pid: int | None = None
        self._screen = Screen()
        self._typed = bytearray()
        self._active_at = time.time()
        self._viewers: list[_Viewer] = []
        self._is_closed = False
        os.set_blocking(self._master, False)
        modes = termios.tcgetattr(self._slave)
        modes[0] |= _IUTF8  # so that Backspace takes a whole character
        termios.tcsetattr(self._slave, termios.TCSANOW, modes)
        self._resize(*_FIRST_SIZE)
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._listener, selectors.EVENT_READ)
        self._selector.register(self._master, selectors.EVENT_READ)

    def fileno(self) -> int:
        return self._selector.fileno()

    def serve(self) -> None:
        if self._is_closed:
            return
        for key, events in self._selector.select(0):
            if key.fileobj is self._listener:
                self._accept()
            elif key.fd == self._master:
                self._read_output()
            elif events & selectors.EVENT_READ and key.data in self._viewers:
                self._receive(key.data)
        if self._typed:
            with suppress(OSError):
                del self._typed[: os.write(self._master, self._typed)]
        for viewer in list(self._viewers):
            self._send(viewer)
        self._watch(self._master, reading=True, writing=bool(self._typed))

    def close(self, code: int) -> None:
        """Viewers that keep up get the last output and the program's exit code."""
        if self._is_closed:
            return
        self._is_closed = True
        self._listener.close()
        self._read_output()
        deadline = time.monotonic() + _FAREWELL_SECONDS
        for viewer in self._viewers:
            with viewer.connection as connection, suppress(OSError):
                if viewer.position is not None:
                    rest = wire.frame(wire.OUTPUT, self._screen.read(viewer.position, self._screen.end)[0])
                    connection.settimeout(max(0.0, deadline - time.monotonic()))
                    connection.sendall(viewer.unsent + rest + wire.frame(wire.EXIT, wire.CODE.pack(code)))
        self._selector.close()
        os.close(self._master)
        os.close(self._slave)

    def _accept(self) -> None:
        with suppress(OSError):
            connection, _ = self._listener.accept()
            connection.setblocking(False)
            self._viewers.append(_Viewer(connection))
        if len(self._viewers) > 2 * _MOST_VIEWERS:  # so those who never say a word cannot displace the others
            self._drop(next(each for each in self._viewers if each.position is None))

    def _read_output(self) -> None:
        with suppress(OSError):
            for _ in range(_MOST_READS):
                self._screen.add(os.read(self._master, _CHUNK))
                self._active_at = time.time()

    def _receive(self, viewer: _Viewer) -> None:
        try:
            viewer.received += (data := viewer.connection.recv(_CHUNK))
        except BlockingIOError:
            return
        except OSError:
            data = b""
        is_welcome = bool(data)
        while is_welcome and len(viewer.received) >= wire.HEAD.size:
            kind, length = wire.HEAD.unpack_from(viewer.received)
            is_welcome = length <= wire.MOST_INPUT_BYTES
            if not is_welcome or len(viewer.received) < (end := wire.HEAD.size + length):
                break
            body = bytes(viewer.received[wire.HEAD.size : end])
            del viewer.received[:end]
            is_welcome = self._greet(viewer, kind, body) if viewer.position is None else self._obey(kind, body)
        if not is_welcome:
            self._drop(viewer)

    def _greet(self, viewer: _Viewer, kind: bytes, token: bytes) -> bool:
        """Returns whether the connection stays."""
        if not self._token or not hmac.compare_digest(token, self._token):
            return False
        if kind == wire.ASK_ACTIVITY:
            with suppress(OSError):
                work = wire.WORK.pack(self._has_foreground_job(), self._active_at)
                viewer.connection.send(wire.frame(wire.ACTIVITY, work))
        if kind != wire.ATTACH:
            return False
        if len(attached := [each for each in self._viewers if each.position is not None]) >= _MOST_VIEWERS:
            self._drop(attached[0])
        viewer.unsent, viewer.position = wire.frame(wire.OUTPUT, self._screen.recent()), self._screen.end
        return True

    def _obey(self, kind: bytes, body: bytes) -> bool:
        if kind == wire.INPUT:
            self._typed += body
            self._active_at = time.time()
        elif kind == wire.RESIZE and len(body) == wire.SIZE.size:
            self._resize(*wire.SIZE.unpack(body))
        return True

    def _resize(self, columns: int, rows: int) -> None:
        with suppress(OSError):
            fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
            # Also at an unchanged size, which makes a full-screen program draw itself for a viewer that has just come.
            if (group := os.tcgetpgrp(self._master)) > 0:
                os.killpg(group, signal.SIGWINCH)

    def _has_foreground_job(self) -> bool:
        return os.tcgetpgrp(self._master) not in (0, self.pid)

    def _send(self, viewer: _Viewer) -> None:
        if not viewer.unsent and viewer.position is not None and viewer.position < self._screen.end:
            output, viewer.position = self._screen.read(viewer.position, _CHUNK)
            viewer.unsent = wire.frame(wire.OUTPUT, output)
        try:
            if viewer.unsent:
                viewer.unsent = viewer.unsent[viewer.connection.send(viewer.unsent) :]
        except BlockingIOError:
            pass
        except OSError:
            self._drop(viewer)
            return
        is_owed = bool(viewer.unsent) or viewer.position not in (None, self._screen.end)
        may_type = viewer.position is None or len(self._typed) < _CHUNK
        self._watch(viewer.connection.fileno(), reading=may_type, writing=is_owed, viewer=viewer)

    def _drop(self, viewer: _Viewer) -> None:
        self._viewers.remove(viewer)
        self._watch(viewer.connection.fileno(), reading=False, writing=False)
        viewer.connection.close()

    def _watch(self, descriptor: int, *, reading: bool, writing: bool, viewer: _Viewer | None = None) -> None:
        events = reading * selectors.EVENT_READ | writing * selectors.EVENT_WRITE
        is_watched = descriptor in self._selector.get_map()
        if events:
            (self._selector.modify if is_watched else self._selector.register)(descriptor, events, viewer)
        elif is_watched:
            self._selector.unregister(descriptor)


def _listen(folder: str) -> socket.socket:
    """In the task's folder, which only the platform's user can enter, and which no root shows."""
    listener = socket.socket(socket.AF_UNIX)
    os.chdir(folder)  # a socket's path may have only about 100 bytes
    try:
        listener.bind(wire.SOCKET_NAME)
        os.chmod(wire.SOCKET_NAME, 0o600)
    finally:
        os.chdir("/")
    listener.listen()
    listener.setblocking(False)
    return listener
