"""1-WL on tiny graphs of one size, straight from graph6 and many side by side, so that every loop is a vector loop.

It gives the same lane sums as `refine`.
"""

import numpy as np

from ..graphs.arrays import Array
from ..graphs.hashing import HIGH_LANE, LOW_LANE, ORDER
from .bits import ONE, ZERO, mix
from .jit import kernel

TINY = 20  # Vertices. The work grows with the pairs of vertices, and not with the edges.
_SIDE_BY_SIDE = 32


@kernel
def refine_tiny(data: Array, body: Array, n: int, rounds: int) -> Array:
    pairs, sums = n * (n - 1) // 2, np.zeros((len(body), 2), np.uint64)
    joined = np.empty((pairs + 6, _SIDE_BY_SIDE), np.uint64)  # All ones for an edge.
    colour, heard = np.empty((n, _SIDE_BY_SIDE), np.uint64), np.empty((n, _SIDE_BY_SIDE), np.uint64)
    word, active = np.empty(_SIDE_BY_SIDE, np.uint64), np.empty(_SIDE_BY_SIDE, np.uint64)
    classes, count = np.empty(_SIDE_BY_SIDE, np.uint64), np.empty(_SIDE_BY_SIDE, np.uint64)
    for first in range(0, len(body), _SIDE_BY_SIDE):
        width = min(_SIDE_BY_SIDE, len(body) - first)
        for place in range((pairs + 5) // 6):
            for g in range(width):
                word[g] = data[np.uint64(body[first + g] + place)] - 63
            for shift in range(6):
                for g in range(width):
                    joined[6 * place + shift, g] = ZERO - (word[g] >> np.uint64(5 - shift) & ONE)
        colour[:], classes[:], active[:] = mix(ZERO), ONE, ~ZERO
        for _ in range(rounds):
            heard[:] = ZERO
            for v in range(1, n):
                for u in range(v):
                    pair = v * (v - 1) // 2 + u
                    for g in range(width):
                        heard[v, g] += colour[u, g] & joined[pair, g]
                    for g in range(width):
                        heard[u, g] += colour[v, g] & joined[pair, g]
            count[:] = ZERO
            for v in range(n):
                for g in range(width):
                    fresh = mix(colour[v, g] * ORDER + heard[v, g])
                    colour[v, g], word[g] = fresh & active[g] | colour[v, g] & ~active[g], ONE
                for u in range(v):
                    for g in range(width):
                        word[g] &= np.uint64(colour[u, g] != colour[v, g])
                for g in range(width):
                    count[g] += word[g]
            any_active = ZERO
            for g in range(width):
                active[g] &= ZERO - np.uint64(count[g] > classes[g])
                classes[g] = count[g]
                any_active |= active[g]
            if not any_active:
                break
        word[:], count[:] = ZERO, ZERO
        for v in range(n):
            for g in range(width):
                word[g] += mix(colour[v, g] ^ HIGH_LANE)
                count[g] += mix(colour[v, g] ^ LOW_LANE)
        for g in range(width):
            sums[first + g, 0], sums[first + g, 1] = word[g], count[g]
    return sums
