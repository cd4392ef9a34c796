"""All routes in this process, with nothing that runs or serves."""

import io
import tarfile

import pytest

from myapp.storage.keys import model_prefix
from tests.cleanup.conftest import Yard
from tests.routes import PROJECT

MODELS = f"{PROJECT}/models"
CHURN = f"{MODELS}/churn"


class Shelf(Yard):
    def register(self, content=b"weights", model="churn", file_name="weights", **query):
        return self.do("POST", f"{MODELS}/{model}/uploads", params={"file_name": file_name, **query}, content=content)

    def refused(self, content=b"weights", model="churn", status=400, **query):
        """The message. Nothing of the attempt may stay."""
        before = self.stored(), self.do("GET", MODELS)
        error = self.refusal("POST", f"{MODELS}/{model}/uploads", status, params=query, content=content)
        assert (self.stored(), self.do("GET", MODELS)) == before
        return error["message"]

    def version(self, which):
        return self.do("GET", f"{CHURN}/versions/{which}")

    def content(self, which, path):
        return self.request("GET", f"{CHURN}/versions/{which}/file", params={"path": path}).content

    def stored(self):
        """The keys of all models' files."""
        return sorted(each.key for each in self.storage.list(model_prefix(1, "any").rpartition("/")[0]))


def tar_of(files, mode="w:gz"):
    """A text stands for a link to that path."""
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode=mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname, content = tarfile.SYMTYPE, content, b""
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


@pytest.fixture
def shelf(installation):
    return Shelf(installation)
