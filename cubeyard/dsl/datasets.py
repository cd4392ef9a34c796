"""`dsl.dataset`"""

from typing import Any, Literal

from cubeyard.dsl.job_templates import job_template


def dataset(version: Any, *, format: Literal["auto", "csv", "parquet", "files"] = "auto") -> Any:
    """A file for any task's input: `name@3`, or with `name` the newest when the run gets there.

    With `auto`, a table comes as one clean CSV file, and media as a folder.
    """
    return job_template("use-dataset")(dataset=version, format=format).outputs["data"]
