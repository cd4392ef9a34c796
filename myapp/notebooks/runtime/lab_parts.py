"""What Jupyter's server is given in place of its own parts."""

from __future__ import annotations

import os
import sys
from typing import Any, ClassVar

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.session import Session
from jupyter_server.auth.identity import IdentityProvider, User
from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager
from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager
from jupyterlab.labapp import LabApp as LabApp
from tornado import web

from .activity import ROUTES, Activity
from .contract import READY
from .gate import REFUSAL, Gate


def guard(server: Any, gate: Gate, activity: Activity) -> None:
    """Ahead of every handler, since Jupyter serves some to anybody."""
    application, find_handler = server.web_app, server.web_app.find_handler

    def find_guarded(request: Any, **options: Any) -> Any:
        route = request.path.removeprefix(server.base_url)
        if route == READY:
            return application.get_handler_delegate(request, _Fixed, {"status": 200, "text": b""})
        if not gate.admits(request.headers.get("Authorization")):
            return application.get_handler_delegate(request, _Fixed, {"status": 403, "text": REFUSAL})
        if route in ROUTES:
            return application.get_handler_delegate(request, _Talk, {"activity": activity, "route": route})
        if request.method not in ("GET", "HEAD"):  # an open page asks for news all the time
            activity.note()
        return find_handler(request, **options)

    def is_working() -> bool:
        terminals = getattr(application.settings.get("terminal_manager"), "terminals", {})
        times = [getattr(each, "last_activity", None) for each in list(terminals.values())]
        for at in filter(None, (*times, server.kernel_manager.last_kernel_activity)):
            activity.note(at.timestamp())
        return bool(server.kernel_manager.has_busy_kernel())

    application.find_handler, activity.is_working = find_guarded, is_working


class _Plain(web.RequestHandler):
    def check_xsrf_cookie(self) -> None:
        """Cookies prove nothing here."""


class _Fixed(_Plain):
    def initialize(self, status: int, text: bytes) -> None:
        self._answer = status, text

    def prepare(self) -> None:
        self.set_status(self._answer[0])
        self.finish(self._answer[1])


class _Talk(_Plain):
    def initialize(self, activity: Activity, route: str) -> None:
        self._activity, self._route = activity, route

    def prepare(self) -> None:
        self.set_header("Content-Type", "application/json")
        self.set_header("Cache-Control", "no-store")
        self.finish(self._activity.answer(self._route, self.request.body))


class Owner(IdentityProvider):
    """Whoever got past `guard`."""

    name: ClassVar[str]
    need_token = login_available = logout_available = False

    def get_user(self, handler: web.RequestHandler) -> User:
        return User(self.name)

    def is_token_authenticated(self, handler: web.RequestHandler) -> bool:
        return True


class Workspaces(AsyncLargeFileManager):
    """The folder around the two workspaces goes with the start, so nothing may be put there."""

    async def new_untitled(self, path: str = "", type: str = "", ext: str = "") -> Any:
        return await super().new_untitled(path.strip("/") or "private", type, ext)

    async def save(self, model: Any, path: str = "") -> Any:
        return await super().save(model, _inside(path))

    async def copy(self, from_path: str, to_path: str | None = None) -> Any:
        return await super().copy(from_path, (to_path.strip("/") or "private") if to_path is not None else None)

    async def rename_file(self, old_path: str, new_path: str) -> None:
        await super().rename_file(_inside(old_path), _inside(new_path))

    async def delete_file(self, path: str) -> None:
        await super().delete_file(_inside(path))


def _inside(path: str) -> str:
    if not os.path.normpath(path.strip("/")).startswith(("private/", "shared/")):
        raise web.HTTPError(400, "Only what is inside `private` or `shared` is kept and can be changed. Open one.")
    return path


class KernelSpecs(KernelSpecManager):
    replaced: ClassVar[str]
    """The image's interpreter, which conda's kernels name by its path."""

    def get_kernel_spec(self, kernel_name: str) -> Any:
        spec = super().get_kernel_spec(kernel_name)
        if spec.argv and _identity(spec.argv[0]) == _identity(self.replaced):
            spec.argv = [sys.executable, *spec.argv[1:]]
        return spec


def _identity(program: str) -> tuple[str, str]:
    """Virtual environments share the file, and not the folder."""
    return os.path.dirname(program), os.path.realpath(program)


class Kernels(AsyncMappingKernelManager):
    """Counts the cells that run.

    Jupyter keeps only a kernel's last status. That says `idle` once any other request is answered beside a cell that
    still runs, and stays `busy` when the kernel dies in a cell while no browser is connected.
    """

    activity: ClassVar[Activity]

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._watched: dict[str, tuple[Any, set[str]]] = {}

    def has_busy_kernel(self) -> bool:
        # Jupyter's word still counts: it may have heard a first cell begin before this stream had connected.
        states = [getattr(kernel, "execution_state", None) for kernel in list(self._kernels.values())]
        return "busy" in states or any(cells for _, cells in list(self._watched.values()))

    def cwd_for_path(self, path: str, **options: Any) -> str:
        folder: str = super().cwd_for_path(path, **options)
        return folder if os.path.normpath(folder) != self.root_dir else f"{self.root_dir}/private"

    def start_watching_activity(self, kernel_id: str) -> None:
        super().start_watching_activity(kernel_id)
        kernel, cells = self._kernels[kernel_id], set[str]()
        session = Session(config=kernel.session.config, key=kernel.session.key)

        def follow(frames: list[bytes]) -> None:
            parts = session.feed_identities(frames)[1]
            if session.unpack(parts[1]).get("msg_type") != "status":
                return
            request = session.unpack(parts[2]) or {}
            if request.get("msg_type") == "execute_request":
                is_busy = session.unpack(parts[4]).get("execution_state") == "busy"
                (cells.add if is_busy else cells.discard)(request.get("msg_id", ""))
                self.activity.note()

        def forget() -> None:
            cells.clear()
            kernel.execution_state = "starting"

        stream = kernel.connect_iopub()
        stream.on_recv(follow)
        kernel.add_restart_callback(forget)
        self._watched[kernel_id] = stream, cells

    def stop_watching_activity(self, kernel_id: str) -> None:
        super().stop_watching_activity(kernel_id)
        if watched := self._watched.pop(kernel_id, None):
            watched[0].close()

    async def restart_kernel(self, kernel_id: str, now: bool = False) -> Any:
        try:
            return await super().restart_kernel(kernel_id, now)
        finally:
            if watched := self._watched.get(kernel_id):
                watched[1].clear()
