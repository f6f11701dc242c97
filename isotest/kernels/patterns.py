"""The copies of a small pattern, induced or not, found by placing its vertices one after another."""

import numpy as np

from ..compiling.jit import inline, kernel
from ..graphs.arrays import Array
from .searching import random_branch, root_of


@inline
def _credit(u: int, v: int, copies: int, start: Array, upper: Array, holding: Array) -> None:
    """If (u, v) is an item. Those with the lower end x have the rising upper ends `upper[start[x] : start[x + 1]]`."""
    low, high, end = start[min(u, v)], start[min(u, v) + 1], max(u, v)
    while low < high:
        middle = (low + high) // 2
        if upper[middle] == end:
            holding[middle] += copies
            return
        if upper[middle] < end:
            low = middle + 1
        else:
            high = middle


@inline
def _toggle_around(v: int, place: int, start: Array, neighbour: Array, beside: Array) -> None:
    for arc in range(start[v], start[v + 1]):
        beside[neighbour[arc]] ^= 1 << place


@kernel
def search_patterns(
    first_graph: int,
    last_graph: int,
    vertex_start: Array,
    arc_start: Array,
    neighbour: Array,
    most_vertices: int,
    size: int,
    probes: int,
    budget: float,
    steps: Array,
    joined: Array,
    below: Array,
    held: Array,
    item_start: Array,
    item_upper: Array,
    totals: Array,
    holding: Array,
) -> None:
    """Add each graph's copies to `totals`, and to `holding` for the items on the pairs of places that `held` lists.

    `joined` and `below` give, for each place, the earlier ones as bits: those that its vertex is adjacent to, and
    those whose vertices it must rank below, so that each copy is met once.
    """
    beside, used = np.zeros(most_vertices, np.int64), np.zeros(most_vertices, np.bool_)
    branches = np.empty((size, most_vertices), np.int64)
    image, left = np.zeros(size, np.int64), np.zeros(size, np.int64)
    for graph in range(first_graph, last_graph):
        first, n = vertex_start[graph], vertex_start[graph + 1] - vertex_start[graph]
        start, spent = arc_start[first:], 0.0
        for turn in range(probes if probes and n else n):
            image[0], weight = root_of(turn, n, probes)
            depth, entering = 0, True
            while depth >= 0:
                v = image[depth]
                if entering:
                    used[v] = True
                    _toggle_around(v, depth, start, neighbour, beside)
                    need, limit, anchor = joined[depth + 1], n, -1
                    for place in range(depth + 1):
                        if below[depth + 1] >> place & 1:
                            limit = min(limit, image[place])
                        if need >> place & 1 and (anchor < 0 or image[place] < anchor):
                            anchor = image[place]
                    count, options = 0, n if anchor < 0 else start[anchor + 1] - start[anchor]
                    for option in range(options):
                        u = option if anchor < 0 else np.int64(neighbour[start[anchor] + option])
                        if u >= limit:
                            break
                        branches[depth, count] = u
                        count += (beside[u] & need == need) & (not used[u])
                    spent += weight * (options + 2 * (start[v + 1] - start[v]) + 16)
                    left[depth] = count
                    if depth + 2 == size and count:
                        left[depth] = 0
                        spent += weight * 8 * (count + size)
                        totals[graph] += count
                        for pair in range(len(held)):
                            a, b = held[pair, 0], held[pair, 1]
                            copies = 1 if b == size - 1 else count
                            for branch in range(count // copies):
                                image[size - 1] = branches[depth, branch]
                                _credit(first + image[a], first + image[b], copies, item_start, item_upper, holding)
                    elif probes and count:
                        branches[depth, 0] = branches[depth, random_branch(turn, depth, count)]
                        left[depth], weight = 1, weight * count
                    if spent > budget:
                        steps[graph] = spent
                        return
                entering = left[depth] > 0
                if entering:
                    left[depth] -= 1
                    image[depth + 1] = branches[depth, left[depth]]
                    depth += 1
                else:
                    used[v] = False
                    _toggle_around(v, depth, start, neighbour, beside)
                    depth -= 1
        steps[graph] = spent
