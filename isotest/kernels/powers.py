"""One code for the entries that a pair has in all powers of a matrix: their sum with pseudo-random weights."""

import numpy as np

from ..compiling.jit import kernel
from ..graphs.arrays import Array
from ..graphs.batch import GraphBatch
from ..parallel import over_ranges
from .bits import ZERO, join
from .distances import pair_starts
from .modular import PRIMES, Modulus, inverse_degrees, minus, modulus_of, plus, residue, times


def walk_powers(batch: GraphBatch, highest: int) -> Array:
    """Each graph's matrix of codes for the powers 0..highest of its random walk."""
    return _codes(batch, np.full(len(batch), highest), walk=True)


def laplacian_powers(batch: GraphBatch) -> Array:
    """The same for n and the powers 0..n of its Laplacian."""
    return _codes(batch, batch.vertex_counts, walk=False)


def _codes(batch: GraphBatch, highest: Array, walk: bool) -> Array:
    pair_start = pair_starts(batch)
    codes = np.zeros(pair_start[-1], np.uint64)
    work = float((1.0 * highest * batch.vertex_counts) @ (batch.vertex_counts + batch.edge_counts))
    shares, modulus = inverse_degrees(batch.arc_start, PRIMES[0]), modulus_of(PRIMES[0])
    over_ranges(_evaluate, len(batch), work, *batch.csr, shares, highest, walk, modulus, pair_start, codes)
    return codes


@kernel
def _evaluate(
    first_graph: int,
    last_graph: int,
    vertex_start: Array,
    arc_start: Array,
    neighbour: Array,
    shares: Array,
    highest: Array,
    walk: bool,
    modulus: Modulus,
    pair_start: Array,
    codes: Array,
) -> None:
    """Horner's rule."""
    for graph in range(first_graph, last_graph):
        first, n = vertex_start[graph], vertex_start[graph + 1] - vertex_start[graph]
        found = codes[pair_start[graph] : pair_start[graph + 1]]
        old, new = np.zeros((n, n), np.uint64), np.zeros((n, n), np.uint64)
        for power in range(highest[graph], -1, -1):
            weight = residue(join(power, 0), modulus)
            for v in range(n):
                row, own = new[v], old[v]
                for i in range(n):
                    row[i] = ZERO
                for arc in range(arc_start[first + v], arc_start[first + v + 1]):
                    other = old[neighbour[arc]]
                    for i in range(n):
                        row[i] = plus(row[i], other[i] if walk else minus(own[i], other[i], modulus), modulus)
                if walk:
                    share = shares[first + v]
                    for i in range(n):
                        row[i] = times(row[i], share, modulus)
                row[v] = plus(row[v], weight, modulus)
            old, new = new, old
        for v in range(n):
            for u in range(n):
                found[v * n + u] = join(highest[graph], old[v, u])
