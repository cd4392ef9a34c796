"""Uploads in parts. The parts lie in the storage, so any web process can take the next one, in any order."""

import hashlib
import io
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from tempfile import mkdtemp

from sqlalchemy import Select, delete, func, select, update
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.archives import Readable
from myapp.audit.recording import record_change
from myapp.data.datasets import limits
from myapp.data.datasets.blobs import SWEEP
from myapp.data.datasets.inputs import UploadInput
from myapp.data.datasets.models import DatasetUpload, UploadPart
from myapp.data.operations.models import UNFINISHED, Operation
from myapp.data.operations.starting import cancel_operation
from myapp.data.operations.work import Work
from myapp.database import notify_after_commit, utc_now
from myapp.engine.diagnosis import excerpt
from myapp.errors import ConflictError, InvalidInputError, NotFoundError, TooLargeError
from myapp.home import Installation
from myapp.names import new_uid
from myapp.projects.access import require_project
from myapp.projects.models import Project
from myapp.storage import MissingObjectError
from myapp.storage.keys import upload_prefix
from myapp.workspaces.staging import Staging, explaining_full_disk, require_room

_BLOCK_BYTES = 2**20


def own_uploads(actor: Actor, project: Project) -> Select[DatasetUpload]:
    own = select(DatasetUpload).filter_by(project_id=project.id, creator_id=actor.id)
    return own.where(DatasetUpload.kept_until.is_not(None))


def require_upload(session: Session, actor: Actor, project: Project, uid: str, *, lock: bool = False) -> DatasetUpload:
    """Only its creator has it, and only as a developer."""
    named = own_uploads(actor, project).filter_by(uid=uid)
    if (upload := session.scalar(named.with_for_update() if lock else named)) is None:
        raise NotFoundError(
            f"You have no upload {excerpt(uid)!r} in the project {project.name}. It has been imported or discarded, "
            f"or has expired after {limits.UPLOAD_KEPT_FOR.days} days. Upload the files again."
        )
    require_project(session, actor, project.name, "developer")
    return upload


def begin_upload(session: Session, actor: Actor, project: Project, wanted: UploadInput) -> DatasetUpload:
    """With a fingerprint, an unfinished upload of the same files goes on instead."""
    files, part_size, fingerprint = (
        [(each.path, each.size) for each in wanted.files],
        wanted.part_size,
        wanted.fingerprint,
    )
    paths, size = [path for path, _ in files], sum(size for _, size in files)
    limits.check_amounts(len(files), size)
    limits.check_tree(paths)
    if twice := [path for path, count in Counter(paths).items() if count > 1]:
        raise InvalidInputError(f"Two of the files are called {excerpt(twice[0])!r}. Rename one.")
    if size > part_size * limits.MOST_PARTS:
        raise TooLargeError(f"An upload may have {limits.MOST_PARTS:,} parts. Choose a larger `part_size`.")
    own, digest = own_uploads(actor, project), hashlib.sha256(repr((fingerprint, part_size, files)).encode())
    earlier = session.scalar(own.filter_by(fingerprint=digest.hexdigest()).limit(1))
    if earlier and _renew(session, earlier):
        session.refresh(earlier)
        return earlier
    if (session.scalar(select(func.count()).select_from(own.subquery())) or 0) >= limits.MOST_UPLOADS:
        raise ConflictError(f"You have {limits.MOST_UPLOADS} unfinished uploads here. Finish or discard some.")
    upload = DatasetUpload(
        uid=new_uid("u"),
        project_id=project.id,
        creator_id=actor.id,
        name=wanted.name or _name_of(paths),
        files=files,
        file_count=len(files),
        size=size,
        part_size=part_size,
        fingerprint=digest.hexdigest() if fingerprint else None,
        kept_until=_expiry(),
    )
    session.add(upload)
    session.flush()
    record_change(session, actor, "upload.begin", upload.uid, project.id, files=len(files), size=size)
    return upload


def receive_part(
    installation: Installation, actor: Actor, project: str, uid: str, number: int, body: Readable, sha256: str | None
) -> None:
    """All of the part or nothing. Sending it again replaces it."""
    with installation.database.read() as session:
        upload = require_upload(session, actor, require_project(session, actor, project), uid)
    if number >= upload.part_count:
        raise InvalidInputError(f"The upload has {upload.part_count:,} parts, counted from 0, and so none {number}.")
    size = min(upload.part_size, upload.size - number * upload.part_size)
    with explaining_full_disk(upload.name), Staging(installation.home.staging).place() as draft:
        require_room(draft.parent, size)
        digest = _write_part(body, draft, number, size)
        if sha256 not in (None, digest):
            raise InvalidInputError(f"Part {number} came damaged: its SHA-256 is not the one given. Send it again.")
        installation.storage.put_file(_part_key(upload, number, digest), draft, final=True)
    with installation.database.write() as session:
        if _renew(session, upload):
            session.merge(UploadPart(upload_id=upload.id, number=number, sha256=digest))
            if session.scalar(select(func.count()).where(UploadPart.upload_id == upload.id)) == upload.part_count:
                record_change(session, actor, "upload.complete", uid, upload.project_id)
            return
    installation.storage.delete(_part_key(upload, number, digest))
    raise NotFoundError("The upload was discarded while this part came in. Upload the files again.")


def parts_of(session: Session, upload: DatasetUpload) -> list[int]:
    return list(session.scalars(select(UploadPart.number).filter_by(upload_id=upload.id).order_by(UploadPart.number)))


def require_whole(session: Session, actor: Actor, project: Project, uid: str) -> DatasetUpload:
    """For a route that starts an operation on it, and then sets the upload's `operation`."""
    upload = require_upload(session, actor, project, uid, lock=True)
    if missing := sorted(set(range(upload.part_count)) - set(parts_of(session, upload))):
        raise ConflictError(
            f"{len(missing):,} of the upload's {upload.part_count:,} parts have not come yet, the first being part "
            f"{missing[0]}. Send them first."
        )
    upload.kept_until = _expiry()
    return upload


def assemble(work: Work, uid: str) -> Path:
    """A new folder with the upload's files. The upload stays, so that a failed operation can be asked for again."""
    with work.installation.database.read() as session:
        upload = require_upload(session, work.actor, work.project, uid)
        files = upload.files
        parts = session.scalars(select(UploadPart).filter_by(upload_id=upload.id).order_by(UploadPart.number)).all()
    folder = Path(mkdtemp(dir=work.scratch))
    require_room(folder, upload.size)
    contents, part = _read_parts(work, upload, parts), io.BytesIO()
    for path, size in files:
        (place := folder / path).parent.mkdir(parents=True, exist_ok=True)
        with place.open("xb") as file:
            while left := size - file.tell():
                if not file.write(part.read(min(left, _BLOCK_BYTES))):
                    part = io.BytesIO(next(contents))
    return folder


def finish_upload(work: Work, uid: str) -> None:
    """It goes when the operation succeeds, so one that is killed before that can read it again."""

    def give_up(session: Session) -> None:
        session.execute(update(DatasetUpload).filter_by(project_id=work.project.id, uid=uid).values(kept_until=None))
        notify_after_commit(session, SWEEP)

    work.on_success.append(give_up)


def discard_upload(session: Session, actor: Actor, upload: DatasetUpload) -> None:
    if upload.operation:
        cancel_operation(session, upload.operation, f"{actor.username} discarded its upload.")
    upload.kept_until = None
    record_change(session, actor, "upload.discard", upload.uid, upload.project_id)
    notify_after_commit(session, SWEEP)


def sweep_uploads(installation: Installation, now: datetime) -> None:
    """Removes the parts of those that are imported, discarded or abandoned."""
    busy = select(Operation.id).where(Operation.id == DatasetUpload.operation_id, Operation.phase.in_(UNFINISHED))
    overdue, doomed = (DatasetUpload.kept_until < now) & ~busy.exists(), DatasetUpload.kept_until.is_(None)
    with installation.database.read() as session:
        if session.scalar(select(DatasetUpload.id).where(overdue | doomed).limit(1)) is None:
            return
    with installation.database.write() as session:
        session.connection().execute(update(DatasetUpload).where(overdue).values(kept_until=None))
        uploads = session.scalars(select(DatasetUpload).where(doomed)).all()
    for upload in uploads:
        installation.storage.delete(upload_prefix(upload.project_id, upload.uid))
        with installation.database.write() as session:
            session.execute(delete(DatasetUpload).filter_by(id=upload.id))


def _name_of(paths: Sequence[str]) -> str:
    first, *others = dict.fromkeys(path.partition("/")[0] for path in paths)
    return f"{first} (+{len(others):,})" if others else first


def _expiry() -> datetime:
    return utc_now() + limits.UPLOAD_KEPT_FOR


def _renew(session: Session, upload: DatasetUpload) -> bool:
    """False if its removal is decided. It also locks the row."""
    alive = update(DatasetUpload).where(DatasetUpload.id == upload.id, DatasetUpload.kept_until.is_not(None))
    return bool(session.connection().execute(alive.values(kept_until=_expiry())).rowcount)


def _part_key(upload: DatasetUpload, number: int, sha256: str) -> str:
    return f"{upload_prefix(upload.project_id, upload.uid)}/{number}.{sha256}"


def _write_part(body: Readable, draft: Path, number: int, size: int) -> str:
    digest = hashlib.sha256()
    with draft.open("xb") as file:
        while file.tell() <= size and (block := body.read(_BLOCK_BYTES)):
            file.write(block)
            digest.update(block)
        if (count := file.tell()) != size:
            came = "more" if count > size else f"{count:,}"
            raise InvalidInputError(f"Part {number} must have {size:,} bytes, and {came} came. Send it again.")
        file.flush()
        os.fsync(file.fileno())
    return digest.hexdigest()


def _read_parts(work: Work, upload: DatasetUpload, parts: Sequence[UploadPart]) -> Iterator[bytes]:
    for number, part in enumerate(parts):
        work.progress("Joining parts", number * upload.part_size, upload.size, "bytes")
        try:
            with work.installation.patient_storage.open(_part_key(upload, number, part.sha256)) as stream:
                content = stream.read()
        except MissingObjectError:
            content = b""
        if hashlib.sha256(content).hexdigest() != part.sha256:
            with work.installation.database.write() as session:
                session.execute(delete(UploadPart).filter_by(upload_id=upload.id, number=part.number))
            raise ConflictError(f"The storage has lost part {number} of the upload. Resume it, which sends that again.")
        yield content
    raise ConflictError("Parts of the upload are missing. Resume it.")
