"""Adjacency matrices as text, with or without vertex names along the top and the left."""

import numpy as np

from ..errors import InputError
from .objects import from_matrix
from .reading import Parsed, Reading, shown
from .tables import cell_value, is_number, read_rows


def read(data: bytes, reading: Reading) -> Parsed:
    rows = read_rows(data)
    if len(rows) > 1 and all(
        len(cells) == 1 and len(cells[0]) == len(rows) and not cells[0].strip("01") for _, cells in rows
    ):
        rows = [(number, list(cells[0])) for number, cells in rows]
    names = None
    header = reading.options.header
    if rows and (header or (header is None and _is_header(rows[0][1], len(rows) - 1))):
        names, rows = rows[0][1][len(rows[0][1]) - len(rows) + 1 :], rows[1:]
        if all(len(cells) == len(rows) + 1 for _, cells in rows):
            if [cells[0] for _, cells in rows] != names:
                raise InputError("the names of the rows differ from those of the columns, or their order does")
            rows = [(number, cells[1:]) for number, cells in rows]
    entries = []
    for number, cells in rows:
        if len(cells) != len(rows):
            raise InputError(
                f"line {number}: {len(cells):,} entries, but a matrix of {len(rows):,} rows must be square"
            )
        entries.append([cell_value(number, cell) for cell in cells])
        for cell, entry in zip(cells, entries[-1], strict=True):
            if not isinstance(entry, int | float):
                raise InputError(f"line {number}: the entry {shown(cell)} is not a number")
    parsed = from_matrix(np.array(entries, object).reshape(len(rows), len(rows)), reading)
    return parsed._replace(names=names if names and len(names) == len(rows) else None)


def _is_header(cells: list[str], size: int) -> bool:
    """Names, or the numbers of the columns, with or without a corner above the names of the rows."""
    corner, names = cells[: len(cells) - size], cells[len(cells) - size :]
    if (
        not size
        or len(cells) - size not in (0, 1)
        or any(map(is_number, corner))
        or (size < 3 and set(cells) <= {*"01"})
    ):
        return False
    return not any(map(is_number, names)) or names in ([*map(str, range(size))], [*map(str, range(1, size + 1))])
