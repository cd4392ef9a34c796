"""Add studies and gangs"""

import sqlalchemy as sa
from alembic import op

from myapp import database

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "attended_task",
        sa.Column("run_id", database.BigId(), nullable=False),
        sa.Column("node_number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("study_id", sa.BigInteger(), nullable=True),
        sa.Column("log_offset", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name=op.f("fk_attended_task_run_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_id", "node_number", name=op.f("pk_attended_task")),
    )
    op.create_table(
        "gang_turn",
        sa.Column("stand_in_uid", sa.String(length=64), nullable=False),
        sa.Column("run_id", database.BigId(), nullable=False),
        sa.Column("shapes", database.JsonText(), nullable=False),
        sa.Column("asked_at", database.UtcDateTime(), nullable=False),
        sa.Column("let_in_at", database.UtcDateTime(), nullable=True),
        sa.Column("placed_at", database.UtcDateTime(), nullable=True),
        sa.Column("gave_way_at", database.UtcDateTime(), nullable=True),
        sa.Column("times_given_way", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name=op.f("fk_gang_turn_run_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("stand_in_uid", name=op.f("pk_gang_turn")),
    )
    with op.batch_alter_table("gang_turn", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_gang_turn_run_id"), ["run_id"], unique=False)

    op.create_table(
        "run_gang",
        sa.Column("uid", sa.String(length=64), nullable=False),
        sa.Column("run_id", database.BigId(), nullable=False),
        sa.Column("operator", sa.String(length=16), nullable=True),
        sa.Column("started_at", database.UtcDateTime(), nullable=True),
        sa.Column("verdict", database.JsonText(), nullable=True),
        sa.Column("decided_at", database.UtcDateTime(), nullable=True),
        sa.Column("removed_at", database.UtcDateTime(), nullable=True),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name=op.f("fk_run_gang_run_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("uid", name=op.f("pk_run_gang")),
    )
    with op.batch_alter_table("run_gang", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_run_gang_run_id"), ["run_id"], unique=False)

    op.create_table(
        "study",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("project_id", database.BigId(), nullable=False),
        sa.Column("name", database.ExactString(length=64), nullable=False),
        sa.Column("creator_id", sa.Integer(), nullable=True),
        sa.Column("runner_id", sa.Integer(), nullable=True),
        sa.Column("spec", database.JsonText(), nullable=False),
        sa.Column("pipeline_id", database.BigId(), nullable=True),
        sa.Column("outside", sa.Boolean(), nullable=False),
        sa.Column("run_id", database.BigId(), nullable=True),
        sa.Column("node_number", sa.Integer(), nullable=True),
        sa.Column("state", sa.String(length=16), nullable=False),
        sa.Column("reason", sa.String(length=32), nullable=True),
        sa.Column("cause", database.LongText(), nullable=True),
        sa.Column("next_step", database.LongText(), nullable=True),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("needs_tuner", sa.Boolean(), nullable=False),
        sa.Column("best", database.JsonText(), nullable=False),
        sa.Column("judged_from", sa.Integer(), nullable=False),
        sa.Column("importance", database.JsonText(), nullable=True),
        sa.Column("created_at", database.UtcDateTime(), nullable=False),
        sa.Column("resumed_at", database.UtcDateTime(), nullable=True),
        sa.Column("spent_seconds", sa.Double(), nullable=False),
        sa.Column("finished_at", database.UtcDateTime(), nullable=True),
        sa.ForeignKeyConstraint(["creator_id"], ["ab_user.id"], name=op.f("fk_study_creator_id"), ondelete="SET NULL"),
        sa.ForeignKeyConstraint(
            ["pipeline_id"], ["pipeline.id"], name=op.f("fk_study_pipeline_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(["project_id"], ["project.id"], name=op.f("fk_study_project_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name=op.f("fk_study_run_id"), ondelete="SET NULL"),
        sa.ForeignKeyConstraint(["runner_id"], ["ab_user.id"], name=op.f("fk_study_runner_id"), ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_study")),
        sa.UniqueConstraint("run_id", "node_number", name=op.f("uq_study_run_id_node_number")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("study", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_study_creator_id"), ["creator_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_study_needs_tuner"), ["needs_tuner"], unique=False)
        batch_op.create_index(batch_op.f("ix_study_pipeline_id"), ["pipeline_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_study_project_id_id"), ["project_id", "id"], unique=False)
        batch_op.create_index(batch_op.f("ix_study_runner_id"), ["runner_id"], unique=False)

    op.create_table(
        "member_usage",
        sa.Column("gang_id", database.BigId(), nullable=False),
        sa.Column("rank", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(length=63), nullable=False),
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("started_at", database.UtcDateTime(), nullable=False),
        sa.Column("finished_at", database.UtcDateTime(), nullable=True),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("phase", sa.String(length=16), nullable=False),
        sa.Column("out_of_memory", sa.Boolean(), nullable=False),
        sa.Column("containers", sa.Integer(), nullable=False),
        sa.Column("cpu_request", sa.BigInteger(), nullable=True),
        sa.Column("cpu_limit", sa.BigInteger(), nullable=True),
        sa.Column("memory_request", sa.BigInteger(), nullable=True),
        sa.Column("memory_limit", sa.BigInteger(), nullable=True),
        sa.Column("gpus", sa.Integer(), nullable=False),
        sa.Column("sample_count", sa.BigInteger(), nullable=False),
        sa.Column("cpu_mean", sa.Double(), nullable=True),
        sa.Column("cpu_high", sa.Double(), nullable=True),
        sa.Column("memory_mean", sa.BigInteger(), nullable=True),
        sa.Column("memory_peak", sa.BigInteger(), nullable=True),
        sa.Column("gpu_mean", sa.Double(), nullable=True),
        sa.Column("gpu_memory_peak", sa.BigInteger(), nullable=True),
        sa.Column("gap", sa.String(length=32), nullable=True),
        sa.Column("sampled_at", database.UtcDateTime(), nullable=True),
        sa.Column("memory_pressure", sa.Double(), nullable=True),
        sa.Column("gpu_idle_since", database.UtcDateTime(), nullable=True),
        sa.Column("tally", database.JsonText(), nullable=True),
        sa.ForeignKeyConstraint(
            ["gang_id"], ["task_usage.id"], name=op.f("fk_member_usage_gang_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_member_usage")),
        sa.UniqueConstraint("gang_id", "rank", name=op.f("uq_member_usage_gang_id_rank")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "trial",
        sa.Column("study_id", database.BigId(), nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("outside_key", database.ExactString(length=128), nullable=True),
        sa.Column("run_id", database.BigId(), nullable=True),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("parameters", database.JsonText(), nullable=False),
        sa.Column("state", sa.String(length=16), nullable=False),
        sa.Column("reason", sa.String(length=64), nullable=True),
        sa.Column("cause", database.LongText(), nullable=True),
        sa.Column("metrics", database.JsonText(), nullable=False),
        sa.Column("last_step", sa.BigInteger(), nullable=True),
        sa.Column("curves", database.JsonText(), nullable=False),
        sa.Column("notes", database.JsonText(), nullable=False),
        sa.Column("started_at", database.UtcDateTime(), nullable=False),
        sa.Column("finished_at", database.UtcDateTime(), nullable=True),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name=op.f("fk_trial_run_id"), ondelete="SET NULL"),
        sa.ForeignKeyConstraint(["study_id"], ["study.id"], name=op.f("fk_trial_study_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("study_id", "number", name=op.f("pk_trial")),
        sa.UniqueConstraint("run_id", name=op.f("uq_trial_run_id")),
        sa.UniqueConstraint("study_id", "outside_key", name=op.f("uq_trial_study_id_outside_key")),
    )
    with op.batch_alter_table("trial", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_trial_study_id_revision"), ["study_id", "revision"], unique=False)
        batch_op.create_index(batch_op.f("ix_trial_study_id_state"), ["study_id", "state"], unique=False)

    op.create_table(
        "member_sample",
        sa.Column("usage_id", database.BigId(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("cpu", sa.Double(), nullable=True),
        sa.Column("cpu_peak", sa.Double(), nullable=True),
        sa.Column("memory", sa.BigInteger(), nullable=False),
        sa.Column("memory_peak", sa.BigInteger(), nullable=False),
        sa.Column("gpu", sa.Double(), nullable=True),
        sa.Column("gpu_memory", sa.BigInteger(), nullable=True),
        sa.Column("at", database.UtcDateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["usage_id"], ["member_usage.id"], name=op.f("fk_member_sample_usage_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("usage_id", "at", name=op.f("pk_member_sample")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("pod_log", schema=None) as batch_op:
        batch_op.add_column(sa.Column("events", database.JsonText(), nullable=True))

    with op.batch_alter_table("run_pod", schema=None) as batch_op:
        batch_op.add_column(sa.Column("gang_of", sa.String(length=64), nullable=True))
        batch_op.add_column(sa.Column("member_rank", sa.BigInteger(), nullable=True))
        batch_op.create_index(batch_op.f("ix_run_pod_gang_of"), ["gang_of"], unique=False)
