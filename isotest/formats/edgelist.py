"""Edge lists: two vertex names a row, then perhaps a label. A name alone on its row is a vertex."""

import ast
import re
from itertools import islice, takewhile
from typing import Any
from unicodedata import normalize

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
_ARROWS = ("-", "--", "->", "-->", "<-", "<->", "=>", "\u2192", "\u2014")
_MOST_TITLE_ROWS = 10


def read(data: bytes, reading: Reading) -> Parsed:
    rows = read_rows(data)
    if reading.options.format is None:
        _refuse_other_formats(rows)
    header, (source, target), rows = _split_header(rows, reading)
    if not rows:
        raise InputError("holds no row below its header")
    if reading.options.header is None:
        _refuse_doubtful_rows(rows, (source, target))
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
    numbered = len(rows[0][1]) > 2 and not rows[0][1][0]  # pandas and R number the rows in an unnamed first column.
    if wanted or (numbered and wanted is None):
        return rows[0][1], (1, 2) if numbered else (0, 1), rows[1:]
    return None, (0, 1), rows


def _refuse_doubtful_rows(rows: Rows, ends: tuple[int, int]) -> None:
    """A title, a header, units or a total must not become vertices."""
    advice = "give --header if the first row is a header, or --no-header if every row belongs to the graph"
    leading = [cells[0] for _, cells in takewhile(lambda row: len(row[1]) == 1, rows)]
    if (
        leading
        and not all(map(is_number, leading))
        and all({*leading}.isdisjoint(cells) for _, cells in rows[len(leading) :])
    ):
        raise InputError(f"line {rows[0][0]}: {shown(leading[0])} may be a title or a vertex; {advice}")
    if len(first := rows[0][1]) <= 2 and first[1:] in ([], [str(len(rows) - 1)]):
        vertices = {name for _, cells in rows[1:] for name in cells[:2]}
        if len(rows) > 2 and first[0] == str(len(vertices)):
            raise InputError(f"line {rows[0][0]} may count the vertices and edges; {advice}")
    for column in dict.fromkeys((*ends, 2)):
        filled = [row for row in rows if column < len(row[1])]
        words = (
            place
            for place, (_, cells) in enumerate(filled)
            if not (cells[column].isdigit() or is_number(cells[column]))
        )
        places = list(islice(words, _MOST_TITLE_ROWS + 1))
        at_the_top = places == list(range(len(places))) and len(places) <= _MOST_TITLE_ROWS
        lone_word = column in ends and len(places) == 1 and len(filled) > 2
        if places and len(filled) - len(places) > (column not in ends) and (at_the_top or lone_word):
            number, cells = filled[places[0]]
            raise InputError(f"line {number}: {shown(cells[column])} stands in a column of numbers; {advice}")


def _refuse_doubtful_names(names: dict[str, int], rows: Rows) -> None:
    """`1` beside `1.0` or `01`, or one word in two Unicode forms, may be one vertex or two."""
    spellings: dict[Any, str] = {}
    for name in names:
        if not name.isalnum() and (name in _ARROWS or any(name.count(a) != name.count(b) for a, b in ("()", "[]"))):
            line = next(number for number, cells in rows if name in cells)
            raise InputError(
                f"line {line}: {shown(name)} is no vertex name; write two names, each in quotes if need be"
            )
        value = (
            int(name) if name.isascii() and name.isdigit() and len(name) < 20 else token_value(normalize("NFKC", name))
        )
        if (other := spellings.setdefault(value, name)) != name:
            line = next(number for number, cells in rows if name in cells)
            raise InputError(f"line {line}: {name!a} and {other!a} may be one vertex or two; spell each name one way")


def _labels(rows: Rows, header: list[str] | None, ends: tuple[int, int], reading: Reading) -> Array | None:
    width = max((len(cells) for _, cells in rows), default=0)
    if header and width > len(header):
        number = next(number for number, cells in rows if len(cells) > len(header))
        raise InputError(f"line {number}: more cells than the header has")
    columns = [c for c in range(width) if c not in ends and not (header and c == 0 and not header[0])]
    if not columns or not reading.options.wants("edge"):
        return None
    if not header and any(cells[-1].startswith("{") and len(cells) == 3 for _, cells in rows):
        return reading.attribute_codes("edge", (_dictionary(number, cells[2:]) for number, cells in rows))
    if len(columns) == 1 and not (header and reading.options.edge_label):
        (column,) = columns
        return reading.legend.codes(
            cell_value(number, cells[column]) if len(cells) > column else None for number, cells in rows
        )
    names = header or [f"column{column + 1}" for column in range(width)]
    items = ({names[c]: cell_value(number, cells[c]) for c in columns if c < len(cells)} for number, cells in rows)
    return reading.attribute_codes("edge", items)


def _dictionary(number: int, cells: list[str]) -> dict[Any, Any]:
    """The attributes that networkx writes after an edge."""
    try:
        return dict(ast.literal_eval(cells[0])) if cells and cells[0] != "{}" else {}
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        raise InputError(f"line {number}: {shown(cells[0])} is not a dictionary of plain values") from None
