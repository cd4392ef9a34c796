"""What the routes of files take."""

from myapp.rest import Input


class PathQuery(Input):
    path: str = ""
    """From the top folder, such as `data/train.csv`."""


class UploadQuery(PathQuery):
    overwrite: bool = False
    """Whether a file of that name is replaced. A folder never is."""


class NewFolderInput(Input):
    path: str


class FileMoveInput(Input):
    path: str
    to: str
    """The whole new path, not the folder to move into."""
    overwrite: bool = False
