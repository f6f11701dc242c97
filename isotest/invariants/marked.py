"""Marked WL: the multiset, over vertices m, of the 1-WL fingerprints of the graph with m marked."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..graphs.arrays import Array, pieces
from ..graphs.batch import GraphBatch, Graphs
from ..graphs.hashing import join, mix, salt
from ..kernels.bits import seal
from ..kernels.refine import refine_by_round
from ..parallel import on_all_cores
from ..resources import Resources
from .invariant import Cost, Invariant, Refinement, first_difference, growing_limits
from .wl import WL

_MARK = salt("mark")
_COPIED_AT_ONCE = 2**20


@dataclass(frozen=True, kw_only=True)
class MarkedWL(Refinement):
    name = "marked-wl"
    summary = "1wl once for each vertex, with that vertex marked"

    def at_least(self, other: Invariant) -> bool:
        return isinstance(other, MarkedWL | WL) and self.round_limit >= other.round_limit

    def cost(self, graphs: Graphs) -> Cost:
        once = WL().cost(graphs)
        return Cost(
            4 * once.seconds * (graphs.vertex_counts + 1),
            np.maximum(4 * once.memory, np.minimum(once.memory * graphs.vertex_counts, 2**22)),
        )

    def fingerprints(self, batch: GraphBatch, resources: Resources) -> Array:
        plain = WL(rounds=self.rounds)
        sums = _sum_over_marks(batch, lambda copies: plain.fingerprints(copies, resources), (2,))
        return seal(sums, batch.vertex_counts, batch.directed)

    def separating_round(self, pair: GraphBatch, resources: Resources) -> int | None:
        def history(limit: int) -> Array:
            return _sum_over_marks(pair, lambda copies: refine_by_round(copies, None, limit), (limit + 1, 2))

        if first_difference([refine_by_round(pair, None, 0)]) == 0:
            return 0
        return first_difference(map(history, growing_limits(pair, self.round_limit)))


def _sum_over_marks(batch: GraphBatch, fingerprint: Callable[[GraphBatch], Array], shape: tuple[int, ...]) -> Array:
    def with_marks(marks: Array) -> Array:
        copies = batch.take(batch.graph_of[marks])
        label = copies.vertex_label.copy()
        marked = copies.vertex_start[:-1] + marks - batch.first_of[marks]
        label[marked] = join(label[marked], _MARK)
        return mix(fingerprint(replace(copies, vertex_label=label)))  # type: ignore[no-any-return]

    sums = np.zeros((len(batch), *shape), np.uint64)
    parts = list(pieces((batch.vertex_counts + 2 * batch.edge_counts)[batch.graph_of], _COPIED_AT_ONCE))
    for marks, found in zip(parts, on_all_cores(with_marks, parts), strict=True):
        np.add.at(sums, batch.graph_of[marks], found)
    return sums
