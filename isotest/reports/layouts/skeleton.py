"""All that a layout knows of a graph."""

from dataclasses import dataclass

import networkx as nx
import numpy as np

from ...graphs.arrays import Array
from ...memo import once


@dataclass(frozen=True, eq=False)
class Skeleton:
    size: int
    edges: Array  # [edge, 2], without loops or repeats.
    centre: int | None = None  # The witness.
    stressed: Array | None = None  # For each edge, whether the picture is about it.

    @staticmethod
    def of(adjacency: Array) -> "Skeleton":
        return Skeleton(len(adjacency), np.argwhere(np.triu(adjacency, 1)))

    @once
    def graph(self) -> nx.Graph:
        graph = nx.empty_graph(self.size)
        graph.add_edges_from(self.edges.tolist())
        return graph

    @once
    def adjacency(self) -> Array:
        return np.asarray(nx.to_numpy_array(self.graph, dtype=bool))

    @once
    def distances(self) -> Array:
        return np.asarray(nx.floyd_warshall_numpy(self.graph))

    @once
    def touches(self) -> Array:
        """[vertex, edge]: whether the vertex is one of the edge's ends."""
        found: Array = (np.arange(self.size)[:, None, None] == self.edges).any(axis=2)
        return found

    @property
    def connected(self) -> bool:
        return bool(np.isfinite(self.distances).all())

    @property
    def radius(self) -> float:
        """Of its vertices, where there is room."""
        return min(0.09, 0.37 / max(self.size, 1) ** 0.5)
