"""Add workloads and images"""

import sqlalchemy as sa
from alembic import op

from myapp import database

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "registry",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("name", database.ExactString(length=64), nullable=False),
        sa.Column("host", sa.String(length=255), nullable=False),
        sa.Column("prefix", sa.String(length=128), nullable=False),
        sa.Column("plain_http", sa.Boolean(), nullable=False),
        sa.Column("ca_certificate", database.LongText(), nullable=True),
        sa.Column("push_username", database.LongText(), nullable=True),
        sa.Column("encrypted_push_password", database.LongText(), nullable=True),
        sa.Column("pull_username", database.LongText(), nullable=True),
        sa.Column("encrypted_pull_password", database.LongText(), nullable=True),
        sa.Column("all_projects", sa.Boolean(), nullable=False),
        sa.Column("findings", database.JsonText(), nullable=True),
        sa.Column("checked_at", database.UtcDateTime(), nullable=True),
        sa.Column("created_at", database.UtcDateTime(), nullable=False),
        sa.Column("updated_at", database.UtcDateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_registry")),
        sa.UniqueConstraint("host", name=op.f("uq_registry_host")),
        sa.UniqueConstraint("name", name=op.f("uq_registry_name")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "registry_grant",
        sa.Column("registry_id", database.BigId(), nullable=False),
        sa.Column("project_id", database.BigId(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"], ["project.id"], name=op.f("fk_registry_grant_project_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["registry_id"], ["registry.id"], name=op.f("fk_registry_grant_registry_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("registry_id", "project_id", name=op.f("pk_registry_grant")),
    )
    with op.batch_alter_table("registry_grant", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_registry_grant_project_id"), ["project_id"], unique=False)

    op.create_table(
        "host_ticket",
        sa.Column("digest", sa.String(length=64), nullable=False),
        sa.Column("session_key", sa.String(length=32), nullable=False),
        sa.Column("created_at", database.UtcDateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["session_key"], ["browser_session.id"], name=op.f("fk_host_ticket_session_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_host_ticket")),
    )
    with op.batch_alter_table("host_ticket", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_host_ticket_session_key"), ["session_key"], unique=False)

    op.create_table(
        "reservation",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("holder", sa.String(length=64), nullable=False),
        sa.Column("project_id", database.BigId(), nullable=False),
        sa.Column("cluster_id", database.BigId(), nullable=False),
        sa.Column("queued_at", database.UtcDateTime(), nullable=False),
        sa.Column("admitted_at", database.UtcDateTime(), nullable=True),
        sa.Column("amounts", database.JsonText(), nullable=True),
        sa.Column("gpus", database.JsonText(), nullable=False),
        sa.Column("group_id", database.BigId(), nullable=True),
        sa.Column("demand", database.LongText(), nullable=True),
        sa.Column("terms", database.JsonText(), nullable=True),
        sa.Column("host", sa.String(length=253), nullable=True),
        sa.Column("is_refused", sa.Boolean(), nullable=False),
        sa.Column("reason", sa.String(length=64), nullable=True),
        sa.Column("cause", database.LongText(), nullable=True),
        sa.Column("next_step", database.LongText(), nullable=True),
        sa.ForeignKeyConstraint(
            ["cluster_id"], ["cluster.id"], name=op.f("fk_reservation_cluster_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["group_id"], ["resource_group.id"], name=op.f("fk_reservation_group_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["project_id"], ["project.id"], name=op.f("fk_reservation_project_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_reservation")),
        sa.UniqueConstraint("holder", name=op.f("uq_reservation_holder")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("reservation", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_reservation_cluster_id"), ["cluster_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_reservation_group_id"), ["group_id"], unique=False)

    op.create_table(
        "workload",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("uid", sa.String(length=20), nullable=False),
        sa.Column("kind", sa.String(length=32), nullable=False),
        sa.Column("name", database.ExactString(length=64), nullable=True),
        sa.Column("project_id", database.BigId(), nullable=False),
        sa.Column("owner_id", sa.Integer(), nullable=True),
        sa.Column("created_at", database.UtcDateTime(), nullable=False),
        sa.Column("cluster_id", database.BigId(), nullable=False),
        sa.Column("group_id", database.BigId(), nullable=True),
        sa.Column("image", database.LongText(), nullable=True),
        sa.Column("resources", database.JsonText(), nullable=False),
        sa.Column("options", database.JsonText(), nullable=False),
        sa.Column("idle_seconds", sa.BigInteger(), nullable=True),
        sa.Column("wanted_start", sa.Integer(), nullable=True),
        sa.Column("stop_cause", database.LongText(), nullable=True),
        sa.Column("start", sa.Integer(), nullable=False),
        sa.Column("phase", sa.String(length=16), nullable=False),
        sa.Column("reason", sa.String(length=64), nullable=True),
        sa.Column("cause", database.LongText(), nullable=True),
        sa.Column("next_step", database.LongText(), nullable=True),
        sa.Column("spec", database.JsonText(), nullable=True),
        sa.Column("encrypted_secrets", database.LongText(), nullable=True),
        sa.Column("address", database.LongText(), nullable=True),
        sa.Column("state", database.JsonText(), nullable=False),
        sa.Column("log_tail", database.LongText(), nullable=True),
        sa.Column("started_at", database.UtcDateTime(), nullable=True),
        sa.Column("ready_at", database.UtcDateTime(), nullable=True),
        sa.Column("stopped_at", database.UtcDateTime(), nullable=True),
        sa.Column("active_at", database.UtcDateTime(), nullable=True),
        sa.Column("kept_until", database.UtcDateTime(), nullable=True),
        sa.Column("warned_at", database.UtcDateTime(), nullable=True),
        sa.ForeignKeyConstraint(["cluster_id"], ["cluster.id"], name=op.f("fk_workload_cluster_id")),
        sa.ForeignKeyConstraint(
            ["group_id"], ["resource_group.id"], name=op.f("fk_workload_group_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(["owner_id"], ["ab_user.id"], name=op.f("fk_workload_owner_id"), ondelete="SET NULL"),
        sa.ForeignKeyConstraint(["project_id"], ["project.id"], name=op.f("fk_workload_project_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_workload")),
        sa.UniqueConstraint("project_id", "owner_id", "name", name=op.f("uq_workload_project_id_owner_id_name")),
        sa.UniqueConstraint("uid", name=op.f("uq_workload_uid")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("workload", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_workload_cluster_id"), ["cluster_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_workload_group_id"), ["group_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_workload_owner_id"), ["owner_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_workload_phase"), ["phase"], unique=False)
        batch_op.create_index(batch_op.f("ix_workload_project_id_id"), ["project_id", "id"], unique=False)

    op.create_table(
        "image_build",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("project_id", database.BigId(), nullable=False),
        sa.Column("author_id", sa.Integer(), nullable=True),
        sa.Column("created_by", database.ExactString(length=128), nullable=False),
        sa.Column("method", sa.String(length=16), nullable=False),
        sa.Column("recipe", database.JsonText(), nullable=False),
        sa.Column("state", database.JsonText(), nullable=False),
        sa.Column("fingerprint", sa.String(length=64), nullable=True),
        sa.Column("workload_id", database.BigId(), nullable=True),
        sa.Column("description", database.LongText(), nullable=False),
        sa.Column("reference", database.ExactString(length=512), nullable=False),
        sa.Column("reserved", database.ExactString(length=512), nullable=True),
        sa.Column("parent", database.LongText(), nullable=False),
        sa.Column("digest", sa.String(length=71), nullable=True),
        sa.Column("size", sa.BigInteger(), nullable=True),
        sa.Column("layer_size", sa.BigInteger(), nullable=True),
        sa.Column("platform", sa.String(length=64), nullable=True),
        sa.Column("phase", sa.String(length=16), nullable=False),
        sa.Column("step", database.LongText(), nullable=True),
        sa.Column("done_bytes", sa.BigInteger(), nullable=True),
        sa.Column("total_bytes", sa.BigInteger(), nullable=True),
        sa.Column("cause", database.LongText(), nullable=True),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.Column("due_at", database.UtcDateTime(), nullable=True),
        sa.Column("created_at", database.UtcDateTime(), nullable=False),
        sa.Column("started_at", database.UtcDateTime(), nullable=True),
        sa.Column("finished_at", database.UtcDateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["author_id"], ["ab_user.id"], name=op.f("fk_image_build_author_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["project_id"], ["project.id"], name=op.f("fk_image_build_project_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["workload_id"], ["workload.id"], name=op.f("fk_image_build_workload_id"), ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_image_build")),
        sa.UniqueConstraint("reserved", name=op.f("uq_image_build_reserved")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("image_build", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_image_build_author_id"), ["author_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_image_build_due_at"), ["due_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_image_build_fingerprint"), ["fingerprint"], unique=False)
        batch_op.create_index(batch_op.f("ix_image_build_project_id_digest"), ["project_id", "digest"], unique=False)
        batch_op.create_index(batch_op.f("ix_image_build_project_id_id"), ["project_id", "id"], unique=False)
        batch_op.create_index(batch_op.f("ix_image_build_workload_id"), ["workload_id"], unique=False)

    op.create_table(
        "image_snapshot",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("workload_id", database.BigId(), nullable=False),
        sa.Column("start", sa.Integer(), nullable=False),
        sa.Column("pending_for", database.BigId(), nullable=False),
        sa.Column("base", database.LongText(), nullable=False),
        sa.Column("files", database.LongBytes(), nullable=False),
        sa.Column("encrypted_secrets", database.LongText(), nullable=False),
        sa.ForeignKeyConstraint(
            ["workload_id"], ["workload.id"], name=op.f("fk_image_snapshot_workload_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_image_snapshot")),
        sa.UniqueConstraint(
            "workload_id", "start", "pending_for", name=op.f("uq_image_snapshot_workload_id_start_pending_for")
        ),
    )
    op.create_table(
        "workload_event",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("workload_id", database.BigId(), nullable=False),
        sa.Column("start", sa.Integer(), nullable=False),
        sa.Column("at", database.UtcDateTime(), nullable=False),
        sa.Column("type", sa.String(length=32), nullable=False),
        sa.Column("level", sa.String(length=16), nullable=False),
        sa.Column("message", database.LongText(), nullable=False),
        sa.Column("reason", sa.String(length=64), nullable=True),
        sa.Column("next_step", database.LongText(), nullable=True),
        sa.ForeignKeyConstraint(
            ["workload_id"], ["workload.id"], name=op.f("fk_workload_event_workload_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_workload_event")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("workload_event", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_workload_event_workload_id_id"), ["workload_id", "id"], unique=False)

    op.create_table(
        "image",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("project_id", database.BigId(), nullable=False),
        sa.Column("reference", database.ExactString(length=512), nullable=False),
        sa.Column("description", database.LongText(), nullable=False),
        sa.Column("build_id", database.BigId(), nullable=True),
        sa.Column("created_by", database.ExactString(length=128), nullable=False),
        sa.Column("created_at", database.UtcDateTime(), nullable=False),
        sa.ForeignKeyConstraint(["build_id"], ["image_build.id"], name=op.f("fk_image_build_id"), ondelete="SET NULL"),
        sa.ForeignKeyConstraint(["project_id"], ["project.id"], name=op.f("fk_image_project_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_image")),
        sa.UniqueConstraint("project_id", "reference", name=op.f("uq_image_project_id_reference")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("image", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_image_build_id"), ["build_id"], unique=False)

    op.create_table(
        "image_build_log",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("build_id", database.BigId(), nullable=False),
        sa.Column("text", database.LongText(), nullable=False),
        sa.ForeignKeyConstraint(
            ["build_id"], ["image_build.id"], name=op.f("fk_image_build_log_build_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_image_build_log")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("image_build_log", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_image_build_log_build_id_id"), ["build_id", "id"], unique=False)
