"""Folklore WL in torch operations."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from ...graphs.arrays import Array
from ..tuples import FIRST, LANE_BITS, LANES, SECOND, THIRD
from .words import ORDER, count_classes, join, lane_sums, mix, signed, to_device, to_words


def triple_products(without_u: Tensor, without_v: Tensor, without_x: Tensor) -> Tensor:
    total = torch.zeros_like(without_u)
    for w in range(total.shape[1]):
        total += without_u[:, None, w, :, :] * without_v[:, :, None, w, :] * without_x[:, :, :, w, None]
    return total


@dataclass(frozen=True)
class TensorTuples:
    device: str
    products: Callable[[Tensor, Tensor, Tensor], Tensor] = triple_products

    def start(self, pairs: Array, order: int) -> Tensor:
        colours = to_device(pairs, self.device)
        return (
            colours
            if order == 2
            else join(join(colours[:, :, :, None], colours[:, :, None, :]), colours[:, None, :, :])
        )

    def step(self, colours: Tensor) -> Tensor:
        left, right = mix(colours ^ signed(FIRST)), mix(colours ^ signed(SECOND))
        if colours.ndim == 4:
            return mix(colours * ORDER + self.products(left, right, mix(colours ^ signed(THIRD))))
        for lane in range(LANES):  # Products of float64, which the matrix units take and which are exact here.
            a, b = (((factor << lane * LANE_BITS) >> 64 - LANE_BITS).double() for factor in (left, right))
            colours = mix(colours * ORDER + (a @ b).long())
        return colours

    def summary(self, colours: Tensor) -> tuple[Array, Array]:
        flat = colours.flatten(1)
        return count_classes(flat).cpu().numpy(), to_words(lane_sums(flat))
