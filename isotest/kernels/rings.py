"""Induced cycles, by a search of the induced paths that leave each cycle's top vertex."""

import numpy as np

from ..compiling.jit import kernel
from ..graphs.arrays import Array
from .searching import FAR, ball_below, random_branch, root_of


@kernel
def search_rings(
    first_graph: int,
    last_graph: int,
    vertex_start: Array,
    arc_start: Array,
    neighbour: Array,
    most_vertices: int,
    longest: int,
    probes: int,
    budget: float,
    steps: Array,
    most_sides: float,
    found: Array,
    offsets: Array,
    lengths: Array,
    sides: Array,
) -> None:
    """Write each graph's numbers of rings and of their sides to `found`. Stop at a graph that passes either limit.

    Unless `offsets` is empty, also write each ring's length and arcs, from the two positions that it gives a graph.
    """
    ball, distance = np.empty(most_vertices, np.int64), np.full(most_vertices, FAR)
    touched = np.zeros(most_vertices, np.int64)  # A vertex's neighbours on the path, the root aside.
    from_root = np.zeros(most_vertices, np.int64)
    branches = np.empty((longest, most_vertices), np.int64)
    arcs, left = np.zeros(longest, np.int64), np.zeros(longest, np.int64)
    for graph in range(first_graph, last_graph):
        first, n = vertex_start[graph], vertex_start[graph + 1] - vertex_start[graph]
        start, spent, rings, total = arc_start[first:], 0.0, 0.0, 0.0
        for turn in range(probes if probes and n else n):
            root, weight = root_of(turn, n, probes)
            size, work = ball_below(root, longest // 2, start, neighbour, ball, distance)
            spent += weight * work
            count = 0
            for arc in range(start[root], start[root + 1]):
                if neighbour[arc] < root:
                    from_root[neighbour[arc]] = branches[0, count] = arc
                    count += 1
            depth, left[0] = 0, count
            while depth or left[0]:
                if not left[depth]:
                    v = neighbour[arcs[depth]]
                    for arc in range(start[v], start[v + 1]):
                        touched[neighbour[arc]] -= 1
                    depth -= 1
                    continue
                if probes:
                    branches[depth, 0] = branches[depth, random_branch(turn, depth, left[depth])]
                    left[depth], weight = 1, weight * left[depth]
                left[depth] -= 1
                arcs[depth + 1] = branches[depth, left[depth]]
                depth += 1
                v, count = neighbour[arcs[depth]], 0
                for arc in range(start[v], start[v + 1]):
                    u = neighbour[arc]
                    touched[u] += 1
                    if u >= root or touched[u] > 1:
                        continue
                    if distance[u] > 1:
                        branches[depth, count] = arc
                        count += depth + 1 + distance[u] <= longest
                    elif u > neighbour[arcs[1]]:  # One of the ring's two directions.
                        if len(offsets):
                            at = offsets[graph, 1] + int(total)
                            lengths[offsets[graph, 0] + int(rings)] = depth + 2
                            sides[at], sides[at + 1] = from_root[u], arc
                            for step in range(1, depth + 1):
                                sides[at + 1 + step] = arcs[step]
                        rings += weight
                        total += weight * (depth + 2)
                left[depth] = count
                spent += weight * (3 * (start[v + 1] - start[v]) + 16)
                if spent > budget or total > most_sides:
                    steps[graph], found[graph, 0], found[graph, 1] = spent, rings, total
                    return
            for at in range(size):
                distance[ball[at]] = FAR
        steps[graph], found[graph, 0], found[graph, 1] = spent, rings, total
