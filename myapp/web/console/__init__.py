"""Flask-AppBuilder: signing in, the browser's session, and the admin console."""

from myapp.web.console.application import Console

__all__ = ["Console"]
