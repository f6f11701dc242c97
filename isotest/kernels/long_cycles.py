"""The cycles of any length through each vertex, by a search of the paths that leave each cycle's top vertex.

Every cycle is met in both directions. So a vertex need only be credited in the first half of a path, and the last two
vertices are counted and not visited.
"""

import numpy as np

from ..compiling.jit import inline, kernel
from ..graphs.arrays import Array
from .searching import FAR, ball_below, random_branch, root_of


@inline
def _add_around(v: int, root: int, start: Array, neighbour: Array, closers: Array, amount: int) -> None:
    for arc in range(start[v], start[v + 1]):
        if neighbour[arc] >= root:
            break
        closers[neighbour[arc]] += amount


@kernel
def search_cycles(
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
    doubled: Array,
) -> None:
    """Add twice each vertex's cycles to `doubled` [vertex, length - 3]. Stop at a graph whose steps pass the budget."""
    ball, distance = np.empty(most_vertices, np.int64), np.full(most_vertices, FAR)
    closers = np.zeros(most_vertices, np.int64)  # A vertex's neighbours that are beside the root and off the path.
    on_path = np.zeros(most_vertices, np.int64)
    branches = np.empty((longest, most_vertices), np.int64)
    path, left = np.zeros(longest, np.int64), np.zeros(longest, np.int64)
    found = np.zeros((longest, longest + 1), np.int64)  # By depth and length.
    for graph in range(first_graph, last_graph):
        first, n = vertex_start[graph], vertex_start[graph + 1] - vertex_start[graph]
        start, spent = arc_start[first:], 0.0
        for turn in range(probes if probes and n else n):
            root, weight = root_of(turn, n, probes)
            size, work = ball_below(root, longest // 2, start, neighbour, ball, distance)
            spent += weight * work
            for at in range(1, size):
                if distance[ball[at]] == 1:
                    _add_around(ball[at], root, start, neighbour, closers, 1)
            depth, path[0], entering = 0, root, True
            while depth >= 0:
                v = path[depth]
                if entering:
                    on_path[v] = 1
                    if distance[v] == 1:
                        _add_around(v, root, start, neighbour, closers, -1)
                    count = closed = 0
                    arc, reach = start[v], longest - depth - 1
                    while arc < start[v + 1] and neighbour[arc] < root:
                        u = neighbour[arc]
                        closed += closers[u] * (1 - on_path[u])
                        branches[depth, count] = u
                        count += (distance[u] <= reach) & (on_path[u] == 0)
                        arc += 1
                    found[depth, depth + 3] = closed
                    spent += weight * (arc - start[v] + 16)
                    if spent > budget:
                        steps[graph] = spent
                        return
                    left[depth] = count if depth + 3 < longest else 0
                    if probes and left[depth]:
                        branches[depth, 0] = branches[depth, random_branch(turn, depth, count)]
                        left[depth], weight = 1, weight * count
                entering = left[depth] > 0
                if entering:
                    left[depth] -= 1
                    path[depth + 1] = branches[depth, left[depth]]
                    depth += 1
                    continue
                on_path[v] = 0
                if distance[v] == 1:
                    _add_around(v, root, start, neighbour, closers, 1)
                for length in range(depth + 3, longest + 1):
                    cycles, found[depth, length] = found[depth, length], 0
                    if depth == 0 or 2 * depth == length:
                        doubled[first + v, length - 3] += cycles
                    elif 2 * depth < length:
                        doubled[first + v, length - 3] += 2 * cycles
                    if depth:
                        found[depth - 1, length] += cycles
                depth -= 1
            for at in range(size):
                distance[ball[at]], closers[ball[at]] = FAR, 0
        steps[graph] = spent
