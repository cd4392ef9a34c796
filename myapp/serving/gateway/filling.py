"""Fills a request's inputs with the features of the entities whose keys it gives."""

import asyncio
import json
import math
import re
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from myapp.database import utc_now
from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError, RefusedError, UnavailableError
from myapp.features.finding import Selection, some_of
from myapp.features.online.looking_up import Held, look_up
from myapp.features.online.opening import open_store
from myapp.home import Installation
from myapp.rest.remembering import memory_of
from myapp.serving.features import Fill, Plan, Source, plan_of
from myapp.serving.gateway.tensor_bodies import JSON_LENGTH, InferBody, TensorBody, Written, open_predict
from myapp.serving.gateway.visits import Visit
from myapp.serving.models import Revision

_INFER = re.compile(r"/v2/models/.+/infer/?")
_THREADS = ThreadPoolExecutor(8, "features")  # its own, so that a store that hangs holds up no other service


class FeaturesMissingError(RefusedError):
    code, status = "features_missing", 422


class Filler:
    """Of one revision."""

    def __init__(self, installation: Installation, revision: Revision) -> None:
        self._installation, self._revision_id = installation, revision.id
        self._takes_blanks = revision.spec["missing_features"] == "blank"

    async def fill(self, visit: Visit) -> Visit:
        """The request as this revision is to get it. Others may still need the caller's own."""
        if visit.method != "POST" or not (_INFER.fullmatch(visit.path) or visit.path.endswith(":predict")):
            return visit
        if visit.named.get(b"content-encoding", b"identity") != b"identity":
            raise InvalidInputError("A service that looks features up takes no compressed requests.")
        if (written := await asyncio.wrap_future(_THREADS.submit(self._rewrite, visit))) is None:
            return visit
        length = None if written.json_length is None else b"%d" % written.json_length
        return visit.with_body(written.body, JSON_LENGTH, length)

    def _rewrite(self, visit: Visit) -> Written | None:
        given = bytes(visit.body)
        body = (
            open_predict(given) if visit.path.endswith(":predict") else InferBody(given, visit.named.get(JSON_LENGTH))
        )
        if body is None:
            return None
        try:
            with self._installation.database.read() as session:
                plan = memory_of(self._installation).get(self, lambda: self._plan(session))
                if fills := [each for each in plan.fills if each.input["name"] not in body.names]:
                    self._add(session, body, plan.selections, fills)
        except SQLAlchemyError:
            raise UnavailableError("Features cannot be looked up, since the database does not answer.") from None
        _remove_keys(body, plan)
        return body.write()

    def _plan(self, session: Session) -> Plan:
        if (revision := session.get(Revision, self._revision_id)) is None:
            raise UnavailableError("The service has been deleted.")
        return plan_of(session, revision)

    def _add(self, session: Session, body: TensorBody, selections: list[Selection], fills: list[Fill]) -> None:
        needed = {source.view for fill in fills for source in fill.sources}
        selections = [each for each in selections if each.view.name in needed]
        entities = _entities(body, selections)
        found = look_up(session, open_store(self._installation), selections, entities, utc_now())
        by_view = {each.view.name: held for each, held in zip(selections, found, strict=True)}
        for fill in fills:
            rows = []
            for number, entity in enumerate(entities):
                cells = [self._cells(fill, each, by_view[each.view][number], entity) for each in fill.sources]
                rows.append([cell for part in cells for cell in part] if fill.is_row else cells[0][0])
            if fill.is_row and len({len(row) for row in rows}) > 1:
                raise InvalidInputError(
                    f"The lists for the input {fill.input['name']!r} differ in length. Ask for one entity at a time."
                )
            body.add(fill.input, rows)

    def _cells(self, fill: Fill, source: Source, held: Held, entity: dict[str, Any]) -> list[Any]:
        datatype, value = fill.input["datatype"], held.values[source.place]
        is_list = source.feature["type"].endswith("_list")
        if held.status != "present" and not self._takes_blanks:
            lack = "no value" if held.status == "missing" else f"only an expired value, of {held.event_time:%F %T} UTC,"
            raise FeaturesMissingError(
                f"The feature view {source.view} has {lack} for {_in_words(entity)}. Materialise or push one, or "
                "deploy with missing_features=blank."
            )
        cells = value if is_list else [value]
        if cells is None or (None in cells and not datatype.startswith(("FP", "BYTES"))):
            raise FeaturesMissingError(
                f"{source.reference} has no value for {_in_words(entity)}, and there is no blank for "
                f"{'a list' if cells is None else datatype}. Give the input {fill.input['name']!r} in the request."
            )
        return [_as(datatype, cell) for cell in cells]


def _entities(body: TensorBody, selections: list[Selection]) -> list[dict[str, Any]]:
    names = list({key["name"]: None for each in selections for key in each.view.entity.keys})
    if absent := [name for name in names if name not in body.names]:
        raise InvalidInputError(
            f"The request lacks {some_of(absent)}, by which the service looks its features up. Give each as an input."
        )
    columns = [body.column(name) for name in names]
    if len({len(column) for column in columns}) > 1 or not columns[0]:
        raise InvalidInputError(f"Give one value of {some_of(names)} for each row, and at least one row.")
    return [dict(zip(names, values, strict=True)) for values in zip(*columns, strict=True)]


def _remove_keys(body: TensorBody, plan: Plan) -> None:
    taken = {each["name"] for each in plan.inputs}
    for key in plan.keys:
        if key["name"] in body.names and key["name"] not in taken:
            body.remove(key["name"])


def _as(datatype: str, value: Any) -> object:
    if datatype == "BYTES":
        return "" if value is None else value if isinstance(value, str) else json.dumps(value)
    if value is None:
        return math.nan
    return int(value) if isinstance(value, bool) and datatype != "BOOL" else value


def _in_words(entity: dict[str, Any]) -> str:
    return ", ".join(f"{name}={excerpt(repr(value))}" for name, value in entity.items())
