"""What a model and a dataset have in common."""

from datetime import datetime
from typing import ClassVar, Self

from cubeyard.client.records import Field, Instant, Record


class Versioned(Record):
    """A named thing of a project, whose content is in its numbered versions."""

    _collection: ClassVar[str]

    name = Field[str]()
    description = Field[str]()
    version_count = Field[int]()
    created_at = Instant[datetime]()
    updated_at = Instant[datetime]()

    @property
    def url(self) -> str:
        return self._project.page(self._collection, self.name)

    def refresh(self) -> Self:
        self._view = self._connection.get(self._route)
        return self

    def update(self, *, description: str) -> Self:
        self._view = self._connection.send("PATCH", self._route, repeatable=True, json={"description": description})
        return self

    def delete(self) -> None:
        """With all its versions."""
        self._connection.send("DELETE", self._route)

    @property
    def _route(self) -> str:
        return self._project.path(self._collection, self.name)

    def _identity(self) -> object:
        return self._connection.transport.first_url, self._route
