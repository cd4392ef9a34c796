"""The routes of a project's catalogue."""

from pydantic import Field
from sqlalchemy import select

from myapp.images import catalogue
from myapp.images.models import REFERENCE_LENGTH, Image
from myapp.images.views import ImageHistory, ImageView, build_view, image_view
from myapp.projects.access import require_project
from myapp.rest import Call, Input, Page, PageQuery, Router, paginate
from myapp.rest.fields import Text

router = Router("Images")


class ImageChange(Input):
    description: Text = Field(max_length=2000)


class NewImage(Input):
    reference: str = Field(max_length=REFERENCE_LENGTH)
    """Such as `python:3.12-slim`."""
    description: Text = Field(default="", max_length=2000)


@router.get("/projects/{project}/images")
def list_images(call: Call, project: str, query: PageQuery) -> Page[ImageView]:
    """The project's catalogue, newest first."""
    listed = select(Image).filter_by(project_id=require_project(call.session, call.actor, project).id)
    return paginate(call.session, listed, query, Image.id, image_view, newest_first=True)


@router.post("/projects/{project}/images", status=201)
def add_image(call: Call, project: str, body: NewImage) -> ImageView:
    """Put an image that exists into the catalogue. For developers."""
    return image_view(catalogue.add_image(call.session, call.actor, project, body.reference, body.description))


@router.get("/images/{image}")
def get_image(call: Call, image: int) -> ImageView:
    """One image of a catalogue."""
    return image_view(catalogue.require_image(call.session, call.actor, image))


@router.patch("/images/{image}")
def describe_image(call: Call, image: int, body: ImageChange) -> ImageView:
    """Change its description. For developers."""
    return image_view(catalogue.describe_image(call.session, call.actor, image, body.description))


@router.delete("/images/{image}")
def remove_image(call: Call, image: int) -> None:
    """Take it out of the catalogue. It stays in its registry and in the history. For developers."""
    catalogue.remove_image(call.session, call.actor, image)


@router.get("/images/{image}/history")
def get_image_history(call: Call, image: int) -> ImageHistory:
    """The builds that led to it."""
    found = catalogue.require_image(call.session, call.actor, image)
    builds = catalogue.lineage(call.session, found)
    return ImageHistory(builds=list(map(build_view, builds)), base=builds[-1].parent if builds else found.reference)
