"""Linear-time passes around a canonical-form search. Vertices are counted through the whole batch."""

import numpy as np

from ..graphs.arrays import Array
from ..graphs.hashing import HIGH_LANE, LOW_LANE
from .bits import join, mix
from .jit import kernel


@kernel
def peel_trees(arc_start: Array, head: Array, arc_label: Array, label: Array, parent: Array, key: Array) -> None:
    """Fold leaves into their neighbours, a whole layer at a time, until only cycles and the centres of trees remain.

    `label` comes to describe all that hangs from a vertex, and `key` the same together with the arc to its `parent`.
    """
    n = len(label)
    degree, hanging, queue = np.empty(n, np.int64), np.zeros(n, np.uint64), np.empty(n, np.int64)
    layer = np.zeros(n, np.int64)
    found = 0
    for v in range(n):
        degree[v] = arc_start[v + 1] - arc_start[v]
        if degree[v] == 1:
            queue[found], layer[v] = v, 1
            found += 1
    taken = 0
    while taken < found:
        v = queue[taken]
        taken += 1
        for arc in range(arc_start[v], arc_start[v + 1]):
            u = head[arc]
            # Two leaves of one layer that are joined are the centre of a tree, and both stay.
            if parent[u] == u and layer[u] != layer[v] and degree[v] == 1:
                parent[v], key[v] = u, join(join(label[v], hanging[v]), arc_label[arc])
                hanging[u] += key[v]
                degree[u] -= 1
                if degree[u] == 1:
                    queue[found], layer[u] = u, layer[v] + 1
                    found += 1
    for v in range(n):
        label[v] = join(label[v], hanging[v])


@kernel
def unfold(vertex_start: Array, kept_start: Array, kept: Array, child_start: Array, children: Array) -> Array:
    """For each graph its `kept` vertices in the order given, then, breadth first, those that were folded into them."""
    order = np.empty(vertex_start[-1], np.int64)
    found = 0
    for graph in range(len(vertex_start) - 1):
        for at in range(kept_start[graph], kept_start[graph + 1]):
            order[found] = kept[at]
            found += 1
        for taken in range(vertex_start[graph], vertex_start[graph + 1]):
            for at in range(child_start[order[taken]], child_start[order[taken] + 1]):
                order[found] = children[at]
                found += 1
    return order


@kernel
def component_roots(arc_start: Array, head: Array) -> Array:
    """For each vertex, the first vertex of its component."""
    n = len(arc_start) - 1
    root, stack = np.full(n, -1, np.int64), np.empty(n, np.int64)
    for first in range(n):
        if root[first] >= 0:
            continue
        root[first], stack[0], size = first, first, 1
        while size:
            size -= 1
            v = stack[size]
            for arc in range(arc_start[v], arc_start[v + 1]):
                if root[head[arc]] < 0:
                    root[head[arc]], stack[size] = first, head[arc]
                    size += 1
    return root


@kernel
def ordered_sums(
    vertex_start: Array, arc_start: Array, neighbour: Array, vertex_label: Array, arc_label: Array, order: Array
) -> Array:
    """The two lane sums of each graph with its vertices numbered as `order` lists them."""
    sums, place = np.zeros((len(vertex_start) - 1, 2), np.uint64), np.empty(len(order), np.int64)
    for graph in range(len(sums)):
        first, last = vertex_start[graph], vertex_start[graph + 1]
        for at in range(first, last):
            place[order[at]] = at - first
        for v in range(first, last):
            for arc in range(arc_start[v] - 1, arc_start[v + 1]):
                if arc < arc_start[v]:
                    item = join(place[v] << 32 | place[v], vertex_label[v])
                else:
                    item = join(place[v] << 32 | place[first + neighbour[arc]], arc_label[arc])
                sums[graph, 0] += mix(item ^ HIGH_LANE)
                sums[graph, 1] += mix(item ^ LOW_LANE)
    return sums
