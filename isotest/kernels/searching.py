"""What the searches for cliques, cycles and rings share. Each runs in full, or as probes that estimate its size.

A probe follows one random branch at each level and weighs what it meets by the branches that it passed over
(Knuth, "Estimating the efficiency of backtrack programs", 1975).
"""

from typing import Any

import numpy as np

from ..compiling.jit import inline
from ..graphs.arrays import Array
from .bits import join

FAR = 1 << 30


@inline
def root_of(turn: int, n: int, probes: int) -> tuple[int, float]:
    """A root, and how many it stands for. Probes crowd at the top of the ranking, where the work is."""
    if not probes:
        return turn, 1.0
    span = np.log(n + 1.0)
    from_top = np.exp(span * (turn + 0.5) / probes)
    return n - int(from_top), from_top * span / probes


@inline
def random_branch(turn: int, depth: int, branches: int) -> Any:
    return np.int64(join(turn, depth) % np.uint64(branches))


@inline
def ball_below(root: int, radius: int, start: Array, neighbour: Array, ball: Array, distance: Array) -> tuple[int, int]:
    """List the vertices near the root in the graph below it, and set their distances. Gives the size and steps."""
    ball[0], distance[root] = root, 0
    size, at, steps = 1, 0, 0
    while at < size and distance[ball[at]] < radius:
        v = ball[at]
        at += 1
        for arc in range(start[v], start[v + 1]):
            u = neighbour[arc]
            if u >= root:
                break
            steps += 1
            if distance[u] == FAR:
                ball[size], distance[u] = u, distance[v] + 1
                size += 1
    return size, steps + 2 * size
