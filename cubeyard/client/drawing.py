"""Boxes as inline SVG. It has no script, style sheet or id, and its text takes the colour of the page around it."""

from collections.abc import Iterator
from html import escape
from statistics import fmean

from cubeyard.client.graph import Box
from cubeyard.wording import fitted, harmless, width_of

_GREY = "#8a8f98"
_COLOURS = {"Succeeded": "#2a9d5c", "Failed": "#e5484d", "Error": "#e5484d", "Running": "#3b82f6", "Pending": "#c98a10"}
"""Mid-tones, which show on white and on black."""
_HEIGHT, _LANE_HEIGHT, _ROW_GAP, _COLUMN_GAP, _MARGIN, _PADDING = 42, 4, 10, 36, 2, 10
_LETTER, _SMALL_LETTER = 7.3, 6.2
_MOST_LETTERS, _MOST_SMALL_LETTERS = 24, 30
_TOOLTIP_LETTERS = 500


def safe(text: str) -> str:
    return escape(harmless(text))


def colour_of(phase: str) -> str:
    return _COLOURS.get(phase, _GREY)


class _Cell:
    """A box's place, or without one a lane in which an edge passes a column."""

    def __init__(self, box: Box | None, before: list["_Cell"]) -> None:
        self.box, self.before = box, before
        self.height = _HEIGHT if box else _LANE_HEIGHT
        self.left = self.right = self.middle = 0.0


def svg_of(columns: list[list[Box]], *, ended: bool) -> str:
    if not columns:
        return ""
    cells = _cells(columns)
    height = max(sum(cell.height + _ROW_GAP for cell in column) for column in cells) - _ROW_GAP + 2 * _MARGIN
    left: float = _MARGIN
    for column in cells:
        width = max(_width(cell.box, ended) for cell in column if cell.box)
        top = (height - sum(cell.height + _ROW_GAP for cell in column) + _ROW_GAP) / 2
        column.sort(key=lambda cell: fmean([each.middle for each in cell.before] or [0]))
        for cell in column:
            cell.left, cell.right, cell.middle = left, left + width, top + cell.height / 2
            top += cell.height + _ROW_GAP
        left += width + _COLUMN_GAP
    every = [cell for column in cells for cell in column]
    edges = "".join(part for cell in every for part in _edges(cell))
    return (
        f'<svg width="{left - _COLUMN_GAP + _MARGIN:g}" height="{height}" role="group" aria-label="Tasks" '
        'style="display:block;max-width:none" fill="currentColor" font-size="13">'
        f'<path d="{edges}" fill="none" stroke="{_GREY}" stroke-width="1.2"/>'
        f"{''.join(_box(cell, cell.box, ended) for cell in every if cell.box)}</svg>"
    )


def _cells(columns: list[list[Box]]) -> list[list[_Cell]]:
    """An edge that others imply is left out, and the edges from one box share their lanes."""
    cells: list[list[_Cell]] = []
    trails: dict[Box, dict[int, _Cell]] = {}
    ancestors: dict[Box, set[Box]] = {}
    for index, column in enumerate(columns):
        cells.append([])
        for box in column:
            implied = {each for before in box.after for each in ancestors[before]}
            ancestors[box] = implied.union(box.after)
            direct = [trails[before] for before in box.after if before not in implied]
            for trail in direct:
                for passed in range(max(trail) + 1, index):
                    trail[passed] = _Cell(None, [trail[passed - 1]])
                    cells[passed].append(trail[passed])
            trails[box] = {index: _Cell(box, [trail[index - 1] for trail in direct])}
            cells[index].append(trails[box][index])
    return cells


def _edges(cell: _Cell) -> Iterator[str]:
    x, y = cell.left, cell.middle
    for before in cell.before:
        bend = (before.right + x - 6) / 2
        yield f"M{before.right:g} {before.middle:g}C{bend:g} {before.middle:g} {bend:g} {y:g} {x - 6:g} {y:g}H{x:g}"
    if cell.before:
        yield f"M{x - 5:g} {y - 3.5:g}l4.5 3.5l-4.5 3.5" if cell.box else f"H{cell.right:g}"


def _box(cell: _Cell, box: Box, ended: bool) -> str:
    colour, status, x, y = colour_of(box.phase), _status(box, ended), cell.left, cell.middle
    has_run = box.phase in _COLOURS
    look = f'fill="{colour}" fill-opacity="0.13"' if has_run else 'fill-opacity="0" stroke-dasharray="4 3"'
    tooltip = "\n".join(safe(each[:_TOOLTIP_LETTERS]) for each in (box.title, status, *box.causes[:1]))
    return (
        f"<g><title>{tooltip}</title>"
        f'<rect x="{x:g}" y="{y - _HEIGHT / 2:g}" width="{cell.right - x:g}" height="{_HEIGHT}" rx="6" '
        f'stroke="{colour}" stroke-width="1.3" {look}/>'
        f'<text x="{x + _PADDING:g}" y="{y - 3:g}">{escape(fitted(box.title, _MOST_LETTERS))}</text>'
        f'<text x="{x + _PADDING:g}" y="{y + 13:g}" font-size="11" opacity="0.75">'
        f"{escape(fitted(status, _MOST_SMALL_LETTERS))}</text></g>"
    )


def _status(box: Box, ended: bool) -> str:
    if not box.phase:
        return "Not run" if ended else "Not started"
    if box.phases.total() == 1:
        return "Cached" if box.cached else box.phase
    return ", ".join(f"{count:,} {phase.lower()}" for phase, count in box.counts())


def _width(box: Box, ended: bool) -> int:
    title, status = fitted(box.title, _MOST_LETTERS), fitted(_status(box, ended), _MOST_SMALL_LETTERS)
    capitals = sum(letter.isupper() or letter in "mw@%" for letter in title)
    return round(max((width_of(title) + 0.4 * capitals) * _LETTER, max(len(status), 11) * _SMALL_LETTER)) + 2 * _PADDING
