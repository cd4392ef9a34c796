"""The studio: templates, pipelines, experiments, metrics, secrets, sessions and the audit log."""

import json

import sqlalchemy as sa
from alembic import op

from myapp import database

revision = "0002"
down_revision = "0001"

_METRICS = "mlpipeline-metrics"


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
        batch_op.create_index(batch_op.f("ix_audit_entry_action_id"), ["action", "id"], unique=False)
        batch_op.create_index(batch_op.f("ix_audit_entry_project_id_id"), ["project_id", "id"], unique=False)
        batch_op.create_index(batch_op.f("ix_audit_entry_user_id_id"), ["user_id", "id"], unique=False)

    op.create_table(
        "sign_in_attempt",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("name_digest", sa.String(length=64), nullable=False),
        sa.Column("network", sa.String(length=64), nullable=False),
        sa.Column("at", database.UtcDateTime(), nullable=False),
        sa.Column("succeeded", sa.Boolean(), nullable=False),
        sa.Column("reported", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_sign_in_attempt")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("sign_in_attempt", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_sign_in_attempt_at"), ["at"], unique=False)
        batch_op.create_index(batch_op.f("ix_sign_in_attempt_name_digest_at"), ["name_digest", "at"], unique=False)
        batch_op.create_index(batch_op.f("ix_sign_in_attempt_network_at"), ["network", "at"], unique=False)

    op.create_table(
        "browser_session",
        sa.Column("id", sa.String(length=32), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("created_at", database.UtcDateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id"], ["ab_user.id"], name=op.f("fk_browser_session_user_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_browser_session")),
    )
    with op.batch_alter_table("browser_session", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_browser_session_created_at"), ["created_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_browser_session_user_id"), ["user_id"], unique=False)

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
        "job_template",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("project_id", database.BigId(), nullable=True),
        sa.Column("owner_key", sa.BigInteger(), nullable=False),
        sa.Column("name", database.ExactString(length=64), nullable=False),
        sa.Column("latest_version", sa.Integer(), nullable=False),
        sa.Column("archived", sa.Boolean(), nullable=False),
        sa.Column("created_at", database.UtcDateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"], ["project.id"], name=op.f("fk_job_template_project_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_job_template")),
        sa.UniqueConstraint("owner_key", "name", name=op.f("uq_job_template_owner_key_name")),
    )
    with op.batch_alter_table("job_template", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_job_template_project_id"), ["project_id"], unique=False)

    op.create_table(
        "oauth_identity",
        sa.Column("digest", sa.String(length=64), nullable=False),
        sa.Column("provider", database.ExactString(length=255), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id"], ["ab_user.id"], name=op.f("fk_oauth_identity_user_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_oauth_identity")),
    )
    with op.batch_alter_table("oauth_identity", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_oauth_identity_user_id"), ["user_id"], unique=False)

    op.create_table(
        "pipeline",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("project_id", database.BigId(), nullable=False),
        sa.Column("name", database.ExactString(length=64), nullable=False),
        sa.Column("description", database.LongText(), nullable=False),
        sa.Column("created_at", database.UtcDateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"], ["project.id"], name=op.f("fk_pipeline_project_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_pipeline")),
        sa.UniqueConstraint("project_id", "name", name=op.f("uq_pipeline_project_id_name")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "project_secret",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("project_id", database.BigId(), nullable=False),
        sa.Column("name", database.ExactString(length=128), nullable=False),
        sa.Column("encrypted_value", database.LongText(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("masked", sa.Boolean(), nullable=False),
        sa.Column("created_at", database.UtcDateTime(), nullable=False),
        sa.Column("updated_at", database.UtcDateTime(), nullable=False),
        sa.Column("updated_by", database.ExactString(length=128), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"], ["project.id"], name=op.f("fk_project_secret_project_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_project_secret")),
        sa.UniqueConstraint("project_id", "name", name=op.f("uq_project_secret_project_id_name")),
    )
    op.create_table(
        "job_template_version",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("template_id", database.BigId(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("document", database.JsonText(), nullable=False),
        sa.Column("component", database.LongText(), nullable=True),
        sa.Column("component_digest", sa.String(length=64), nullable=True),
        sa.Column("author_id", sa.Integer(), nullable=True),
        sa.Column("created_at", database.UtcDateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["author_id"], ["ab_user.id"], name=op.f("fk_job_template_version_author_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["template_id"], ["job_template.id"], name=op.f("fk_job_template_version_template_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_job_template_version")),
        sa.UniqueConstraint("template_id", "number", name=op.f("uq_job_template_version_template_id_number")),
    )
    with op.batch_alter_table("job_template_version", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_job_template_version_author_id"), ["author_id"], unique=False)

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
        "pipeline_version",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("pipeline_id", database.BigId(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("source", sa.String(length=16), nullable=False),
        sa.Column("author_id", sa.Integer(), nullable=True),
        sa.Column("note", database.LongText(), nullable=False),
        sa.Column("restored_from", sa.Integer(), nullable=True),
        sa.Column("task_count", sa.Integer(), nullable=False),
        sa.Column("runnable", sa.Boolean(), nullable=False),
        sa.Column("content", database.JsonText(), nullable=False),
        sa.Column("created_at", database.UtcDateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["author_id"], ["ab_user.id"], name=op.f("fk_pipeline_version_author_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["pipeline_id"], ["pipeline.id"], name=op.f("fk_pipeline_version_pipeline_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_pipeline_version")),
        sa.UniqueConstraint("pipeline_id", "number", name=op.f("uq_pipeline_version_pipeline_id_number")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("pipeline_version", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_pipeline_version_author_id"), ["author_id"], unique=False)

    op.create_table(
        "run_label",
        sa.Column("run_id", database.BigId(), nullable=False),
        sa.Column("name", database.ExactString(length=317), nullable=False),
        sa.Column("value", database.ExactString(length=253), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name=op.f("fk_run_label_run_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_id", "name", name=op.f("pk_run_label")),
        sqlite_with_rowid=False,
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

    _index_earlier_runs()


def _index_earlier_runs() -> None:
    """Their labels become searchable, and their metrics are noted for `watch` to read."""
    connection = op.get_bind()
    runs = sa.table("run", sa.column("id"), sa.column("labels", database.JsonText()))
    labels = sa.table("run_label", *map(sa.column, ("run_id", "name", "value")))
    last = 0
    while batch := connection.execute(sa.select(runs).where(runs.c.id > last).order_by(runs.c.id).limit(2000)).all():
        last = batch[-1].id
        rows = [
            {"run_id": run.id, "name": name, "value": value}
            for run in batch
            for name, value in run.labels.items()
            if isinstance(value, str) and len(name) <= 317 and len(value) <= 253 and "\0" not in name + value
        ]
        if rows:
            connection.execute(sa.insert(labels), rows)

    nodes = sa.table("run_node", *map(sa.column, ("run_id", "number", "type", "replaced", "finished_at", "details")))
    files = sa.table("metrics_file", sa.column("run_id"), sa.column("node_number"), sa.column("is_read", sa.Boolean))
    ended = sa.select(nodes).where(nodes.c.replaced == sa.false(), nodes.c.finished_at.is_not(None))
    rows = [
        {"run_id": node.run_id, "node_number": node.number, "is_read": False}
        for node in connection.execute(ended.where(nodes.c.details.like(f'%"name":"{_METRICS}"%')))
        if _reports_metrics(node.type, node.details)
    ]
    if rows:
        connection.execute(sa.insert(files), rows)


def _reports_metrics(node_type: str, stored_details: str) -> bool:
    details = json.loads(stored_details)
    outputs = details.get("outputs", {}).get("artifacts", [])
    speaks = node_type in ("Pod", "Retry") or details.get("memoization", {}).get("hit", False)
    return speaks and not details.get("retried") and any(each["name"] == _METRICS for each in outputs)
