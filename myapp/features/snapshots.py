"""Where materialisations list what they put online."""


def snapshot_folder(project_id: int, online_uid: str) -> str:
    return f"features/{project_id}/{online_uid}"
