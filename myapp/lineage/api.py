"""Where a thing's data came from, and where it went."""

from typing import Literal

from pydantic import Field

from myapp.lineage.links import Direction, LineageKind, Links, Thing
from myapp.lineage.things import require_thing, titles_of
from myapp.lineage.walking import walk
from myapp.projects.access import require_project
from myapp.rest import Call, Input, Router, View
from myapp.rest.fields import Text

router = Router("Lineage")

MOST_THINGS, MOST_LINKS = 100, 25
"""In each direction, and from one thing, unless the request says otherwise."""
_ALL = 5000


class LineageQuery(Input):
    kind: LineageKind
    name: Text = Field(max_length=300)
    """A version as in `churn@3`, a run's id, or else the thing's name."""
    direction: Direction | Literal["both"] = "both"
    depth: int | None = Field(default=None, ge=1, le=100)
    """With 1, only its neighbours."""
    limit: int | None = Field(default=None, ge=1, le=_ALL)
    """The most things in each direction. Without it 100, and of each thing's links the newest 25."""


class LineageNode(View):
    id: str
    kind: LineageKind
    name: str
    title: str
    side: Direction | Literal["start"]
    exists: bool
    """False once it has been deleted."""


class LineageEdge(View):
    source: str
    target: str


class LineageGraph(View):
    nodes: list[LineageNode]
    """The start, then what is upstream, then what is downstream, each with the nearest first."""
    edges: list[LineageEdge]
    truncated: bool


class ModelOfView(View):
    model: str
    """As in `churn@3`."""
    training_set: str
    """A version made with the view that led to it."""
    services: list[str]


class ModelsOfView(View):
    items: list[ModelOfView]


@router.get("/projects/{project}/lineage")
def read_lineage(call: Call, project: str, query: LineageQuery) -> LineageGraph:
    """The sources, datasets, feature views, runs, models and services that lead to a thing, and that it leads to."""
    own = require_project(call.session, call.actor, project)
    start, links = require_thing(call.session, own, query.kind, query.name), Links(call.session, own)
    directions: list[Direction] = ["upstream", "downstream"] if query.direction == "both" else [query.direction]
    most, widest = query.limit or MOST_THINGS, query.limit or MOST_LINKS
    walks = {each: walk(links, start, each, most=most, widest=widest, depth=query.depth) for each in directions}
    sides: dict[Thing, Direction | Literal["start"]] = {start: "start"}
    for direction, found in walks.items():
        sides |= {thing: direction for thing in found.came_from if thing not in sides}
    titles = titles_of(call.session, own, sides)
    nodes = [
        LineageNode(
            id=_id_of(thing),
            kind=thing.kind,
            name=thing.name,
            title=titles.get(thing) or (links.run_names[thing.name] if thing.kind == "run" else thing.name),
            side=side,
            exists=thing in titles,
        )
        for thing, side in sides.items()
    ]
    pairs = dict.fromkeys(pair for found in walks.values() for pair in found.edges)
    edges = [LineageEdge(source=_id_of(source), target=_id_of(target)) for source, target in pairs]
    return LineageGraph(nodes=nodes, edges=edges, truncated=any(found.is_truncated for found in walks.values()))


@router.get("/projects/{project}/feature-views/{view}/models")
def list_models_of_view(call: Call, project: str, view: str) -> ModelsOfView:
    """The versions of models that were trained on a training set with this view, or on data made of one."""
    own = require_project(call.session, call.actor, project)
    start, links = require_thing(call.session, own, "feature_view", view), Links(call.session, own)
    came_from, items = walk(links, start, "downstream", most=_ALL, widest=_ALL).came_from, []
    for model in (thing for thing in came_from if thing.kind == "model"):
        first = model
        while came_from[first] != start:
            first = came_from[first]
        services = [link[-1].name for link in links.of(model, "downstream", _ALL)]
        items.append(ModelOfView(model=model.name, training_set=first.name, services=services))
    return ModelsOfView(items=items)


def _id_of(thing: Thing) -> str:
    return f"{thing.kind}:{thing.name}"
