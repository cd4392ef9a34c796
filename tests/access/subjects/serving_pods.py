from sqlalchemy import select

from myapp.serving.models import Revision
from tests.access.writing import NOBODY, may

RECIPES = {"GET /model-files/{revision}/{sha256}": may(NOBODY, at={"revision": "{live_revision}", "sha256": "0" * 64})}


def furnish(world):
    with world.installation.database.read() as session:
        world.names["live_revision"] = session.scalars(select(Revision.uid).filter_by(phase="Serving")).one()
