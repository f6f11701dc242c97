"""1-WL: v hears the multiset of (colour of u, label of the arc) over its neighbours u."""

from dataclasses import dataclass

import numpy as np

from ..formats.graph6 import Lines
from ..graphs.arrays import Array
from ..graphs.batch import Graphs
from ..kernels.bits import seal
from ..kernels.graph6 import BODY
from ..kernels.refine_tiny import TINY, refine_tiny
from ..resources import Resources
from .vertex import VertexTest


@dataclass(frozen=True, kw_only=True)
class WL(VertexTest):
    name = "1wl"
    summary = "Colour refinement, the ceiling of message passing"
    piece_bytes = 2**24

    def of_rows(self, graphs: Graphs, rows: Array, resources: Resources) -> Array:
        sizes = graphs.vertex_counts[rows]
        if not isinstance(graphs, Lines) or resources.tensors or not sizes.min() == sizes.max() <= TINY:
            return super().of_rows(graphs, rows, resources)
        sums = refine_tiny(graphs.data, graphs.table[BODY][rows], int(sizes[0]), self.round_limit)
        return seal(sums, sizes, np.zeros(len(rows), bool))
