"""All routes in this process, whose operations are carried out here too."""

import json
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from tempfile import mkdtemp
from uuid import uuid4

from cubeyard.tables.duck import literal, parquet_scan
from myapp.accounts.actors import home_admin
from myapp.data.datasets.fetching import fetch_table
from myapp.data.datasets.finding import require_version
from myapp.data.datasets.origins import DatasetOrigin
from myapp.data.datasets.publishing import Publication, publish
from myapp.data.operations.performing import perform_pending
from myapp.data.operations.work import Work
from myapp.features.materializing import materialize
from myapp.projects.access import require_project
from myapp.web.application import declared_endpoints
from tests.routes import PROJECT, Routes

VIEWS = f"{PROJECT}/feature-views"
SPENDING = f"{VIEWS}/spending"
EVENTS = 'customer VARCHAR, "time" TIMESTAMP, total BIGINT'
KNOWN_EVENTS = 'customer VARCHAR, "time" TIMESTAMP, known TIMESTAMP, total BIGINT'
LABELS = 'customer VARCHAR, "time" TIMESTAMP'


def day(number, **later):
    """Of a January that is past, without a zone."""
    return datetime(2024, 1, number, tzinfo=UTC).replace(tzinfo=None) + timedelta(**later)


def _in_sql(value):
    if isinstance(value, list):
        return f"[{', '.join(map(_in_sql, value))}]"
    return "NULL" if value is None else literal(value.isoformat() if isinstance(value, date) else str(value))


def write_parquet(db, path, columns, rows):
    db.execute(f"CREATE OR REPLACE TABLE written ({columns})")
    if rows:
        db.execute(f"INSERT INTO written VALUES {', '.join('(' + ', '.join(map(_in_sql, row)) + ')' for row in rows)}")
    db.execute(f"COPY written TO {literal(str(path))}")
    return path


class Workshop(Routes):
    def __init__(self, installation, db):
        super().__init__(installation, declared_endpoints())
        self._db = db
        self.entity("customer", customer="text")

    def work(self, **arguments):
        with self.database.read() as session:
            project = require_project(session, actor := home_admin(session), "default")
        scratch = Path(mkdtemp(dir=self.installation.home.scratch))
        return Work(self.installation, actor, project, arguments, uuid4().hex, scratch)

    def table(self, name, columns, *rows):
        work = self.work()
        file = write_parquet(self._db, work.scratch / "rows.parquet", columns, rows)
        return publish(work, Publication(name, DatasetOrigin()), file).reference

    def rows(self, reference, columns="*"):
        work = self.work()
        with self.database.read() as session:
            version = require_version(session, work.project, reference)
        file = fetch_table(self.installation, version, work.scratch / "rows.parquet")
        return self._db.execute(f"SELECT {columns} FROM {parquet_scan(file)}").fetchall()

    def entity(self, name, **keys):
        body = {"name": name, "keys": [{"name": key, "type": kind} for key, kind in keys.items()]}
        return self.do("POST", f"{PROJECT}/entities", json=body)

    def ended(self, method, path, body):
        started = self.do(method, path, json=body)
        perform_pending(self.installation)
        return self.do("GET", f"{PROJECT}/operations/{started['id']}")

    def result(self, method, path, body):
        ended = self.ended(method, path, body)
        assert ended["phase"] == "Succeeded", json.dumps(ended["failure"])
        return ended["result"]

    def view(self, name="spending", **fields):
        self.result("POST", VIEWS, definition(name=name, **fields))
        return self.do("GET", f"{VIEWS}/{name}")

    def redefine(self, **fields):
        return self.result("PUT", SPENDING, definition(**fields))

    def training_set(self, **fields):
        return self.result("POST", f"{PROJECT}/training-sets", training(**fields))

    def totals_for(self, *labels, columns=LABELS, **fields):
        self.table("labels", columns, *labels)
        return [total for (total,) in self.rows(self.training_set(**fields)["dataset"], "total")]

    def materialize(self, view="spending", *, full=False):
        return materialize(self.work(view=view, full=full))

    def look_up(self, entities, features=("spending",)):
        answer = self.do("POST", f"{PROJECT}/online-features", json={"features": features, "entities": entities})
        return [row["values"] for row in answer["rows"]]

    def online(self, *customers):
        return [values["total"] for values in self.look_up([{"customer": each} for each in customers])]

    def freshness(self):
        found = self.do("GET", SPENDING)["freshness"]
        return found["state"], found["reason"]


def definition(**fields):
    data = {} if "source" in fields else {"dataset": "events"}
    return {"entity": "customer", "time_column": "time", **data, **fields}


def training(**fields):
    return {"name": "training", "rows": "labels", "time_column": "time", "features": ["spending"], **fields}
