"""A Bloom filter for keys that come more than once. It may name a key that does not, and never misses one that does.

A key has one word of the filter, and two bits in each half of that: the low ones say seen, the high ones seen again.
"""

from typing import Any

import numpy as np

from ..compiling.jit import inline, kernel
from ..graphs.arrays import Array
from .bits import bit
from .vectors import prefetch

_AHEAD = 32
_HALF = np.uint64(32)
_KEYS_A_WORD = 4  # Then 3% of the single keys are named.


def empty_filter(keys: int) -> Array:
    return np.zeros(1 + keys // _KEYS_A_WORD, np.uint64)


@inline
def _word(key: Any, words: Array) -> Any:
    return (key >> _HALF) * np.uint64(len(words)) >> _HALF


@inline
def _place(keys: Array, row: int, words: Array) -> tuple[Any, Any]:
    """The word and the low bits of a well-mixed key."""
    prefetch(words, _word(keys[np.uint64(min(row + _AHEAD, len(keys) - 1))], words))
    return _word(keys[row], words), bit(keys[row] % _HALF) | bit(keys[row] // _HALF % _HALF)


@kernel
def add_keys(words: Array, keys: Array) -> None:
    for row in range(len(keys)):
        at, bits = _place(keys, row, words)
        words[at] |= bits | bits * np.uint64(words[at] & bits == bits) << _HALF


@kernel
def perhaps_repeated(words: Array, keys: Array) -> Array:
    found = np.empty(len(keys), np.bool_)
    for row in range(len(keys)):
        at, bits = _place(keys, row, words)
        found[row] = words[at] >> _HALF & bits == bits
    return found
