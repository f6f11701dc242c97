"""DIMACS: `p edge N M`, then `e U V [label]` lines and `n V colour` lines. Vertices count from 1."""

from typing import Any

from ..errors import InputError
from ..graphs.direction import Rule
from ..graphs.edges import EdgeList, check_vertex_count
from ..graphs.labels import token_value
from .reading import Parsed, Reading, numbered_lines, shown


def read(data: bytes, reading: Reading) -> Parsed:
    n = promised = -1
    ends: list[tuple[int, int]] = []
    edge_labels: list[Any] = []
    colours: dict[int, int] = {}
    for number, line in numbered_lines(data):
        kind, *words = line.split()
        try:
            if kind.startswith(("c", "#", "%")):
                continue
            if kind == "p" and n < 0 and len(words) == 3:
                n, promised = _count(words[1]), _count(words[2])
                check_vertex_count(n)
            elif n < 0:
                raise InputError(f"expected 'p edge VERTICES EDGES', not {shown(line)}")
            elif kind == "e" and len(words) in (2, 3):
                ends.append((_vertex(words[0], n), _vertex(words[1], n)))
                edge_labels.append(token_value(words[2]) if words[2:] and reading.options.wants("edge") else None)
            elif kind == "n" and len(words) == 2:
                code = reading.legend.code(token_value(words[1])) if reading.options.wants("node") else 0
                if colours.setdefault(_vertex(words[0], n), code) != code:
                    raise InputError(f"vertex {words[0]} is given a second colour")
            else:
                raise InputError(f"expected 'e U V' or 'n V COLOUR', not {shown(line)}")
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
    if n < 0:
        raise InputError("has no 'p edge VERTICES EDGES' line")
    distinct = len({(min(edge), max(edge)) for edge in ends})
    if promised not in (len(ends), distinct):
        raise InputError(f"the 'p' line promises {promised:,} edges, but {len(ends):,} are listed; is the file whole?")
    edges = EdgeList.single(n, ends, edge_label=reading.legend.codes(edge_labels))
    edges.vertex_label[list(colours)] = list(colours.values())
    return Parsed(edges, Rule.MERGED, names=range(1, n + 1))


def _count(word: str) -> int:
    if not (word.isascii() and word.isdigit() and len(word) < 30):
        raise InputError(f"{shown(word)} is not a whole number")
    return int(word)


def _vertex(word: str, n: int) -> int:
    if not 1 <= (vertex := _count(word)) <= n:
        raise InputError(f"vertex {vertex} is not between 1 and {n:,}")
    return vertex - 1
