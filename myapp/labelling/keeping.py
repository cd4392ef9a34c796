"""Making and deleting labelling projects."""

from collections.abc import Mapping

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.audit.recording import record_change
from myapp.data.datasets.finding import require_version
from myapp.data.datasets.models import DatasetVersion, FileKind
from myapp.data.operations.models import UNFINISHED, Operation
from myapp.data.operations.starting import cancel_operation
from myapp.errors import AlreadyExistsError, InvalidInputError, blaming
from myapp.labelling.annotations import Medium, Task
from myapp.labelling.finding import find_labelling
from myapp.labelling.inputs import LabellingProjectInput
from myapp.labelling.labels import add_labels
from myapp.labelling.models import LabellingProject
from myapp.labelling.starting import start_listing, target_of
from myapp.names import check_name
from myapp.projects.models import Project

MAX_ITEMS = 1_000_000
_MEDIA: dict[Task, tuple[Medium, ...]] = {
    "classes": ("image", "audio", "text"),
    "boxes": ("image",),
    "spans": ("text",),
}


def create_labelling(
    session: Session, actor: Actor, project: Project, given: LabellingProjectInput
) -> LabellingProject:
    with blaming("name"):
        check_name("labelling project", given.name)
        if find_labelling(session, project, given.name):
            raise AlreadyExistsError(f"There is already a labelling project {given.name!r}. Choose another name.")
    with blaming("dataset"):
        version = require_version(session, project, given.dataset, hold=True)
        medium = _medium_of(version, given)
    with blaming("text_column"):
        text_column = _text_column_of(version, given.text_column)
    labelling = LabellingProject(
        project=project,
        name=given.name,
        instructions=given.instructions,
        version=version,
        task=given.task,
        medium=medium,
        text_column=text_column,
        several=given.several and given.task == "classes",
        labels=[],
        last_label_id=0,
        creator_id=actor.id,
    )
    with blaming("labels"):
        add_labels(labelling, given.labels)
    session.add(labelling)
    session.flush()
    start_listing(session, actor, labelling)
    record_change(session, actor, "labelling.create", given.name, project.id, dataset=version.reference)
    return labelling


def delete_labelling(session: Session, actor: Actor, labelling: LabellingProject) -> None:
    """With its items and their labels. Its dataset and its exports stay."""
    own = select(Operation).filter_by(project_id=labelling.project_id, target=target_of(labelling))
    for operation in session.scalars(own.where(Operation.phase.in_(UNFINISHED))).all():
        cancel_operation(session, operation, f"{actor.username} deleted its labelling project.")
    record_change(session, actor, "labelling.delete", labelling.name, labelling.project_id)
    session.execute(delete(LabellingProject).filter_by(id=labelling.id))


def _medium_of(version: DatasetVersion, given: LabellingProjectInput) -> Medium:
    possible = [each for each in _MEDIA[given.task] if given.medium in (None, each)]
    if not possible:
        raise InvalidInputError(f"There are no {given.task} on {given.medium}. Choose another task.")
    counts: Mapping[FileKind, int] = {"text": version.row_count or 0} if version.columns else version.file_kinds
    medium = next((each for each in possible if counts.get(each)), possible[0])  # texts may only describe images
    if not (count := counts.get(medium, 0)):
        raise InvalidInputError(f"{version.reference} has no {' or '.join(possible)} to label. Choose another dataset.")
    if count > MAX_ITEMS:
        raise InvalidInputError(f"{version.reference} would give {count:,} items, and {MAX_ITEMS:,} is the limit.")
    return medium


def _text_column_of(version: DatasetVersion, wanted: str | None) -> str | None:
    if not version.columns:
        if wanted is not None:
            raise InvalidInputError(f"{version.reference} holds files, and so has no columns. Leave the column out.")
        return None
    texts: list[str] = [each["name"] for each in version.columns if each["type"] == "text"]
    if wanted in texts or (wanted is None and len(texts) == 1):
        return wanted or texts[0]
    raise InvalidInputError(
        f"Name the column of {version.reference} that is to be labelled. "
        f"Those that hold text: {', '.join(texts[:20]) or 'none'}."
    )
