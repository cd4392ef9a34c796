"""The way in: a server, a user and a project."""

import logging
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from cubeyard.client.connection import RECONNECT_SECONDS, Connection
from cubeyard.client.data_sources import Sources
from cubeyard.client.datasets import Datasets
from cubeyard.client.errors import InvalidInputError, NotFoundError
from cubeyard.client.experiments import Experiment, Experiments
from cubeyard.client.features import Features
from cubeyard.client.files import Workspace
from cubeyard.client.images import Images
from cubeyard.client.labelling import LabellingProjects
from cubeyard.client.lineage import Lineage, read_lineage
from cubeyard.client.locating import locate
from cubeyard.client.models import Models
from cubeyard.client.notebooks import Notebooks, Tensorboards
from cubeyard.client.operations import Operations
from cubeyard.client.pipelines import Pipelines, PipelineVersion, StoredPipeline
from cubeyard.client.records import Project, addressable
from cubeyard.client.run import Run, submit
from cubeyard.client.runs import Runs
from cubeyard.client.schedules import Schedules
from cubeyard.client.services import Services
from cubeyard.client.sources import Document, Parameters, Source, load
from cubeyard.client.studies import Studies
from cubeyard.client.workloads import Workloads

_SCOPES = ("project", "shared", "builtin")


class Client:
    """Talks to one project of a Cubeyard server. Threads may share it, and it needs no closing."""

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        project: str | None = None,
        *,
        reconnect_seconds: float = RECONNECT_SECONDS,
    ) -> None:
        """What is left out comes from CUBEYARD_URL, CUBEYARD_TOKEN and CUBEYARD_PROJECT, or else is the server that
        `cubeyard up` runs on your home, and the project `default`.

        A wrong address, token or project is told at once. Later calls wait `reconnect_seconds` for an absent server.
        """
        transport = locate(url, token)
        name = addressable("project", project or os.environ.get("CUBEYARD_PROJECT") or "default")
        self._connection = Connection(transport, reconnect_seconds, logging.getLogger("cubeyard.client").warning)
        self._project = Project(self._connection, name)
        transport.json("GET", self._project.path())

        self.runs = Runs(self._project)
        self.pipelines = Pipelines(self._project)
        self.schedules = Schedules(self._project)
        self.studies = Studies(self._project)
        self.experiments = Experiments(self._project)
        self.notebooks = Notebooks(self._project)
        self.tensorboards = Tensorboards(self._project)
        self.workloads = Workloads(self._project)
        self.images = Images(self._project)
        self.sources = Sources(self._project)
        self.datasets = Datasets(self._project)
        self.features = Features(self._project)
        self.labelling = LabellingProjects(self._project)
        self.models = Models(self._project)
        self.services = Services(self._project)
        self.operations = Operations(self._project)
        self.files = Workspace(self._project, self._project.path("files"), "/workspaces/shared")
        """The project's shared workspace."""
        self.private_files = Workspace(self._project, "/me/files", "/workspaces/private")

    @property
    def url(self) -> str:
        return self._connection.transport.url

    @property
    def project(self) -> str:
        return self._project.name

    def run(
        self,
        pipeline: "Source | StoredPipeline | PipelineVersion",
        parameters: Parameters | None = None,
        *,
        experiment: str | Experiment | None = None,
        cluster: str | None = None,
        groups: Sequence[str] = (),
        priority: int | None = None,
        supplied: Sequence[Document] = (),
        idempotency_key: str | None = None,
    ) -> Run:
        """Start a run, and return at once.

        `pipeline` is a function with `@dsl.pipeline`, a Workflow as a dict, the path of a YAML, JSON or Python file,
        or a stored pipeline or version. `supplied` has templates, ConfigMaps, Secrets and claims for this run alone.
        Calls with the same `idempotency_key` make one run.
        """
        experiment = experiment.name if isinstance(experiment, Experiment) else experiment
        body = {"experiment": experiment, "cluster": cluster, "groups": groups, "priority": priority}
        if isinstance(pipeline, StoredPipeline | PipelineVersion):
            if supplied:
                raise InvalidInputError("A stored pipeline takes nothing in `supplied`. Upload it in the same file.")
            version = pipeline.version() if isinstance(pipeline, StoredPipeline) else pipeline
            texts = version._texts_of(parameters)
            return submit(self._project, version._route("runs"), {**body, "parameters": texts}, idempotency_key)
        if isinstance(supplied, str | os.PathLike | Mapping):
            raise TypeError("`supplied` is a list of paths and dicts.")
        loaded = load(pipeline)
        documents = {
            "workflow": loaded.content(),
            "file": loaded.file,
            "supplied": [{"content": each.content(), "file": each.file} for each in map(load, supplied)],
            "parameters": loaded.texts_of(parameters),
        }
        return submit(self._project, "/runs", {**body, **documents, "project": self.project}, idempotency_key)

    def lineage(self, kind: str, name: object, *, direction: str = "both", limit: int = 1000) -> Lineage:
        """What leads to a thing and what it leads to, as in `lineage("model", "churn@3").upstream("dataset")`.

        `kind` is source, dataset, labelling_project, feature_view, run, model or service.
        """
        return read_lineage(self._project, kind, name.id if isinstance(name, Run) else str(name), direction, limit)

    def job_template_spec(self, name: str, *, scope: str | None = None, version: int | None = None) -> dict[str, Any]:
        """A job template's version as the API gives it, by default the newest.

        Without a scope, the project's own goes before a shared one, and that before a built-in one.
        """
        template = addressable("job template", name)
        for each in _SCOPES if scope is None else [addressable("scope", scope)]:
            with suppress(NotFoundError):
                newest = self._connection.get(self._project.path("job-templates", each, template))
                break
        else:
            raise NotFoundError(
                f"The project {self.project!r} sees no {f'{scope} ' if scope else ''}job template {name!r}."
            )
        if version is None:
            return newest
        return self._connection.get(self._project.path("job-templates", each, template, "versions", version))

    def request(
        self, method: str, path: str, *, query: Mapping[str, Any] | None = None, body: Any = None
    ) -> dict[str, Any]:
        """Call any route below `/api/v1` that answers with JSON or with nothing. `body` is bytes, or goes as JSON."""
        content = {"content": body} if isinstance(body, bytes) else {"json": body}
        method, path = method.upper(), f"/{path.lstrip('/')}"
        return self._connection.send(method, path, repeatable=method == "GET", params=query, **content)

    def __repr__(self) -> str:
        return f"Client(url={self.url!r}, project={self.project!r})"
