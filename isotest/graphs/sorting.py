"""Sorting integer keys. NumPy sorts plain integers several times faster than it finds their order."""

import numpy as np

from .arrays import Array

_SHORT_BLOCK = 256


def sorted_with_order(keys: Array, blocks: int = 1) -> tuple[Array, Array]:
    """The stable order of int64 keys that are not negative, and the keys in that order.

    The keys may come in `blocks`, each with larger keys than those before it.
    """
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 64:
        # No room for the positions beside the keys: sort by the low bits, and then, stably, by the others.
        low_bits = 64 - bits
        order = sorted_with_order(keys & (2**low_bits - 1))[0]
        order = order[sorted_with_order((keys >> low_bits)[order])[0]]
        return order, keys[order]
    packed = keys.view(np.uint64) << np.uint64(bits)
    packed |= np.arange(len(keys), dtype=np.uint64)
    # On short blocks Timsort is near the vectorised sort, which is several times slower on AMD's Zen 4.
    packed.sort(kind="stable" if len(keys) <= _SHORT_BLOCK * blocks else "quicksort")
    order = (packed & np.uint64(2**bits - 1)).view(np.int64)
    packed >>= np.uint64(bits)
    return order, packed.view(np.int64)


def run_starts(*columns: Array) -> Array:
    """Where each run of rows that are equal in all columns begins, and where the last one ends."""
    begins = np.zeros(len(columns[0]) + 1, bool)
    begins[0] = begins[-1] = True
    for column in columns:
        begins[1:-1] |= column[1:] != column[:-1]
    return begins.nonzero()[0]
