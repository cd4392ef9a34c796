import pytest
from sqlalchemy import select

from myapp.runs.driving.standing_in import standing_in_for
from myapp.runs.models import Run
from tests.tuning.lab import Lab


@pytest.fixture
def idle_lab(installation):
    """Nothing drives its runs."""
    return Lab(installation)


@pytest.fixture
def lab(idle_lab):
    def every_run(session):
        return session.scalars(select(Run.id)).all()

    with standing_in_for(idle_lab.installation, every_run, on_kubernetes=False) as driver:
        yield idle_lab
    driver.result()
