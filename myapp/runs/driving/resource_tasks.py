"""Sees local `resource` templates through. They need no process: the driver acts in its own transaction."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy.orm import Session

from cubeyard.workflow.models import Outputs, Template
from myapp.cipher import Cipher
from myapp.compute.local.resources.changes import as_seen
from myapp.compute.local.resources.checking import checked_request
from myapp.compute.local.resources.conditions import Requirement, read_condition
from myapp.compute.local.resources.paths import output_parameters
from myapp.database import utc_now
from myapp.engine.actions import StartTask
from myapp.engine.diagnosis import Diagnosis, SetupError
from myapp.engine.events import Ended, Held, Started
from myapp.errors import ConflictError
from myapp.projects.objects import find_object
from myapp.runs.driving.driven import DrivenRun
from myapp.runs.driving.made_objects import carry_out
from myapp.runs.driving.models import ResourceAction
from myapp.runs.models import Run


@dataclass(frozen=True)
class _Watched:
    template: Template
    kind: str
    name: str
    success: list[Requirement]
    failure: list[Requirement]


class ResourceTasks:
    def __init__(self, cipher: Cipher, discard_claim: Callable[[str], object]) -> None:
        self._cipher, self._discard_claim = cipher, discard_claim
        self._watched: dict[tuple[DrivenRun, str], _Watched] = {}

    @property
    def waiting(self) -> bool:
        return bool(self._watched)

    def start(self, session: Session, run: DrivenRun, action: StartTask) -> None:
        run.tell(Started(run.uid, action.task_id, utc_now()))
        try:
            self._watched[run, action.task_id] = self._act(session, run, action)
        except SetupError as error:
            _fail(run, action.task_id, error.diagnosis)
        else:
            self._judge(session, run, action.task_id)

    def stop(self, run: DrivenRun, task_id: str) -> None:
        self._watched.pop((run, task_id), None)
        run.tell(Ended(run.uid, task_id, utc_now(), "Failed"))

    def look_again(self, session: Session) -> None:
        for run, task_id in list(self._watched):
            self._judge(session, run, task_id)

    def _act(self, session: Session, run: DrivenRun, action: StartTask) -> _Watched:
        template = action.pod.template
        resource = template["resource"]
        request = checked_request(template)
        if (done := session.get(ResourceAction, (run.id, action.task_id))) is None:
            done = ResourceAction(run_id=run.id, task_id=action.task_id, name="", refusal=None)
            row, owned = session.get_one(Run, run.id), resource.get("setOwnerReference", False)
            try:
                with session.begin_nested():
                    done.name = carry_out(session, self._cipher, row, request, owned=owned, discard=self._discard_claim)
            except SetupError as error:
                done.refusal = asdict(error.diagnosis)
            session.add(done)
            if request.kind == "ConfigMap":
                run.reread_config_maps(session)
        if done.refusal:
            raise SetupError.of(Diagnosis(**done.refusal))
        success = read_condition(resource.get("successCondition", ""))
        return _Watched(
            template, request.kind, done.name, success, read_condition(resource.get("failureCondition", ""))
        )

    def _judge(self, session: Session, run: DrivenRun, task_id: str) -> None:
        watched = self._watched.pop((run, task_id))
        try:
            seen = self._find(session, run, watched) if watched.name else None
        except SetupError as error:
            _fail(run, task_id, error.diagnosis)
            return
        subject = f"the {watched.kind} `{watched.name}`"
        if seen and (met := next((each for each in watched.failure if each.holds(seen)), None)):
            cause = f"{subject} meets its failure condition `{met.text}`"
            _fail(run, task_id, Diagnosis("FailureCondition", cause, "Look at what changed the object."))
        elif seen and (unmet := next((each for each in watched.success if not each.holds(seen)), None)):
            self._watched[run, task_id] = watched
            cause = f"{subject} does not meet its success condition `{unmet.text}`"
            why = Diagnosis("SuccessCondition", cause, "It goes on when another task or a member changes the object.")
            run.tell(Held(run.uid, task_id, utc_now(), why))
        else:
            parameters = output_parameters(watched.template, seen)
            outputs = Outputs(parameters=parameters, exitCode="0") if parameters else Outputs(exitCode="0")
            run.tell(Ended(run.uid, task_id, utc_now(), "Succeeded", outputs=outputs))

    def _find(self, session: Session, run: DrivenRun, watched: _Watched) -> dict[str, Any]:
        try:
            document = find_object(session, self._cipher, run.project_id, watched.kind, watched.name)
        except ConflictError as error:  # a Secret that was encrypted with another key
            raise SetupError("ResourceConflict", str(error).rstrip("."), "") from None
        if document is None:
            cause = f"the {watched.kind} `{watched.name}` was deleted while it waited"
            raise SetupError("ResourceNotFound", cause, "Order the task that deletes it after this one.")
        return as_seen(document, run.namespace)


def _fail(run: DrivenRun, task_id: str, why: Diagnosis) -> None:
    message = f"main: Error (exit code 1): {why.cause}"
    run.tell(Ended(run.uid, task_id, utc_now(), "Failed", message, {"exitCode": "1"}, why))
