from myapp.rest import Call, Page, PageQuery, Router, paginate
from myapp.serving.models import Revision
from myapp.serving.services import steering
from myapp.serving.services.deploying import deploy_to
from myapp.serving.services.finding import require_locked, require_revision, require_service
from myapp.serving.services.inputs import Deployment
from myapp.serving.services.showing import REVISIONS, Showing, revision_view
from myapp.serving.services.views import RevisionView
from myapp.serving.specs import Rollout

router = Router("Services")


@router.get("/projects/{project}/services/{service}/revisions")
def list_revisions(call: Call, project: str, service: str, query: PageQuery) -> Page[RevisionView]:
    """What was deployed, and what became of it, newest first."""
    found = require_service(call.session, call.actor, project, service)
    own = REVISIONS.where(Revision.service_id == found.id)
    page = paginate(call.session, own, query, Revision.id, lambda each: each, newest_first=True)
    showing = Showing(call.session, [found], page.items)
    return Page[RevisionView](items=[showing.revision(each) for each in page.items], next_cursor=page.next_cursor)


@router.post("/projects/{project}/services/{service}/revisions", status=201)
def deploy_revision(call: Call, project: str, service: str, body: Deployment) -> RevisionView:
    """Roll out a replacement, a canary or a shadow. What is left out is inherited from the stable revision."""
    found = require_locked(call.session, call.actor, project, service)
    return revision_view(call.session, deploy_to(call.session, call.installation.cipher, call.actor, found, body))


@router.get("/projects/{project}/services/{service}/revisions/{number}")
def read_revision(call: Call, project: str, service: str, number: int) -> RevisionView:
    """One revision. Its rollout is over when `outcome` is no longer Pending."""
    found = require_service(call.session, call.actor, project, service)
    return revision_view(call.session, require_revision(call.session, found, number))


@router.patch("/projects/{project}/services/{service}/revisions/{number}")
def change_rollout(call: Call, project: str, service: str, number: int, body: Rollout) -> RevisionView:
    """Change a canary's or a shadow's share, its header rule, or when it is rolled back."""
    revision = _locked(call, project, service, number)
    steering.change_rollout(call.session, call.actor, revision, body)
    return revision_view(call.session, revision)


@router.delete("/projects/{project}/services/{service}/revisions/{number}")
def withdraw_revision(call: Call, project: str, service: str, number: int) -> None:
    """End a canary, a shadow or a rollout. It stays in the history."""
    steering.withdraw(call.session, call.actor, _locked(call, project, service, number))


@router.post("/projects/{project}/services/{service}/revisions/{number}/promote")
def promote_revision(call: Call, project: str, service: str, number: int) -> RevisionView:
    """Let a canary or a shadow replace the stable revision."""
    revision = _locked(call, project, service, number)
    steering.promote(call.session, call.actor, revision)
    return revision_view(call.session, revision)


def _locked(call: Call, project: str, service: str, number: int) -> Revision:
    return require_revision(call.session, require_locked(call.session, call.actor, project, service), number)
