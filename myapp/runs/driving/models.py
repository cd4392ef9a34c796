from sqlalchemy import ForeignKey, String
from sqlalchemy.orm import Mapped, mapped_column

from myapp.database import Base, ExactString, JsonText
from myapp.projects.models import OBJECT_NAME_LENGTH


class ResourceAction(Base):
    """The action of a local `resource` template. It is stored with its effect, so no later driver repeats it."""

    __tablename__ = "resource_action"

    run_id: Mapped[int] = mapped_column(ForeignKey("run.id", ondelete="CASCADE"), primary_key=True)
    task_id: Mapped[str] = mapped_column(String(64), primary_key=True)
    name: Mapped[str] = mapped_column(ExactString(OBJECT_NAME_LENGTH))
    """Of the object. Empty if there is none to look at afterwards."""
    refusal: Mapped[dict[str, str] | None] = mapped_column(JsonText)
    """The fields of a `Diagnosis`."""
