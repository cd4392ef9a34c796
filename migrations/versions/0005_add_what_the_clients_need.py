"""Add what the clients need"""

import sqlalchemy as sa
from alembic import op

from myapp import database

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "run_deletion",
        sa.Column("run_id", database.BigId(), nullable=False),
        sa.Column("at", database.UtcDateTime(), nullable=False),
        sa.Column("spared_at", database.UtcDateTime(), nullable=True),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name=op.f("fk_run_deletion_run_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_id", name=op.f("pk_run_deletion")),
    )
