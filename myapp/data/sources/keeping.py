"""Adding, changing and deleting sources. Whoever calls has checked the role."""

from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.audit.recording import record_change
from myapp.data.sources.addresses import Address, parse_address
from myapp.data.sources.connections.opening import require_allowed
from myapp.data.sources.connections.reaching import refusal
from myapp.data.sources.inputs import NewSource, SourceChange
from myapp.data.sources.models import Source
from myapp.database import utc_now
from myapp.errors import AlreadyExistsError, ConflictError, blaming
from myapp.home import Installation
from myapp.names import check_name
from myapp.subjects import subject_modules


def add_source(session: Session, installation: Installation, actor: Actor, project_id: int, new: NewSource) -> Source:
    with blaming("name"):
        check_name("source", new.name)
    source = Source(project_id=project_id, name=new.name, description=new.description, updated_by=actor.username)
    _set_address(installation, source, new.address)
    _set_password(installation, source, new.password)
    session.add(source)
    try:
        session.flush()
    except IntegrityError:
        with blaming("name"):
            raise AlreadyExistsError(f"The project has a source {new.name!r} already. Choose another name.") from None
    record_change(session, actor, "source.create", new.name, project_id, kind=source.kind, place=new.address.place)
    return source


def change_source(
    session: Session, installation: Installation, actor: Actor, source: Source, change: SourceChange
) -> None:
    session.refresh(source, with_for_update=True)  # or one change's password could meet another's address
    details: dict[str, object] = {}
    if change.address and change.address != (old := parse_address(source.address)):
        if change.password is None:
            require_same_address(source, change.address)
        _set_address(installation, source, change.address)
        details["place"] = {"from": old.place, "to": change.address.place}
    if change.password is not None:
        _set_password(installation, source, change.password)
        details["password_changed"] = True
    if change.description is not None:
        source.description = change.description
    source.updated_at, source.updated_by = utc_now(), actor.username
    record_change(session, actor, "source.update", source.name, source.project_id, **details)


def require_same_address(source: Source, address: Address) -> None:
    """Otherwise a member could have the password sent to a server of theirs, or widen what it opens."""
    if source.encrypted_password and address != parse_address(source.address):
        raise refusal("The stored password is used only with the address it was given for. Type it again.", "password")


def delete_source(session: Session, actor: Actor, source: Source) -> None:
    """Datasets that were copied from it stay."""
    session.refresh(source, with_for_update=True)
    if uses := [use for module in subject_modules("source_uses") for use in module.source_uses(session, source.id)]:
        raise ConflictError(
            f"The source {source.name!r} is read by {', '.join(uses[:5])}. Change or delete that first."
        )
    session.delete(source)
    record_change(session, actor, "source.delete", source.name, source.project_id)


def _set_address(installation: Installation, source: Source, address: Address) -> None:
    require_allowed(installation.settings, address)
    source.kind, source.address = address.kind, address.model_dump(mode="json")


def _set_password(installation: Installation, source: Source, password: str) -> None:
    is_needed = password and source.kind != "sqlite"
    source.encrypted_password = installation.cipher.encrypt(password.encode()) if is_needed else None
