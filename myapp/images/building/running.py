"""Carries out a build in the worker: each stage in a workload, and then the save of the last."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import count
from typing import IO, Any, cast

from cubeyard.workflow.problems import InvalidDocumentError
from myapp.engine.diagnosis import excerpt
from myapp.errors import ConflictError, RefusedError
from myapp.images.bases import read_base, readable
from myapp.images.building import hosting, storing
from myapp.images.building.contexts import nameless_file
from myapp.images.building.copying import Takings
from myapp.images.building.flattening import MAX_IMAGE_BYTES, flattened
from myapp.images.building.recipes import State, pin_base, plan
from myapp.images.building.sandbox import Sandbox, StepError
from myapp.images.building.secrecy import Secrecy
from myapp.images.building.sources import Context, Source
from myapp.images.building.stages import Performer
from myapp.images.building.steps import Config, Stage, Surroundings
from myapp.images.building.users import Users
from myapp.images.building.words import Mistake
from myapp.images.jobs import Job
from myapp.images.layers.containers import architecture_of
from myapp.images.saving import save, take_snapshot
from myapp.workloads import reaching
from myapp.workloads.setups import Setup
from myapp.workloads.targets import Target
from myapp.workspaces.staging import explaining_full_disk, require_room


class _OtherArchitecture(Exception):
    """Only its first workload shows which one a build runs on."""


def run(job: Job) -> None:
    deadline = hosting.Deadline(job.build.state["timeout_seconds"])
    try:
        with ExitStack() as stack:
            _Builder(job, stack, deadline, None).build()
    except _OtherArchitecture as found:
        job.say(f"It runs on {found}, so it begins again for that.")
        with ExitStack() as stack:
            _Builder(job, stack, deadline, str(found)).build()


class _Builder:
    def __init__(self, job: Job, stack: ExitStack, deadline: hosting.Deadline, architecture: str | None) -> None:
        """Without an architecture, it is the expected one."""
        self._job, self._installation, self._state = job, job.installation, cast(State, job.build.state)
        self._stack, self._deadline = stack, deadline
        self._architecture, self._is_confirmed = architecture or self._state["architecture"], bool(architecture)
        self._bases = {} if architecture else self._state["bases"]
        with self._blaming(f"Planning it for {self._architecture}", None):
            surroundings = Surroundings(self._architecture, self._describe)
            self._stages = plan(job.build.method, job.build.recipe, surroundings).with_origins()
        self._numbers = count(1)
        self._packed = None
        if key := self._state.get("context"):
            self._packed = self._new_file()
            storing.fetch(job.installation, key, self._packed)
        self._context = Context(self._packed)
        self._takings = Takings(self._new_file(), self._make_room)
        self._taken: dict[tuple[Stage, str], list[Source]] = {}
        self._secrecy = Secrecy(job)

    def build(self) -> None:
        *earlier, final = self._stages
        for stage in earlier:
            if stage.steps or self._bases[stage.base]["size"] > MAX_IMAGE_BYTES:
                target, sandbox = self._run_stage(stage)
                self._take_from(stage, partial(self._takings.take, sandbox), target)
            else:
                self._take_from(stage, self._files_of(stage.base).find, None)
        target, _ = self._run_stage(final)
        created_by = "; ".join(step.title for step in final.steps) or "Dockerfile"
        secrets = self._secrecy.within_reach(self._stages, self._packed)
        save(self._job, target, created_by=created_by, amend=partial(_replace, final.config), secrets=secrets)
        if key := self._state.get("context"):
            self._installation.storage.delete(key)

    def _describe(self, name: str) -> Config:
        if name not in self._bases:
            reference = self._state["bases"][name]["reference"] if name in self._state["bases"] else name
            self._bases[name] = pin_base(self._installation, self._job.build.project_id, reference, self._architecture)
        return self._bases[name]["config"]

    def _run_stage(self, stage: Stage) -> tuple[Target, Sandbox]:
        job, base = self._job, self._bases[stage.base]
        target = hosting.start(job, Setup(image=base["reference"], **self._state["setup"]), self._deadline)
        sandbox = Sandbox(partial(reaching.execute, self._installation, target), self._in_time)
        with self._blaming(f"Reading {stage.base}", target):
            self._confirm_architecture(sandbox)
            if stage is self._stages[-1]:
                take_snapshot(self._installation, target, base["reference"])
            settings = self._secrecy.settings(sandbox, base["config"]) if stage.steps else {}
        performer = Performer(
            sandbox, Users(sandbox), self._find, job.write_log, job.masked, settings, self._secrecy.values
        )
        total = sum(len(each.steps) for each in self._stages)
        for step in stage.steps:
            job.step(title := f"Step {next(self._numbers)} of {total}: {step.title}")
            job.say(title)
            with self._blaming(title, target):
                performer.perform(step)
        return target, sandbox

    def _confirm_architecture(self, sandbox: Sandbox) -> None:
        if not self._is_confirmed:
            found, self._is_confirmed = architecture_of(excerpt(sandbox.ask("uname -m; true").strip(), 32)), True
            if found and found != self._architecture:
                raise _OtherArchitecture(found)

    def _take_from(self, stage: Stage, find: Callable[[str], list[Source]], target: Target | None) -> None:
        """All that later stages want of it, so that its workload can end before theirs begin."""
        for copy in (copy for other in self._stages for copy in other.copies() if copy.origin is stage):
            with self._blaming(copy.title, target):
                for pattern in copy.sources:
                    if (stage, pattern) not in self._taken:
                        self._taken[stage, pattern] = find(pattern)

    def _files_of(self, image: str) -> Context:
        self._job.step(title := f"Reading {image}")
        place = self._installation, self._job.build.project_id
        with self._blaming(title, None):
            base = read_base(*place, self._bases[image]["reference"], self._architecture)
            with readable(*place, base.reference) as repository:
                return flattened(image, map(repository.blocks, base.layers), self._new_file(), self._make_room)

    def _find(self, origin: Stage | None, pattern: str) -> list[Source]:
        return self._taken[origin, pattern] if origin else self._context.find(pattern)

    def _new_file(self) -> IO[bytes]:
        return self._stack.enter_context(nameless_file(self._installation.home.scratch))

    def _make_room(self, size: int) -> None:
        self._job.check()
        with explaining_full_disk("the files of a stage"):
            require_room(self._installation.home.scratch, size)

    def _in_time(self, work: Coroutine[Any, Any, int]) -> int:
        try:
            return self._job.run(asyncio.wait_for(work, self._deadline.left))
        except TimeoutError:
            if self._deadline.left > 0:
                raise
            raise StepError(self._deadline.cause) from None

    @contextmanager
    def _blaming(self, title: str, target: Target | None) -> Iterator[None]:
        try:
            yield
        except (Mistake, StepError, RefusedError, InvalidDocumentError) as error:
            own = f"{error} {error.fix}".strip() if isinstance(error, Mistake) else str(error)
            raise ConflictError(
                f"{title} failed. {(target and hosting.trouble_of(self._job, target)) or own}"
            ) from None


def _replace(wanted: Config, config: Config) -> None:
    config.clear()
    config.update(wanted)
