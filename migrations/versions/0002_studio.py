"""Studio"""

import sqlalchemy as sa
from alembic import op

from myapp import database

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "audit_entry",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("at", database.UtcDateTime(), nullable=False),
        sa.Column("user_id", sa.BigInteger(), nullable=True),
        sa.Column("username", database.ExactString(length=128), nullable=False),
        sa.Column("project_id", sa.BigInteger(), nullable=True),
        sa.Column("action", sa.String(length=64), nullable=False),
        sa.Column("target", database.LongText(), nullable=False),
        sa.Column("details", database.JsonText(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_audit_entry")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("audit_entry", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_audit_entry_project_id_id"), ["project_id", "id"], unique=False)

    op.create_table(
        "experiment",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("project_id", database.BigId(), nullable=False),
        sa.Column("name", database.ExactString(length=64), nullable=False),
        sa.Column("description", database.LongText(), nullable=False),
        sa.Column("archived", sa.Boolean(), nullable=False),
        sa.Column("created_at", database.UtcDateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"], ["project.id"], name=op.f("fk_experiment_project_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_experiment")),
        sa.UniqueConstraint("project_id", "name", name=op.f("uq_experiment_project_id_name")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "metrics_file",
        sa.Column("run_id", database.BigId(), nullable=False),
        sa.Column("node_number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("is_read", sa.Boolean(), nullable=False),
        sa.Column("problem", database.LongText(), nullable=True),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name=op.f("fk_metrics_file_run_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_id", "node_number", name=op.f("pk_metrics_file")),
    )
    with op.batch_alter_table("metrics_file", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_metrics_file_is_read_run_id"), ["is_read", "run_id"], unique=False)

    op.create_table(
        "run_label",
        sa.Column("run_id", database.BigId(), nullable=False),
        sa.Column("name", database.ExactString(length=317), nullable=False),
        sa.Column("value", database.ExactString(length=253), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name=op.f("fk_run_label_run_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_id", "name", name=op.f("pk_run_label")),
    )
    with op.batch_alter_table("run_label", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_run_label_name_value_run_id"), ["name", "value", "run_id"], unique=False)

    op.create_table(
        "task_manifest",
        sa.Column("run_id", database.BigId(), nullable=False),
        sa.Column("node_number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("document", database.JsonText(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name=op.f("fk_task_manifest_run_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_id", "node_number", name=op.f("pk_task_manifest")),
    )
    op.create_table(
        "run_metric",
        sa.Column("run_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("node_number", sa.Integer(), nullable=False),
        sa.Column("name", database.ExactString(length=128), nullable=False),
        sa.Column("value", sa.Double(), nullable=True),
        sa.Column("text", sa.String(length=64), nullable=False),
        sa.Column("format", sa.String(length=16), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id", "node_number"],
            ["metrics_file.run_id", "metrics_file.node_number"],
            name=op.f("fk_run_metric_run_id_node_number"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("run_id", "position", name=op.f("pk_run_metric")),
    )
    with op.batch_alter_table("run_metric", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_run_metric_run_id_node_number"), ["run_id", "node_number"], unique=False)

    with op.batch_alter_table("run", schema=None) as batch_op:
        batch_op.add_column(sa.Column("experiment_id", sa.BigInteger(), nullable=True))
        batch_op.create_index(
            batch_op.f("ix_run_experiment_id_phase_id"), ["experiment_id", "phase", "id"], unique=False
        )
        batch_op.create_index(
            "ix_run_listed",
            ["project_id", "id", "phase", "creator_id", "experiment_id", "created_at", "name"],
            unique=False,
        )
