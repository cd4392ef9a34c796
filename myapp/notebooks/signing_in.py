"""How the SDK inside a notebook finds the server, and acts as the owner for one start."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy.orm import Session

from myapp.accounts.tokens import create_token, end_token
from myapp.clusters.models import LOCAL, Cluster
from myapp.clusters.options import platform_url
from myapp.settings import Settings
from myapp.workloads.kinds import Occasion
from myapp.workloads.models import Workload

STUDIO_URL = "studio_url"
"""The option that holds the address at which its owner's browser has the studio, where the server does not know it."""


def sign_in(occasion: Occasion) -> str:
    workload = occasion.workload
    sign_out(occasion.session, workload)
    stored, token = create_token(occasion.session, occasion.owner, f"Notebook {workload.uid}")
    workload.state = workload.state | {"token_id": stored.id}
    return token


def sign_out(session: Session, workload: Workload) -> None:
    if (token_id := workload.state.get("token_id")) is not None:
        end_token(session, token_id)
        workload.state = workload.state | {"token_id": None}


def addresses(settings: Settings, cluster: Cluster, options: Mapping[str, Any]) -> dict[str, str]:
    """The server's as the notebook reaches it, and as a browser does. Both are empty if no setting tells."""
    local_url = settings.internal_url or settings.public_url
    url = (local_url if cluster.kind == LOCAL else platform_url(cluster, settings)) or ""
    is_guessed = settings.public_url in (None, settings.internal_url)
    return {"url": url, "public_url": (is_guessed and options.get(STUDIO_URL)) or settings.public_url or url}
