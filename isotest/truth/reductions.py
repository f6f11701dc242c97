"""Shrinking graphs before a search. Trees, twins and equal components have the symmetries that slow the engines.

An order lists the vertices of each graph, counted through the whole batch, in the places of that graph's vertices.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..graphs.arrays import Array, class_ids, run_sums, starts_of
from ..graphs.batch import GraphBatch
from ..graphs.hashing import join
from ..kernels.folding import peel_trees, unfold
from ..kernels.subgraphs import induced


@dataclass(frozen=True, eq=False)
class Fold:
    """Vertices folded into a `parent`, whose new label says what it took in. Equal keys mark exchangeable children."""

    whole: GraphBatch
    rest: GraphBatch
    parent: Array
    key: Array

    @staticmethod
    def of(batch: GraphBatch, label: Array, parent: Array, key: Array) -> "Fold":
        kept = np.flatnonzero(parent == np.arange(len(parent)))
        start, member = np.searchsorted(kept, batch.vertex_start), kept - batch.first_of[kept]
        return Fold(
            batch, induced(replace(batch, vertex_label=label), np.arange(len(batch)), start, member), parent, key
        )

    def unfolded(self, order: Array) -> Array:
        """A canonical order of the whole graphs from one of the rest."""
        folded = self.parent != np.arange(len(self.parent))
        children = np.flatnonzero(folded)
        children = children[np.lexsort((self.key[children], self.parent[children]))]
        child_start = starts_of(np.bincount(self.parent[children], minlength=len(folded)))
        kept = np.flatnonzero(~folded)[order]
        return unfold(self.whole.vertex_start, self.rest.vertex_start, kept, child_start, children)


def fold_trees(batch: GraphBatch) -> Fold:
    label, parent = batch.vertex_label.copy(), np.arange(len(batch.vertex_label))
    key = np.zeros(len(label), np.uint64)
    peel_trees(batch.arc_start, batch.arcs[1], batch.arc_label, label, parent, key)
    return Fold.of(batch, label, parent, key)


def fold_twins(batch: GraphBatch, adjacent: bool) -> Fold:
    """Fold vertices with one label and the same arcs to all others, which are apart or joined by a plain edge."""
    vertices = np.arange(len(batch.vertex_label), dtype=np.uint64)
    surroundings = run_sums(join(batch.arcs[1].astype(np.uint64), batch.arc_label), batch.arc_start)
    if adjacent:
        surroundings += join(vertices, np.uint64(0))
    parent = class_ids(join(join(batch.vertex_label, batch.graph_of.astype(np.uint64)), surroundings))
    copies = np.bincount(parent, minlength=len(parent)).astype(np.uint64)
    return Fold.of(batch, join(batch.vertex_label, copies), parent, np.zeros(len(parent), np.uint64))
