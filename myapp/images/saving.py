"""Saves what has changed in a workload since its snapshot as a new image."""

import json
import tempfile
import threading
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select

from cubeyard.dsl.runtime.packages import BAKED_VARIABLE
from cubeyard.wording import size_text
from myapp.errors import ConflictError, ThrottledError
from myapp.home import Installation
from myapp.images import publishing, snapshots
from myapp.images.bases import read_base
from myapp.images.commands import WorkloadShell, within
from myapp.images.jobs import Job
from myapp.images.layers.capturing import capture
from myapp.images.layers.comparing import Changes, compare, marks_of
from myapp.images.layers.containers import Container
from myapp.images.layers.files import Marks, pack_marks, shown, unpack_marks
from myapp.images.layers.scanning import Scanner, Secret, of_project
from myapp.images.models import Snapshot
from myapp.images.publishing import Amend, Assembled
from myapp.registries.client.manifests import digest_of
from myapp.secrets.keeping import secret_values
from myapp.workloads.models import Workload
from myapp.workloads.targets import Target, target_of

_LINES_OF_FILES = 200
_SIGNS = {"added": "+", "changed": "~", "deleted": "-"}
_STOPPED = "It was stopped before its changes were read, so they are lost."
_looking = threading.Semaphore(4)


@dataclass(frozen=True)
class _Before:
    base: str
    marks: Marks
    encrypted_secrets: str


def take_snapshot(installation: Installation, target: Target, base: str) -> None:
    """Of a container whose files are still those of `base`. A start keeps the first that was taken."""
    with installation.database.read() as session:
        if snapshots.present_snapshot(session, target.id, target.start):
            return
        secrets = secret_values(session, installation.cipher, target.project_id)
    with WorkloadShell(installation, target, within(seconds=1800)) as shell:
        files = pack_marks(marks_of(Container(shell).files()))
    encrypted = installation.cipher.encrypt(json.dumps({name: each.hex() for name, each in secrets.items()}).encode())
    with installation.database.write() as session:
        now = select(Workload.start, Workload.phase).filter_by(id=target.id).with_for_update()
        is_up = tuple(session.execute(now).first() or ()) in ((target.start, "Starting"), (target.start, "Running"))
        if is_up and not snapshots.present_snapshot(session, target.id, target.start):
            session.add(
                Snapshot(workload_id=target.id, start=target.start, base=base, files=files, encrypted_secrets=encrypted)
            )


def find_unsaved(installation: Installation, target: Target) -> Changes:
    """For a request, which holds a thread and the list of all files meanwhile."""
    if not _looking.acquire(blocking=False):
        raise ThrottledError("The files of several shells are being compared. Try again in a moment.", 5)
    try:
        before = _read_snapshot(installation, target)
        with WorkloadShell(installation, target, within(seconds=300)) as shell:
            container = Container(shell)
            return compare(before.marks, container.files(), container.unseen)
    finally:
        _looking.release()


def save_shell(job: Job) -> None:
    installation, build = job.installation, job.build
    with installation.database.read() as session:
        shell = session.get(Workload, build.workload_id) if build.workload_id else None
        if shell is None or (shell.phase, shell.start) != ("Running", build.state["start"]):
            raise ConflictError(_STOPPED)
        target = target_of(session, installation.cipher, shell)
    save(job, target, created_by=f"Saved from a shell by {build.created_by}", exclude=build.recipe["exclude"])


def save(
    job: Job,
    target: Target,
    *,
    created_by: str,
    amend: Amend | None = None,
    exclude: Sequence[str] = (),
    secrets: Sequence[Secret] | None = None,
) -> None:
    """Ends the build as Succeeded. `secrets` takes the place of all the project's, in the search of the layer."""
    installation = job.installation
    before = _read_snapshot(installation, target)
    own = [(f"the value of {name}", text.encode()) for name, text in target.secrets.items()]
    secrets = [*(_project_secrets(installation, target, before) if secrets is None else secrets), *own]
    job.hide(value for _, value in secrets)
    scanner = Scanner(secrets)
    # The whole layer is searched for secrets before any of it is sent. A file without a name needs no cleaning up.
    with tempfile.TemporaryFile(dir=installation.home.scratch, buffering=0) as file:
        with WorkloadShell(installation, target, job.check) as shell:
            job.step("Reading the base image")
            container = Container(shell)
            base = read_base(installation, target.project_id, before.base, container.architecture)
            changes, layer = capture(container, before.marks, [each.encode() for each in exclude], scanner, file, job)
        _tell_changes(job, changes)
        for volume in (base.config.get("config") or {}).get("Volumes") or ():
            job.say(f"Changes in {volume} are left out, since the base image declares it a volume.")
        if layer is None and job.build.method == "shell":
            raise ConflictError("Nothing has changed since the shell was started or last saved.")
        image = publishing.assemble(base, layer, job.masked(created_by), amend, _outdated_variables(changes))
        _check_config(scanner, image)
        publishing.push_blobs(job, image)
    _note_image(job, target, image, before, pack_marks(changes.applied_to(before.marks)))
    publishing.push_manifest(job, image)
    publishing.succeed(job)


def _read_snapshot(installation: Installation, target: Target) -> _Before:
    with installation.database.read() as session:
        if (snapshot := snapshots.present_snapshot(session, target.id, target.start)) is None:
            raise ConflictError(_STOPPED)
        return _Before(snapshot.base, unpack_marks(snapshot.files), snapshot.encrypted_secrets)


def _project_secrets(installation: Installation, target: Target, before: _Before) -> list[Secret]:
    """Deleting a secret is how a project says that its value is none."""
    with installation.database.read() as session:
        present = secret_values(session, installation.cipher, target.project_id)
    at_start = json.loads(installation.cipher.decrypt(before.encrypted_secrets))
    earlier = [(name, bytes.fromhex(value)) for name, value in at_start.items() if name in present]
    return of_project([*present.items(), *earlier])


def _outdated_variables(changes: Changes) -> list[str]:
    """A task installs nothing that its image lists as built in, which is no longer sure once packages have changed."""
    paths = (*changes.written, *changes.whiteouts)
    return [BAKED_VARIABLE] if any(b".dist-info" in path or b".egg-info" in path for path in paths) else []


def _check_config(scanner: Scanner, image: Assembled) -> None:
    """What the base had already is not this save's doing."""
    had = image.base.config.get("config") or {}
    for key, value in json.loads(image.config)["config"].items():
        if value != had.get(key):
            scanner.check(f"The image's setting {key}", json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def _tell_changes(job: Job, changes: Changes) -> None:
    listed = changes.listed()
    for path, change, _ in listed[:_LINES_OF_FILES]:
        job.say(f"{_SIGNS[change]} {shown(path)}")
    if len(listed) > _LINES_OF_FILES:
        job.say(f"... and {len(listed) - _LINES_OF_FILES:,} more")
    for path in changes.left_out[:_LINES_OF_FILES]:
        job.say(f"Left out, as always: {shown(path)}")
    job.say(
        f"{len(changes.written):,} added or changed, {size_text(changes.size)}; {len(changes.whiteouts):,} deleted."
    )


def _note_image(job: Job, target: Target, image: Assembled, before: _Before, files: bytes) -> None:
    """All that the build's success needs, should this worker be lost just after the push."""
    job.step("Tagging the image")
    with job.write() as (session, build):
        build.parent, build.digest = before.base, digest_of(image.manifest)
        build.size, build.layer_size = sum(each.size for each in image.layers), image.layer.size if image.layer else 0
        build.platform = str(image.base.platform)[:64]
        snapshots.discard_pending(session, build)
        if build.method == "shell" and snapshots.present_snapshot(session, target.id, target.start):
            session.add(
                Snapshot(
                    workload_id=target.id,
                    start=target.start,
                    pending_for=build.id,
                    base=f"{build.reference}@{build.digest}",
                    files=files,
                    encrypted_secrets=before.encrypted_secrets,
                )
            )
