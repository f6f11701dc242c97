"""Distance WL: v hears the multiset of (colour of u, distance to u) over all u.

The vertices that v cannot reach need not be heard: their colours are those of the whole graph less the ones it does
hear, and the fingerprint covers the whole graph's. So this is `khop-spd` with as many hops as there are.
"""

from dataclasses import dataclass

from ..graphs.edges import MAX_VERTICES
from ..kernels.hops import HopRule
from .vertex import Recipe, VertexTest


@dataclass(frozen=True, kw_only=True)
class DistanceWL(VertexTest):
    name = "distance-wl"
    summary = "Every vertex hears every other, with its distance"

    @property
    def recipe(self) -> Recipe:
        return Recipe(HopRule(MAX_VERTICES))
