"""Serves HTML that a task wrote, so that its scripts run but reach neither the network nor the user's session."""

from html import escape

from starlette.responses import HTMLResponse

_SANDBOX = {
    "Content-Security-Policy": (
        "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' data: blob:; "
        "style-src 'unsafe-inline' data:; img-src data: blob:; font-src data:; media-src data: blob:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
    ),
    "X-Frame-Options": "SAMEORIGIN",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Opener-Policy": "unsafe-none",  # browsers refuse a sandboxed page with any other
}
_FRAME = """<!doctype html>
<title>{title}</title>
<link rel="icon" href="data:,">
<body style="margin: 0">
<iframe title="{title}" sandbox="allow-scripts" src="{address}"
  style="display: block; width: 100%; height: 100vh; border: 0"></iframe>
"""


class UserPage(HTMLResponse):
    @classmethod
    def sandboxed(cls, html: str) -> "UserPage":
        return cls(html, headers=_SANDBOX)

    @classmethod
    def framing(cls, address: str, title: str) -> "UserPage":
        """For a tab of its own. No policy keeps a whole tab from going to another host, but one does keep a frame."""
        return cls(_FRAME.format(title=escape(title), address=escape(address)))
