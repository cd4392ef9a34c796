"""`cubeyard token`"""

from datetime import timedelta
from typing import Annotated

import typer

from myapp.accounts.actors import home_admin
from myapp.accounts.tokens import create_token
from myapp.database import utc_now
from myapp.home import open_home
from myapp.settings import load_settings


def token(
    name: Annotated[str, typer.Option(help="What the token is for.")] = "command line",
    days: Annotated[int | None, typer.Option(min=1, max=36500, help="Let it expire after this many days.")] = None,
) -> None:
    """Print a new API token for the home's admin. Send it as `Authorization: Bearer TOKEN`."""
    expires_at = None if days is None else utc_now() + timedelta(days=days)
    with open_home(load_settings()).database.write() as session:
        _, secret = create_token(session, home_admin(session), name, expires_at)
    print(secret)
