"""The real routes in this process, with operations done on the spot."""

import io
import json

from PIL import Image

from myapp.data.operations.performing import perform_pending
from myapp.subjects import subject_modules
from tests.routes import PROJECT, Routes

ALL = f"{PROJECT}/labelling-projects"


def png(width=200, height=100, colour="grey"):
    Image.new("RGB", (width, height), colour).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


class Workbench(Routes):
    def __init__(self, installation):
        super().__init__(installation, [each for api in subject_modules("api") for each in api.router.endpoints])

    def send(self, files):
        contents = {path: each if isinstance(each, bytes) else each.encode() for path, each in files.items()}
        announced = [{"path": path, "size": len(content)} for path, content in contents.items()]
        upload = self.do("POST", f"{PROJECT}/uploads", json={"files": announced})
        whole, step = b"".join(contents.values()), upload["part_size"]
        for part in range(upload["part_count"]):
            self.do("PUT", f"{PROJECT}/uploads/{upload['id']}/parts/{part}", content=whole[part * step :][:step])
        return upload["id"]

    def operate(self, path, phase="Succeeded", **body):
        """The result, or the failure."""
        started = self.do("POST", path, json=body)
        perform_pending(self.installation)
        ended = self.do("GET", f"{PROJECT}/operations/{started['id']}")
        assert ended["phase"] == phase, ended
        return ended["failure"] or ended["result"]

    def dataset(self, files, name="things", **body):
        return self.operate(f"{PROJECT}/datasets/{name}/versions", upload=self.send(files), **body)["dataset"]

    def labelling(self, task, dataset, labels=("cat", "dog"), name="pets", **body):
        if isinstance(dataset, dict):
            dataset = self.dataset(dataset)
        labels = [{"name": each} for each in labels]
        self.do("POST", ALL, json={"name": name, "dataset": dataset, "task": task, "labels": labels, **body})
        perform_pending(self.installation)
        return Labelling(self, name)

    def file(self, reference, path):
        name, number = reference.split("@")
        response = self.request("GET", f"{PROJECT}/datasets/{name}/versions/{number}/file", params={"path": path})
        assert response.is_success, response.text
        return response.content

    def version(self, reference, below=""):
        return self.do("GET", f"{PROJECT}/datasets/{reference.replace('@', '/versions/')}{below}")


class Labelling:
    def __init__(self, bench, name):
        self.bench, self.path = bench, f"{ALL}/{name}"

    def get(self, below="", user="admin", **query):
        return self.bench.do("GET", self.path + below, user=user, params=query)

    def claim(self, user="admin", **body):
        return [each["number"] for each in self.bench.do("POST", f"{self.path}/claims", user=user, json=body)["items"]]

    def label(self, number, *annotations, **options):
        """A class is its id."""
        given = [{"label": each} if isinstance(each, int) else each for each in annotations]
        return self.change("PUT", number, "annotations", annotations=given, **options)

    def review(self, number, verdict="accept", **body):
        return self.change("POST", number, "review", verdict=verdict, **body)

    def skip(self, number, **body):
        return self.change("POST", number, "skip", **body)

    def change(self, method, number, verb, user="admin", status=200, **body):
        body.setdefault("revision", self.get(f"/items/{number}")["revision"])
        response = self.bench.request(method, f"{self.path}/items/{number}/{verb}", user=user, json=body)
        assert response.status_code == status, response.text
        return response.json() if status == 200 else response.json()["error"]

    def take(self, format, files, phase="Succeeded", **body):
        upload = self.bench.send(
            {path: json.dumps(c) if isinstance(c, dict | list) else c for path, c in files.items()}
        )
        return self.bench.operate(f"{self.path}/imports", phase, format=format, upload=upload, **body)

    def export(self, format, **body):
        return self.bench.operate(f"{self.path}/exports", format=format, **body)

    def said(self):
        """Each item's state and annotations, with labels by name, by the item's path or number."""
        names = {each["id"]: each["name"] for each in self.get()["labels"]}
        return {
            item["path"] or item["number"]: (
                item["state"],
                [
                    {key: value for key, value in each.items() if value is not None} | {"label": names[each["label"]]}
                    for each in item["annotations"]
                ],
            )
            for item in self.get("/items", limit=1000)["items"]
            if item["state"] != "open" or item["annotations"]
        }
