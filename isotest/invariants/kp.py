"""KP-GNN's refinement: the K-hop messages, and for each j a description of the subgraph that Q_j(v) induces.

Feng, Chen, Li, Sarkar and Zhang, "How Powerful are K-hop Message Passing Graph Neural Networks", NeurIPS 2022.
"""

from dataclasses import dataclass
from typing import Any

from ..kernels.peripheral import Counting
from ..specs import choice, number
from .khop import KHop
from .vertex import Recipe


def peripheral_parameter() -> Any:
    return choice(
        "configuration", ("edges", "components", "configuration", "exact"), "how a hop's subgraph is described"
    )


def depth_parameter() -> Any:
    return number(4, 1, 64, "distances that a configuration counts")


@dataclass(frozen=True, kw_only=True)
class KP(KHop):
    peripheral: str = peripheral_parameter()
    depth: int = depth_parameter()

    @property
    def recipe(self) -> Recipe:
        countings = {
            "edges": Counting(),
            "components": Counting(components=True),
            "configuration": Counting(depth=self.depth),
        }
        return Recipe(super().recipe.hops, countings.get(self.peripheral), canonical=self.peripheral == "exact")


@dataclass(frozen=True, kw_only=True)
class KPGD(KP):
    name = "kp-gd"
    summary = "khop-gd with a description of each hop's peripheral subgraph"
    diffusion = True


@dataclass(frozen=True, kw_only=True)
class KPSPD(KP):
    name = "kp-spd"
    summary = "khop-spd with a description of each hop's peripheral subgraph"
    diffusion = False
