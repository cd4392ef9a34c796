"""Where in the storage each thing lives. Stored data depends on this layout."""

from myapp.storage.interface import InvalidKeyError

MAX_KEY_BYTES = 1024  # as in S3
MAX_NAME_BYTES = 255  # as in most file systems


def identity_key(signature: str) -> str:
    """Of an object by which this installation knows its own bucket under any address."""
    return f"identity/{signature}"


def check_key(key: str) -> str:
    """Return the key if it names exactly one place inside a store."""
    try:
        encoded = key.encode()
    except UnicodeEncodeError:
        raise InvalidKeyError(f"the key {key!r} is not valid Unicode") from None
    if len(encoded) > MAX_KEY_BYTES:
        raise InvalidKeyError(f"the key {key[:60]!r}... is longer than {MAX_KEY_BYTES} bytes")
    for name in encoded.split(b"/"):
        if name in (b"", b".", b"..") or b"\0" in name:
            raise InvalidKeyError(f"the key {key!r} has a part that is empty, '.' or '..', or holds a NUL")
        if len(name) > MAX_NAME_BYTES:
            raise InvalidKeyError(f"the key {key!r} has a part longer than {MAX_NAME_BYTES} bytes")
    return key


def project_prefix(project_id: int) -> str:
    return f"projects/{project_id}"


def artifacts_prefix(project_id: int) -> str:
    return f"{project_prefix(project_id)}/artifacts"


def model_prefix(project_id: int, version_uid: str) -> str:
    """Apart from the artifacts, which tasks can overwrite and the cleanup removes."""
    return check_key(f"{project_prefix(project_id)}/models/{_one_name(version_uid)}")


def dataset_blob_key(project_id: int, sha256: str, blob_id: int) -> str:
    """With the row's id, so that a content that comes again never lies where one is being removed."""
    return f"{project_prefix(project_id)}/datasets/{sha256[:2]}/{sha256}.{blob_id}"


def upload_prefix(project_id: int, upload_uid: str) -> str:
    return check_key(f"{project_prefix(project_id)}/uploads/{_one_name(upload_uid)}")


def feature_snapshots_prefix(project_id: int, online_uid: str) -> str:
    """Where a view's materialisations list what they put online."""
    return check_key(f"{project_prefix(project_id)}/features/{_one_name(online_uid)}")


def own_folders(key: str) -> list[str]:
    """The folders above a key, but for those of this layout, which are never objects."""
    names = key.split("/")
    return ["/".join(names[:depth]) for depth in range(4 if names[0] == "projects" else 1, len(names))]


def artifact_key(project_id: int, key: str) -> str:
    """The place of the artifact that a project's workflows know as `key`. Spare slashes and `./` mean nothing."""
    names = [name for name in key.split("/") if name not in ("", ".")]
    return check_key(f"{artifacts_prefix(project_id)}/{check_key('/'.join(names))}")


def run_logs_prefix(project_id: int, run_id: str) -> str:
    return check_key(f"{project_prefix(project_id)}/logs/{_one_name(run_id)}")


def log_key(project_id: int, run_id: str, task_id: str, container: str) -> str:
    return check_key(f"{run_logs_prefix(project_id, run_id)}/{_one_name(task_id)}/{_one_name(container)}.log")


def _one_name(name: str) -> str:
    if "/" in name:
        raise InvalidKeyError(f"the name {name!r} holds a '/'")
    return check_key(name)
