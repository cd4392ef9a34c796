"""Add models and services"""

import sqlalchemy as sa
from alembic import op

from myapp import database

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "gateway_report",
        sa.Column("gateway", sa.String(length=64), nullable=False),
        sa.Column("at", database.UtcDateTime(), nullable=False),
        sa.Column("drained", database.JsonText(), nullable=False),
        sa.Column("demands", database.JsonText(), nullable=False),
        sa.PrimaryKeyConstraint("gateway", name=op.f("pk_gateway_report")),
    )
    op.create_table(
        "loose_model_folder",
        sa.Column("uid", sa.String(length=20), nullable=False),
        sa.Column("project_id", database.BigId(), nullable=False),
        sa.Column("kept_until", database.UtcDateTime(), nullable=True),
        sa.ForeignKeyConstraint(["project_id"], ["project.id"], name=op.f("fk_loose_model_folder_project_id")),
        sa.PrimaryKeyConstraint("uid", name=op.f("pk_loose_model_folder")),
    )
    with op.batch_alter_table("loose_model_folder", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_loose_model_folder_project_id"), ["project_id"], unique=False)

    op.create_table(
        "registered_model",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("project_id", database.BigId(), nullable=False),
        sa.Column("name", database.ExactString(length=64), nullable=False),
        sa.Column("description", database.LongText(), nullable=False),
        sa.Column("last_number", sa.Integer(), nullable=False),
        sa.Column("created_at", database.UtcDateTime(), nullable=False),
        sa.Column("updated_at", database.UtcDateTime(), nullable=False),
        sa.ForeignKeyConstraint(["project_id"], ["project.id"], name=op.f("fk_registered_model_project_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_registered_model")),
        sa.UniqueConstraint("project_id", "name", name=op.f("uq_registered_model_project_id_name")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "service",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("uid", sa.String(length=20), nullable=False),
        sa.Column("project_id", database.BigId(), nullable=False),
        sa.Column("name", database.ExactString(length=64), nullable=True),
        sa.Column("description", database.LongText(), nullable=False),
        sa.Column("creator_id", sa.Integer(), nullable=True),
        sa.Column("created_at", database.UtcDateTime(), nullable=False),
        sa.Column("scaling", database.JsonText(), nullable=False),
        sa.Column("limits", database.JsonText(), nullable=False),
        sa.Column("needs_key", sa.Boolean(), nullable=False),
        sa.Column("is_stopped", sa.Boolean(), nullable=False),
        sa.Column("last_number", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["creator_id"], ["ab_user.id"], name=op.f("fk_service_creator_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(["project_id"], ["project.id"], name=op.f("fk_service_project_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_service")),
        sa.UniqueConstraint("project_id", "name", name=op.f("uq_service_project_id_name")),
        sa.UniqueConstraint("uid", name=op.f("uq_service_uid")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("service", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_service_creator_id"), ["creator_id"], unique=False)

    op.create_table(
        "model_version",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("uid", sa.String(length=20), nullable=False),
        sa.Column("model_id", database.BigId(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("description", database.LongText(), nullable=False),
        sa.Column("creator_id", sa.Integer(), nullable=True),
        sa.Column("created_at", database.UtcDateTime(), nullable=False),
        sa.Column("framework", sa.String(length=32), nullable=False),
        sa.Column("entry", database.LongText(), nullable=False),
        sa.Column("signature", database.JsonText(), nullable=True),
        sa.Column("adapter", database.JsonText(), nullable=True),
        sa.Column("remarks", database.JsonText(), nullable=False),
        sa.Column("metrics", database.JsonText(), nullable=False),
        sa.Column("files", database.JsonText(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("checksum", sa.String(length=64), nullable=False),
        sa.Column("run_id", database.BigId(), nullable=True),
        sa.Column("lineage", database.JsonText(), nullable=True),
        sa.Column("once_key", sa.String(length=64), nullable=True),
        sa.ForeignKeyConstraint(
            ["creator_id"], ["ab_user.id"], name=op.f("fk_model_version_creator_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(["model_id"], ["registered_model.id"], name=op.f("fk_model_version_model_id")),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name=op.f("fk_model_version_run_id"), ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_model_version")),
        sa.UniqueConstraint("model_id", "number", name=op.f("uq_model_version_model_id_number")),
        sa.UniqueConstraint("once_key", name=op.f("uq_model_version_once_key")),
        sa.UniqueConstraint("uid", name=op.f("uq_model_version_uid")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("model_version", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_model_version_creator_id"), ["creator_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_model_version_run_id"), ["run_id"], unique=False)

    op.create_table(
        "service_event",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("service_id", database.BigId(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=True),
        sa.Column("at", database.UtcDateTime(), nullable=False),
        sa.Column("type", sa.String(length=32), nullable=False),
        sa.Column("level", sa.String(length=16), nullable=False),
        sa.Column("message", database.LongText(), nullable=False),
        sa.Column("reason", sa.String(length=64), nullable=True),
        sa.Column("next_step", database.LongText(), nullable=True),
        sa.ForeignKeyConstraint(
            ["service_id"], ["service.id"], name=op.f("fk_service_event_service_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_service_event")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("service_event", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_service_event_service_id_id"), ["service_id", "id"], unique=False)

    op.create_table(
        "service_key",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("service_id", database.BigId(), nullable=False),
        sa.Column("name", database.ExactString(length=64), nullable=False),
        sa.Column("digest", sa.String(length=64), nullable=False),
        sa.Column("hint", sa.String(length=16), nullable=False),
        sa.Column("requests_per_second", sa.Double(), nullable=True),
        sa.Column("creator_id", sa.Integer(), nullable=True),
        sa.Column("created_at", database.UtcDateTime(), nullable=False),
        sa.Column("expires_at", database.UtcDateTime(), nullable=True),
        sa.Column("used_at", database.UtcDateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["creator_id"], ["ab_user.id"], name=op.f("fk_service_key_creator_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["service_id"], ["service.id"], name=op.f("fk_service_key_service_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_service_key")),
        sa.UniqueConstraint("digest", name=op.f("uq_service_key_digest")),
        sa.UniqueConstraint("service_id", "name", name=op.f("uq_service_key_service_id_name")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("service_key", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_service_key_creator_id"), ["creator_id"], unique=False)

    op.create_table(
        "model_alias",
        sa.Column("model_id", database.BigId(), nullable=False),
        sa.Column("name", database.ExactString(length=64), nullable=False),
        sa.Column("version_id", database.BigId(), nullable=False),
        sa.Column("set_at", database.UtcDateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["model_id"], ["registered_model.id"], name=op.f("fk_model_alias_model_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["version_id"], ["model_version.id"], name=op.f("fk_model_alias_version_id")),
        sa.PrimaryKeyConstraint("model_id", "name", name=op.f("pk_model_alias")),
    )
    with op.batch_alter_table("model_alias", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_model_alias_version_id"), ["version_id"], unique=False)

    op.create_table(
        "service_revision",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("uid", sa.String(length=20), nullable=False),
        sa.Column("service_id", database.BigId(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("spec", database.JsonText(), nullable=False),
        sa.Column("version_id", database.BigId(), nullable=True),
        sa.Column("cluster_id", database.BigId(), nullable=True),
        sa.Column("group_id", database.BigId(), nullable=True),
        sa.Column("encrypted_token", database.LongText(), nullable=False),
        sa.Column("restores", sa.Integer(), nullable=True),
        sa.Column("creator_id", sa.Integer(), nullable=True),
        sa.Column("run_id", database.BigId(), nullable=True),
        sa.Column("once_key", sa.String(length=64), nullable=True),
        sa.Column("created_at", database.UtcDateTime(), nullable=False),
        sa.Column("rollout", database.JsonText(), nullable=False),
        sa.Column("role", sa.String(length=16), nullable=False),
        sa.Column("phase", sa.String(length=16), nullable=False),
        sa.Column("reason", sa.String(length=64), nullable=True),
        sa.Column("cause", database.LongText(), nullable=True),
        sa.Column("next_step", database.LongText(), nullable=True),
        sa.Column("served", database.JsonText(), nullable=True),
        sa.Column("ready_at", database.UtcDateTime(), nullable=True),
        sa.Column("ended_at", database.UtcDateTime(), nullable=True),
        sa.Column("wanted_replicas", sa.Integer(), nullable=False),
        sa.Column("is_delegated", sa.Boolean(), nullable=False),
        sa.Column("demanded_at", database.UtcDateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["cluster_id"], ["cluster.id"], name=op.f("fk_service_revision_cluster_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["creator_id"], ["ab_user.id"], name=op.f("fk_service_revision_creator_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["group_id"], ["resource_group.id"], name=op.f("fk_service_revision_group_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name=op.f("fk_service_revision_run_id"), ondelete="SET NULL"),
        sa.ForeignKeyConstraint(
            ["service_id"], ["service.id"], name=op.f("fk_service_revision_service_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["version_id"], ["model_version.id"], name=op.f("fk_service_revision_version_id"), ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_service_revision")),
        sa.UniqueConstraint("once_key", name=op.f("uq_service_revision_once_key")),
        sa.UniqueConstraint("service_id", "number", name=op.f("uq_service_revision_service_id_number")),
        sa.UniqueConstraint("uid", name=op.f("uq_service_revision_uid")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("service_revision", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_service_revision_cluster_id"), ["cluster_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_service_revision_creator_id"), ["creator_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_service_revision_group_id"), ["group_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_service_revision_phase"), ["phase"], unique=False)
        batch_op.create_index(batch_op.f("ix_service_revision_run_id"), ["run_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_service_revision_version_id"), ["version_id"], unique=False)

    op.create_table(
        "service_replica",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("revision_id", database.BigId(), nullable=False),
        sa.Column("name", sa.String(length=253), nullable=False),
        sa.Column("life", sa.String(length=80), nullable=False),
        sa.Column("phase", sa.String(length=16), nullable=False),
        sa.Column("address", sa.String(length=300), nullable=True),
        sa.Column("host", sa.String(length=253), nullable=True),
        sa.Column("reason", sa.String(length=64), nullable=True),
        sa.Column("cause", database.LongText(), nullable=True),
        sa.Column("next_step", database.LongText(), nullable=True),
        sa.Column("is_own_fault", sa.Boolean(), nullable=False),
        sa.Column("log_tail", database.LongText(), nullable=True),
        sa.Column("created_at", database.UtcDateTime(), nullable=False),
        sa.Column("ready_at", database.UtcDateTime(), nullable=True),
        sa.Column("draining_at", database.UtcDateTime(), nullable=True),
        sa.Column("ended_at", database.UtcDateTime(), nullable=True),
        sa.Column("millicores", sa.BigInteger(), nullable=True),
        sa.Column("memory_bytes", sa.BigInteger(), nullable=True),
        sa.Column("gpu_percent", sa.Double(), nullable=True),
        sa.Column("measured_at", database.UtcDateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["revision_id"], ["service_revision.id"], name=op.f("fk_service_replica_revision_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_service_replica")),
        sa.UniqueConstraint("life", name=op.f("uq_service_replica_life")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("service_replica", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_service_replica_phase"), ["phase"], unique=False)
        batch_op.create_index(batch_op.f("ix_service_replica_revision_id_id"), ["revision_id", "id"], unique=False)

    op.create_table(
        "traffic_sample",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("revision_id", database.BigId(), nullable=False),
        sa.Column("at", database.UtcDateTime(), nullable=False),
        sa.Column("seconds", sa.Integer(), nullable=False),
        sa.Column("requests", sa.BigInteger(), nullable=False),
        sa.Column("errors", sa.BigInteger(), nullable=False),
        sa.Column("refused", sa.BigInteger(), nullable=False),
        sa.Column("shed", sa.BigInteger(), nullable=False),
        sa.Column("busy_seconds", sa.Double(), nullable=False),
        sa.Column("latencies", database.JsonText(), nullable=False),
        sa.ForeignKeyConstraint(
            ["revision_id"], ["service_revision.id"], name=op.f("fk_traffic_sample_revision_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_traffic_sample")),
    )
    with op.batch_alter_table("traffic_sample", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_traffic_sample_revision_id_at"), ["revision_id", "at"], unique=False)
        batch_op.create_index(batch_op.f("ix_traffic_sample_seconds_at"), ["seconds", "at"], unique=False)
