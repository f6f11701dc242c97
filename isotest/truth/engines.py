"""pynauty and BLISS on simple, undirected, vertex-coloured graphs: the only input that both get right."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import pynauty

# nauty works on a dense matrix, so BLISS takes over above this many vertices. Part of the fingerprint scheme.
NAUTY_VERTICES = 256


def engine_versions() -> dict[str, str]:
    return {name: version(name) for name in ("pynauty", "igraph")}


class _Prepared(pynauty.Graph):  # type: ignore[misc]
    """Skips pynauty's checks, which cost ten times the search on a small graph."""

    directed = False
    adjacency_dict: Any = None
    vertex_coloring: Any = None

    def __init__(self, lists: Sequence[list[int]], cells: list[list[int]]) -> None:
        self.number_of_vertices = len(lists)
        self.adjacency_dict = dict(enumerate(lists))
        self.vertex_coloring = cells


def nauty_order(lists: Sequence[list[int]], colours: Sequence[int] | None) -> list[int]:
    """The vertices in canonical order. An edge need be in the list of only one of its ends."""
    if len(lists) < 2:
        return list(range(len(lists)))
    cells: dict[int, list[int]] = {}
    for vertex, colour in enumerate(colours or ()):
        cells.setdefault(colour, []).append(vertex)
    order: list[int] = pynauty.canon_label(_Prepared(lists, [cells[colour] for colour in sorted(cells)]))
    return order


def canonical_order(colours: list[int], tails: list[int], heads: list[int]) -> list[int]:
    """The same from either engine, for colours that are ranks."""
    if len(colours) <= NAUTY_VERTICES:
        lists: list[list[int]] = [[] for _ in colours]
        for tail, head in zip(tails, heads, strict=True):
            lists[tail].append(head)
        return nauty_order(lists, colours)
    import igraph

    graph = igraph.Graph(len(colours), list(zip(tails, heads, strict=True)))
    graph.vs["vertex"] = range(len(colours))
    # igraph 1.0 inverted the meaning of both calls' permutations; used together they are right in any case.
    order: list[int] = graph.permute_vertices(graph.canonical_permutation(sh="fsm", color=colours)).vs["vertex"]
    return order
