"""NumPy arrays: of graph6 strings, as BREC ships them, or of adjacency matrices. Nothing is ever unpickled."""

import io
import math
import warnings

import numpy as np

from ..errors import InputError
from ..graphs.arrays import Array
from .graph6 import Block
from .objects import from_matrix
from .reading import Parsed, Reading


def read(data: bytes, reading: Reading) -> list[Parsed]:
    array = _load(io.BytesIO(data), len(data))
    if array.dtype.kind in "SU":
        lines = [line.encode(errors="replace") if isinstance(line, str) else line for line in array.ravel().tolist()]
        block = Block(b"\n".join(line.strip() for line in lines))
        return block.whole()
    return [from_matrix(matrix, reading) for matrix in (array if array.ndim == 3 else [array])]


def _load(file: io.BytesIO, length: int) -> Array:
    npy = np.lib.format
    try:
        with warnings.catch_warnings(action="ignore"):
            header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
            shape, _, dtype = header(file)
    except Exception as error:  # The header is parsed as Python, which fails in many ways.
        raise InputError(f"not a NumPy array: {error}") from None
    if dtype.hasobject:
        raise InputError("holds pickled objects, which are never loaded; save the graphs as an array of strings")
    if max(math.prod(shape) * max(dtype.itemsize, 1), *shape, 0) > length - file.tell() or min(shape, default=0) < 0:
        raise InputError(f"is cut off: it cannot hold an array of shape {shape}")
    file.seek(0)
    array: Array = np.load(file, allow_pickle=False)
    return array
