"""Characteristic polynomials modulo a prime, by way of Hessenberg's form.

The method is algorithm 2.2.9 of Cohen, "A Course in Computational Algebraic Number Theory".
"""

import numpy as np

from ..compiling.jit import inline, kernel
from ..graphs.arrays import Array
from .bits import ZERO, join
from .modular import Modulus, minus, plus, reciprocal, residue, subtract_multiple, swap, times


@inline
def _to_hessenberg(matrix: Array, factors: Array, modulus: Modulus) -> None:
    """Clear what lies below the first subdiagonal, keeping the matrix similar to itself."""
    n = len(matrix)
    for v in range(1, n - 1):
        pivot = v
        while pivot < n and matrix[pivot, v - 1] == ZERO:
            pivot += 1
        if pivot == n:
            continue
        swap(matrix[v], matrix[pivot])
        swap(matrix[:, v], matrix[:, pivot])
        scale = reciprocal(matrix[v, v - 1], modulus)
        for u in range(v + 1, n):
            factors[u] = times(matrix[u, v - 1], scale, modulus)
            if factors[u] != ZERO:
                subtract_multiple(matrix[u, v - 1 :], matrix[v, v - 1 :], factors[u], modulus)
        for u in range(v + 1, n):
            factor = factors[u]
            if factor != ZERO:
                for w in range(n):
                    matrix[w, v] = plus(matrix[w, v], times(matrix[w, u], factor, modulus), modulus)


@inline
def _expand(matrix: Array, minors: Array, modulus: Modulus) -> None:
    """Row k of `minors` becomes the polynomial of the leading k x k block, from its constant term up."""
    minors[0, 0] = residue(1, modulus)
    for v in range(len(matrix)):
        for power in range(v + 1):
            minors[v + 1, power + 1] = minors[v, power]
        chain = residue(1, modulus)
        for u in range(v, -1, -1):
            subtract_multiple(minors[v + 1, : u + 1], minors[u], times(chain, matrix[u, v], modulus), modulus)
            chain = times(chain, matrix[u, u - 1], modulus)
            if chain == ZERO:
                break


@kernel
def hash_polynomials(
    first_graph: int,
    last_graph: int,
    vertex_start: Array,
    arc_start: Array,
    neighbour: Array,
    laplacian: bool,
    entries: Array,
    modulus: Modulus,
    codes: Array,
) -> None:
    """Row v of a matrix has `entries[v]` at each neighbour. The Laplacian's diagonal makes each row's sum zero."""
    for graph in range(first_graph, last_graph):
        first, n = vertex_start[graph], vertex_start[graph + 1] - vertex_start[graph]
        matrix, minors = np.zeros((n, n), np.uint64), np.zeros((n + 1, n + 1), np.uint64)
        for v in range(n):
            for arc in range(arc_start[first + v], arc_start[first + v + 1]):
                matrix[v, neighbour[arc]] = entries[first + v]
                if laplacian:
                    matrix[v, v] = minus(matrix[v, v], entries[first + v], modulus)
        _to_hessenberg(matrix, np.zeros(n, np.uint64), modulus)
        _expand(matrix, minors, modulus)
        code = np.uint64(n)
        for power in range(n):
            code = join(code, minors[n, power])
        codes[graph] = code
