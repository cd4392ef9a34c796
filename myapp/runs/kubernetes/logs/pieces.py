"""Reads a pod's log wherever its bytes are at the moment."""

from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import select

from myapp.database import Database
from myapp.runs.kubernetes.logs.models import PodLog, PodLogPiece
from myapp.storage import MissingObjectError, Storage
from myapp.storage.keys import log_key

_MOST_PIECES = 1000


class RowKey(NamedTuple):
    run_id: int
    pod_uid: str
    container: str


@dataclass(frozen=True)
class LogAddress:
    project_id: int
    run_uid: str
    row: RowKey

    @property
    def key(self) -> str:
        return log_key(self.project_id, self.run_uid, self.row.pod_uid, self.row.container)

    @property
    def segments(self) -> str:
        return f"{self.key}.parts"

    def of(self, container: str) -> "LogAddress":
        """Another log of the same task."""
        return LogAddress(self.project_id, self.run_uid, self.row._replace(container=container))

    def segment(self, first_byte: int, size: int) -> str:
        """Named by both ends, so that whoever writes it writes the same."""
        return f"{self.segments}/{first_byte:013}-{size}"


class Pieces:
    """Both methods give None once the log is under its key, which it is before its pieces go."""

    def __init__(self, database: Database, storage: Storage, address: LogAddress) -> None:
        self._database, self._storage, self._address = database, storage, address

    def size(self) -> int | None:
        with self._database.read() as session:
            log = session.get(PodLog, self._address.row)
            return 0 if log is None else None if log.state == "stored" else log.size

    def read(self, offset: int, size: int) -> bytes | None:
        """Less than `size` only at the end."""
        data = b""
        while len(data) < size and (more := self._read_some(offset + len(data), size - len(data))) != b"":
            if more is None:
                return None
            data += more
        return data

    def _read_some(self, offset: int, size: int) -> bytes | None:
        row, first_byte = self._address.row, PodLogPiece.first_byte
        starts = select(first_byte).filter_by(**row._asdict()).where(first_byte <= offset)
        start = starts.order_by(first_byte.desc()).limit(1).correlate(None).scalar_subquery()
        wanted = select(first_byte, PodLogPiece.size, PodLogPiece.data).filter_by(**row._asdict())
        wanted = wanted.where(first_byte >= start, first_byte < offset + size, first_byte + PodLogPiece.size > offset)
        with self._database.read() as session:
            pieces = session.execute(wanted.order_by(first_byte).limit(_MOST_PIECES)).all()
        if not pieces:
            return None if self.size() is None else b""
        skipped = offset - pieces[0].first_byte
        if pieces[0].data is not None:  # segments come before all that the database holds
            return b"".join(piece.data for piece in pieces)[skipped : skipped + size]
        segment = self._address.segment(pieces[0].first_byte, pieces[0].size)
        with suppress(MissingObjectError), self._storage.open(segment, skipped) as stream:
            return stream.read(size)
        if self.size() is not None:
            raise MissingObjectError(segment)
        return None
