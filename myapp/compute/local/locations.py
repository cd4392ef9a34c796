"""Tells which locations of artifacts lie beyond the project's storage."""

from cubeyard.workflow.models import ArtifactLocation


def foreign_store(location: ArtifactLocation) -> str | None:
    """The kind of location, if it is one that local runs cannot reach."""
    named = {
        "s3": location.get("s3", {}).get("endpoint"),
        "oss": location.get("oss", {}).get("endpoint"),
        "azure": location.get("azure", {}).get("endpoint"),
        "gcs": location.get("gcs", {}).get("bucket"),
        **{kind: kind in location for kind in ("artifactory", "hdfs", "plugin")},
    }
    return next((kind for kind, is_named in named.items() if is_named), None)
