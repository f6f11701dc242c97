"""Numbering and ordering keys without comparing them."""

import numpy as np

from ..compiling.jit import kernel
from ..graphs.arrays import Array
from .bits import ONE, mix, table_size


@kernel
def number_distinct(keys: Array) -> tuple[Array, Array]:
    """For each key the number of its value, counted by first appearance, and where each value first appears."""
    numbers, first = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64)
    table = np.zeros(table_size(len(keys)), np.uint32)  # A number plus one, or zero for an empty slot.
    mask, count = np.uint64(len(table) - 1), 0
    for i in range(len(keys)):
        slot = mix(keys[i]) & mask
        while table[slot] and keys[first[table[slot] - 1]] != keys[i]:
            slot = (slot + ONE) & mask
        if not table[slot]:
            first[count] = i
            count += 1
            table[slot] = count
        numbers[i] = table[slot] - 1
    return numbers, first[:count]


@kernel
def runs_by_value(values: Array, start: Array, value_start: Array) -> Array:
    """The run that each value lies in, in a stable order of the values, which begin at `value_start`."""
    runs, place = np.empty(len(values), np.int64), value_start.copy()
    for run in range(len(start) - 1):
        for at in range(start[run], start[run + 1]):
            runs[place[values[at]]] = run
            place[values[at]] += 1
    return runs
