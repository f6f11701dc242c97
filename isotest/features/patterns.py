"""How many copies of a pattern, induced or not, hold each item. Labels and directions are ignored."""

import re
from dataclasses import dataclass, replace
from itertools import combinations, pairwise
from typing import Any

import numpy as np

from ..errors import InputError
from ..formats.graph6 import Block
from ..graphs.arrays import Array, run_sums
from ..graphs.batch import GraphBatch
from ..graphs.edges import EdgeList
from ..graphs.items import Items
from ..kernels.patterns import search_patterns
from ..kernels.ranking import Ranked, ranked
from ..memo import once
from ..resources import DEFAULT_TIMEOUT, Resources
from ..truth.orbits import vertex_orbits
from .cliques import Cliques
from .cycles import Cycles
from .feature import Feature
from .search import Search

MOST_VERTICES = 16
SPELLINGS = "cycleN, cliqueN, pathN, starN, tailed-triangle or a graph6 string"
_SIZES = {"cycle": range(3, 17), "clique": range(2, 17), "path": range(2, 17), "star": range(1, 16)}

Edges = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Pattern(Search):
    """Its vertices are numbered in the order in which the search places them."""

    noun = "copies of a pattern"
    step_seconds = 2e-9
    edges: Edges = ()
    feature: Feature | None = None  # One whose last column counts it at each vertex, faster.

    def counts(self, batch: GraphBatch, items: Items, resources: Resources) -> Array:
        """A copy holds an edge that is one of its edges, and a pair whose vertices are both among its own."""
        if self.feature and items.level in ("graph", "vertex"):
            rows = self.feature.values(batch, resources).vertices
            assert rows is not None
            through = rows[:, -1].astype(np.int64)
            return run_sums(through, batch.vertex_start) // self.size if items.are_graphs else through
        self.require_time(batch, resources)
        graphs = ranked(batch)
        if items.are_graphs:
            outputs = self.outputs(graphs)
            self.run(graphs, resources, outputs)
            totals: Array = outputs[-2]
            return totals
        ends, vertices = graphs.place[np.stack(items.ends(batch))], len(graphs.place)
        keys, item = np.unique(ends.min(axis=0) * vertices + ends.max(axis=0), return_inverse=True)
        lower, upper = np.divmod(keys, max(vertices, 1))
        outputs = self.outputs(graphs, self._held(items.level), np.searchsorted(lower, np.arange(vertices + 1)), upper)
        self.run(graphs, resources, outputs)
        holding: Array = outputs[-1][item]
        return holding

    def kernel(self, *arguments: Any) -> None:
        search_patterns(*arguments)

    def outputs(
        self, graphs: Ranked, held: Edges = (), start: Array | None = None, upper: Array | None = None
    ) -> tuple[Any, ...]:
        nothing = np.empty(0, np.int64)
        start, upper = (nothing, nothing) if start is None or upper is None else (start, upper)
        totals, holding = np.zeros(len(graphs.vertex_start) - 1, np.int64), np.zeros(len(upper), np.int64)
        return self._joined, self._below, np.array(held, np.int64).reshape(-1, 2), start, upper, totals, holding

    def _held(self, level: str) -> Edges:
        if level == "vertex":
            return tuple((v, v) for v in range(self.size))
        return self.edges if level == "edge" else tuple(combinations(range(self.size), 2))

    @once
    def _joined(self) -> Array:
        return np.array([sum(1 << u for u, w in self.edges if w == v) for v in range(self.size)], np.int64)

    @once
    def _below(self) -> Array:
        """Each vertex ranks highest in its orbit under the symmetries that fix all before it (Grochow and Kellis)."""
        graph, below = EdgeList.single(self.size, self.edges).simple(), np.zeros(self.size, np.int64)
        for v in range(self.size):
            fixed = np.minimum(np.arange(self.size), v).astype(np.uint64)
            below[v + 1 :] |= (vertex_orbits(replace(graph, vertex_label=fixed), DEFAULT_TIMEOUT)[v + 1 :] == v) << v
        return below


def pattern_of(text: str) -> Pattern:
    """The pattern that a word such as `cycle6` names, or that a graph6 string spells."""
    word = str(text).strip()
    if word.lower() == "tailed-triangle":
        return _ordered(4, [(0, 1), (1, 2), (0, 2), (0, 3)])
    named = re.fullmatch(rf"({'|'.join(_SIZES)})([0-9]{{0,9}})", word.lower())
    if not named:
        return _of_graph6(word)
    kind, n = named[1], int(named[2] or 0)
    if n not in _SIZES[kind]:
        raise InputError(f"the pattern {kind}N needs a number N from {_SIZES[kind][0]} to {_SIZES[kind][-1]}")
    if kind == "cycle":
        return _ordered(n, [*pairwise(range(n)), (0, n - 1)], Cycles(n))
    if kind == "clique":
        return _ordered(n, list(combinations(range(n), 2)), Cliques(n) if n > 2 else None)
    if kind == "path":
        return _ordered(n, list(pairwise(range(n))))
    return _ordered(n + 1, [(0, leaf) for leaf in range(1, n + 1)])


def _of_graph6(word: str) -> Pattern:
    try:
        (graphs,) = Block(word.encode(errors="replace")).edge_lists()
    except ValueError:
        raise InputError(f"unknown pattern '{word}'; choose {SPELLINGS}") from None
    batch = graphs.simple()
    if len(batch) != 1 or batch.directed[0] or batch.vertex_label.any() or batch.arc_label.any():
        raise InputError(f"the pattern '{word}' must be one simple undirected graph")
    if not 2 <= (n := int(batch.vertex_counts[0])) <= MOST_VERTICES:
        raise InputError(f"a pattern has 2 to {MOST_VERTICES} vertices, and '{word}' has {n:,}")
    return _ordered(n, graphs.ends.tolist())


def _ordered(n: int, edges: list[tuple[int, int]], feature: Feature | None = None) -> Pattern:
    """The next vertex is the one most tied to those before it, so that wrong branches end early."""
    around = [{u + w - v for u, w in edges if v in (u, w)} for v in range(n)]
    order: list[int] = []
    while rest := [v for v in range(n) if v not in order]:
        order.append(max(rest, key=lambda v: (len(around[v].intersection(order)), len(around[v]))))
    placed = [sorted(map(order.index, edge)) for edge in edges]
    return Pattern(n, tuple(sorted((u, w) for u, w in placed)), feature)
