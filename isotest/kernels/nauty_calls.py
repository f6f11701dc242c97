"""Calls of nauty's C function on many small graphs, with no Python between them."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import intp, void
from numba.extending import intrinsic

from ..compiling.jit import inline, kernel_holding_gil
from ..graphs.arrays import Array
from .bits import WORD, ZERO, bit

# nauty's hook is given the graph and nothing of the caller's, so two words before the graph hold what it needs.
KILL_ADDRESS, NODES_LEFT, HEADER = 0, 1, 2
_INT, _WORD = ir.IntType(32), ir.IntType(WORD)
_POINTER = _WORD.as_pointer()


@intrinsic
def _node_counter(_context: Any) -> Any:
    """The address of a `usernodeproc` that asks nauty to stop once no nodes are left."""

    def generate(_context: Any, builder: Any, _signature: Any, _values: Any) -> Any:
        kind = ir.FunctionType(ir.VoidType(), [_POINTER] * 3 + [_INT] * 6)
        hook = ir.Function(builder.module, kind, builder.module.get_unique_name("count_node"))
        hook.linkage = "internal"
        body = ir.IRBuilder(hook.append_basic_block())
        kill, nodes = (body.gep(hook.args[0], [_WORD(word - HEADER)]) for word in (KILL_ADDRESS, NODES_LEFT))
        left = body.sub(body.load(nodes), _WORD(1))
        body.store(left, nodes)
        is_over = body.zext(body.icmp_signed("<", left, _WORD(0)), _INT)
        body.store(is_over, body.inttoptr(body.load(kill), _INT.as_pointer()))
        body.ret_void()
        return builder.ptrtoint(hook, _WORD)

    return intp(), generate


@intrinsic
def _call(_context: Any, address: Any, arguments: Any) -> Any:
    """densenauty(g, lab, ptn, orbits, options, stats, m, n, canonical g), with each pointer given as a number."""

    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        kinds = [_POINTER] * 6 + [_INT, _INT, _POINTER]
        words = [builder.extract_value(values[1], place) for place in range(len(kinds))]
        converted = [
            builder.trunc(word, kind) if kind is _INT else builder.inttoptr(word, kind)
            for word, kind in zip(words, kinds, strict=True)
        ]
        builder.call(builder.inttoptr(values[0], ir.FunctionType(ir.VoidType(), kinds).as_pointer()), converted)

    return void(address, arguments), generate


@inline
def _fill_partition(colour: Array, first: int, n: int, lab: Array, ptn: Array) -> None:
    """The vertices in order of colour, with a zero in `ptn` where a cell ends."""
    for v in range(n):
        at = v
        while at and colour[first + lab[at - 1]] > colour[first + v]:
            lab[at] = lab[at - 1]
            at -= 1
        lab[at] = v
    for at in range(n - 1):
        ptn[at] = colour[first + lab[at]] == colour[first + lab[at + 1]]
    ptn[n - 1] = 0


@inline
def _fill_matrix(matrix: Array, first: int, n: int, m: int, arc_start: Array, neighbour: Array) -> None:
    """Rows of m words, in which nauty counts the bits from the highest."""
    for word in range(n * m):
        matrix[HEADER + word] = ZERO
    for v in range(n):
        for arc in range(np.uint64(arc_start[first + v]), np.uint64(arc_start[first + v + 1])):
            u = np.int64(neighbour[arc])
            matrix[np.uint64(HEADER + v * m + u // WORD)] |= bit(WORD - 1 - u % WORD)


@kernel_holding_gil
def search_each(
    densenauty: int,
    kill_request: Array,
    options: Array,
    hook_place: int,
    stats: Array,
    matrix: Array,
    canonical: Array,
    ptn: Array,
    vertex_start: Array,
    colour: Array,
    arc_start: Array,
    neighbour: Array,
    rows: Array,
    most_work: int,
    order: Array,
    orbit: Array,
    work: Array,
) -> int:
    """Search graphs until their `work`, in nodes times vertices, passes `most_work`. Returns how many were tried.

    A graph whose own work is over `most_work` was given up.
    """
    options[hook_place] = _node_counter()
    matrix[KILL_ADDRESS] = kill_request.ctypes.data
    total = tried = 0
    while tried < len(rows) and total <= most_work:
        first = vertex_start[rows[tried]]
        n = vertex_start[rows[tried] + 1] - first
        m, most_nodes = (n + WORD - 1) // WORD, most_work // n
        _fill_partition(colour, first, n, order[first:], ptn)
        _fill_matrix(matrix, first, n, m, arc_start, neighbour)
        matrix[NODES_LEFT] = most_nodes
        arguments = (
            np.int64(matrix[HEADER:].ctypes.data),
            np.int64(order[first:].ctypes.data),
            np.int64(ptn.ctypes.data),
            np.int64(orbit[first:].ctypes.data),
            np.int64(options.ctypes.data),
            np.int64(stats.ctypes.data),
            m,
            n,
            np.int64(canonical.ctypes.data),
        )
        _call(densenauty, arguments)
        kill_request[0] = 0
        work[tried] = n * (most_nodes - np.int64(matrix[NODES_LEFT]))
        total += work[tried]
        tried += 1
    return tried
