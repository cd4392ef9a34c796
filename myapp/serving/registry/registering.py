"""Adds a version. Each function opens its own transactions, and none is open for writing while files are copied."""

import errno
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Literal

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from cubeyard.serving.formats.inspecting import inspect
from myapp.accounts.actors import Actor
from myapp.archives import Readable
from myapp.audit.recording import record_change
from myapp.database import utc_now
from myapp.errors import InvalidInputError, NotFoundError, blaming
from myapp.home import Installation
from myapp.names import check_name
from myapp.projects.access import require_project
from myapp.runs.artifacts import locate_artifact
from myapp.runs.gathering import Gatherer
from myapp.runs.metrics.presenting import metrics_of_run
from myapp.runs.models import METRIC_NAME_LENGTH, Run
from myapp.runs.queries import require_run
from myapp.runs.retention.expiry import require_artifacts
from myapp.runs.selecting import require_node
from myapp.runs.unpacking import storable
from myapp.serving.registry import contents, storing
from myapp.serving.registry.aliases import check_alias, set_alias
from myapp.serving.registry.finding import find_model
from myapp.serving.registry.lineage import Lineage
from myapp.serving.registry.models import ModelVersion, RegisteredModel
from myapp.serving.registry.tracing import Made, Trace, run_origin
from myapp.workspaces.browsing import Browser
from myapp.workspaces.paths import parse_entry_path, spell
from myapp.workspaces.staging import Staging, explaining_full_disk

MOST_METRICS = 200


@dataclass(frozen=True)
class Registration:
    project: str
    model: str
    """It is made if it is missing."""
    description: str = ""
    aliases: Sequence[str] = ()
    metrics: Mapping[str, float] = field(default_factory=dict)
    """They come before those that the run or the files give."""
    unpack: bool = True
    """Whether a lone archive stands for the folder in it."""
    once_key: str | None = None
    """If a version has it already, that one is returned."""


@dataclass(frozen=True)
class _Source:
    gather: Callable[[Gatherer], None]
    lineage: Lineage
    metrics: Mapping[str, float] = field(default_factory=dict)
    is_packed: bool = False
    """The platform put an archive around what the user gave."""


def register_upload(
    installation: Installation, actor: Actor, wanted: Registration, name: str, content: Readable, size: int | None
) -> ModelVersion:
    source = _Source(lambda into: into.add(name, content, size), Lineage(source="upload", path=name))
    return _register(installation, actor, wanted, lambda _: source)


def register_from_workspace(
    installation: Installation,
    actor: Actor,
    wanted: Registration,
    path: str,
    *,
    private: bool = False,
    run: str | None = None,
) -> ModelVersion:
    """`path` is from the workspace's top folder. `run` is the one that wrote the files, for the lineage."""

    def locate(session: Session) -> _Source:
        workspace = Browser(installation, actor, None if private else wanted.project).workspace()
        names = parse_entry_path(path)
        origin = run_origin(session, _own_run(session, actor, wanted, run)) if run else None
        lineage = Lineage(source="workspace", path=None if private else spell(*names), run=origin)
        return _Source(lambda into: into.add_workspace(workspace, names), lineage)

    return _register(installation, actor, wanted, locate)


def register_artifact(
    installation: Installation,
    actor: Actor,
    wanted: Registration,
    run: str,
    task: str | None,
    artifact: str,
    direction: Literal["inputs", "outputs"] = "outputs",
) -> ModelVersion:
    """Without a task, from the only one that has this output. An input is traced to the task that made it."""

    def locate(session: Session) -> _Source:
        found = _own_run(session, actor, wanted, run)
        require_artifacts(session, found, "Resubmit the run to make the model again.")
        trace = Trace(session, found)
        node = trace.sole_maker(artifact) if task is None else require_node(session, found, task, None)
        place = locate_artifact(found.project_id, values := node.details.get(direction), artifact)
        named = next(each for each in (values or {})["artifacts"] if each["name"] == artifact)
        made = trace.maker_of(named) or Made(node, named)
        metrics = trace.metrics(made, metrics_of_run(session, installation.storage, found).metrics)
        is_packed = isinstance(place, str) and "none" not in made.artifact.get("archive", {})
        return _Source(
            lambda into: into.add_stored(installation.storage, place, artifact), trace.lineage(made), metrics, is_packed
        )

    return _register(installation, actor, wanted, locate)


def check_registration(wanted: Registration) -> None:
    with blaming("model"):
        check_name("model", wanted.model)
        if "@" in wanted.model:
            raise InvalidInputError("The name of a model cannot hold an @, which comes before its version.")
    with blaming("aliases"):
        for alias in wanted.aliases:
            check_alias(alias)
    with blaming("metrics"):
        if len(wanted.metrics) > MOST_METRICS:
            raise InvalidInputError(f"A version may have {MOST_METRICS} metrics, and {len(wanted.metrics)} are given.")
        for name, value in wanted.metrics.items():
            if not 0 < len(name.strip()) <= METRIC_NAME_LENGTH:
                raise InvalidInputError(f"The name of a metric must have 1 to {METRIC_NAME_LENGTH} characters.")
            if not math.isfinite(value):
                raise InvalidInputError(f"The metric {name} is {value}, which cannot be compared. Leave it out.")


def _register(
    installation: Installation, actor: Actor, wanted: Registration, locate: Callable[[Session], _Source]
) -> ModelVersion:
    with installation.database.read() as session:
        project = require_project(session, actor, wanted.project, "developer")
        check_registration(wanted)
        if earlier := _earlier(session, wanted):
            return earlier
        source = locate(session)
    with explaining_full_disk(wanted.model), Staging(installation.home.staging).place() as place:
        folder = _gathered(source, wanted, place)
        files, found = contents.settle(folder), inspect(folder)
        metrics = _merged(wanted.metrics, source.metrics, found.metrics)
        with storing.stored(installation, project.id, folder, files) as uid:

            def version() -> ModelVersion:
                return ModelVersion(
                    uid=uid,
                    framework=found.framework,
                    entry=found.entry,
                    signature=found.signature,
                    adapter=found.adapter,
                    remarks=list(found.remarks),
                    metrics=metrics,
                    files=files,
                    size=sum(file["size"] for file in files),
                    checksum=contents.checksum_of(files),
                    lineage=source.lineage.model_dump(mode="json"),
                )

            try:
                return _add(installation, actor, wanted, version())
            except IntegrityError:  # another registration made the model at the same moment
                return _add(installation, actor, wanted, version())


def _gathered(source: _Source, wanted: Registration, place: Path) -> Path:
    (folder := place / "files").mkdir(parents=True)
    try:
        source.gather(Gatherer(folder, contents.check_path, contents.check_amounts))
        for _ in range(source.is_packed + wanted.unpack):
            folder = contents.unpacked(folder)
    except OSError as error:
        if error.errno != errno.ENAMETOOLONG:
            raise
        raise InvalidInputError(f"A path in the archive is longer than {contents.MOST_PATH_BYTES} bytes.") from None
    return folder


def _merged(*sources: Mapping[str, float]) -> dict[str, float]:
    """The first that has a name counts."""
    metrics: dict[str, float] = {}
    for source in sources:
        for name, value in source.items():
            metrics.setdefault(storable(name), value)
    return dict(islice(metrics.items(), MOST_METRICS))


def _add(installation: Installation, actor: Actor, wanted: Registration, version: ModelVersion) -> ModelVersion:
    with installation.database.write() as session:
        project = require_project(session, actor, wanted.project, "developer")  # the copy may have outlasted the role
        if (model := find_model(session, project, wanted.model, lock=True)) is None:
            session.add(model := RegisteredModel(project=project, name=wanted.model, last_number=0))
        if earlier := _earlier(session, wanted):
            return earlier
        storing.adopt(session, version.uid)
        if run := (version.lineage or {}).get("run"):
            version.run_id = session.scalar(select(Run.id).filter_by(uid=run["id"]))
        model.last_number, model.updated_at = model.last_number + 1, utc_now()
        version.model, version.number = model, model.last_number
        version.description, version.creator_id, version.once_key = wanted.description, actor.id, wanted.once_key
        session.add(version)
        session.flush()
        record_change(session, actor, "model.register", version.reference, project.id, checksum=version.checksum)
        for alias in wanted.aliases:
            set_alias(session, actor, version, alias)
        return version


def _own_run(session: Session, actor: Actor, wanted: Registration, reference: str) -> Run:
    if (run := require_run(session, actor, reference)).project.name != wanted.project:
        raise NotFoundError(f"The run {run.name} is of the project {run.project.name}. Register its model there.")
    return run


def _earlier(session: Session, wanted: Registration) -> ModelVersion | None:
    return session.scalar(select(ModelVersion).filter_by(once_key=wanted.once_key)) if wanted.once_key else None
