"""Routes for the metrics and visualisations that tasks report."""

from pydantic import Field
from sqlalchemy import Text, type_coerce

from myapp.rest import Call, Page, PageQuery, Router, paginate
from myapp.results.pages import UserPage
from myapp.results.visualizations.reading import UI_METADATA, page_of, visualizations_of
from myapp.results.visualizations.sources import Sources
from myapp.results.visualizations.views import TaskVisualizations, VisualizationType
from myapp.runs.api.reading import AttemptQuery
from myapp.runs.artifacts import has_output, reports
from myapp.runs.metrics.presenting import metrics_of_node, metrics_of_run
from myapp.runs.models import Run, RunNode
from myapp.runs.queries import nodes_of, require_run
from myapp.runs.selecting import require_node
from myapp.runs.views import RunMetrics

router = Router("Results")


class ReportQuery(AttemptQuery):
    node: str | None = None
    """Only this node's own. `attempt` applies to it."""


class VisualizationQuery(PageQuery, ReportQuery):
    limit: int = Field(default=10, ge=1, le=50)
    """At most so many tasks."""
    type: VisualizationType | None = None


@router.get("/runs/{run}/metrics")
def read_metrics(call: Call, run: str, query: ReportQuery) -> RunMetrics:
    """What the tasks wrote to `mlpipeline-metrics`, with the cause of whatever could not be read."""
    found, storage = require_run(call.session, call.actor, run), call.installation.storage
    if query.node is None:
        return metrics_of_run(call.session, storage, found)
    return metrics_of_node(storage, found, require_node(call.session, found, query.node, query.attempt))


@router.get("/runs/{run}/visualizations")
def list_visualizations(call: Call, run: str, query: VisualizationQuery) -> Page[TaskVisualizations]:
    """What the tasks wrote to `mlpipeline-ui-metadata`, read and checked. A page may be short and yet not the last."""
    found = require_run(call.session, call.actor, run)
    if query.node is None:
        named = type_coerce(RunNode.details, Text).contains(f'"name":"{UI_METADATA}"')
        page = paginate(call.session, nodes_of(found).where(named), query, RunNode.number, lambda node: node)
        nodes, cursor = [node for node in page.items if _reports(node)], page.next_cursor
    else:
        node = require_node(call.session, found, query.node, query.attempt)
        nodes, cursor = [node] if has_output(node.details.get("outputs"), UI_METADATA) else [], None
    sources = _sources(call, found)
    items = [visualizations_of(node, sources, query.type) for node in nodes]
    return Page[TaskVisualizations](items=items, next_cursor=cursor)


@router.get("/runs/{run}/nodes/{node}/visualizations/{index}/page")
def read_visualization_page(call: Call, run: str, node: str, index: int, query: AttemptQuery) -> UserPage:
    """The HTML of a `web-app`, under a policy that lets its scripts reach neither the network nor cookies."""
    found = require_run(call.session, call.actor, run)
    task = require_node(call.session, found, node, query.attempt)
    html = page_of(task, index, _sources(call, found))
    if call.headers.get("sec-fetch-dest") == "document":
        return UserPage.framing(f"page?attempt={task.attempt}", task.label)
    return UserPage.sandboxed(html)


def _reports(node: RunNode) -> bool:
    details = node.details
    cached = details.get("memoization", {}).get("hit", False)
    return reports(UI_METADATA, node.type, details.get("outputs"), retried=details.get("retried", False), cached=cached)


def _sources(call: Call, run: Run) -> Sources:
    call.session.close()  # a slow source must not hold a connection to the database
    return Sources(call.installation.storage, run.project_id, call.installation.settings.fetch_hosts)
