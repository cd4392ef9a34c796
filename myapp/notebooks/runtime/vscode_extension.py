"""Puts `vscode_notice.js` among the user's extensions, and joins it to the notebook's `Activity`."""

from __future__ import annotations

import json
import os
from contextlib import suppress

from .activity import Activity
from .settling import write

_MANIFEST = {
    "publisher": "cubeyard",
    "name": "idle-notice",
    "version": "1.0.0",
    "displayName": "Cubeyard idle notice",
    "description": "Keeps this notebook running while you work, and warns you before it is stopped as idle.",
    "engines": {"vscode": "^1.74.0"},
    "main": "notice.js",
    "activationEvents": ["onStartupFinished"],
}
_ID = "cubeyard.idle-notice"


def add_notice(extensions: str, script: str, scratch: str, activity: Activity) -> None:
    def note_presence() -> bool:
        with suppress(FileNotFoundError):
            activity.note(os.stat(f"{scratch}/presence").st_mtime)
        return False

    activity.is_working = note_presence
    activity.show_warning = lambda seconds: write(f"{scratch}/warning", json.dumps(seconds))
    activity.show_warning(None)
    os.environ["CUBEYARD_NOTICE_FOLDER"] = scratch
    name = f"{_ID}-{_MANIFEST['version']}"
    write(f"{extensions}/{name}/package.json", json.dumps(_MANIFEST))
    write(f"{extensions}/{name}/{_MANIFEST['main']}", script)
    if os.listdir(extensions) == [name]:
        write(f"{extensions}/extensions.json", "[]")
    # Without its list VS Code takes all that is in the folder, and with a damaged one it says so itself.
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        _add_to_list(extensions, name)


def _add_to_list(extensions: str, name: str) -> None:
    with open(f"{extensions}/extensions.json", "rb") as file:
        listed = json.load(file)
    if not any(each["identifier"]["id"] == _ID for each in listed):
        location = {"$mid": 1, "scheme": "file", "path": f"{extensions}/{name}"}
        own: dict[str, object] = {"identifier": {"id": _ID}, "version": _MANIFEST["version"], "location": location}
        own |= {"relativeLocation": name, "metadata": {"source": "resource"}}  # so no marketplace is asked about it
        write(f"{extensions}/extensions.json", json.dumps([*listed, own]))
