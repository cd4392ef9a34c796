"""The proxy's own pages. They need no other file, since a workload's host serves none."""

from html import escape

from starlette.responses import HTMLResponse, Response

from myapp.errors import RefusedError
from myapp.proxy.visits import Visit

_PAGE = """<!doctype html>
<html lang="{language}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{heading} · Cubeyard</title>
<style>
  :root {{ color-scheme: light dark; font: 15px/1.6 system-ui, sans-serif; }}
  main {{ max-width: 32rem; margin: 22vh auto 0; padding: 0 1.5rem; overflow-wrap: anywhere; }}
  h1 {{ font-size: 1.35rem; font-weight: 600; }}
</style>
<main><h1>{heading}</h1><p>{message}</p><p><a href="{address}">{link}</a></p></main>
</html>
"""


def refusal_page(visit: Visit, error: RefusedError, studio: str) -> Response:
    words = ("This page cannot be opened", "Back to the studio"), ("无法打开此页面", "返回工作台")
    return HTMLResponse(_page(visit, words, str(error), studio), error.status)


def onward_page(visit: Visit, address: str) -> Response:
    """Not a redirect: the sign-in form may have led here, and its policy lets no redirect leave the host."""
    words = ("Opening…", "Continue"), ("正在打开…", "继续")
    return HTMLResponse(_page(visit, words, "", address), headers={"Refresh": f"0; url={address}"})


def _page(visit: Visit, words: tuple[tuple[str, str], tuple[str, str]], message: str, address: str) -> str:
    is_chinese = (visit.cookie("cubeyard_language") or visit.headers.get("accept-language", "")).startswith("zh")
    heading, link = words[is_chinese]
    language = "zh" if is_chinese else "en"
    return _PAGE.format(language=language, heading=heading, message=escape(message), address=escape(address), link=link)
