"""The ground truth as a test: the hash of a canonical form."""

from dataclasses import dataclass

from ..errors import TooLarge
from ..graphs.arrays import Array
from ..graphs.batch import GraphBatch, Graphs
from ..resources import Resources
from ..truth.canonical import Canoniser
from .invariant import Cost, Invariant


@dataclass(frozen=True, kw_only=True)
class Nauty(Invariant):
    name = "nauty"
    summary = "The canonical form: the ground truth"
    threaded = False
    piece_bytes = 2**25

    @property
    def refines_1wl(self) -> bool:
        return True

    @property
    def sees_edge_count(self) -> bool:
        return True

    @property
    def uses_canonical_forms(self) -> bool:
        return True

    def at_least(self, other: Invariant) -> bool:
        return True

    def cost(self, graphs: Graphs) -> Cost:
        size = 10.0 + graphs.vertex_counts + graphs.edge_counts
        return Cost(size * 5e-7, size * 400)

    def fingerprints(self, batch: GraphBatch, resources: Resources) -> Array:
        canoniser = Canoniser(resources.timeout)
        found = canoniser.fingerprints(batch)
        if not found.any(axis=1).all():
            raise TooLarge(canoniser.why_unknown)
        return found
