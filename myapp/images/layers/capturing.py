"""Makes a layer of files that held still while they were read."""

import errno
import stat
from collections.abc import Sequence
from typing import IO, Protocol

from myapp.errors import ConflictError, DiskFullError, TooLargeError
from myapp.images.layers.comparing import Changes, compare
from myapp.images.layers.containers import Container
from myapp.images.layers.files import Marks, shown
from myapp.images.layers.packing import Layer, Packer, UnsteadyError
from myapp.images.layers.scanning import Scanner

TRIES = 3
MOST_LAYER_BYTES = 100 * 2**30


class Progress(Protocol):
    def say(self, line: str) -> None: ...

    def step(self, text: str, done: int | None = None, total: int | None = None) -> None: ...


def capture(
    container: Container,
    before: Marks,
    excluded: Sequence[bytes],
    scanner: Scanner,
    file: IO[bytes],
    progress: Progress,
) -> tuple[Changes, Layer | None]:
    """No layer if nothing has changed. It lies in `file`."""

    def look(step: str) -> Changes:
        progress.step(step)
        return compare(before, container.files(), container.unseen, excluded)

    changes = look("Looking for changes")
    for _ in range(TRIES):
        _require_savable(container, changes)
        layer, trouble = None, None
        try:
            layer = _pack(container, changes, scanner, file, progress) if changes else None
        except UnsteadyError as error:
            trouble = error
        packed, changes = changes, look("Checking that nothing changed meanwhile")
        moved = changes.differences_from(packed)
        if not moved and trouble is None:
            return packed, layer
        if not moved and trouble and trouble.otherwise:
            raise trouble.otherwise
        unsteady = shown(trouble.path if trouble and not moved else moved[0])
        progress.say(f"{unsteady} changed while the files were read.")
    raise ConflictError(
        f"{unsteady} keeps changing, and could be saved half written. Wait for the program that writes it, stop that, "
        "or exclude the file. Then try again."
    )


def _require_savable(container: Container, changes: Changes) -> None:
    if changes.size > MOST_LAYER_BYTES:
        largest = max(changes.written.values(), key=lambda file: file.content_size)
        raise TooLargeError(
            f"The changes have more than {MOST_LAYER_BYTES >> 30} GiB, which is the limit. The largest is "
            f"{shown(largest.path)}. Data belongs in a workspace."
        )
    for file in changes.written.values() if container.met_closed_folder else ():
        if stat.S_ISDIR(file.mode) and file.mode & 0o500 != 0o500:  # its files would seem deleted
            raise ConflictError(f"The folder {shown(file.path)} cannot be read. Allow that with chmod u+rx.")


def _pack(container: Container, changes: Changes, scanner: Scanner, file: IO[bytes], progress: Progress) -> Layer:
    total = changes.size
    file.seek(0)
    file.truncate()
    progress.step("Packing the changes", 0, total)
    try:
        return Packer(file, scanner, lambda done: progress.step("Packing the changes", done, total)).pack(
            container, changes
        )
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise DiskFullError(
            "The disk of Cubeyard's worker is full, so the layer could not be packed. Ask an admin to make room in "
            "its home folder, or save less at once."
        ) from None
