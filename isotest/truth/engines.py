"""pynauty and BLISS on simple, undirected, vertex-coloured graphs: the only input that both get right."""

from collections import defaultdict
from collections.abc import Sequence
from importlib.metadata import version
from itertools import groupby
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

    def __init__(self, n: int, lists: dict[int, list[int]], cells: list[list[int]]) -> None:
        self.number_of_vertices, self.adjacency_dict, self.vertex_coloring = n, lists, cells


def nauty_order(n: int, lists: dict[int, list[int]], colours: Sequence[int] | None) -> list[int]:
    """The vertices in canonical order, for n above 0. An edge need be in the list of only one of its ends."""
    cells: list[list[int]] = []
    if colours:
        by_colour = colours.__getitem__
        cells = [list(cell) for _, cell in groupby(sorted(range(n), key=by_colour), by_colour)]
    order: list[int] = pynauty.canon_label(_Prepared(n, lists, cells))
    return order


def canonical_order(colours: list[int], tails: list[int], heads: list[int]) -> list[int]:
    """The same from either engine, for colours that are ranks."""
    if len(colours) <= NAUTY_VERTICES:
        lists: dict[int, list[int]] = defaultdict(list)
        for tail, head in zip(tails, heads, strict=True):
            lists[tail].append(head)
        return nauty_order(len(colours), lists, colours)
    import igraph

    graph = igraph.Graph(len(colours), list(zip(tails, heads, strict=True)))
    graph.vs["vertex"] = range(len(colours))
    # Letting igraph apply its own permutation leaves no doubt about which way round it is meant.
    order: list[int] = graph.permute_vertices(graph.canonical_permutation(sh="fsm", color=colours)).vs["vertex"]
    return order
