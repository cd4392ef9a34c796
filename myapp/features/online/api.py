"""The routes of online values. Viewers look up, and developers push."""

from myapp.database import utc_now
from myapp.errors import UnavailableError
from myapp.features.dependants import services_using
from myapp.features.finding import Selection, require_view, select_features
from myapp.features.online import views
from myapp.features.online.looking_up import check_is_whole, look_up, names_of
from myapp.features.online.opening import open_store, reads_never_wait, store_kind
from myapp.features.online.pushing import push
from myapp.features.online.stores import shelf_of
from myapp.projects.access import require_project
from myapp.rest import Call, Router
from myapp.rest.remembering import memory_of
from myapp.rest.routes import BusyRouter

router, _busy = Router("Online features"), BusyRouter("Online features", never_waits=reads_never_wait)


@_busy.post("/projects/{project}/online-features")
def look_up_features(call: Call, project: str, body: views.FeatureLookupInput) -> views.FeatureLookup:
    """The latest values of features, by their entities' keys. It changes nothing."""
    asked = (call.actor, project, body.full_names, *body.features)
    selections, features = memory_of(call.installation).get(asked, lambda: _select(call, project, body))
    by_view = look_up(call.session, open_store(call.installation), selections, body.entities, utc_now())
    flat_names, view_names = [each.name for each in features], [each.view.name for each in selections]
    rows = [
        {
            "values": dict(zip(flat_names, [value for each in held for value in each.values], strict=True)),
            "views": dict(zip(view_names, held, strict=True)),
        }
        for held in zip(*by_view, strict=True)
    ]
    return views.FeatureLookup.model_validate({"features": features, "rows": rows})


def _select(
    call: Call, project: str, body: views.FeatureLookupInput
) -> tuple[list[Selection], list[views.OnlineFeature]]:
    selections = select_features(call.session, require_project(call.session, call.actor, project), body.features)
    return selections, [
        views.OnlineFeature(name=name, view=view.name, type=feature["type"])
        for (view, chosen), names in zip(selections, names_of(selections, full=body.full_names), strict=True)
        for name, feature in zip(names, chosen, strict=True)
    ]


@router.post("/projects/{project}/feature-views/{view}/pushes")
def push_features(call: Call, project: str, view: str, body: views.FeaturePushInput) -> views.FeaturePush:
    """Write fresh values to the online store. A row never replaces a newer one, and reaches no training set."""
    with call.installation.database.read() as session:  # the call's own would hold the lock that the store needs
        found = require_view(session, require_project(session, call.actor, project, "developer"), view)
    written = push(open_store(call.installation), found, body.rows, utc_now())
    return views.FeaturePush(written=written, superseded=len(body.rows) - written)


@router.get("/projects/{project}/feature-views/{view}/online")
def read_online_state(call: Call, project: str, view: str) -> views.OnlineState:
    """What the online store holds of a view, and which services look it up."""
    found = require_view(call.session, require_project(call.session, call.actor, project), view)
    keys = problem = None
    try:
        store = open_store(call.installation)
        keys = store.count(shelf_of(found))
        check_is_whole(call.session, found, store.read(shelf_of(found), []))
    except UnavailableError as error:
        problem = str(error)
    services = [views.FeatureServiceUse.model_validate(each) for each in services_using(call.session, found)]
    return views.OnlineState(store=store_kind(call.installation), keys=keys, problem=problem, services=services)


router.endpoints += _busy.endpoints
