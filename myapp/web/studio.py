"""Serves the studio: the bundle that `frontend/` builds, and the one page that loads it."""

import html
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.staticfiles import StaticFiles

BUNDLE = Path(__file__).with_name("bundle")
PAGE_RULES = ("/", "/projects", "/projects/<path:rest>", "/runs/<path:rest>", "/account", "/audit")
"""The addresses that the studio's own router handles."""
NOT_BUILT = "The studio is not built. Run `make install` in the checkout. The API and the command line work without it."


def page(csrf_token: str) -> str | None:
    """None if the bundle is not built."""
    try:
        shell = (BUNDLE / "index.html").read_text("utf-8")
    except FileNotFoundError:
        return None
    return shell.replace("</head>", f'<meta name="csrf-token" content="{html.escape(csrf_token)}">\n</head>', 1)


def font() -> str | None:
    """The address of the studio's typeface, for the pages that the server draws."""
    return next((f"/assets/{file.name}" for file in BUNDLE.glob("assets/inter-latin-wght-normal-*.woff2")), None)


def assets_route() -> Route:
    files = StaticFiles(directory=BUNDLE / "assets", check_dir=False)

    async def serve(request: Request) -> Response:
        name = request.path_params["name"]
        zipped = name.endswith((".js", ".css")) and "gzip" in request.headers.get("accept-encoding", "")
        response = await files.get_response(f"{name}.gz" if zipped else name, request.scope)
        if zipped:
            response.headers["Content-Encoding"] = "gzip"
        response.headers["Vary"] = "Accept-Encoding"
        response.headers["Cache-Control"] = "public, max-age=31536000, immutable"  # each name holds a content hash
        return response

    return Route("/assets/{name:path}", serve)
