"""Add what the clients need"""

import sqlalchemy as sa
from alembic import op

from myapp import database

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "kfp_experiment",
        sa.Column("experiment_id", database.BigId(), autoincrement=False, nullable=False),
        sa.Column("name", database.ExactString(length=255), nullable=False),
        sa.Column("saved_as", database.ExactString(length=64), nullable=False),
        sa.ForeignKeyConstraint(
            ["experiment_id"], ["experiment.id"], name=op.f("fk_kfp_experiment_experiment_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("experiment_id", name=op.f("pk_kfp_experiment")),
    )
    op.create_table(
        "kfp_metric",
        sa.Column("run_id", database.BigId(), autoincrement=False, nullable=False),
        sa.Column("node_id", database.ExactString(length=264), nullable=False),
        sa.Column("name", database.ExactString(length=128), nullable=False),
        sa.Column("value", sa.Double(), nullable=False),
        sa.Column("format", sa.String(length=16), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name=op.f("fk_kfp_metric_run_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_id", "node_id", "name", name=op.f("pk_kfp_metric")),
    )
    op.create_table(
        "kfp_pipeline",
        sa.Column("pipeline_id", database.BigId(), autoincrement=False, nullable=False),
        sa.Column("display_name", database.ExactString(length=255), nullable=True),
        sa.Column("tags", database.JsonText(), nullable=True),
        sa.Column("default_version_id", sa.BigInteger(), nullable=True),
        sa.Column("default_chosen_at", database.UtcDateTime(), nullable=True),
        sa.Column("name", database.ExactString(length=255), nullable=False),
        sa.Column("saved_as", database.ExactString(length=64), nullable=False),
        sa.ForeignKeyConstraint(
            ["pipeline_id"], ["pipeline.id"], name=op.f("fk_kfp_pipeline_pipeline_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("pipeline_id", name=op.f("pk_kfp_pipeline")),
    )
    op.create_table(
        "kfp_run",
        sa.Column("run_id", database.BigId(), autoincrement=False, nullable=False),
        sa.Column("pipeline_spec", database.JsonText(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name=op.f("fk_kfp_run_run_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_id", name=op.f("pk_kfp_run")),
    )
    op.create_table(
        "resource_action",
        sa.Column("run_id", database.BigId(), nullable=False),
        sa.Column("task_id", sa.String(length=64), nullable=False),
        sa.Column("name", database.ExactString(length=253), nullable=False),
        sa.Column("refusal", database.JsonText(), nullable=True),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name=op.f("fk_resource_action_run_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_id", "task_id", name=op.f("pk_resource_action")),
    )
    op.create_table(
        "run_deletion",
        sa.Column("run_id", database.BigId(), nullable=False),
        sa.Column("at", database.UtcDateTime(), nullable=False),
        sa.Column("spared_at", database.UtcDateTime(), nullable=True),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name=op.f("fk_run_deletion_run_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_id", name=op.f("pk_run_deletion")),
    )
    op.create_table(
        "kfp_job",
        sa.Column("schedule_id", database.BigId(), autoincrement=False, nullable=False),
        sa.Column("own_pipeline_id", sa.BigInteger(), nullable=True),
        sa.Column("name", database.ExactString(length=255), nullable=False),
        sa.Column("saved_as", database.ExactString(length=64), nullable=False),
        sa.ForeignKeyConstraint(
            ["schedule_id"], ["schedule.id"], name=op.f("fk_kfp_job_schedule_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("schedule_id", name=op.f("pk_kfp_job")),
    )
    op.create_table(
        "kfp_pipeline_version",
        sa.Column("version_id", database.BigId(), autoincrement=False, nullable=False),
        sa.Column("pipeline_id", sa.BigInteger(), nullable=False),
        sa.Column("name", database.ExactString(length=255), nullable=False),
        sa.Column("display_name", database.ExactString(length=255), nullable=True),
        sa.Column("description", database.LongText(), nullable=False),
        sa.Column("code_source_url", database.LongText(), nullable=True),
        sa.Column("tags", database.JsonText(), nullable=True),
        sa.ForeignKeyConstraint(
            ["version_id"], ["pipeline_version.id"], name=op.f("fk_kfp_pipeline_version_version_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("version_id", name=op.f("pk_kfp_pipeline_version")),
        sa.UniqueConstraint("pipeline_id", "name", name=op.f("uq_kfp_pipeline_version_pipeline_id_name")),
    )
    with op.batch_alter_table("pipeline", schema=None) as batch_op:
        batch_op.add_column(sa.Column("highest_deleted_number", sa.Integer(), nullable=True))

    with op.batch_alter_table("run", schema=None) as batch_op:
        batch_op.add_column(sa.Column("display_name", database.ExactString(length=255), nullable=True))
        batch_op.add_column(sa.Column("description", database.LongText(), nullable=True))
        batch_op.add_column(sa.Column("archived_at", database.UtcDateTime(), nullable=True))
        batch_op.drop_index(batch_op.f("ix_run_listed"))
        batch_op.create_index(
            "ix_run_listed",
            ["project_id", "id", "phase", "creator_id", "experiment_id", "created_at", "name", "display_name"],
            unique=False,
        )

    with op.batch_alter_table("run_node", schema=None) as batch_op:
        batch_op.add_column(sa.Column("supplied", database.JsonText(), nullable=True))

    with op.batch_alter_table("schedule", schema=None) as batch_op:
        batch_op.add_column(sa.Column("macros", sa.String(length=16), nullable=True))
