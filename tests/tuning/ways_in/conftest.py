from cubeyard.tuning.reading import read_study_among
from cubeyard.workflow.reading import read_documents
from tests.pipelines.conftest import studio
from tests.sdk.conftest import client, run

__all__ = ["client", "run", "studio"]


def read(text, folder=None):
    return read_study_among(read_documents(text.encode(), "study.yaml"), folder=folder)


def said(result, severity="error"):
    return "\n".join(f"{each.message} {each.fix}" for each in result.problems if each.severity == severity)
