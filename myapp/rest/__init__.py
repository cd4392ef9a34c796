"""What a subject's `api.py` is written with. docs/server.md has an example."""

from myapp.rest.paging import Page, PageQuery, paginate
from myapp.rest.routes import Call, Input, Router, View
from myapp.rest.streams import Event, EventStream, read_in_thread, wake_ups
from myapp.rest.uploads import Upload

__all__ = [
    "Call",
    "Event",
    "EventStream",
    "Input",
    "Page",
    "PageQuery",
    "Router",
    "Upload",
    "View",
    "paginate",
    "read_in_thread",
    "wake_ups",
]
