"""Routes that stream: logs, and changes of Workflows."""

import json
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Annotated

from pydantic import Field

from myapp.compat.argo.api.workflows import WORKFLOW
from myapp.compat.argo.dialect import ARGO, V1
from myapp.compat.argo.finding import WorkflowQuery, require_workflow, selected_runs
from myapp.compat.argo.logs import LogQuery, LogReader
from myapp.compat.argo.streaming import Batches, JsonStream, stream_of, wants_events
from myapp.compat.argo.watching import Watch
from myapp.errors import RefusedError
from myapp.rest import Call, EventStream, Router
from myapp.runs.queries import LATEST

router = Router("Argo", ARGO)
_HERAS_AGENTS = ("python-requests/", "python-httpx/")
_LONGEST_ENTRY = 8 * 1024 * 1024
_CUT = "[The log goes on. Ask for one pod, for tailLines or for text/event-stream.]"


class WatchQuery(WorkflowQuery):
    timeout_seconds: Annotated[int, Field(alias="listOptions.timeoutSeconds", ge=0, lt=2**31)] = 0


@router.get(WORKFLOW + "/log")
def workflow_logs(call: Call, project: str, name: str, query: LogQuery) -> EventStream:
    run = require_workflow(call.session, call.actor, project, name)
    batches = LogReader(call.installation, call.session, run, query).batches()
    if call.headers.get("user-agent", "").startswith(_HERAS_AGENTS) and not wants_events(call):
        return JsonStream(_as_one_entry(batches))
    return stream_of(call, batches)


@router.get(WORKFLOW + "/{pod}/log")
def pod_logs(call: Call, project: str, name: str, pod: str, query: LogQuery) -> EventStream:
    return workflow_logs(call, project, name, query.model_copy(update={"pod_name": pod}))


@router.get(V1 + "/workflow-events/{project}")
def watch_workflows(call: Call, project: str, query: WatchQuery) -> EventStream:
    if query.field_selector == f"metadata.name={LATEST}":
        query.field_selector = f"metadata.uid={require_workflow(call.session, call.actor, project, LATEST).uid}"
    runs = selected_runs(call.session, call.actor, project, query)
    return stream_of(call, Watch(call.installation, runs, query.fields, query.timeout_seconds).batches())


async def _as_one_entry(batches: Batches) -> AsyncGenerator[str, None]:
    """Hera reads the reply as one bare entry, and so fails on Argo's own. `result` is for those who read it by hand."""
    lines: list[str] = []
    pods, size = set(), 0
    try:
        async with aclosing(batches):
            async for entries in batches:
                lines += (each["content"] for each in entries)
                pods |= {each["podName"] for each in entries}
                if (size := size + sum(len(each["content"]) + 1 for each in entries)) > _LONGEST_ENTRY:
                    lines.append(_CUT)
                    break
    except RefusedError as error:
        lines.append(f"[{error}]")
    entry = {"content": "\n".join(lines), **({"podName": pods.pop()} if len(pods) == 1 else {})}
    yield json.dumps(entry | {"result": entry}) + "\n"
