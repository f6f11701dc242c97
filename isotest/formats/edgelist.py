"""Edge lists: two vertex names a row, then perhaps a label. A name alone on its row is a vertex."""

import ast
import re
from typing import Any

from ..errors import InputError
from ..graphs.arrays import Array
from ..graphs.direction import Rule
from ..graphs.edges import EdgeList
from ..graphs.labels import token_value
from .reading import Parsed, Reading, shown
from .tables import Rows, cell_value, is_number, read_rows

_HEADINGS = (
    *(("source", "target"), ("source", "destination"), ("source", "dest"), ("src", "dst"), ("src", "dest")),
    *(("src", "tgt"), ("from", "to"), ("tail", "head"), ("head", "tail"), ("origin", "destination")),
)
# These can be the names of two vertices as well, so they are a header only if no later row uses them.
_LIKELY_HEADINGS = (("node1", "node2"), ("vertex1", "vertex2"), ("id1", "id2"), ("nodea", "nodeb"), ("start", "end"))
_MOST_TITLE_ROWS = 10


def read(data: bytes, reading: Reading) -> Parsed:
    rows = read_rows(data)
    if reading.options.format is None:
        _refuse_other_formats(rows)
    header, (source, target), rows = _split_header(rows, reading)
    names: dict[str, int] = {}
    ends: list[int] = []
    edge_rows: Rows = []
    for row in rows:
        number, cells = row
        first, second = cells[source] if source < len(cells) else "", cells[target] if target < len(cells) else ""
        if not first or (not second and len(cells) > source + 1):
            raise InputError(f"line {number}: a vertex name is missing")
        tail = names.setdefault(first, len(names))
        if second:
            ends += tail, names.setdefault(second, len(names))
            edge_rows.append(row)
    _refuse_doubtful_names(names, rows)
    if lone := len(rows) - len(edge_rows):
        reading.notes.append(f"rows with one name were read as vertices without an edge ({lone:,})")
    labels = _labels(edge_rows, header, (source, target), reading)
    return Parsed(EdgeList.single(len(names), ends, edge_label=labels), Rule.LISTED, names=list(names))


def _refuse_other_formats(rows: Rows) -> None:
    if rows and all(len(cells) == 1 for _, cells in rows):
        raise InputError("no row holds an edge; if this is graph6 or another format, name it with --format")
    if len(rows) > 1 and all(len(cells) == len(rows) and all(map(is_number, cells)) for _, cells in rows):
        binary = all(cell_value(number, cell) in (0, 1) for number, cells in rows for cell in cells)
        if binary or len(rows) > 3 or all(cell_value(n, cells[i]) == 0 for i, (n, cells) in enumerate(rows)):
            raise InputError("this could be an adjacency matrix; give --format matrix or --format edgelist")
    if len(rows) > 2 and [cells[0] for _, cells in rows[1:]] == rows[0][1][1:]:
        raise InputError("this could be an adjacency matrix with names; give --format matrix or --format edgelist")


def _split_header(rows: Rows, reading: Reading) -> tuple[list[str] | None, tuple[int, int], Rows]:
    """The header if there is one, the columns of the two ends, and the rows below."""
    wanted = reading.options.header
    for place, (number, cells) in enumerate(rows[: _MOST_TITLE_ROWS * (wanted is not False)]):
        words = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
        words = [re.sub(r"(?<=..)(node)?(id)?$", "", word) or word for word in words]
        for first, second in _HEADINGS + _LIKELY_HEADINGS:
            if first not in words or second not in words:
                continue
            columns = words.index(first), words.index(second)
            others = rows[:place] + rows[place + 1 :]
            reused = any(cells[column] in row for _, row in others for column in columns)
            if reused and not wanted:
                if (first, second) in _HEADINGS and not place:
                    raise InputError(f"line {number} may be a header or an edge; give --header or --no-header")
                continue
            if any(len(row) > 1 and all(map(is_number, row[:2])) for _, row in rows[:place]):
                raise InputError(f"line {number}: a header below the first edge")
            if place:
                reading.notes.append(f"the rows above the header on line {number} were left out")
            ends = (min(columns), max(columns)) if {first, second} == {"head", "tail"} else columns
            return cells, ends, rows[place + 1 :]
    if wanted and rows:
        return rows[0][1], (0, 1), rows[1:]
    if wanted is None and len(rows) > 1:
        _refuse_unknown_header(rows)
    return None, (0, 1), rows


def _refuse_unknown_header(rows: Rows) -> None:
    """Words above or below nothing but numbers are more likely a heading or a total than an edge."""
    for column in range(3):
        texts = []
        for place, (_, cells) in enumerate(rows):
            if column < len(cells) and not is_number(cells[column]):
                texts.append(place)
                if _MOST_TITLE_ROWS <= place < len(rows) - 1:
                    break
        numbers = sum(column < len(cells) for _, cells in rows) - len(texts)
        at_the_top = texts == list(range(len(texts))) and len(texts) <= _MOST_TITLE_ROWS
        if texts and numbers > (column == 2) and (at_the_top or (texts == [len(rows) - 1] and column < 2)):
            number, cells = rows[texts[0]]
            raise InputError(
                f"line {number}: {shown(cells[column])} stands in a column of numbers; give --header if the first row "
                "is a header, or --no-header if every row is an edge"
            )


def _refuse_doubtful_names(names: dict[str, int], rows: Rows) -> None:
    """`1` beside `1.0` or `01` may be one vertex or two."""
    spellings: dict[Any, str] = {}
    for name in names:
        if name.isdigit() and name[0] != "0":
            continue
        value = token_value(name)
        other = str(int(value)) if isinstance(value, int | float) and value % 1 == 0 else None
        other = other if other != name and other in names else spellings.setdefault(value, name)
        if other != name:
            line = next(number for number, cells in rows if name in cells)
            raise InputError(
                f"line {line}: vertices {shown(name)} and {shown(str(other))} are the same number; spell it one way"
            )


def _labels(rows: Rows, header: list[str] | None, ends: tuple[int, int], reading: Reading) -> Array | None:
    width = max((len(cells) for _, cells in rows), default=0)
    if header and width > len(header):
        number = next(number for number, cells in rows if len(cells) > len(header))
        raise InputError(f"line {number}: more cells than the header has")
    # An unnamed first column is the row number that pandas and R write.
    columns = [c for c in range(width) if c not in ends and not (header and c == 0 and not header[0])]
    if not columns or not reading.options.wants("edge"):
        return None
    if not header and any(cells[-1].startswith("{") and len(cells) == 3 for _, cells in rows):
        return reading.attribute_codes("edge", (_dictionary(number, cells[2:]) for number, cells in rows))
    if columns == [2] and not (header and reading.options.edge_label):
        return reading.legend.codes(cell_value(number, cells[2]) if len(cells) > 2 else None for number, cells in rows)
    names = header or [f"column{column + 1}" for column in range(width)]
    items = ({names[c]: cell_value(number, cells[c]) for c in columns if c < len(cells)} for number, cells in rows)
    return reading.attribute_codes("edge", items)


def _dictionary(number: int, cells: list[str]) -> dict[Any, Any]:
    """The attributes that networkx writes after an edge."""
    try:
        return dict(ast.literal_eval(cells[0])) if cells and cells[0] != "{}" else {}
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        raise InputError(f"line {number}: {shown(cells[0])} is not a dictionary of plain values") from None
