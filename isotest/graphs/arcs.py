"""From listed edges to sorted adjacency lists."""

from typing import NamedTuple

import numpy as np

from ..compiling.jit import kernel
from .arrays import Array

VERTEX_BITS = 24
_VERTEX = 2**VERTEX_BITS - 1
_STRAY = -1


class Arcs(NamedTuple):
    start: Array  # For each vertex.
    neighbour: Array
    listed: Array  # 2e for edge e as it is listed, and 2e + 1 for its reverse.
    again: Array  # The arcs that are parallel to the one before. A loop is two such arcs.


def sorted_arcs(vertex_start: Array, edge_start: Array, ends: Array) -> Arcs:
    count, vertices = ends.size, vertex_start[-1]
    start, neighbour = np.zeros(vertices + 1, np.int64), np.empty(count, np.uint32)
    listed, by_head, places = np.empty(count, np.int64), np.empty(count, np.int64), np.empty((2, vertices), np.int64)
    flat = np.ascontiguousarray(ends, np.int64).ravel()
    repeats = _sort(vertex_start, edge_start, flat, start, neighbour, listed, by_head, places)
    if repeats == _STRAY:
        raise IndexError("an edge ends outside its graph")
    return Arcs(start, neighbour, listed, by_head[:repeats].copy())


@kernel
def _sort(
    vertex_start: Array,
    edge_start: Array,
    ends: Array,
    start: Array,
    neighbour: Array,
    listed: Array,
    by_head: Array,
    places: Array,
) -> int:
    """By counting, first by head and then by tail. Returns how many arcs come again, and leaves them in `by_head`."""
    head_place, tail_place = places[0], places[1]
    for graph in range(len(vertex_start) - 1):
        first, n = vertex_start[graph], vertex_start[graph + 1] - vertex_start[graph]
        begin, end = 2 * edge_start[graph], 2 * edge_start[graph + 1]
        for arc in range(begin, end):
            if not 0 <= ends[np.uint64(arc)] < n:
                return _STRAY
            start[np.uint64(first + 1 + ends[np.uint64(arc)])] += 1
        for v in range(n):
            head_place[v], tail_place[v] = start[first + v] - begin, start[first + v]
            start[first + v + 1] += start[first + v]
        for arc in range(begin, end):
            head = np.uint64(ends[np.uint64(arc ^ 1)])
            by_head[np.uint64(head_place[head])] = arc << VERTEX_BITS | ends[np.uint64(arc)]
            head_place[head] += 1
        for v in range(n):
            for at in range(np.uint64(start[first + v] - begin), np.uint64(head_place[v])):
                tail = np.uint64(by_head[at] & _VERTEX)
                listed[np.uint64(tail_place[tail])] = by_head[at] & ~_VERTEX | v
                tail_place[tail] += 1
    repeats = 0
    for v in range(len(start) - 1):
        before = -1
        for at in range(np.uint64(start[v]), np.uint64(start[v + 1])):
            if listed[at] & _VERTEX == before:
                by_head[repeats] = at
                repeats += 1
            before = neighbour[at] = listed[at] & _VERTEX
            listed[at] >>= VERTEX_BITS
    return repeats
