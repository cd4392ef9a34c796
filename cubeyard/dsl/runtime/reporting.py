"""Metrics and visualisations, logged from inside a task. Outside one, the helpers only check their arguments.

Nothing waits in memory: once a call returns, its files are valid JSON, whichever thread or process is killed next.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False  # importing `typing` takes longer than the rest of a short task
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any, SupportsFloat, SupportsIndex

__all__ = [
    "log_confusion_matrix",
    "log_html",
    "log_markdown",
    "log_metric",
    "log_metrics",
    "log_roc_curve",
    "log_table",
    "log_tensorboard",
]

_MAX_NAME = 128
_MAX_STEP = 10**15 - 1
_MAX_METRICS = 200
_MAX_VISUALIZATIONS = 100
_MAX_FILE_BYTES = 16 * 1024 * 1024
_ATOMIC_BYTES = 512  # POSIX never mixes a write of this size to a pipe with another
_NUMBER_WIDTH = 40
_NOT_FINITE = {"nan": '"NaN"', "inf": '"Infinity"', "-inf": '"-Infinity"'}


def _finish_imports() -> None:
    """A child that is forked while another thread imports a module waits for that module's lock for ever."""
    for name in ("csv", "decimal", "fcntl", "json"):
        __import__(name)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_finish_imports)


def log_metric(name: str, value: SupportsFloat, *, step: SupportsIndex | None = None, percentage: bool = False) -> None:
    """Reports a number, of which the last one counts. With a `step` it is also a point of a live chart.

    `percentage` shows 0.93 as 93%.
    """
    _log_numbers([(name, value)], step, percentage)


def log_metrics(
    values: Mapping[str, SupportsFloat], *, step: SupportsIndex | None = None, percentage: bool = False
) -> None:
    """Like `log_metric`, for several names at once."""
    if not hasattr(values, "items"):
        raise TypeError(f"log_metrics takes a dict of names and numbers, not {_kind(values)}.")
    _log_numbers(values.items(), step, percentage)


def log_table(rows: Any, *, header: Iterable[object] | None = None, title: str | None = None) -> None:
    """Shows a DataFrame, a list of dicts, a dict of columns, or a list of rows with their `header`."""
    found, cells = _cells(rows)
    names = [str(name) for name in (found if header is None else _listed(header, "header"))]
    if not names:
        raise ValueError("The table has no names for its columns. Give them as `header`.")
    for number, row in enumerate(cells, 1):
        if len(row) != len(names):
            raise ValueError(f"Row {number} of the table has {len(row)} values, for {len(names)} columns.")
    _show("table", title, _csv(names, cells), header=names, format="csv")


def log_confusion_matrix(matrix: Any, labels: Iterable[object] | None = None, *, title: str | None = None) -> None:
    """`matrix[i][j]` counts the samples of class `i` that were predicted as `j`, as in scikit-learn."""
    counts = [_numbers(row, "each row of the matrix") for row in _listed(matrix, "matrix")]
    size = len(counts)
    if not size or any(len(row) != size for row in counts):
        raise ValueError("A confusion matrix must be square, with a row and a column for each class.")
    if not all(0 <= count <= 2**53 for row in counts for count in row):
        raise ValueError("A confusion matrix holds counts, and this one has a negative, infinite or NaN value.")
    given = getattr(matrix, "columns", range(size)) if labels is None else labels
    names = [str(label).strip() for label in _listed(given, "labels")]
    if len(names) != size or len(set(names)) != size:
        raise ValueError(f"The matrix has {size} classes, so it needs {size} different labels.")
    columns = ["target", "predicted", "count"]
    cells = [[names[i], names[j], counts[i][j]] for i in range(size) for j in range(size)]
    schema = [{"name": name, "type": "NUMBER" if name == "count" else "CATEGORY"} for name in columns]
    _show("confusion_matrix", title, _csv(columns, cells), labels=names, schema=schema, format="csv")


def log_roc_curve(fpr: Any, tpr: Any, thresholds: Any = None, *, title: str | None = None) -> None:
    """Takes what scikit-learn's `roc_curve` returns. The curves of a task share a chart, named by their titles."""
    columns = {"fpr": _numbers(fpr, "fpr"), "tpr": _numbers(tpr, "tpr")}
    for name, rates in columns.items():
        if not rates or not all(0 <= rate <= 1 for rate in rates):
            raise ValueError(f"{name} must hold at least one rate, and only rates between 0 and 1.")
    if thresholds is not None:
        columns["thresholds"] = _numbers(thresholds, "thresholds")
    names, cells = _cells(columns)
    schema = [{"name": name, "type": "NUMBER"} for name in names]
    _show("roc", title, _csv(names, cells), schema=schema, format="csv")


def log_markdown(text: str, *, title: str | None = None) -> None:
    """Shows Markdown, in which HTML stays text."""
    _show("markdown", title, _text(text, "The Markdown"))


def log_html(html: str, *, title: str | None = None) -> None:
    """Shows a page in a sandbox. Its scripts run but can load nothing, so it must embed what it needs."""
    _show("web-app", title, _text(html, "The HTML"))


def log_tensorboard(folder: str | os.PathLike[str], *, title: str | None = None) -> None:
    """Names the folder of the task's TensorBoard logs. One in a workspace opens while the task still runs."""
    path = _text(os.fspath(folder) if isinstance(folder, os.PathLike) else folder, "The folder")
    if "ARGO_CONTAINER_NAME" in os.environ and path.isprintable():
        path = path if "://" in path else os.path.realpath(path)
        try:  # the visualisations are saved only at the end
            _print(b"::tensorboard:: %s\n" % os.fsencode(path))
        except OSError as error:
            _warn(f"The folder was not announced: {error}.", depth=3)
    _show("tensorboard", title, path)


def _log_numbers(pairs: Iterable[tuple[Any, Any]], step: Any, percentage: bool) -> None:
    numbers = [(_quoted(name), _number(value, f"The value of {name}")) for name, value in pairs]
    if step is not None:
        step = _number(step, "The step")
        if not 0 <= step <= _MAX_STEP or step != int(step):
            raise ValueError(f"The step must be a whole number from 0 to {_MAX_STEP:,}, not {step}.")
    path = os.environ.get("CUBEYARD_METRICS_PATH")
    try:
        if step is not None and (path or "ARGO_CONTAINER_NAME" in os.environ):
            _print_points(int(step), numbers, percentage)
        if path:
            _keep_last(path, numbers, percentage)
    except OSError as error:
        _warn(f"A metric was not saved: {error}.", depth=4)


def _print_points(step: int, numbers: list[tuple[str, float]], percentage: bool) -> None:
    """To standard error, since standard output may be the task's result."""
    line = start = b"::metrics:: step=%d" % step
    for quoted, number in numbers:
        name = quoted if any(map(quoted.__contains__, " =\\")) else quoted[1:-1]
        pair = f" {name}={_as_percentage(number) if percentage else number}".encode()
        if line != start and len(line) + len(pair) >= _ATOMIC_BYTES:
            _print(line + b"\n")
            line = start
        line += pair
    if line != start:
        _print(line + b"\n")


def _as_percentage(number: float) -> str:
    from decimal import Decimal  # 0.07 * 100 is 7.000000000000001

    return f"{Decimal(str(number)).scaleb(2)}%"


def _print(line: bytes) -> None:
    while line:
        try:
            line = line[os.write(2, line) :]
        except BlockingIOError:  # a child, such as Node, has made the shared pipe non-blocking
            import select

            select.select([], [2], [])


def _keep_last(path: str, numbers: list[tuple[str, float]], percentage: bool) -> None:
    """A metric's value has a fixed place and width in the file, so one small write replaces it, without a lock."""
    style = '"PERCENTAGE"' if percentage else '"RAW"'
    file = _open(path)
    try:
        known = _read(file)
        for quoted, number in numbers:
            key, text = b'\n{"name": %s, "numberValue": ' % quoted.encode(), str(number)
            value = f'{_NOT_FINITE.get(text, text):{_NUMBER_WIDTH}}, "format": {style:12}'.encode()
            if key not in known:
                _append(file, b"metrics", key + value + b"}", _MAX_METRICS, unless=key)
                known = _read(file)
            if key in known:
                os.pwrite(file, value, known.index(key) + len(key))
            else:
                _warn(f"A task keeps {_MAX_METRICS} metrics, and further names are left out.", depth=5)
    finally:
        os.close(file)


def _show(kind: str, title: str | None, source: str, **fields: object) -> None:
    entry = {"type": kind, "source": source, **fields}
    if kind != "tensorboard":
        entry["storage"] = "inline"
    if title is not None:
        entry["title"] = _text(title, "The title")
    if not (path := os.environ.get("CUBEYARD_VISUALIZATIONS_PATH")):
        return
    import json

    line = b"\n" + json.dumps(entry, ensure_ascii=False).encode(errors="replace")
    try:
        file = _open(path)
        try:
            had_room = _append(file, b"outputs", line, _MAX_VISUALIZATIONS)
        finally:
            os.close(file)
    except OSError as error:
        _warn(f"A visualisation was not saved: {error}.", depth=4)
    else:
        if not had_room:
            limits = f"{_MAX_VISUALIZATIONS} visualisations, of {_MAX_FILE_BYTES >> 20} MiB in all"
            _warn(f"A task keeps {limits}, and this one is left out.", depth=4)


def _open(path: str) -> int:
    try:
        return os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    except FileNotFoundError:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        return os.open(path, os.O_RDWR | os.O_CREAT, 0o666)


def _read(file: int) -> bytes:
    return os.pread(file, os.lseek(file, 0, os.SEEK_END), 0)


def _append(file: int, field: bytes, line: bytes, most: int, unless: bytes | None = None) -> bool:
    """Adds a line to the list in `{field: [...]}`, if there is room."""
    import fcntl

    fcntl.flock(file, fcntl.LOCK_EX)
    try:
        if not (known := _read(file)):
            os.pwrite(file, known := b'{"%s": []}' % field, 0)
        count, end = known.count(b"\n"), len(known) - len(b"]}")
        added = (b"," if count else b"") + line + b"]}"
        if (unless and unless in known) or count >= most or end + len(added) > _MAX_FILE_BYTES:
            return False
        if os.pwrite(file, added, end) < len(added):
            os.ftruncate(file, len(known))
            os.pwrite(file, b"]}", end)
            raise OSError("the disk is full")
        return True
    finally:
        fcntl.flock(file, fcntl.LOCK_UN)  # closing would not do, if another thread has forked meanwhile


def _warn(message: str, depth: int) -> None:
    """A result that is lost must not cost the work that made it."""
    import warnings

    warnings.warn(message, RuntimeWarning, stacklevel=depth)


def _kind(value: object) -> str:
    return "None" if value is None else f"a value of type {type(value).__name__}"


def _text(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{what} must be a str, not {_kind(value)}.")
    if not value.strip():
        raise ValueError(f"{what} is empty.")
    return value


def _quoted(name: object) -> str:
    text = _text(name, "The name of a metric")
    if len(text) > _MAX_NAME or not text.isprintable():
        raise ValueError(f"The name of a metric has up to {_MAX_NAME} printable characters, unlike {text[:200]!r}.")
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _number(value: Any, what: str) -> float:
    """A plain float, or an int with all its digits."""
    if hasattr(value, "item"):  # of NumPy, torch or JAX
        try:
            value = value.item()
        except (ValueError, RuntimeError):
            shape = tuple(getattr(value, "shape", ()))
            raise TypeError(f"{what} must be one number, not an array of shape {shape}.") from None
    if isinstance(value, int) and abs(value) < 10 ** (_NUMBER_WIDTH - 1):
        return int(value)
    if isinstance(value, complex) or not hasattr(value, "__float__"):
        raise TypeError(f"{what} must be a number, not {_kind(value)}.")
    return float(value)


def _numbers(values: object, what: str) -> list[float]:
    return [_number(value, f"A value in {what}") for value in _listed(values, what)]


def _listed(values: Any, what: str) -> list[Any]:
    if hasattr(values, "to_numpy") and hasattr(values, "columns"):
        values = values.to_numpy()
    if hasattr(values, "tolist"):
        values = values.tolist()
    if isinstance(values, (str, bytes, dict)) or not hasattr(values, "__iter__"):
        raise TypeError(f"A list or an array is needed for {what}, not {_kind(values)}.")
    return list(values)


def _cells(table: Any) -> tuple[list[Any], list[list[Any]]]:
    """The names of the columns, if the table has any, and its rows."""
    if hasattr(table, "itertuples"):  # pandas, whose index is shown unless it only numbers the rows
        if any(table.index.names) or getattr(table.index.dtype, "kind", "") != "i":
            index = " ".join(str(name) for name in table.index.names if name is not None)
            return [index, *table.columns], [list(row) for row in table.itertuples(name=None)]
        return list(table.columns), [list(row) for row in table.itertuples(index=False, name=None)]
    if hasattr(table, "iter_rows"):  # Polars
        return list(table.columns), [list(row) for row in table.iter_rows()]
    if isinstance(table, dict):
        columns = [_listed(values, f"the column {name}") for name, values in table.items()]
        if len(set(map(len, columns))) > 1:
            lengths = ", ".join(f"{name} has {len(columns[place])}" for place, name in enumerate(table))
            raise ValueError(f"All columns need the same number of values, but {lengths}.")
        return list(table), [list(row) for row in zip(*columns)]  # noqa: B905 (`strict` needs Python 3.10)
    rows = _listed(table, "the rows")
    if all(isinstance(row, dict) for row in rows):
        names = list(dict.fromkeys(name for row in rows for name in row))
        return names, [[row.get(name) for name in names] for row in rows]
    return [], [_listed(row, "each row") for row in rows]


def _csv(names: list[str], rows: list[list[Any]]) -> str:
    import csv
    import io

    def plain(row: list[Any]) -> list[str]:
        return [str(cell).strip().casefold() for cell in row]

    text = io.StringIO()
    writer = csv.writer(text)
    if not rows or plain(rows[0]) == plain(names):  # readers pass over such a first row, and refuse an empty source
        writer.writerow(names)
    writer.writerows(["" if cell is None else str(_single(cell)) for cell in row] for row in rows)
    return text.getvalue()


def _single(cell: Any) -> object:
    """0.5, where torch would write `tensor(0.5000)`."""
    return cell.item() if hasattr(cell, "requires_grad") and cell.shape == () else cell
