"""What a subject's `api.py` is written with. docs/server.md has an example."""

from myapp.rest.dialects import Dialect, Fault
from myapp.rest.paging import Page, PageQuery, paginate
from myapp.rest.routes import Call, Input, LenientInput, Router, View
from myapp.rest.streams import Event, EventStream, read_in_thread, wake_ups
from myapp.rest.uploads import Upload

__all__ = [
    "Call",
    "Dialect",
    "Event",
    "EventStream",
    "Fault",
    "Input",
    "LenientInput",
    "Page",
    "PageQuery",
    "Router",
    "Upload",
    "View",
    "paginate",
    "read_in_thread",
    "wake_ups",
]
