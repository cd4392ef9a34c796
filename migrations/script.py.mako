"""${message}"""

import sqlalchemy as sa
from alembic import op
% if "database." in (upgrades or ""):

from myapp import database
% endif

revision = ${repr(up_revision)}
down_revision = ${repr(down_revision)}


def upgrade() -> None:
    ${"\n".join(line for line in (upgrades or "pass").splitlines() if "# ###" not in line).strip()}
