"""The two ways that a layer runs: in plain floats, or on a grid on which sums are exact.

On the grid, values are rounded to 28 bits and weights to 12 before each sum or matrix product. Every partial sum is
then a multiple of one power of two and below 2^53 of them, so float64 holds it exactly and order cannot matter. Between
the sums, layers keep to +, -, *, / and max of tensors, one operation at a time, which all devices round alike.
"""

import torch
from torch import Tensor

VALUE_BITS, WEIGHT_BITS = 28, 12
_EXPONENT = 0x7FF << 52


def snapped(values: Tensor, largest: Tensor, bits: int) -> Tensor:
    """`values` rounded to `bits` binary digits of `largest`. They keep their scale, so a hash sees it."""
    shift = (largest.view(torch.int64) & _EXPONENT).view(torch.float64) * (1.5 * 2.0 ** (53 - bits))
    return (values + shift).sub_(shift)


class Floats:
    def for_product(self, rows: Tensor) -> Tensor:
        """Rows that are about to be multiplied by weights, or summed along."""
        return rows

    def for_sum(self, rows: Tensor, graph: Tensor, graphs: int) -> Tensor:
        """Rows that are about to be added to other rows of their `graph`."""
        return rows


class Grid(Floats):
    def for_product(self, rows: Tensor) -> Tensor:
        return snapped(rows, rows.abs().amax(-1, keepdim=True), VALUE_BITS)

    def for_sum(self, rows: Tensor, graph: Tensor, graphs: int) -> Tensor:
        largest = rows.new_zeros(graphs).scatter_reduce_(0, graph, rows.abs().amax(-1), "amax")
        return snapped(rows, largest[graph, None], VALUE_BITS)


FLOATS, GRID = Floats(), Grid()
