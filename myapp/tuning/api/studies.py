"""Routes that make, list, follow, steer and delete studies."""

import json
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import Annotated, Any, Literal, cast

from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from cubeyard.tuning.spec import MAX_PARALLELISM, MAX_TRIALS, Budget, StudySpec
from cubeyard.workflow.problems import InvalidDocumentError, Problem
from cubeyard.workflow.reading import read_documents
from myapp.home import Installation
from myapp.pipelines.api.fields import BriefText
from myapp.projects.access import require_project
from myapp.rest import Call, Event, EventStream, Input, Page, PageQuery, Router, paginate, read_in_thread, wake_ups
from myapp.tuning import keeping, steering
from myapp.tuning.checking import check_study
from myapp.tuning.finding import find_studies, require_study
from myapp.tuning.models import Study, StudyState, Trial
from myapp.tuning.presenting import study_summary, study_view, trial_views
from myapp.tuning.tables import trials_of
from myapp.tuning.topics import CHANGED
from myapp.tuning.views import StudyCheck, StudySummary, StudyUpdate, StudyView

router = Router("Studies")
STUDIES, STUDY = "/projects/{project}/studies", "/studies/{study}"
Revision = Annotated[int, Field(ge=0, lt=2**63)]
_GATHERING_SECONDS = 0.25
_MOST_SECONDS = 10**9


class StudyQuery(PageQuery):
    search: BriefText = ""
    """A part of the name."""
    state: list[StudyState] = Field(default=[], max_length=16)
    run: BriefText | None = None
    """A run's id. It finds the studies of that run's tasks, or the study whose trial it is."""


class StudyInput(Input):
    study: dict[str, Any] | str
    """A study or a Katib Experiment: an object, or YAML or JSON text, which may also hold templates."""
    file: BriefText = ""
    """What problems call it."""


class StudyExtension(Input):
    """Each is the new total."""

    trials: int | None = Field(default=None, ge=1, le=MAX_TRIALS)
    seconds: float | None = Field(default=None, gt=0, le=_MOST_SECONDS)
    failures: int | None = Field(default=None, ge=0, le=MAX_TRIALS)
    parallelism: int | None = Field(default=None, ge=1, le=MAX_PARALLELISM)


class StudyDeletionQuery(Input):
    runs: Literal["keep", "delete"] = "keep"
    """What becomes of its trials' runs. A pinned one always stays."""


class StudyStreamQuery(Input):
    since: Revision = 0
    """The first update holds the trials that have changed after this revision."""


@router.get(STUDIES)
def list_studies(call: Call, project: str, query: StudyQuery) -> Page[StudySummary]:
    """A project's studies, newest first."""
    session, rows = call.session, find_studies(call.session, call.actor, project, query.search, query.run)
    rows = rows.where(Study.state.in_(query.state)) if query.state else rows
    return paginate(session, rows, query, Study.id, lambda row: study_summary(session, row), newest_first=True)


@router.post(STUDIES, status=201)
def create_study(call: Call, project: str, body: StudyInput) -> StudyView:
    """Start a study, whose trials are the caller's runs. For developers."""
    spec, _ = _checked(call, project, body)
    return study_view(call.session, keeping.create_study(call.session, call.actor, project, spec))


@router.post(STUDIES + "/check")
def check_new_study(call: Call, project: str, body: StudyInput) -> StudyCheck:
    """Make the checks of starting a study, and store nothing. For developers."""
    try:
        return StudyCheck(problems=_checked(call, project, body)[1])
    except InvalidDocumentError as error:
        return StudyCheck(problems=error.problems)


@router.get(STUDY)
def get_study(call: Call, study: int) -> StudyView:
    """A study."""
    return study_view(call.session, require_study(call.session, call.actor, study))


@router.get(STUDY + "/stream", headers=("Last-Event-ID",), event_data=StudyUpdate)
def stream_study(call: Call, study: int, query: StudyStreamQuery) -> EventStream:
    """An event `update` at once and after each change, and `end` once nothing more will change unasked."""
    found, since = require_study(call.session, call.actor, study), call.last_event_id(query.since)
    return EventStream(_updates(call.installation, found.id, since))


@router.delete(STUDY)
def delete_study(call: Call, study: int, query: StudyDeletionQuery) -> None:
    """Delete a study with its results, and stop its trials. For developers."""
    keeping.delete_study(call.session, call.actor, study, with_runs=query.runs == "delete")


@router.post(STUDY + "/pause")
def pause_study(call: Call, study: int) -> StudyView:
    """Start no more trials. Those under way go on. For developers."""
    return study_view(call.session, steering.pause_study(call.session, call.actor, study))


@router.post(STUDY + "/resume")
def resume_study(call: Call, study: int) -> StudyView:
    """Go on after a pause, or after an end that left some budget. The caller becomes its runner. For developers."""
    return study_view(call.session, steering.resume_study(call.session, call.actor, study))


@router.post(STUDY + "/extend")
def extend_study(call: Call, study: int, body: StudyExtension) -> StudyView:
    """Change budget or parallelism. A study that has ended goes on. The caller becomes its runner. For developers."""
    budget = cast(Budget, body.model_dump(exclude={"parallelism"}, exclude_none=True))
    return study_view(call.session, steering.extend_study(call.session, call.actor, study, budget, body.parallelism))


@router.post(STUDY + "/stop")
def stop_study(call: Call, study: int) -> StudyView:
    """End a study, and stop the trials that are under way. For developers."""
    return study_view(call.session, steering.stop_study(call.session, call.actor, study))


def _checked(call: Call, project: str, body: StudyInput) -> tuple[StudySpec, list[Problem]]:
    """With the warnings."""
    from cubeyard.tuning.reading import read_study_among  # a server without studies never loads the importers

    with call.installation.database.read() as session:  # checking is slow, and must not hold the write lock
        require_project(session, call.actor, project, "developer")
        is_text = isinstance(body.study, str)
        text = body.study if isinstance(body.study, str) else json.dumps(body.study)
        documents = read_documents(text.encode(errors="surrogatepass"), body.file)
        documents = documents if is_text else [replace(each, source=None) for each in documents]
        read = read_study_among(documents)
        spec = read.required()
        source = next((each for each in documents if each.kind == spec["kind"]), None)

        def located(problems: list[Problem]) -> list[Problem]:
            return [replace(one, file=body.file, line=source.line_of(one.path) if source else None) for one in problems]

        try:
            warnings = check_study(session, call.installation.storage, call.actor, project, spec)
        except InvalidDocumentError as error:
            raise InvalidDocumentError(located(error.problems)) from None
    told = {each.message for each in read.problems}
    return spec, [*read.problems, *located([each for each in warnings if each.message not in told])]


async def _updates(installation: Installation, study_id: int, since: int) -> AsyncGenerator[Event, None]:
    sent: int | None = None

    def news(session: Session) -> tuple[StudyUpdate | None, bool]:
        """And whether it is the last."""
        revision = session.scalar(select(Study.revision).filter_by(id=study_id))
        if revision == sent or (study := session.get(Study, study_id)) is None:
            return None, revision is None
        trials = session.scalars(trials_of(study, since=since if sent is None else sent).order_by(Trial.number)).all()
        update = StudyUpdate(study=study_view(session, study), trials=trial_views(session, study, trials))
        return update, study.finished_at is not None and not study.needs_tuner

    async with aclosing(wake_ups(installation.wake, CHANGED, at_most=_GATHERING_SECONDS)) as changes:
        async for _ in changes:
            update, is_last = await read_in_thread(installation.database, news)
            if update:
                sent = update.study.revision
                yield Event("update", update, sent)
            if is_last:
                yield Event("end", {})
                return
