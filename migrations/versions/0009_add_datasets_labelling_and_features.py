"""Add datasets, labelling and features"""

import sqlalchemy as sa
from alembic import op

from myapp import database

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "discarded_shelf",
        sa.Column("uid", database.ExactString(length=32), nullable=False),
        sa.Column("project_id", sa.BigInteger(), nullable=False),
        sa.Column("discarded_at", database.UtcDateTime(), nullable=False),
        sa.PrimaryKeyConstraint("uid", name=op.f("pk_discarded_shelf")),
    )
    op.create_table(
        "online_value",
        sa.Column("shelf", database.ExactString(length=32), nullable=False),
        sa.Column("entity_key", database.ExactString(length=128), nullable=False),
        sa.Column("event_time", sa.BigInteger(), nullable=False),
        sa.Column("known_at", sa.BigInteger(), nullable=False),
        sa.Column("written_at", sa.BigInteger(), nullable=False),
        sa.Column("content", database.LongText(), nullable=False),
        sa.PrimaryKeyConstraint("shelf", "entity_key", name=op.f("pk_online_value")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "data_source",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("project_id", database.BigId(), nullable=False),
        sa.Column("name", database.ExactString(length=64), nullable=False),
        sa.Column("kind", sa.String(length=16), nullable=False),
        sa.Column("description", database.LongText(), nullable=False),
        sa.Column("address", database.JsonText(), nullable=False),
        sa.Column("encrypted_password", database.LongText(), nullable=True),
        sa.Column("updated_by", database.LongText(), nullable=False),
        sa.Column("created_at", database.UtcDateTime(), nullable=False),
        sa.Column("updated_at", database.UtcDateTime(), nullable=False),
        sa.ForeignKeyConstraint(["project_id"], ["project.id"], name=op.f("fk_data_source_project_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_data_source")),
        sa.UniqueConstraint("project_id", "name", name=op.f("uq_data_source_project_id_name")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "dataset",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("project_id", database.BigId(), nullable=False),
        sa.Column("name", database.ExactString(length=64), nullable=False),
        sa.Column("kind", sa.String(length=16), nullable=False),
        sa.Column("description", database.LongText(), nullable=False),
        sa.Column("last_number", sa.Integer(), nullable=False),
        sa.Column("created_at", database.UtcDateTime(), nullable=False),
        sa.Column("updated_at", database.UtcDateTime(), nullable=False),
        sa.Column("deleted_at", database.UtcDateTime(), nullable=True),
        sa.ForeignKeyConstraint(["project_id"], ["project.id"], name=op.f("fk_dataset_project_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_dataset")),
        sa.UniqueConstraint("project_id", "name", name=op.f("uq_dataset_project_id_name")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "dataset_blob",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("project_id", database.BigId(), nullable=False),
        sa.Column("sha256", sa.String(length=64), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("is_stored", sa.Boolean(), nullable=False),
        sa.Column("is_live", sa.Boolean(), nullable=True),
        sa.ForeignKeyConstraint(["project_id"], ["project.id"], name=op.f("fk_dataset_blob_project_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_dataset_blob")),
        sa.UniqueConstraint("project_id", "sha256", "is_live", name=op.f("uq_dataset_blob_project_id_sha256_is_live")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "dataset_reading",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("project_id", database.BigId(), nullable=False),
        sa.Column("dataset", database.ExactString(length=80), nullable=False),
        sa.Column("run_uid", sa.String(length=36), nullable=False),
        sa.Column("run_name", database.LongText(), nullable=False),
        sa.Column("at", database.UtcDateTime(), nullable=False),
        sa.ForeignKeyConstraint(["project_id"], ["project.id"], name=op.f("fk_dataset_reading_project_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_dataset_reading")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("dataset_reading", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_dataset_reading_project_id_dataset"), ["project_id", "dataset"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_dataset_reading_run_uid"), ["run_uid"], unique=False)

    op.create_table(
        "feature_entity",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("project_id", database.BigId(), nullable=False),
        sa.Column("name", database.ExactString(length=64), nullable=False),
        sa.Column("description", database.LongText(), nullable=False),
        sa.Column("keys", database.JsonText(), nullable=False),
        sa.Column("created_at", database.UtcDateTime(), nullable=False),
        sa.ForeignKeyConstraint(["project_id"], ["project.id"], name=op.f("fk_feature_entity_project_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_feature_entity")),
        sa.UniqueConstraint("project_id", "name", name=op.f("uq_feature_entity_project_id_name")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "data_source_table",
        sa.Column("source_id", database.BigId(), nullable=False),
        sa.Column("key", sa.String(length=64), nullable=False),
        sa.Column("owner", database.LongText(), nullable=False),
        sa.Column("description", database.LongText(), nullable=False),
        sa.Column("column_descriptions", database.JsonText(), nullable=False),
        sa.Column("file_tag", database.LongText(), nullable=True),
        sa.Column("file_columns", database.JsonText(), nullable=True),
        sa.ForeignKeyConstraint(
            ["source_id"], ["data_source.id"], name=op.f("fk_data_source_table_source_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("source_id", "key", name=op.f("pk_data_source_table")),
    )
    op.create_table(
        "dataset_blob_hold",
        sa.Column("holder", sa.String(length=20), nullable=False),
        sa.Column("blob_id", database.BigId(), nullable=False),
        sa.Column("kept_until", database.UtcDateTime(), nullable=False),
        sa.ForeignKeyConstraint(["blob_id"], ["dataset_blob.id"], name=op.f("fk_dataset_blob_hold_blob_id")),
        sa.PrimaryKeyConstraint("holder", "blob_id", name=op.f("pk_dataset_blob_hold")),
    )
    with op.batch_alter_table("dataset_blob_hold", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_dataset_blob_hold_blob_id"), ["blob_id"], unique=False)

    op.create_table(
        "dataset_version",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("dataset_id", database.BigId(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("description", database.LongText(), nullable=False),
        sa.Column("creator_id", sa.Integer(), nullable=True),
        sa.Column("created_at", database.UtcDateTime(), nullable=False),
        sa.Column("file_count", sa.Integer(), nullable=False),
        sa.Column("file_kinds", database.JsonText(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("new_size", sa.BigInteger(), nullable=False),
        sa.Column("checksum", sa.String(length=64), nullable=False),
        sa.Column("notes", database.JsonText(), nullable=False),
        sa.Column("table_blob_id", database.BigId(), nullable=True),
        sa.Column("csv_blob_id", database.BigId(), nullable=True),
        sa.Column("row_count", sa.BigInteger(), nullable=True),
        sa.Column("columns", database.JsonText(), nullable=True),
        sa.Column("first_rows", database.JsonText(), nullable=True),
        sa.Column("statistics", database.JsonText(), nullable=True),
        sa.Column("options", database.JsonText(), nullable=True),
        sa.Column("read_as", database.JsonText(), nullable=True),
        sa.Column("skipped_rows", sa.BigInteger(), nullable=False),
        sa.Column("origin", database.JsonText(), nullable=False),
        sa.Column("run_id", database.BigId(), nullable=True),
        sa.Column("once_key", sa.String(length=64), nullable=True),
        sa.ForeignKeyConstraint(
            ["creator_id"], ["ab_user.id"], name=op.f("fk_dataset_version_creator_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(["csv_blob_id"], ["dataset_blob.id"], name=op.f("fk_dataset_version_csv_blob_id")),
        sa.ForeignKeyConstraint(["dataset_id"], ["dataset.id"], name=op.f("fk_dataset_version_dataset_id")),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name=op.f("fk_dataset_version_run_id"), ondelete="SET NULL"),
        sa.ForeignKeyConstraint(["table_blob_id"], ["dataset_blob.id"], name=op.f("fk_dataset_version_table_blob_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_dataset_version")),
        sa.UniqueConstraint("dataset_id", "number", name=op.f("uq_dataset_version_dataset_id_number")),
        sa.UniqueConstraint("once_key", name=op.f("uq_dataset_version_once_key")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("dataset_version", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_dataset_version_creator_id"), ["creator_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_dataset_version_csv_blob_id"), ["csv_blob_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_dataset_version_run_id"), ["run_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_dataset_version_table_blob_id"), ["table_blob_id"], unique=False)

    op.create_table(
        "operation",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("uid", sa.String(length=20), nullable=False),
        sa.Column("project_id", database.BigId(), nullable=False),
        sa.Column("creator_id", sa.Integer(), nullable=True),
        sa.Column("kind", sa.String(length=64), nullable=False),
        sa.Column("title", database.LongText(), nullable=False),
        sa.Column("target", database.ExactString(length=200), nullable=True),
        sa.Column("arguments", database.JsonText(), nullable=False),
        sa.Column("is_quick", sa.Boolean(), nullable=False),
        sa.Column("is_private", sa.Boolean(), nullable=False),
        sa.Column("once_key", database.ExactString(length=64), nullable=True),
        sa.Column("run_id", database.BigId(), nullable=True),
        sa.Column("node_number", sa.Integer(), nullable=True),
        sa.Column("phase", sa.String(length=16), nullable=False),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.Column("deaths", sa.Integer(), nullable=False),
        sa.Column("leased_until", database.UtcDateTime(), nullable=True),
        sa.Column("progress", database.JsonText(), nullable=True),
        sa.Column("result", database.JsonText(), nullable=True),
        sa.Column("failure", database.JsonText(), nullable=True),
        sa.Column("created_at", database.UtcDateTime(), nullable=False),
        sa.Column("started_at", database.UtcDateTime(), nullable=True),
        sa.Column("finished_at", database.UtcDateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["creator_id"], ["ab_user.id"], name=op.f("fk_operation_creator_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(["project_id"], ["project.id"], name=op.f("fk_operation_project_id")),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name=op.f("fk_operation_run_id"), ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_operation")),
        sa.UniqueConstraint("once_key", name=op.f("uq_operation_once_key")),
        sa.UniqueConstraint("uid", name=op.f("uq_operation_uid")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("operation", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_operation_creator_id"), ["creator_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_operation_finished_at"), ["finished_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_operation_phase"), ["phase"], unique=False)
        batch_op.create_index(batch_op.f("ix_operation_project_id"), ["project_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_operation_run_id"), ["run_id"], unique=False)

    op.create_table(
        "dataset_file",
        sa.Column("version_id", database.BigId(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("path", database.ExactString(length=700), nullable=False),
        sa.Column("blob_id", database.BigId(), nullable=False),
        sa.Column("kind", sa.String(length=8), nullable=False),
        sa.Column("media_type", sa.String(length=100), nullable=False),
        sa.Column("width", sa.Integer(), nullable=True),
        sa.Column("height", sa.Integer(), nullable=True),
        sa.Column("thumbnail_id", database.BigId(), nullable=True),
        sa.ForeignKeyConstraint(["blob_id"], ["dataset_blob.id"], name=op.f("fk_dataset_file_blob_id")),
        sa.ForeignKeyConstraint(["thumbnail_id"], ["dataset_blob.id"], name=op.f("fk_dataset_file_thumbnail_id")),
        sa.ForeignKeyConstraint(["version_id"], ["dataset_version.id"], name=op.f("fk_dataset_file_version_id")),
        sa.PrimaryKeyConstraint("version_id", "position", name=op.f("pk_dataset_file")),
    )
    with op.batch_alter_table("dataset_file", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_dataset_file_blob_id"), ["blob_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_dataset_file_thumbnail_id"), ["thumbnail_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_dataset_file_version_id_path"), ["version_id", "path"], unique=False)

    op.create_table(
        "dataset_upload",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("uid", sa.String(length=20), nullable=False),
        sa.Column("project_id", database.BigId(), nullable=False),
        sa.Column("creator_id", sa.Integer(), nullable=True),
        sa.Column("name", database.LongText(), nullable=False),
        sa.Column("files", database.JsonText(), nullable=False),
        sa.Column("file_count", sa.Integer(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("part_size", sa.Integer(), nullable=False),
        sa.Column("fingerprint", sa.String(length=64), nullable=True),
        sa.Column("operation_id", database.BigId(), nullable=True),
        sa.Column("created_at", database.UtcDateTime(), nullable=False),
        sa.Column("kept_until", database.UtcDateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["creator_id"], ["ab_user.id"], name=op.f("fk_dataset_upload_creator_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["operation_id"], ["operation.id"], name=op.f("fk_dataset_upload_operation_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(["project_id"], ["project.id"], name=op.f("fk_dataset_upload_project_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_dataset_upload")),
        sa.UniqueConstraint("uid", name=op.f("uq_dataset_upload_uid")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("dataset_upload", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_dataset_upload_creator_id"), ["creator_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_dataset_upload_operation_id"), ["operation_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_dataset_upload_project_id"), ["project_id"], unique=False)

    op.create_table(
        "feature_view",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("project_id", database.BigId(), nullable=False),
        sa.Column("name", database.ExactString(length=64), nullable=False),
        sa.Column("description", database.LongText(), nullable=False),
        sa.Column("created_at", database.UtcDateTime(), nullable=False),
        sa.Column("updated_at", database.UtcDateTime(), nullable=False),
        sa.Column("ttl_seconds", sa.BigInteger(), nullable=True),
        sa.Column("schedule_id", database.BigId(), nullable=True),
        sa.Column("pipeline_id", database.BigId(), nullable=True),
        sa.Column("once_key", sa.String(length=64), nullable=True),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("online_uid", sa.String(length=20), nullable=False),
        sa.Column("entity_id", database.BigId(), nullable=False),
        sa.Column("key_columns", database.JsonText(), nullable=False),
        sa.Column("features", database.JsonText(), nullable=False),
        sa.Column("time_column", database.LongText(), nullable=False),
        sa.Column("known_column", database.LongText(), nullable=True),
        sa.Column("timezone", sa.String(length=64), nullable=False),
        sa.Column("dataset", database.ExactString(length=64), nullable=True),
        sa.Column("dataset_version", sa.Integer(), nullable=True),
        sa.Column("source_id", database.BigId(), nullable=True),
        sa.Column("source_table", database.LongText(), nullable=True),
        sa.Column("source_query", database.LongText(), nullable=True),
        sa.ForeignKeyConstraint(["entity_id"], ["feature_entity.id"], name=op.f("fk_feature_view_entity_id")),
        sa.ForeignKeyConstraint(
            ["pipeline_id"], ["pipeline.id"], name=op.f("fk_feature_view_pipeline_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(["project_id"], ["project.id"], name=op.f("fk_feature_view_project_id")),
        sa.ForeignKeyConstraint(
            ["schedule_id"], ["schedule.id"], name=op.f("fk_feature_view_schedule_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(["source_id"], ["data_source.id"], name=op.f("fk_feature_view_source_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_feature_view")),
        sa.UniqueConstraint("online_uid", name=op.f("uq_feature_view_online_uid")),
        sa.UniqueConstraint("project_id", "name", name=op.f("uq_feature_view_project_id_name")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("feature_view", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_feature_view_entity_id"), ["entity_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_feature_view_pipeline_id"), ["pipeline_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_feature_view_schedule_id"), ["schedule_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_feature_view_source_id"), ["source_id"], unique=False)

    op.create_table(
        "labelling_project",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("project_id", database.BigId(), nullable=False),
        sa.Column("name", database.ExactString(length=64), nullable=False),
        sa.Column("instructions", database.LongText(), nullable=False),
        sa.Column("version_id", database.BigId(), nullable=False),
        sa.Column("task", sa.String(length=16), nullable=False),
        sa.Column("medium", sa.String(length=16), nullable=False),
        sa.Column("text_column", database.LongText(), nullable=True),
        sa.Column("several", sa.Boolean(), nullable=False),
        sa.Column("labels", database.JsonText(), nullable=False),
        sa.Column("last_label_id", sa.Integer(), nullable=False),
        sa.Column("item_count", sa.Integer(), nullable=True),
        sa.Column("listing_uid", sa.String(length=20), nullable=True),
        sa.Column("left_out", database.JsonText(), nullable=False),
        sa.Column("creator_id", sa.Integer(), nullable=True),
        sa.Column("created_at", database.UtcDateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["creator_id"], ["ab_user.id"], name=op.f("fk_labelling_project_creator_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(["project_id"], ["project.id"], name=op.f("fk_labelling_project_project_id")),
        sa.ForeignKeyConstraint(["version_id"], ["dataset_version.id"], name=op.f("fk_labelling_project_version_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_labelling_project")),
        sa.UniqueConstraint("project_id", "name", name=op.f("uq_labelling_project_project_id_name")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("labelling_project", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_labelling_project_creator_id"), ["creator_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_labelling_project_version_id"), ["version_id"], unique=False)

    op.create_table(
        "dataset_upload_part",
        sa.Column("upload_id", database.BigId(), nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("sha256", sa.String(length=64), nullable=False),
        sa.ForeignKeyConstraint(
            ["upload_id"], ["dataset_upload.id"], name=op.f("fk_dataset_upload_part_upload_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("upload_id", "number", name=op.f("pk_dataset_upload_part")),
    )
    op.create_table(
        "feature_materialization",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("view_id", database.BigId(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("run_id", database.BigId(), nullable=True),
        sa.Column("started_at", database.UtcDateTime(), nullable=False),
        sa.Column("finished_at", database.UtcDateTime(), nullable=False),
        sa.Column("failure", database.LongText(), nullable=True),
        sa.Column("is_full", sa.Boolean(), nullable=False),
        sa.Column("dataset_version", sa.Integer(), nullable=True),
        sa.Column("rows_read", sa.BigInteger(), nullable=False),
        sa.Column("rows_unusable", sa.BigInteger(), nullable=False),
        sa.Column("key_count", sa.BigInteger(), nullable=False),
        sa.Column("keys_written", sa.BigInteger(), nullable=False),
        sa.Column("newest_event_at", database.UtcDateTime(), nullable=True),
        sa.Column("notes", database.JsonText(), nullable=False),
        sa.Column("mark", sa.String(length=64), nullable=True),
        sa.Column("snapshot", database.LongText(), nullable=True),
        sa.ForeignKeyConstraint(
            ["run_id"], ["run.id"], name=op.f("fk_feature_materialization_run_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["view_id"], ["feature_view.id"], name=op.f("fk_feature_materialization_view_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_feature_materialization")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("feature_materialization", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_feature_materialization_run_id"), ["run_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_feature_materialization_view_id"), ["view_id"], unique=False)

    op.create_table(
        "labelling_item",
        sa.Column("id", database.BigId(), nullable=False),
        sa.Column("labelling_id", database.BigId(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("path", database.LongText(), nullable=True),
        sa.Column("width", sa.Integer(), nullable=True),
        sa.Column("height", sa.Integer(), nullable=True),
        sa.Column("text", database.LongText(), nullable=True),
        sa.Column("state", sa.String(length=16), nullable=False),
        sa.Column("annotations", database.JsonText(), nullable=False),
        sa.Column("prelabelled", sa.Boolean(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("guarded_revision", sa.Integer(), nullable=False),
        sa.Column("labeller_id", sa.Integer(), nullable=True),
        sa.Column("reviewer_id", sa.Integer(), nullable=True),
        sa.Column("corrected", sa.Boolean(), nullable=False),
        sa.Column("comment", database.LongText(), nullable=False),
        sa.Column("toucher_id", sa.Integer(), nullable=True),
        sa.Column("touched_at", database.UtcDateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["labeller_id"], ["ab_user.id"], name=op.f("fk_labelling_item_labeller_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["labelling_id"], ["labelling_project.id"], name=op.f("fk_labelling_item_labelling_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["reviewer_id"], ["ab_user.id"], name=op.f("fk_labelling_item_reviewer_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["toucher_id"], ["ab_user.id"], name=op.f("fk_labelling_item_toucher_id"), ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_labelling_item")),
        sa.UniqueConstraint("labelling_id", "number", name=op.f("uq_labelling_item_labelling_id_number")),
    )
    with op.batch_alter_table("labelling_item", schema=None) as batch_op:
        batch_op.create_index("ix_labelling_item_history", ["toucher_id", "labelling_id", "touched_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_labelling_item_labeller_id"), ["labeller_id"], unique=False)
        batch_op.create_index("ix_labelling_item_queue", ["labelling_id", "state", "number"], unique=False)
        batch_op.create_index(batch_op.f("ix_labelling_item_reviewer_id"), ["reviewer_id"], unique=False)
        batch_op.create_index(
            "ix_labelling_item_tally",
            ["labelling_id", "state", "prelabelled", "labeller_id", "reviewer_id"],
            unique=False,
        )

    op.create_table(
        "labelling_claim",
        sa.Column("item_id", database.BigId(), nullable=False),
        sa.Column("labelling_id", sa.BigInteger(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("turn", sa.Integer(), nullable=False),
        sa.Column("expires_at", database.UtcDateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["item_id"], ["labelling_item.id"], name=op.f("fk_labelling_claim_item_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["user_id"], ["ab_user.id"], name=op.f("fk_labelling_claim_user_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("item_id", name=op.f("pk_labelling_claim")),
    )
    with op.batch_alter_table("labelling_claim", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_labelling_claim_labelling_id"), ["labelling_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_labelling_claim_user_id"), ["user_id"], unique=False)

    op.create_table(
        "labelling_label_use",
        sa.Column("item_id", database.BigId(), nullable=False),
        sa.Column("label", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("labelling_id", sa.BigInteger(), nullable=False),
        sa.Column("times", sa.Integer(), nullable=False),
        sa.Column("done", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["item_id"], ["labelling_item.id"], name=op.f("fk_labelling_label_use_item_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("item_id", "label", name=op.f("pk_labelling_label_use")),
    )
    with op.batch_alter_table("labelling_label_use", schema=None) as batch_op:
        batch_op.create_index(
            "ix_labelling_label_use_tally", ["labelling_id", "label", "done", "times", "item_id"], unique=False
        )
