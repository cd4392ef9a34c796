"""Whether a run may go where it is sent: what the local backend cannot do, or what a cluster does not allow."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from cubeyard.workflow.document import Document
from cubeyard.workflow.limits import MAX_PROBLEMS
from cubeyard.workflow.problems import InvalidDocumentError, Problem
from myapp.cipher import Cipher
from myapp.clusters.access import granted_groups
from myapp.clusters.models import KUBERNETES, Cluster, ResourceGroup
from myapp.clusters.options import allowing_command, command_for_lacking, options_of
from myapp.compute.kubernetes.policy.fields import Field, Inspection, Rules
from myapp.compute.kubernetes.policy.groups import GroupNodes
from myapp.compute.kubernetes.policy.metadata import check_metadata
from myapp.compute.kubernetes.policy.objects import object_problems
from myapp.compute.kubernetes.policy.workflows import check_spec
from myapp.compute.local.support import check_support
from myapp.database import LOCAL_USES_IMAGES
from myapp.projects.models import Project, ProjectObject
from myapp.runs.documents import stored_document, supplied_secrets
from myapp.runs.models import Run
from myapp.runs.preparing import Prepared, Sources, located, sources_of


def vet_run(
    session: Session, prepared: Prepared, project: Project, cluster: Cluster, groups: Sequence[ResourceGroup] = ()
) -> list[Problem]:
    """Returns warnings beyond `prepared.warnings`, or raises InvalidDocumentError. It only reads.

    `groups` are those that the run may go to, on any cluster. Without them, all of the project's count.
    """
    if cluster.kind == KUBERNETES:
        problems = _forbidden(session, prepared.sources, project, cluster, groups)
    else:
        problems = _unsupported(prepared.sources, project, cluster, session.info.get(LOCAL_USES_IMAGES, False))
    return _warnings_among(problems)


def vet_again(session: Session, cipher: Cipher, run: Run, groups: Sequence[ResourceGroup] = ()) -> None:
    """Before a retry on Kubernetes: an allowance may have been withdrawn since. Raises InvalidDocumentError."""
    stored = stored_document(session, run)
    others = [_named(body) for body in (*stored.library, *supplied_secrets(stored, cipher))]
    sources = sources_of(Document(stored.workflow, run.name), stored.workflow, others, ())
    _warnings_among(_forbidden(session, sources, run.project, run.cluster, groups))


def _warnings_among(found: Iterator[Problem]) -> list[Problem]:
    problems = list(dict.fromkeys(found))
    errors = [problem for problem in problems if problem.severity == "error"]
    if (unlisted := len(errors) - MAX_PROBLEMS) > 0:
        errors[MAX_PROBLEMS:] = [Problem(f"{unlisted} more problems are not listed.", "Mend these first.")]
    if errors:
        raise InvalidDocumentError(errors)
    return problems


def _unsupported(sources: Sources, project: Project, cluster: Cluster, in_images: bool) -> Iterator[Problem]:
    """Each warning is given once, wherever it applies."""
    lacking = command_for_lacking(cluster, project, "resource-templates")
    own = check_support(sources.workflow["spec"], sources.spec_path, lacking, in_images=in_images)
    found = [located(sources.main, each) for each in own]
    for source, template in sources.templates:
        # Only some of a shared library's templates may be called, so what they cannot do fails when it is tried.
        problems = check_support(template["spec"], lacking=lacking, in_images=in_images)
        found += (replace(located(source, each), severity="warning") for each in problems)
    said: set[str] = set()
    for problem in found:
        if problem.severity == "error" or problem.message not in said:
            said.add(problem.message)
            yield problem


def _forbidden(
    session: Session, sources: Sources, project: Project, cluster: Cluster, groups: Sequence[ResourceGroup]
) -> Iterator[Problem]:
    options = options_of(cluster)
    nodes = [
        GroupNodes(group.name, group.node_selector, group.tolerations)
        for group in groups or session.scalars(granted_groups(project))
        if group.cluster_id == cluster.id
    ]
    rules = Rules(options.allowed_to(project.name), options.admission_policy, nodes, allowing_command(cluster, project))
    inspection = Inspection(rules, sources.parameters)
    check_metadata(Field(inspection, sources.workflow["metadata"], sources.metadata_path))
    check_spec(inspection, sources.workflow["spec"], sources.spec_path)
    yield from (located(sources.main, problem) for problem in inspection.take_problems())
    # Which templates of a library are called can depend on the run, so all of them count.
    for source, template in sources.templates:
        check_spec(inspection, template["spec"])
        yield from (located(source, problem) for problem in inspection.take_problems())
    used = inspection.names - {(each.kind, each.body["metadata"]["name"]) for each in sources.objects}
    for document in (*sources.objects, *_stored_objects(session, project, used)):
        yield from (located(document, problem) for problem in object_problems(document.body, rules.allowed))


def _stored_objects(session: Session, project: Project, used: set[tuple[str, str]]) -> Iterator[Document]:
    """A Secret's values are not among what is read."""
    kept = select(ProjectObject).filter_by(project_id=project.id)
    for row in session.scalars(kept.where(ProjectObject.kind.in_({kind for kind, _ in used}))) if used else ():
        if (row.kind, row.name) in used:
            yield _named(row.document)


def _named(body: dict[str, object]) -> Document:
    return Document(body, "{kind}/{metadata[name]}".format_map(body))
