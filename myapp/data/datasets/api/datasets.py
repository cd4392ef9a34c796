"""Routes of datasets."""

from pydantic import Field
from sqlalchemy import or_, select

from myapp.data.datasets import changing
from myapp.data.datasets.finding import PRESENT, require_dataset
from myapp.data.datasets.inputs import DatasetChange
from myapp.data.datasets.models import Dataset, DatasetKind
from myapp.data.datasets.views import DatasetView, dataset_views
from myapp.projects.access import require_project
from myapp.rest import Call, Page, PageQuery, Router, paginate

router = Router("Datasets")
DATASET = "/projects/{project}/datasets/{dataset}"


class DatasetsQuery(PageQuery):
    search: str = Field(default="", max_length=200)
    """A part of the name or the description."""
    kind: DatasetKind | None = None


@router.get("/projects/{project}/datasets")
def list_datasets(call: Call, project: str, query: DatasetsQuery) -> Page[DatasetView]:
    """A project's datasets, newest first."""
    found = select(Dataset).where(PRESENT, Dataset.project_id == require_project(call.session, call.actor, project).id)
    if query.kind:
        found = found.filter_by(kind=query.kind)
    if query.search:
        texts = (Dataset.name, Dataset.description)
        found = found.where(or_(*(text.icontains(query.search, autoescape=True) for text in texts)))
    page = paginate(call.session, found, query, Dataset.id, lambda each: each, newest_first=True)
    return Page(items=dataset_views(call.session, page.items), next_cursor=page.next_cursor)


@router.get(DATASET)
def read_dataset(call: Call, project: str, dataset: str) -> DatasetView:
    """A dataset, with its newest version."""
    return dataset_views(call.session, [find(call, project, dataset)])[0]


@router.patch(DATASET)
def describe_dataset(call: Call, project: str, dataset: str, body: DatasetChange) -> DatasetView:
    """Change a dataset's description. For developers."""
    found = find_to_change(call, project, dataset)
    changing.describe_dataset(call.session, call.actor, found, body.description)
    return dataset_views(call.session, [found])[0]


@router.delete(DATASET)
def delete_dataset(call: Call, project: str, dataset: str) -> None:
    """Delete a dataset with all its versions, unless something depends on one. For developers."""
    changing.delete_dataset(call.session, call.actor, find_to_change(call, project, dataset))


def find(call: Call, project: str, dataset: str) -> Dataset:
    return require_dataset(call.session, require_project(call.session, call.actor, project), dataset)


def find_to_change(call: Call, project: str, dataset: str) -> Dataset:
    own = require_project(call.session, call.actor, project, "developer")
    return require_dataset(call.session, own, dataset, lock=True)
