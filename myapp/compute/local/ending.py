"""Makes a task's last report from its journal and its files."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import cast

from cubeyard.workflow.gangs import Gang
from cubeyard.workflow.models import Outputs
from myapp.compute.local.containers import declared_containers
from myapp.compute.local.gang_exits import deciding_exit, describe_member_failure
from myapp.compute.local.hints import better_next_step, last_words
from myapp.compute.local.outputs import Collector
from myapp.compute.local.runner.faults import Fault
from myapp.compute.local.runner.files import log_path
from myapp.compute.local.runner.journal import Exited, Finished, Record
from myapp.compute.local.runner.view import View
from myapp.compute.local.scratch import is_file_name
from myapp.compute.local.transfers import judge_response, read_answer
from myapp.compute.local.verdict import describe_failure, first_failure
from myapp.compute.tasks import Task
from myapp.engine.diagnosis import Diagnosis
from myapp.engine.events import Ended
from myapp.engine.pods import container_names
from myapp.storage import Storage


class Ending:
    def __init__(
        self, task: Task, folder: str, exits: Sequence[Exited], finished: Finished, hidden: Sequence[str]
    ) -> None:
        self._task = task
        self._folder = folder
        self._exits = exits
        self._finished = finished
        self._hidden = hidden
        self._log_sizes: dict[str, int] = {}
        for name in filter(is_file_name, container_names(task.template)):
            with suppress(OSError):
                if size := os.stat(log_path(folder, name)).st_size:
                    self._log_sizes[name] = size
        self._transferred = any(each["role"] == "transfer" for each in exits)

    @property
    def blocks(self) -> bool:
        """Whether `report` has files to read or save."""
        return bool(
            self._log_sizes or self._transferred or self._task.archive_logs or self._task.template.get("outputs")
        )

    def report(self, storage: Storage) -> Ended:
        task, finished = self._task, self._finished
        collector = Collector(task, storage, self._folder)
        log_sizes = collector.archive_logs(self._log_sizes) if task.keeps_logs else {}
        outputs: Outputs = {}
        faults = [finished.get("fault"), self._transfer_fault(outputs), self._exit_fault()]
        mains = self._mains()
        if "main" in mains:
            outputs["exitCode"] = str(mains["main"]["code"])
        if task.console:  # it declares outputs only so that their paths are its own
            pass
        elif mains and "view" in finished:
            view = View(finished["view"])
            collector.collect(view)
            if "result" in finished and "main" in mains:
                outputs["result"] = view.restore(finished["result"])
        elif mains:  # no output names a file, but a parameter may have its value written in the template
            collector.parameters += task.template.get("outputs", {}).get("parameters", [])
        for name in mains if task.archive_logs else ():
            collector.save_log_artifact(name)
        if collector.parameters:
            outputs["parameters"] = collector.parameters
        if collector.artifacts:
            outputs["artifacts"] = collector.artifacts
        fault = next(filter(None, [*faults, *collector.faults]), None)
        usage = cast(Mapping[str, float] | None, finished.get("usage"))
        return ended(task, datetime.fromtimestamp(finished["at"], UTC), fault, outputs, log_sizes, usage)

    def _mains(self) -> dict[str, Exited]:
        return {each["container"]: each for each in self._exits if each["role"] == "main"}

    def _exit_fault(self) -> Fault | None:
        failed = first_failure(self._exits)
        if failed is None:
            return None
        quotes_log = any(
            each.name == failed["container"] and each.spec.get("terminationMessagePolicy") == "FallbackToLogsOnError"
            for each in declared_containers(self._task.template)
        )
        quote = last_words(failed, self._folder) if quotes_log else ""
        return describe_failure(failed, better_next_step(failed, self._folder, self._hidden), quote)

    def _transfer_fault(self, outputs: Outputs) -> Fault | None:
        answer = read_answer(self._folder) if self._transferred else {}
        if "response" in answer:
            outputs["result"] = answer["response"]["body"]
            return judge_response(self._task.template["http"], answer["response"])
        return answer.get("fault")


class GangEnding(Ending):
    def __init__(
        self, task: Task, gang: Gang, folder: str, records: Sequence[Record], finished: Finished, hidden: Sequence[str]
    ) -> None:
        transfers = [each for each in records if each["kind"] == "exited" and each["role"] == "transfer"]
        super().__init__(task, folder, transfers, finished, hidden)
        self._gang = gang
        self._deciding = deciding_exit(records, gang)

    def _mains(self) -> dict[str, Exited]:
        return {"main": self._deciding} if self._deciding else {}

    def _exit_fault(self) -> Fault | None:
        if not (failed := self._deciding) or not failed["code"]:
            return super()._exit_fault()
        hint, quote = better_next_step(failed, self._folder, self._hidden), last_words(failed, self._folder)
        return describe_member_failure(failed, self._gang, hint, quote)


def ended(
    task: Task,
    at: datetime,
    fault: Fault | None,
    outputs: Outputs,
    log_sizes: dict[str, int],
    usage: Mapping[str, float] | None = None,
) -> Ended:
    return Ended(
        task.run_id,
        task.id,
        at,
        phase=fault["phase"] if fault else "Succeeded",
        message=fault["message"] if fault else "",
        outputs=outputs or None,
        diagnosis=Diagnosis(fault["reason"], fault["cause"], fault["next_step"]) if fault else None,
        log_sizes=log_sizes,
        usage=usage,
    )
