"""Starts code-server on both workspaces, on a private socket behind `Front`."""

from __future__ import annotations

import json
import os
import re
import signal
import subprocess
import sys
import threading

from .activity import Activity
from .contract import STATE_FOLDER, Start
from .front import Front
from .gate import Gate
from .settling import Places, link, write
from .vscode_extension import add_notice

_FIRST_USER_SETTINGS = {  # VS Code takes these only from the user's own file
    "telemetry.telemetryLevel": "off",
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "workbench.enableExperiments": False,
}
_SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": True,
    "remote.autoForwardPortsSource": "output",  # not every port of a shared machine
    "files.watcherExclude": {f"{STATE_FOLDER}/**": True},
    "search.exclude": {STATE_FOLDER: True},
}


def serve_vscode(start: Start, gate: Gate, places: Places, program: str) -> None:
    data, users = f"{places.own}/vscode", f"{places.home}/.local/share/code-server"
    _share_settings(f"{data}/User", f"{users}/User")
    activity = Activity(start, places.scratch)
    add_notice(f"{users}/extensions", start["notice_script"], places.scratch, activity)
    settings = {**_SETTINGS, "python.defaultInterpreterPath": f"{places.python}/bin/python"}
    write(f"{data}/Machine/settings.json", json.dumps(settings, indent=2))
    inner = f"{places.scratch}/server.sock"
    options = {
        "auth": "none",
        "socket": inner,
        "socket-mode": "600",
        "session-socket": f"{places.scratch}/session.sock",
        "user-data-dir": data,
        "abs-proxy-base-path": start["base_path"].rstrip("/"),
        "disable-telemetry": True,
        "disable-update-check": True,
        "disable-getting-started-override": True,
        "disable-workspace-trust": True,
    }
    write(config := f"{places.scratch}/config.yaml", json.dumps(options))
    if not os.path.exists(workspace := f"{places.own}/workspaces.code-workspace") or _has_moved(workspace, places):
        folders = [{"name": "private", "path": places.private}, {"name": "shared", "path": places.shared}]
        write(workspace, json.dumps({"folders": folders}, indent=2))
    command = [program, f"--extensions-dir={_one_word(f'{users}/extensions', places)}", _one_word(workspace, places)]
    front = Front((start["host"], start["port"]), inner, gate, activity)
    threading.Thread(target=front.serve_forever, daemon=True).start()
    server = subprocess.Popen(command, env=_environment(places, program, config))
    signal.signal(signal.SIGTERM, lambda *_: server.terminate())
    sys.exit(code if (code := server.wait()) >= 0 else 128 - code)


def _environment(places: Places, program: str, config: str) -> dict[str, str]:
    first, _, others = os.environ["PATH"].partition(":")
    variables = {name: value for name, value in os.environ.items() if name not in ("PORT", "VSCODE_IPC_HOOK_CLI")}
    has_node = os.path.exists(f"{os.path.dirname(program)}/node")  # as conda's has, which runs it by name
    return variables | {
        "PATH": f"{first}:{os.path.dirname(program)}:{others}" if has_node else os.environ["PATH"],
        "CODE_SERVER_CONFIG": config,
        "XDG_RUNTIME_DIR": places.scratch,
        "VSCODE_CLI": "1",  # or it would take PATH from a login shell
    }


def _one_word(path: str, places: Places) -> str:
    """conda's wrapper splits arguments at spaces."""
    if not re.search(r"[\s*?\[]", path):
        return path
    link(alias := f"{places.scratch}/{os.path.basename(path)}", path)
    return alias


def _has_moved(workspace: str, places: Places) -> bool:
    """Otherwise it stays, with the folders and settings that its user added."""
    with open(workspace, errors="replace") as file:
        return '"private"' in (text := file.read()) and json.dumps(places.private)[1:-1] not in text


def _share_settings(own: str, users: str) -> None:
    """The rest of VS Code's data is not made for two servers at once."""
    os.makedirs(f"{users}/snippets", exist_ok=True)
    firsts = {"settings.json": json.dumps(_FIRST_USER_SETTINGS, indent=2), "keybindings.json": "[]", "snippets": ""}
    for name, first in firsts.items():
        if not os.path.exists(f"{users}/{name}"):
            write(f"{users}/{name}", first)
        if os.path.islink(f"{own}/{name}") or not os.path.exists(f"{own}/{name}"):
            link(f"{own}/{name}", os.path.relpath(f"{users}/{name}", own))
