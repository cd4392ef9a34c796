"""The routes of datasets in this process, whose operations are done at once."""

import io
import zipfile

from PIL import Image

from myapp.data.datasets import api
from myapp.data.datasets.tasks import sweep_datasets
from myapp.data.operations import api as operations
from myapp.data.operations.performing import perform_pending
from myapp.projects import api as projects
from tests.routes import PROJECT, Routes

DATASETS, UPLOADS = f"{PROJECT}/datasets", f"{PROJECT}/uploads"
PART = 64 * 1024


class Store(Routes):
    def __init__(self, installation):
        super().__init__(
            installation, [*api.router.endpoints, *operations.router.endpoints, *projects.router.endpoints]
        )
        self.storage = installation.storage

    def begin(self, files, user="admin", **fields):
        listed = [{"path": path, "size": len(content)} for path, content in files.items()]
        return self.do("POST", UPLOADS, user=user, json={"files": listed, "part_size": PART, **fields})

    def send(self, upload, files, numbers):
        whole = b"".join(files.values())
        for number in numbers:
            self.do("PUT", f"{UPLOADS}/{upload['id']}/parts/{number}", content=whole[number * PART :][:PART])

    def uploaded(self, files):
        self.send(upload := self.begin(files), files, range(upload["part_count"]))
        return upload["id"]

    def ended(self, operation):
        perform_pending(self.installation)
        return self.do("GET", f"{PROJECT}/operations/{operation['id']}")

    def imported(self, name="pets", **fields):
        """The operation, however it ended."""
        return self.ended(self.do("POST", f"{DATASETS}/{name}/versions", json=fields))

    def add(self, files=None, name="pets", **fields):
        operation = self.imported(name, upload=files and self.uploaded(files), **fields)
        assert operation["phase"] == "Succeeded", operation["failure"]
        return self.version(operation["result"]["number"], name)

    def failure(self, files, name="pets", **fields):
        """Nothing of the attempt may stay, but for its upload."""
        before = self.blobs(), self.do("GET", DATASETS)
        operation = self.imported(name, upload=files and self.uploaded(files), **fields)
        assert (operation["phase"], self.blobs(), self.do("GET", DATASETS)) == ("Failed", *before)
        return operation["failure"]

    def version(self, which, name="pets"):
        return self.do("GET", f"{DATASETS}/{name}/versions/{which}")

    def get(self, version, what, headers=None, **query):
        address = f"http://localhost/api/v1{DATASETS}/{version['dataset']}/versions/{version['number']}/{what}"
        headers = {"Authorization": f"Bearer {self._tokens['admin']}", **(headers or {})}
        return self._visitor.request("GET", address, headers=headers, params=query)

    def files(self, version, **query):
        return {file["path"]: file for file in self.get(version, "files", **query).json()["items"]}

    def contents(self, version):
        with zipfile.ZipFile(io.BytesIO(self.get(version, "archive").content)) as archive:
            return {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}

    def blobs(self):
        return self.keys("datasets")

    def keys(self, folder):
        """After a sweep."""
        sweep_datasets(self.installation)
        return [each.key for each in self.storage.list(f"projects/1/{folder}")]


def picture(size=(40, 20), kind="PNG", colour="red", mode="RGB", **saving):
    Image.new(mode, size, colour).save(saved := io.BytesIO(), kind, **saving)
    return saved.getvalue()


def zip_of(files, method=zipfile.ZIP_DEFLATED):
    """A name in bytes is stored as it is, without the mark of UTF-8."""
    stand_ins = {name: chr(ord("A") + at) * len(name) for at, name in enumerate(files) if isinstance(name, bytes)}
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(stand_ins.get(name, name), content)
    content = packed.getvalue()
    for name, stand_in in stand_ins.items():
        content = content.replace(stand_in.encode(), name)
    return content
