"""Reads an artifact's location."""

from cubeyard.workflow.models import ArtifactLocation


def stored_key(location: ArtifactLocation) -> str | None:
    """The key in the project's storage. Every kind of bucket means that one store."""
    if "azure" in location:
        return location["azure"].get("blob") or None
    bucket = location.get("s3") or location.get("gcs") or location.get("oss")
    return (bucket.get("key") or None) if bucket else None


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
