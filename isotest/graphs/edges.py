"""Graphs as their source lists them, with loops, parallel edges and directions, and the step to the simple form."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import InputError
from .arrays import Array, gather_runs, owners, run_sums, sorted_runs, starts_of
from .batch import GraphBatch
from .hashing import join, mix, salt

MAX_VERTICES = 2**24
_LOOP, _OUTWARD, _INWARD, _PARALLEL = map(salt, ("loop", "outward", "inward", "parallel"))


def check_vertex_count(count: int) -> None:
    if count > MAX_VERTICES:
        raise InputError(f"a graph of {count:,} vertices is past the limit of {MAX_VERTICES:,}")


@dataclass(frozen=True, eq=False)
class EdgeList:
    vertex_start: Array  # int64, one more than the graphs
    edge_start: Array  # int64, one more than the graphs
    ends: Array  # int64, a row for each edge, counted within its graph
    vertex_label: Array  # uint64
    edge_label: Array  # uint64
    directed: Array  # bool, for each graph

    @staticmethod
    def single(
        n: int, ends: Any, vertex_label: Array | None = None, edge_label: Array | None = None, directed: bool = False
    ) -> "EdgeList":
        check_vertex_count(n)
        pairs = np.asarray(ends, np.int64).reshape(-1, 2)
        return EdgeList(
            np.array([0, n], np.int64),
            np.array([0, len(pairs)], np.int64),
            pairs,
            np.zeros(n, np.uint64) if vertex_label is None else vertex_label,
            np.zeros(len(pairs), np.uint64) if edge_label is None else edge_label,
            np.array([directed]),
        )

    @staticmethod
    def unlabelled(vertex_counts: Array, edge_counts: Array, ends: Array, directed: Array) -> "EdgeList":
        labels = np.zeros(vertex_counts.sum(), np.uint64), np.zeros(len(ends), np.uint64)
        return EdgeList(starts_of(vertex_counts), starts_of(edge_counts), ends, *labels, directed)

    @staticmethod
    def concatenate(parts: Sequence["EdgeList"]) -> "EdgeList":
        if len(parts) == 1:
            return parts[0]
        parts = parts or [EdgeList.single(0, []).select(np.arange(0))]
        return EdgeList(
            starts_of(np.concatenate([part.vertex_counts for part in parts])),
            starts_of(np.concatenate([part.edge_counts for part in parts])),
            np.concatenate([part.ends for part in parts]),
            np.concatenate([part.vertex_label for part in parts]),
            np.concatenate([part.edge_label for part in parts]),
            np.concatenate([part.directed for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.directed)

    @cached_property
    def vertex_counts(self) -> Array:
        return np.diff(self.vertex_start)

    @cached_property
    def edge_counts(self) -> Array:
        return np.diff(self.edge_start)

    @property
    def labelled(self) -> bool:
        return bool(self.vertex_label.any() or self.edge_label.any())

    @property
    def batch_ends(self) -> Array:
        """The ends of each edge, counted through all the graphs."""
        ends: Array = self.ends + np.repeat(self.vertex_start[:-1], self.edge_counts)[:, None]
        return ends

    def load(self) -> "EdgeList":
        return self

    def select(self, rows: Array) -> "EdgeList":
        vertices, vertex_start = gather_runs(self.vertex_start, rows)
        edges, edge_start = gather_runs(self.edge_start, rows)
        labels = self.vertex_label[vertices], self.edge_label[edges]
        return EdgeList(vertex_start, edge_start, self.ends[edges], *labels, self.directed[rows])

    def with_edges(self, edges: Array) -> "EdgeList":
        """The same graphs with only these edges, which must be given in ascending order."""
        edge_start = np.searchsorted(edges, self.edge_start)
        return replace(self, edge_start=edge_start, ends=self.ends[edges], edge_label=self.edge_label[edges])

    def shuffled(self, random: np.random.Generator) -> "EdgeList":
        """Isomorphic copies: each graph with its vertices and its edges in a random order."""
        graph, edge_graph = owners(self.vertex_start), owners(self.edge_start)
        vertices = np.lexsort((random.random(len(graph)), graph))
        edges = np.lexsort((random.random(len(edge_graph)), edge_graph))
        place = np.argsort(vertices) - self.vertex_start[graph]
        labels = {"vertex_label": self.vertex_label[vertices], "edge_label": self.edge_label[edges]}
        return replace(self, ends=place[self.batch_ends[edges]], **labels)

    def take(self, rows: Array) -> GraphBatch:
        return self.select(rows).simple()

    def simple(self) -> GraphBatch:
        """Loops join their vertex's label; all that runs between two vertices becomes the label of one arc each way."""
        ends = self.batch_ends
        is_loop = ends[:, 0] == ends[:, 1]
        vertex_label = self.vertex_label.copy()
        looped, which = np.unique(ends[is_loop, 0], return_inverse=True)
        loops = np.zeros(len(looped), np.uint64)
        np.add.at(loops, which, join(self.edge_label[is_loop], _LOOP))
        vertex_label[looped] = join(vertex_label[looped], loops)

        tail, head = ends[~is_loop].T.ravel(), self.ends[~is_loop].T[::-1].ravel()
        order, starts = sorted_runs(tail * MAX_VERTICES + head)
        first = order[starts[:-1]]
        label = np.tile(self.edge_label[~is_loop], 2)
        directed = np.tile(np.repeat(self.directed, self.edge_counts)[~is_loop], 2)
        arc_label = label[first]
        if (composite := directed[first] | (np.diff(starts) > 1)).any():
            way = np.where(directed, np.repeat([_OUTWARD, _INWARD], len(tail) // 2), _PARALLEL)
            arc_label[composite] = mix(run_sums(join(label, way)[order], starts)[composite])
        arc_start = starts_of(np.bincount(tail[first], minlength=len(vertex_label)))
        neighbour = head[first].astype(np.uint32)
        return GraphBatch(self.vertex_start, arc_start, neighbour, vertex_label, arc_label, self.directed)
