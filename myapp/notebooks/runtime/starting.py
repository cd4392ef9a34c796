"""Checks what a start needs before it writes anything, and then becomes the server."""

from __future__ import annotations

import errno
import os
import shutil
import site
import sys
import tempfile
from importlib.util import find_spec

from .contract import TOKEN_VARIABLE, Start, StartError
from .gate import Gate

_LONGEST_SOCKET_FOLDER = 40  # a socket's whole path has about 100 bytes, and VS Code's names take half


def main(start: Start) -> None:
    sys.path.pop(0)  # the script's own folder
    if not os.path.exists(start["installed_at"]):  # it runs in an image after all
        start["installed_at"] = ""
    gate = Gate(os.environ.pop(TOKEN_VARIABLE))  # so that no kernel or shell can print it
    try:
        _serve(start, gate)
    except StartError as error:
        sys.exit(str(error))
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES):
            raise
        sys.exit(f"{error.strerror}, so {error.filename or 'a file'} cannot be written.")


def _serve(start: Start, gate: Gate) -> None:
    if start["kind"] == "tensorboard":
        _require_module("tensorboard", "TensorBoard", start)
        from .board import serve_tensorboard

        return serve_tensorboard(start, gate)
    from .settling import settle

    program = (
        _find_code_server(start) if start["kind"] == "vscode" else _require_module("jupyterlab", "JupyterLab", start)
    )
    is_short = len(tempfile.gettempdir()) <= _LONGEST_SOCKET_FOLDER
    with tempfile.TemporaryDirectory(prefix="cubeyard-", dir=None if is_short else "/tmp") as scratch:
        places = settle(start, scratch)
        if start["kind"] == "vscode":
            from .vscode import serve_vscode

            return serve_vscode(start, gate, places, program)
        from .lab import serve_jupyterlab

        return serve_jupyterlab(start, gate, places, program)


def _require_module(name: str, title: str, start: Start) -> str:
    """Gives its folder."""
    if folder := start["installed_at"]:
        sys.path.insert(0, folder)  # ahead of the interpreter's packages, whose versions may not suit it
        site.addsitedir(folder)
    if (found := find_spec(name)) is None or not found.origin:
        raise StartError(f"The image has no {title}. Choose another, or build one with the pip package {name}.")
    return os.path.dirname(found.origin)


def _find_code_server(start: Start) -> str:
    if not (found := shutil.which(start["installed_at"] or "code-server")):
        raise StartError("The image has no code-server on its PATH. Choose another, or build one that has it.")
    return found
