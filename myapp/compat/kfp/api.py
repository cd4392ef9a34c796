"""The routes below /kfp."""

from starlette.responses import JSONResponse, RedirectResponse

from myapp.compat.kfp import actions, links, v1, v2
from myapp.compat.kfp.dialect import KFP
from myapp.rest.routes import PublicRouter, Router

_public = PublicRouter("Kubeflow", KFP)


@_public.get("/apis/v1beta1/healthz")
@_public.get("/apis/v2beta1/healthz")
def healthz() -> JSONResponse:
    """Public, or a client with a wrong token would try for 25 s and then report a timeout.

    With `multi_user`, a client in a pod would take the pod's namespace for its project, and save that.
    """
    return JSONResponse({"multi_user": False})


@_public.get("/")
def open_studio() -> RedirectResponse:
    """A browser keeps the fragment of a client's link."""
    return RedirectResponse("/", 302)


router = Router("Kubeflow", KFP)
_PARTS = (_public, links.router, actions.router, *v1.ROUTERS, *v2.ROUTERS)
router.endpoints += [each for part in _PARTS for each in part.endpoints]
