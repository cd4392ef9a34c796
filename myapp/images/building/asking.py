"""Checks a recipe against its base images and its context, and finds or makes its build."""

import hashlib
import json
import platform
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from typing import IO, Any, BinaryIO, cast

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.compute.tasks import PRIVATE_WORKSPACE, SHARED_WORKSPACE
from myapp.errors import ConflictError, InvalidInputError, RefusedError, blaming
from myapp.home import Installation
from myapp.images.bases import pin
from myapp.images.building import storing
from myapp.images.building.contexts import Folder, nameless_file, unpacked
from myapp.images.building.dockerfiles import DockerfileRecipe
from myapp.images.building.inputs import ContextInput, DockerfileInput, NewImageBuild, PackagesInput
from myapp.images.building.packages import PackagesRecipe, read_packages
from myapp.images.building.recipes import Pinned, State, pin_base, plan
from myapp.images.building.sources import Context
from myapp.images.building.stages import check_secret
from myapp.images.building.steps import Config, Run, Stage, Step, Surroundings
from myapp.images.building.words import Mistake
from myapp.images.builds import create_build
from myapp.images.kinds import NEEDS_CONTAINERS
from myapp.images.layers.containers import architecture_of
from myapp.images.models import UNDER_WAY, Build, Image, Method
from myapp.projects.access import require_project
from myapp.registries.references import parse_reference
from myapp.secrets.keeping import secret_names
from myapp.workloads.kinds import way_of
from myapp.workloads.setups import Setup, check_setup, place_for
from myapp.workspaces.paths import parse_path
from myapp.workspaces.places import private_folder, shared_folder
from myapp.workspaces.staging import Staging, explaining_full_disk


def ask_for_build(
    session: Session, installation: Installation, actor: Actor, project: str, body: NewImageBuild
) -> Build:
    """`session` is left alone until registries and disks have been read."""
    setup = Setup(resources=body.resources, cluster=body.cluster, group=body.group)
    with installation.database.read() as reading:
        found = require_project(reading, actor, project, "developer")
        check_setup(setup)
        if way_of(installation.settings, place_for(reading, found, body.cluster, body.group)[0]) == "process":
            with blaming("cluster"):
                raise ConflictError(NEEDS_CONTAINERS)
        project_id, secrets = found.id, secret_names(reading, found.id)
    with ExitStack() as stack:
        request = _Request(stack, installation, actor, project_id, secrets)
        method, recipe = request.read(body)
        stage = request.plan(method, recipe)
        bases = sorted(each["reference"] for each in request.bases.values())
        told = [method, recipe, bases, request.digest, body.name, body.registry, body.cluster, body.group]
        fingerprint = hashlib.sha256(json.dumps(told, sort_keys=True).encode()).hexdigest()
        if body.reuse and (earlier := _reusable(installation, actor, project_id, fingerprint, body.tag)):
            return session.get_one(Build, earlier)
        state = State(
            architecture=request.architecture,
            bases=request.bases,
            setup=setup.model_dump(exclude_defaults=True),
            timeout_seconds=body.timeout_seconds,
        )
        if request.packed:
            state["context"] = storing.new_context_key(project_id)
            request.packed.seek(0)
            with explaining_full_disk("the context"):
                installation.storage.put_stream(state["context"], cast(BinaryIO, request.packed))
    found, parent = require_project(session, actor, project, "developer"), request.bases[stage.base]["reference"]
    build = create_build(session, actor, found, body, method, recipe, parent=parent, fingerprint=fingerprint)
    build.state = dict(state)
    return build


class _Request:
    def __init__(self, stack: ExitStack, installation: Installation, actor: Actor, project_id: int, secrets: set[str]):
        self._stack, self._installation, self._actor = stack, installation, actor
        self._project_id, self._secrets = project_id, secrets
        self._folder: Folder | None = None
        self._ignore_text = ""
        self._context: Context | None = None
        self.architecture = architecture_of(platform.machine())
        self.bases: dict[str, Pinned] = {}
        self.packed: IO[bytes] | None = None
        self.digest = ""

    def read(self, body: NewImageBuild) -> tuple[Method, Mapping[str, Any]]:
        if body.packages and not body.dockerfile:
            return "function" if body.packages.function else "packages", self._packages(body.packages)
        if body.dockerfile and not body.packages:
            return "dockerfile", self._dockerfile(body.dockerfile)
        raise InvalidInputError("Give either `packages` or `dockerfile`.")

    def _packages(self, given: PackagesInput) -> PackagesRecipe:
        recipe = read_packages(given.base.strip(), given.apt, given.pip)
        if given.function:
            recipe["function"] = given.function
        if given.modules:
            self._folder = self._uploaded(given.modules)
            recipe["modules"] = self._read_context().names
        if not (recipe["apt"] or recipe["pip"] or recipe["modules"]):
            with blaming("packages"):
                raise InvalidInputError("There is nothing to install. List a pip or an apt package.")
        return recipe

    def _dockerfile(self, given: DockerfileInput) -> DockerfileRecipe:
        text, self.architecture = given.text, given.arguments.get("TARGETARCH") or self.architecture
        if context := given.context:
            self._folder = self._open(context)
            if text is None and context.upload and not context.path:
                self._folder = self._folder.holding(given.file)
            text = self._folder.text(given.file) if text is None else text
            self._ignore_text = self._folder.ignore_text(given.file) if context.ignore is None else context.ignore
        if text is None:
            raise InvalidInputError(
                f"There is no {given.file!r} in the context. Name its path there, or give its text."
            )
        return DockerfileRecipe(text=text, file=given.file, arguments=given.arguments, target=given.target)

    def plan(self, method: Method, recipe: object) -> Stage:
        try:
            return plan(method, recipe, Surroundings(self.architecture, self._describe, self._judge))
        except Mistake as mistake:  # of the base of a list of packages
            with blaming("packages"):
                raise InvalidInputError(str(mistake)) from None

    def _describe(self, reference: str) -> Config:
        self.bases[reference] = pin_base(self._installation, self._project_id, reference, self.architecture)
        return self.bases[reference]["config"]

    def _judge(self, step: Step) -> None:
        for mount in step.mounts if isinstance(step, Run) else ():
            check_secret(mount, self._secrets)
        for copy in Stage("", "", {}, [step]).copies():
            for pattern in () if copy.origin else copy.sources:
                self._read_context().find(pattern)

    def _read_context(self) -> Context:
        """Only for a recipe that takes something from it."""
        if self._context is None:
            if self._folder:
                scratch = self._installation.home.scratch
                self.packed = self._stack.enter_context(nameless_file(scratch))
                self.digest = self._folder.pack(self._ignore_text, scratch, self.packed)
            self._context = Context(self.packed)
        return self._context

    def _open(self, context: ContextInput) -> Folder:
        if (context.upload is None) == (context.workspace is None):
            raise InvalidInputError("A context has either `upload` or `workspace`.")
        if context.upload:
            return self._uploaded(context.upload).below(parse_path(context.path))
        top = self._installation.home.workspaces
        if context.workspace == "shared":
            return Folder(top / shared_folder(self._project_id), SHARED_WORKSPACE, parse_path(context.path))
        return Folder(top / private_folder(self._actor.id), PRIVATE_WORKSPACE, parse_path(context.path))

    def _uploaded(self, upload: str) -> Folder:
        staging = Staging(self._installation.home.staging)
        with staging.place() as archive:
            with archive.open("xb") as file:
                storing.fetch(self._installation, storing.upload_key(self._project_id, self._actor.id, upload), file)
            return unpacked(archive, self._stack.enter_context(staging.place()))


def _reusable(
    installation: Installation, actor: Actor, project_id: int, fingerprint: str, tag: str | None
) -> int | None:
    """One that the actor has under way counts too, so a request that is sent again makes no second build."""
    is_there = Build.id.in_(select(Image.build_id).filter_by(project_id=project_id))
    is_coming = Build.phase.in_(UNDER_WAY) & (Build.author_id == actor.id)
    equal = select(Build).filter_by(project_id=project_id, fingerprint=fingerprint).where(is_there | is_coming)
    with installation.database.read() as session:
        rows = [
            (each.id, each.reference, each.phase, each.digest) for each in session.scalars(equal.order_by(Build.id))
        ]
    for build_id, reference, phase, digest in reversed(rows):
        if tag and tag != parse_reference(reference).tag:
            continue
        with suppress(RefusedError):  # removed from the registry
            if phase in UNDER_WAY or pin(installation, project_id, reference).endswith(f"@{digest}"):
                return build_id
    return None
