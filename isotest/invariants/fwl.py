"""Folklore WL: a tuple hears the multiset, over vertices w, of the colours found by putting w in each of its places."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..errors import TooLarge
from ..graphs.arrays import Array, by_value
from ..graphs.batch import GraphBatch, Graphs
from ..kernels.bits import seal
from ..kernels.peripheral import Counting
from ..kernels.tuples import MOST_VERTICES, CompiledTuples, tuple_rounds
from ..resources import Resources
from .invariant import Cost, Invariant, Refinement
from .marked import MarkedWL
from .vertex import VertexTest


@dataclass(frozen=True, kw_only=True)
class FWL(Refinement):
    order: ClassVar[int]
    rounds_on_device = True

    def at_least(self, other: Invariant) -> bool:
        if isinstance(other, FWL) and other.order == self.order:
            return self.round_limit >= other.round_limit
        if self.rounds is not None:
            return False
        if isinstance(other, VertexTest):
            return not other.uses_canonical_forms and other.recipe.counting in (None, Counting())
        return isinstance(other, MarkedWL) or (isinstance(other, FWL) and other.order < self.order)

    def cost(self, graphs: Graphs) -> Cost:
        n = graphs.vertex_counts + 1.0
        if n.max(initial=0) > MOST_VERTICES + 1:
            raise TooLarge(f"it is limited to graphs of {MOST_VERTICES:,} vertices")
        tuples, rounds = n**self.order, min(self.round_limit, 5)
        return Cost(tuples * (1 + rounds) * (8e-9 + n * 6e-11), 120 * tuples)

    def fingerprints(self, batch: GraphBatch, resources: Resources) -> Array:
        found = np.empty((len(batch), 2), np.uint64)
        for rows in by_value(batch.vertex_counts):
            found[rows] = deque(self._rounds(batch.take(rows), resources), maxlen=1)[0]
        return found

    def separating_round(self, pair: GraphBatch, resources: Resources) -> int | None:
        if pair.vertex_counts[0] != pair.vertex_counts[1]:
            return 0
        return next((done for done, (a, b) in enumerate(self._rounds(pair, resources)) if (a != b).any()), None)

    def _rounds(self, batch: GraphBatch, resources: Resources) -> Iterator[Array]:
        if not len(batch.vertex_label):
            return iter([seal(np.zeros((len(batch), 2), np.uint64), batch.vertex_counts, batch.directed)])
        if not resources.tensors:
            return tuple_rounds(batch, self.order, self.round_limit, CompiledTuples())
        from ..kernels.gpu.backend import tuple_backend

        return tuple_rounds(batch, self.order, self.round_limit, tuple_backend(resources))


@dataclass(frozen=True, kw_only=True)
class FWL2(FWL):
    name = "2fwl"
    summary = "Folklore WL on pairs, as strong as 3-WL (alias 3wl)"
    order = 2


@dataclass(frozen=True, kw_only=True)
class FWL3(FWL):
    name = "3fwl"
    summary = "Folklore WL on triples, as strong as 4-WL (alias 4wl)"
    order = 3
