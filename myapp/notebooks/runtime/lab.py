"""Starts JupyterLab on both workspaces."""

from __future__ import annotations

import json
import os
import site
import sys
from importlib import import_module
from importlib.metadata import version

from .activity import Activity
from .contract import Start, StartError
from .gate import Gate
from .settling import Places, link, write

_NOTICE = "cubeyard-idle-notice"


def serve_jupyterlab(start: Start, gate: Gate, places: Places, package: str) -> None:
    if int(version("jupyter_server").partition(".")[0]) < 2:
        raise StartError("The image's JupyterLab is too old. Choose one with JupyterLab 4 or newer.")
    _set_paths(places, _prefix_of(package))
    activity = Activity(start, places.scratch)
    parts = import_module(".lab_parts", __package__)  # Jupyter reads its variables as it is imported
    parts.Kernels.activity, parts.Owner.name = activity, start["user"]
    # Kernels and the extension manager then use the notebook's own environment.
    parts.KernelSpecs.replaced, sys.executable = sys.executable, f"{places.python}/bin/python"
    options = {
        "ServerApp.ip": start["host"],
        "ServerApp.port": start["port"],
        "ServerApp.port_retries": 0,
        "ServerApp.base_url": start["base_path"],
        "ServerApp.root_dir": _root(places),
        "ServerApp.open_browser": False,
        "ServerApp.allow_root": True,
        "ServerApp.allow_remote_access": True,
        "ServerApp.trust_xheaders": True,
        "ServerApp.identity_provider_class": f"{parts.__name__}.Owner",
        "ServerApp.contents_manager_class": f"{parts.__name__}.Workspaces",
        "ServerApp.kernel_manager_class": f"{parts.__name__}.Kernels",
        "ServerApp.kernel_spec_manager_class": f"{parts.__name__}.KernelSpecs",
        # A login shell would set PATH anew.
        "ServerApp.terminado_settings": {"shell_command": [os.environ["SHELL"]]},
        "IdentityProvider.token": "",  # JupyterLab would put it into its page
        "ContentsManager.preferred_dir": "private",
        "ContentsManager.allow_hidden": True,
        "FileContentsManager.delete_to_trash": False,
        "FileContentsManager.always_delete_dir": True,
        "NotebookNotary.data_dir": places.own,
        "LabApp.open_browser": False,
        "LabApp.workspaces_dir": f"{places.own}/layouts",
        "LabApp.extra_labextensions_path": _notice_extension(places, start["notice_script"]),
        "LabApp.news_url": None,
        "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    }
    server = parts.LabApp.initialize_server(argv=[f"--{name}={value}" for name, value in options.items()])
    parts.guard(server, gate, activity)
    server.start()


def _prefix_of(package: str) -> str:
    """Where its pages were installed. A task's interpreter has a prefix of its own, without them."""
    folder = package
    while folder != (folder := os.path.dirname(folder)):
        if os.path.isdir(f"{folder}/share/jupyter/lab"):
            return folder
    return sys.prefix


def _set_paths(places: Places, prefix: str) -> None:
    site.addsitedir(places.packages)  # last, so that it can add extensions but not break the server
    os.environ.setdefault("JUPYTERLAB_DIR", f"{prefix}/share/jupyter/lab")
    os.environ["JUPYTER_RUNTIME_DIR"] = f"{places.scratch}/runtime"
    for name, users, below in (
        ("JUPYTER_PATH", ".local/share/jupyter", "share/jupyter"),
        ("JUPYTER_CONFIG_PATH", ".jupyter", "etc/jupyter"),
    ):
        folders = [f"{places.home}/{users}", f"{places.python}/{below}", os.environ.get(name), f"{prefix}/{below}"]
        os.environ[name] = ":".join(filter(None, folders))


def _root(places: Places) -> str:
    """A folder that holds `private` and `shared`, and nothing else."""
    parent = os.path.dirname(places.private)
    if (places.private, places.shared) == (f"{parent}/private", f"{parent}/shared"):
        return parent
    link(f"{places.scratch}/workspaces/private", places.private)
    link(f"{places.scratch}/workspaces/shared", places.shared)
    return f"{places.scratch}/workspaces"


def _notice_extension(places: Places, script: str) -> str:
    folder = f"{places.scratch}/extensions"
    build = {"load": "static/notice.js", "extension": "./extension"}
    without_news = ["@jupyterlab/apputils-extension:announcements"]  # it would still ask whether to fetch them
    extension = {"extension": True, "_build": build, "disabledExtensions": without_news}
    described = {"name": _NOTICE, "version": "1.0.0", "jupyterlab": extension}
    write(f"{folder}/{_NOTICE}/package.json", json.dumps(described))
    write(f"{folder}/{_NOTICE}/{build['load']}", script)
    return folder
