"""The job template copy-from-source."""

from collections.abc import Mapping
from typing import Any

from cubeyard.workflow.duties import COPY_FROM_SOURCE
from myapp.data.operations.bridging import Order, Outcome, Step, operation_step
from myapp.data.sources.finding import require_source
from myapp.data.sources.inputs import SourceCopy
from myapp.data.sources.ordering import order_copy
from myapp.errors import InvalidInputError
from myapp.runs.step_arguments import checked, json_object, required


def _end(result: Mapping[str, Any]) -> Outcome:
    rows = result["rows"]
    outputs = {"version": result["dataset"], "number": str(result["number"]), "rows": str(rows)}
    return Outcome(outputs, f"copied {rows:,} row{'s' * (rows != 1)} to {result['dataset']}")


@operation_step(COPY_FROM_SOURCE, end=_end)
def begin_copy(step: Step) -> Order:
    given = step.given
    if ("table" in given) == ("sql" in given):
        raise InvalidInputError("It needs a value for either `table` or `sql`.")
    fields: dict[str, Any] = {name: given[name] for name in ("table", "sql", "description") if name in given}
    fields |= {name: json_object(given, name) for name in ("parameters", "options")}
    copy = checked(SourceCopy, fields | {"dataset": required(given, "dataset")})
    source = require_source(step.session, step.project.id, required(given, "source"))
    return order_copy(step.session, step.project, source, copy)
