from datetime import datetime

from myapp.rest import View


class TrafficFigures(View):
    requests: int
    """Those that ended. The next three are among them."""
    errors: int
    """The revision answered 5xx or not at all, even if another then answered in its place."""
    refused: int
    """It answered 4xx."""
    shed: int
    """The gateway turned them away: for a rate limit, as overload, or for lack of a replica."""
    requests_per_second: float
    error_percent: float | None
    """Of those that were not shed."""
    concurrency: float
    """How many were under way or waiting, on average."""
    p50_ms: float | None
    """Until the answer began."""
    p95_ms: float | None
    p99_ms: float | None


class TrafficPoint(TrafficFigures):
    at: datetime
    """The beginning of its step."""


class RevisionTraffic(View):
    number: int
    model: str | None
    total: TrafficFigures
    points: list[TrafficPoint]
    """One for every step, also without traffic."""


class TrafficView(View):
    since: datetime
    until: datetime
    step_seconds: int
    revisions: list[RevisionTraffic]
    """Those with traffic in the span, oldest first. Of more than 20, the newest."""
