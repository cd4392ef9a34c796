"""The operation that makes a training set, as a version of a dataset."""

from collections.abc import Iterator
from typing import Any

from myapp.data.datasets.models import DatasetVersion
from myapp.data.datasets.origins import DatasetOrigin
from myapp.data.datasets.publishing import Publication, publish, published, result_of
from myapp.data.operations.work import Work
from myapp.features.fetching import Data, data_of, open_duckdb, open_table
from myapp.features.inputs import TrainingSetInput
from myapp.features.models import FeatureView
from myapp.features.planning import plan_training_set
from myapp.features.tables.joining import Joined, Matches, Wanted, join
from myapp.features.tables.reading import history_of
from myapp.features.wording import rows_text


def make_training_set(work: Work) -> dict[str, Any]:
    version = published(work) or _make(work, TrainingSetInput.model_validate(work.arguments))
    return result_of(version) | {"notes": [note["message"] for note in version.notes]}


def _make(work: Work, given: TrainingSetInput) -> DatasetVersion:
    with work.installation.database.read() as session:
        rows, parts, timezone = plan_training_set(session, work.project, given)
        data = [data_of(session, part.view) for part in parts]
    target = work.scratch / "training-set.parquet"
    with open_duckdb(work) as db:
        wanted = [
            Wanted(history_of(part.view, open_table(work, db, each)), part.key_columns, part.names)
            for part, each in zip(parts, data, strict=True)
        ]
        table = open_table(work, db, rows)
        work.progress("Joining features")
        joined = join(table, given.time_column, timezone, wanted, target)
    versions = [each.reference for each in (rows, *data) if isinstance(each, DatasetVersion)]
    views = [part.view for part in parts]
    origin = DatasetOrigin(
        kind="training_set",
        feature_views=[view.name for view in views],
        datasets=list(dict.fromkeys(versions)),
        view_datasets={
            view.name: each.reference
            for view, each in zip(views, data, strict=True)
            if isinstance(each, DatasetVersion)
        },
        view_sources={view.name: view.source.name for view in views if view.source},
    )
    notes = list(_notes(joined, views, data))
    return publish(work, Publication(given.name, origin, given.description, "table", notes=notes), target)


def _notes(joined: Joined, views: list[FeatureView], data: list[Data]) -> Iterator[str]:
    if joined.without_time:
        yield f"{rows_text(joined.without_time)} had no time, and so got no features."
    for view, read, matches in zip(views, data, joined.views, strict=True):
        place = read.reference if isinstance(read, DatasetVersion) else f"the source {read.source.name}"
        about = f"{view.name} (revision {view.revision}, from {place})"
        yield f"{about} had values for {matches.matched:,} of {rows_text(joined.rows)}."
        yield from _warnings(view, matches)


def _warnings(view: FeatureView, matches: Matches) -> Iterator[str]:
    if matches.without_key:
        yield f"{rows_text(matches.without_key)} had no key for {view.name}."
    if matches.unusable:
        yield f"{rows_text(matches.unusable)} of {view.name} had no key or no time, and did not count."
    if matches.tied:
        which = "the last" if view.dataset else "that with the greatest values"
        leak = " If those are corrections, they leak: give the view a column that says when each became known."
        yield (
            f"For {rows_text(matches.tied)}, {view.name} had several rows with the same key and time, and {which} "
            f"counted.{leak * (view.known_column is None)}"
        )
