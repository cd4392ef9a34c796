"""Keeps one project's namespace furnished, and in step with what the project stores."""

import threading
import time
from collections.abc import Iterator

from sqlalchemy import select
from sqlalchemy.orm import Session

from cubeyard.workflow.normalizing import normalized
from myapp.bucket import BucketAccess
from myapp.clusters.options import ClusterOptions
from myapp.compute.kubernetes import labels
from myapp.compute.kubernetes.client import KubeError
from myapp.compute.kubernetes.manifests.names import PROJECT_SECRETS, RESERVED_PREFIX
from myapp.compute.kubernetes.manifests.references import Key
from myapp.compute.kubernetes.policy.allowances import Allowance, namespace_labels
from myapp.compute.kubernetes.policy.guard import ensure_guard
from myapp.compute.kubernetes.resources import NAMESPACES, SECRETS, KubeObject
from myapp.compute.kubernetes.tenancy import accounts, credentials, objects
from myapp.compute.kubernetes.tenancy.place import Place
from myapp.compute.kubernetes.tenancy.volumes import keep_workspace_claim
from myapp.home import Installation
from myapp.projects.made import MAKER, label_of
from myapp.projects.models import Project, ProjectObject
from myapp.projects.objects import find_object
from myapp.registries.logins import pull_config, pull_stamp
from myapp.runs.kubernetes.launching.refusing import LaunchRefusedError
from myapp.secrets.keeping import secret_values
from myapp.secrets.models import ProjectSecret
from myapp.storage.access import grant_project
from myapp.storage.keys import artifacts_prefix

RECHECK_SECONDS = 60
"""How long it is taken for granted that nobody changed the namespace, and that no pull secret was renewed."""

_Stamp = frozenset[tuple[object, ...]]
_locks: dict[tuple[str, str], threading.Lock] = {}
"""By registration and namespace. Runs and workloads each have a keeper, and must not undo each other's work."""


class Keeper:
    """Callers hold `lock`."""

    def __init__(self, installation: Installation, place: Place, options: ClusterOptions) -> None:
        self.place, self.lock = place, _locks.setdefault((place.cluster_uid, place.namespace), threading.Lock())
        self.bucket: BucketAccess | None = None
        self.allowed: frozenset[Allowance] = frozenset()
        self.pull_secrets: list[str] = []
        self.stored: dict[Key, KubeObject] = {}
        """The project's objects as they were last sent."""
        self.refused: dict[Key, str] = {}
        self._installation, self._options = installation, options
        self._namespace_uid: str | None = None
        self._furnished_at = 0.0
        self._rights_are_due = True
        self._stamp: _Stamp | None = None

    @property
    def is_due(self) -> bool:
        return self._namespace_uid is None or time.monotonic() > self._furnished_at + RECHECK_SECONDS

    def make_ready(self) -> None:
        """Mend whatever is missing, the namespace included."""
        namespace = self._usable_namespace()
        if namespace and namespace["metadata"]["uid"] == self._namespace_uid and not self.is_due:
            self.follow_project()
        else:
            self._furnish()
        if self._options.admission_policy:  # never taken for granted
            ensure_guard(self.place.api, self.place.cluster_uid, self.place.namespace, self.allowed)
        if self._rights_are_due:  # only now, since the guard is what keeps them in bounds
            accounts.keep_object_rights(self.place, self.allowed if self._options.admission_policy else ())
            self._rights_are_due = False

    def _furnish(self) -> None:
        place, self._namespace_uid, self._rights_are_due = self.place, None, True
        with self._installation.database.read() as session:
            self._read_allowances(session)
        marks = {**namespace_labels(self.allowed), **place.labels}
        namespace = place.api.apply(NAMESPACES, NAMESPACES.new({"name": place.namespace, "labels": marks}))
        self._stamp = None
        self.follow_project()
        accounts.keep_rights(place)
        if self._options.workspace_volume:
            keep_workspace_claim(place, self._options.workspace_volume)
        self._namespace_uid, self._furnished_at = namespace["metadata"]["uid"], time.monotonic()

    def follow_project(self) -> None:
        """Asks nothing of the cluster unless the project's secrets or objects have changed."""
        place, installation = self.place, self._installation
        with installation.database.read() as session:
            if (stamp := self._read_stamp(session)) == self._stamp:
                return
            self._read_allowances(session)
            documents = list(self._read_objects(session))
            secrets = secret_values(session, installation.cipher, place.project_id)
            logins = pull_config(session, installation.cipher, place.project_id)
        objections = {objects.key_of(each): why for each in documents if (why := objects.objection(each, self.allowed))}
        kept = (each for each in documents if objects.key_of(each) not in objections)
        stored = {objects.key_of(each): objects.placed_object(place, each, "project") for each in kept}
        besides = stored.get((SECRETS.kind, PROJECT_SECRETS), {}).get("data", {})
        stored[SECRETS.kind, PROJECT_SECRETS] = SECRETS.new(
            place.metadata(PROJECT_SECRETS, "project"), type="Opaque", data={**besides, **objects.encoded(secrets)}
        )
        bucket = grant_project(installation.settings, installation.cipher, place.project_id)
        wanted = [*stored.values(), *credentials.pull_secret_copies(place, self._options.pull_secrets)]
        wanted += [credentials.registries_secret(place, logins)] if logins else []
        wanted += credentials.storage_objects(place, bucket, artifacts_prefix(place.project_id)) if bucket else []
        refused = objects.keep_in_step(place, wanted, objections)
        for (_, name), why in refused.items():
            if name.startswith(RESERVED_PREFIX):  # every run needs ours
                raise KubeError(403, why)
        for_pulls = (objects.key_of(each) for each in wanted if each.get("type") in objects.PULL_TYPES)
        pull_secrets = [name for kind, name in for_pulls if (kind, name) not in refused]
        accounts.keep_account(place, pull_secrets)
        self.bucket, self.pull_secrets, self.stored = bucket, pull_secrets, stored
        self.refused, self._stamp = objections | refused, stamp

    def _usable_namespace(self) -> KubeObject | None:
        name = self.place.namespace
        namespace = self.place.api.get(NAMESPACES, None, name)
        if namespace is None:
            return None
        if namespace["metadata"].get("deletionTimestamp"):
            raise KubeError(503, f"the project's namespace {name} is being deleted, and is made anew once it has gone")
        if labels.label(namespace, labels.CLUSTER) not in (None, self.place.cluster_uid):
            raise LaunchRefusedError(
                "NamespaceTaken",
                f"its namespace {name} belongs to another registration of the cluster",
                "An admin can delete that namespace, or register the cluster with another namespace prefix.",
            )
        return namespace

    def _read_allowances(self, session: Session) -> None:
        self.allowed = self._options.allowed_to(
            session.scalar(select(Project.name).filter_by(id=self.place.project_id)) or ""
        )

    def _read_stamp(self, session: Session) -> _Stamp:
        project_id = self.place.project_id
        stored = select(ProjectObject.id, ProjectObject.updated_at).filter_by(project_id=project_id)
        secrets = select(ProjectSecret.name, ProjectSecret.updated_at).filter_by(project_id=project_id)
        queries = (stored.where(ProjectObject.kind.in_(objects.RESOURCES)), secrets)
        rows = (tuple(row) for query in queries for row in session.execute(query))
        return frozenset((*rows, *pull_stamp(session, project_id)))

    def _read_objects(self, session: Session) -> Iterator[KubeObject]:
        project_id = self.place.project_id
        names = select(ProjectObject.kind, ProjectObject.name).filter_by(project_id=project_id).order_by("id")
        for kind, name in session.execute(names.where(ProjectObject.kind.in_(objects.RESOURCES))).all():
            document = find_object(session, self._installation.cipher, project_id, kind, name)
            if document and not label_of(document, MAKER):
                yield normalized(document)
