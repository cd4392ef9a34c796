"""Wake-ups about services."""

CONTROL = "services-control"
"""The leader and its fleets have something to look at."""
ROUTES = "services-routes"
"""What gateways route by has changed: a service or its keys, a revision, or a replica's phase."""
NEWS = "services"
"""Something that a service's page shows has changed."""
EVERYONE = (CONTROL, ROUTES, NEWS)
