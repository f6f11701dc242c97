"""K-hop message passing: v hears the multiset of colours over Q_j(v), for each j up to k apart.

Q_j(v) holds the vertices at distance j (`spd`), or the others on which a walk of j steps from v can end (`gd`).
"""

from dataclasses import dataclass
from typing import Any, ClassVar

from ..kernels.hops import HopRule
from ..specs import flag, number
from .vertex import Recipe, VertexTest


def hops_parameter() -> Any:
    return number(3, 1, 1024, "hops")


def paths_parameter() -> Any:
    return flag("hops beyond the first carry their number of walks")


@dataclass(frozen=True, kw_only=True)
class KHop(VertexTest):
    diffusion: ClassVar[bool]
    k: int = hops_parameter()
    paths: bool = paths_parameter()

    @property
    def recipe(self) -> Recipe:
        return Recipe(HopRule(self.k, self.diffusion, self.paths))


@dataclass(frozen=True, kw_only=True)
class KHopGD(KHop):
    name = "khop-gd"
    summary = "K-hop message passing; hop j is where walks of j steps end"
    diffusion = True


@dataclass(frozen=True, kw_only=True)
class KHopSPD(KHop):
    name = "khop-spd"
    summary = "K-hop message passing; hop j is the vertices at distance j"
    diffusion = False
