"""Draws the next trials and stores them. A trial and its run are one transaction."""

import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy.orm import Session

from cubeyard.workflow.problems import InvalidDocumentError
from myapp.accounts.actors import Actor
from myapp.cipher import Cipher
from myapp.database import utc_now
from myapp.engine.diagnosis import excerpt
from myapp.errors import ConflictError, InvalidInputError
from myapp.home import Installation
from myapp.projects.runners import require_runner_in
from myapp.runs.submitting import Checked, remember_rights, submit_run
from myapp.tuning.budgets import most_trials, size_of_space, spec_of
from myapp.tuning.checking import checked_values
from myapp.tuning.ledger import Ledger
from myapp.tuning.models import Study, Trial
from myapp.tuning.optimizing.searcher import Searcher
from myapp.tuning.preparing import prepare_trial

_DRAWING_SECONDS = 0.5
"""With a slow sampler, the first trials start while the others are drawn."""
_CAUSE_LENGTH = 1000


class Draw(NamedTuple):
    number: int
    parameters: dict[str, str]
    notes: dict[str, Any]
    runner: Actor
    submission: Checked | str
    """Or why these values cannot run."""


def room_in(study: Study, ledger: Ledger) -> int:
    spec = spec_of(study)
    at_once = int(min(spec["parallelism"], size_of_space(spec)))
    return max(0, min(at_once - len(ledger.under_way), most_trials(spec) - ledger.total))


def draw_trials(installation: Installation, study: Study, ledger: Ledger, searcher: Searcher) -> list[Draw]:
    """Raises ForbiddenError, NotFoundError or ConflictError if no values could run."""
    taken, deadline = [trial.parameters for trial in ledger.under_way.values()], time.monotonic() + _DRAWING_SECONDS
    drawn: dict[int, dict[str, str]] = {}
    for number in range(ledger.total, ledger.total + room_in(study, ledger)):
        drawn[number] = searcher.draw([*taken, *drawn.values()])
        if time.monotonic() > deadline:
            break
    with installation.database.read() as session:
        remember_rights(session)
        runner = require_runner_in(session, study.project_id, study.runner_id)

        def prepared(number: int, texts: Mapping[str, str]) -> Checked | str:
            try:
                return prepare_trial(session, installation.storage, runner, study, number, texts)
            except (InvalidInputError, ConflictError) as error:
                return str(error)
            except InvalidDocumentError as error:
                return " ".join(f"{each.message} {each.fix}".strip() for each in error.problems[:5])

        draws = [Draw(n, texts, searcher.notes(n), runner, prepared(n, texts)) for n, texts in drawn.items()]
        # If the values are not to blame, every trial would fail at once, and use up the budget or a grid's points.
        is_refused = any(isinstance(each.submission, str) for each in draws)
        if is_refused and isinstance(why := prepared(0, checked_values(spec_of(study))), str):
            raise ConflictError(excerpt(why, _CAUSE_LENGTH))
        return draws


def start_trials(session: Session, cipher: Cipher, study: Study, draws: Sequence[Draw]) -> list[Trial]:
    remember_rights(session)
    trials = [Trial(study_id=study.id, revision=study.revision, **_columns(session, cipher, draw)) for draw in draws]
    session.add_all(trials)
    return trials


def _columns(session: Session, cipher: Cipher, draw: Draw) -> dict[str, Any]:
    drawn = {"number": draw.number, "parameters": draw.parameters, "notes": draw.notes}
    if isinstance(draw.submission, str):
        cause = f"No run could be made. {excerpt(draw.submission, _CAUSE_LENGTH)}"
        return {**drawn, "state": "failed", "reason": "cannot_start", "cause": cause, "finished_at": utc_now()}
    return {**drawn, "state": "pending", "run_id": submit_run(session, cipher, draw.runner, draw.submission).run.id}
