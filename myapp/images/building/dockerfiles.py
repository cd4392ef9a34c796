"""From a Dockerfile to the stage that makes its image."""

import copy
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import TypedDict

from cubeyard.workflow.problems import InvalidDocumentError, Problem
from myapp.images.building.actions import ACTIONS
from myapp.images.building.configuring import SETTINGS, declared_arguments, set_health_check
from myapp.images.building.scope import Scope, flags_of
from myapp.images.building.steps import Copy, Stage, Step, Surroundings
from myapp.images.building.syntax import Instruction, read_instructions
from myapp.images.building.words import Allowance, Mistake, expand

MAX_INSTRUCTIONS = 1000
MAX_STAGES = 32
_MEANINGS = SETTINGS | ACTIONS | {"HEALTHCHECK": set_health_check}
_STAGE_NAME = re.compile(r"[a-z][-a-z0-9_.]*")
_PROXY_ARGUMENTS = re.compile(r"(https?|ftp|no|all)_proxy", re.IGNORECASE)


class DockerfileRecipe(TypedDict):
    """Stored data."""

    text: str
    file: str
    arguments: dict[str, str]
    target: str | None


@dataclass
class _Section:
    opening: Instruction
    name: str
    base: str
    instructions: list[Instruction] = field(default_factory=list)


def plan_dockerfile(recipe: DockerfileRecipe, surroundings: Surroundings) -> Stage:
    """Raises an InvalidDocumentError with all that is wrong."""
    return _Planner(recipe, surroundings).plan()


class _Planner:
    def __init__(self, recipe: DockerfileRecipe, surroundings: Surroundings) -> None:
        self._recipe, self._given, self._around = recipe, recipe["arguments"], surroundings
        self._problems: dict[Problem, None] = {}
        self._sections: list[_Section] = []
        self._architecture = self._given.get("TARGETARCH", surroundings.architecture)
        parts = {"PLATFORM": f"linux/{self._architecture}", "OS": "linux", "ARCH": self._architecture}
        self._offered = {f"{side}{part}": value for side in ("BUILD", "TARGET") for part, value in parts.items()}
        self._declared, self._allowance = set(self._offered), Allowance()
        self._lookup = self._allowance.counting(self._offered.get)
        self._scopes: dict[int, Scope] = {}
        self._images: dict[str, Stage] = {}

    def plan(self) -> Stage:
        stage = None
        with self._noting(None):
            self._read(self._recipe["text"])
            stage = self._scope(self._find_target(self._recipe["target"])).stage
        if stage is None or self._problems:
            raise InvalidDocumentError(sorted(self._problems, key=lambda each: each.line or 0))
        return stage

    @contextmanager
    def _noting(self, line: int | None) -> Iterator[None]:
        try:
            yield
        except Mistake as mistake:
            problem = Problem(str(mistake), mistake.fix, file=self._recipe["file"], line=mistake.line or line)
            self._problems[problem] = None

    def _read(self, text: str) -> None:
        if "\0" in text:
            raise Mistake("It holds a NUL character.", "Save it as plain text in UTF-8.")
        for count, instruction in enumerate(read_instructions(text)):
            if count >= MAX_INSTRUCTIONS or len(self._sections) > MAX_STAGES:
                limits = f"{MAX_INSTRUCTIONS:,} instructions or {MAX_STAGES} stages"
                raise Mistake(f"It has more than {limits}.", "Build a base image first.", instruction.line)
            with self._noting(instruction.line):
                self._add(instruction)
        if not self._sections:
            raise Mistake("It has no FROM.", "Begin with a line such as FROM python:3.12-slim.")
        for name in self._given:
            if name not in self._declared and not _PROXY_ARGUMENTS.fullmatch(name):
                with self._noting(None):
                    raise Mistake(f"No ARG takes the argument {name!r}.", f"Add ARG {name}, or leave it out.")

    def _add(self, instruction: Instruction) -> None:
        keyword = instruction.keyword
        if keyword == "ONBUILD":
            raise Mistake("ONBUILD is not supported.", "Put the instruction in the Dockerfiles that use this image.")
        if keyword not in (known := [*_MEANINGS, "FROM"]):
            near = get_close_matches(keyword[:20], known, n=1)
            fix = f"Did you mean {near[0]}?" if near else f"If it continues a line, end that with {instruction.escape}."
            raise Mistake(f"There is no instruction {keyword[:40]!r}.", fix)
        if keyword == "FROM":
            self._sections.append(section := _Section(instruction, str(len(self._sections)), ""))
            self._open(section)
            return
        if not instruction.text:
            raise Mistake(f"Nothing follows {keyword}.", "Complete it, or remove it.")
        declared = declared_arguments(instruction) if keyword == "ARG" else []
        self._declared.update(name for name, _ in declared)
        if self._sections:
            self._sections[-1].instructions.append(instruction)
        elif not declared:
            raise Mistake(f"{keyword} comes before the first FROM.", "Only ARG may. Move it down.")
        for name, default in () if self._sections else declared:
            if name in self._given:
                self._offered[name] = self._given[name]
            elif default is not None:
                self._offered[name] = expand(default, self._lookup, instruction.escape)

    def _open(self, section: _Section) -> None:
        words = section.opening.text.split()
        if len(words) == 3 and words[1].upper() == "AS":
            name = words[2].lower()
            if not _STAGE_NAME.fullmatch(name) or any(each.name == name for each in self._sections):
                fix = "Give each its own, of letters, digits and - _ . with a letter first."
                raise Mistake(f"A stage cannot have the name {words[2]!r}.", fix)
            section.name = name
        elif len(words) != 1:
            raise Mistake("FROM takes an image, and perhaps AS and a name.", "Put a comment on a line of its own.")
        section.base = words[0]

    def _find_target(self, target: str | None) -> int:
        names = [each.name for each in self._sections]
        if target is not None and target.lower() not in names:
            raise Mistake(f"It has no stage {target!r}.", f"Its stages are {', '.join(names)}.")
        return names.index(target.lower()) if target is not None else len(names) - 1

    def _scope(self, index: int) -> Scope:
        """Stages that the target does not need are not looked at, as in Docker."""
        if index in self._scopes:
            return self._scopes[index]
        section, stage = self._sections[index], Stage(self._sections[index].name, "", {})
        proxies = {name: value for name, value in self._given.items() if _PROXY_ARGUMENTS.fullmatch(name)}
        scope = Scope(
            stage, self._offered, self._given, lambda name: self._origin(name, index), self._allowance, proxies
        )
        self._scopes[index] = scope
        with self._noting(section.opening.line):
            if section.base:
                self._inherit(scope, index)
        for instruction in section.instructions:
            known = len(stage.steps)
            with self._noting(instruction.line):
                if instruction.keyword in SETTINGS:
                    flags_of(instruction)
                _MEANINGS[instruction.keyword](scope, instruction)
                for step in stage.steps[known:]:
                    self._check_volumes(stage, step)
                    self._around.judge(step)
        return scope

    def _check_volumes(self, stage: Stage, step: Step) -> None:
        """A runtime mounts those of the base, and no mount is saved."""
        if isinstance(step, Copy) and stage.base:
            for volume in self._images[stage.base].config.get("Volumes") or ():
                if f"{step.destination}/".startswith(f"{volume.rstrip('/')}/"):
                    raise Mistake(f"{volume} is a volume of the base image, so it is not saved.", "Copy it elsewhere.")

    def _inherit(self, scope: Scope, index: int) -> None:
        """A stage that begins with another takes that one's steps again, in its own workload."""
        opening = self._sections[index].opening
        wanted = expand(flags_of(opening, "platform").get("platform", ""), self._lookup)
        if wanted and wanted.split("/")[:2] != ["linux", self._architecture]:
            raise Mistake(f"Images are built for linux/{self._architecture} here, not {wanted}.", "Remove --platform.")
        base = expand(self._sections[index].base, self._lookup, opening.escape)
        earlier = [each.name for each in self._sections[:index]]
        if base.lower() in earlier and not base.isdecimal():
            parent = self._scope(earlier.index(base.lower()))
            scope.arguments |= parent.arguments
            source = parent.stage
        else:
            source = self._image(base)
        scope.stage.base, scope.stage.steps = source.base, list(source.steps)
        scope.stage.config = copy.deepcopy(source.config)
        scope.set_variables({})

    def _origin(self, name: str, asking: int) -> Stage:
        names = [each.name for each in self._sections]
        if name.lower() not in names and not name.isdecimal():
            return self._image(name)
        if (index := int(name[:9]) if name.isdecimal() else names.index(name.lower())) >= asking:
            raise Mistake(f"There is no stage {name!r} before this one.", "Name an earlier stage, or move it up.")
        return self._scope(index).stage

    def _image(self, reference: str) -> Stage:
        if reference == "scratch":
            fix = "Steps run inside the base image, so choose one with a shell, such as busybox."
            raise Mistake("FROM scratch is not supported.", fix)
        if reference not in self._images:
            config = self._around.describe(reference)
            if config.get("OnBuild"):
                raise Mistake(f"{reference} has ONBUILD instructions, which are not supported.", "Choose another base.")
            self._images[reference] = Stage(reference, reference, config)
        return self._images[reference]
