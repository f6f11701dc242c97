"""Networks as tests: their parameters and their ceilings. The layers are in `isotest.neural`, which imports torch."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from ..errors import InputError
from ..graphs.arrays import Array
from ..graphs.batch import GraphBatch, Graphs
from ..kernels.hops import HopRule
from ..progress import Advance, ignore
from ..resources import Resources
from ..specs import choice, flag, number, text
from .fwl import FWL2
from .invariant import Cost, Invariant
from .khop import KHopGD, KHopSPD, hops_parameter, paths_parameter
from .kp import KPGD, KPSPD, depth_parameter, peripheral_parameter
from .vertex import Recipe, VertexTest
from .wl import WL

if TYPE_CHECKING:
    from torch import Tensor

# These say which weights a network has, and not what shape.
WEIGHT_PARAMETERS = ("seed", "weights", "train")


def aggregate_parameter() -> Any:
    return choice("mean", ("mean", "max", "sum"), "how messages are gathered")


@dataclass(frozen=True, kw_only=True)
class Model(Invariant):
    exact = False
    piece_bytes = 2**25
    hashes: ClassVar[bool] = True  # Whether it also runs on the exact grid, or only in floats.
    extra_rounds: ClassVar[int] = 0

    layers: int = number(4, 1, 64, "layers")
    width: int = number(32, 1, 2048, "channels")
    seed: int = number(0, 0, 2**32, "of the untrained weights")
    weights: str | None = text(None, "a file from `isotest train`")
    train: bool = flag("train on the input first")
    learned: "dict[str, Tensor] | None" = field(default=None, compare=False, repr=False)
    digest: str | None = None  # Of the learned weights.

    @property
    def ceiling(self) -> Invariant | None:
        """The test that no weights can take this network beyond."""
        return WL(rounds=self.layers + self.extra_rounds)

    @property
    def recipe(self) -> Recipe:
        return self.ceiling.recipe if isinstance(self.ceiling, VertexTest) else Recipe(HopRule(1))

    @property
    def uses_canonical_forms(self) -> bool:
        return self.recipe.canonical

    @property
    def architecture(self) -> "Model":
        return replace(self, seed=0, weights=None, train=False, learned=None, digest=None)

    def cost(self, graphs: Graphs) -> Cost:
        inputs, n = self.recipe.cost(graphs), graphs.vertex_counts + 1.0
        states = n * self.recipe.hops.k * self.width
        messages = inputs.memory / 24 * self.width
        seconds = self.layers * (states * (5e-9 + self.width * 6e-11) + messages * 3e-10)
        return Cost(
            inputs.seconds + seconds, 4 * inputs.memory + 64 * states + 8 * messages * (self.recipe.hops.paths + 0.25)
        )

    def fingerprints(self, batch: GraphBatch, resources: Resources) -> Array:
        from ..neural.exact import exact_fingerprints

        return exact_fingerprints(self, batch, resources)

    def run_and_place(self, graphs: Graphs, resources: Resources, advance: Advance = ignore) -> tuple[Array, str]:
        import torch

        threads = torch.get_num_threads()
        torch.set_num_threads(1)  # The pieces already take every core.
        try:
            return super().run_and_place(graphs, resources, advance)
        finally:
            torch.set_num_threads(threads)

    def require_fixed_weights(self) -> None:
        if self.train:
            raise InputError(
                "train=true is a step of compare and audit; here, train once with 'isotest train' and use weights=FILE"
            )


@dataclass(frozen=True, kw_only=True)
class Gin(Model):
    name = "gin"
    summary = "Graph isomorphism network"


@dataclass(frozen=True, kw_only=True)
class Gcn(Model):
    name = "gcn"
    summary = "Graph convolutional network"
    extra_rounds = 1  # Its scaling reads the neighbours' degrees.


@dataclass(frozen=True, kw_only=True)
class Sage(Model):
    name = "sage"
    summary = "GraphSAGE"
    aggregate: str = aggregate_parameter()


@dataclass(frozen=True, kw_only=True)
class HopModel(Model):
    kernel: str = choice("spd", ("spd", "gd"), "hops by distance, or by walks")
    k: int = hops_parameter()
    paths: bool = paths_parameter()
    combine: str = choice("sum", ("sum", "geometric"), "how the hops are combined")

    @property
    def ceiling(self) -> Invariant:
        return (KHopGD if self.kernel == "gd" else KHopSPD)(k=self.k, paths=self.paths, rounds=self.layers)


@dataclass(frozen=True, kw_only=True)
class KGin(HopModel):
    name = "k-gin"
    summary = "A GIN update for each hop"


@dataclass(frozen=True, kw_only=True)
class KPModel(HopModel):
    peripheral: str = peripheral_parameter()
    depth: int = depth_parameter()

    @property
    def ceiling(self) -> Invariant:
        kind, rounds = KPGD if self.kernel == "gd" else KPSPD, self.layers + self.extra_rounds
        return kind(k=self.k, paths=self.paths, peripheral=self.peripheral, depth=self.depth, rounds=rounds)


@dataclass(frozen=True, kw_only=True)
class KPGin(KPModel):
    name = "kp-gin"
    summary = "k-gin with an embedding of each peripheral subgraph"


@dataclass(frozen=True, kw_only=True)
class KPGinPlus(KPModel):
    name = "kp-gin-plus"
    summary = "kp-gin whose hop j reads the states of j layers before, with one MLP"


@dataclass(frozen=True, kw_only=True)
class KPGcn(KPModel):
    name = "kp-gcn"
    summary = "A GCN update for each hop, with the peripheral embedding"
    extra_rounds = 1


@dataclass(frozen=True, kw_only=True)
class KPSage(KPModel):
    name = "kp-sage"
    summary = "A GraphSAGE update for each hop, with the peripheral embedding"
    aggregate: str = aggregate_parameter()


@dataclass(frozen=True, kw_only=True)
class Pna(Model):
    name = "pna"
    summary = "Principal neighbourhood aggregation"
    hashes = False


@dataclass(frozen=True, kw_only=True)
class GinAkPlus(Model):
    name = "gin-ak-plus"
    summary = "A GIN on each vertex's k-ball"
    hashes = False
    k: int = number(3, 1, 64, "the radius of the balls")

    @property
    def ceiling(self) -> None:
        return None

    @property
    def recipe(self) -> Recipe:
        return Recipe(HopRule(self.k))

    def cost(self, graphs: Graphs) -> Cost:
        base = super().cost(graphs)
        copies = np.maximum(self.recipe.cost(graphs).memory / 24 / (graphs.vertex_counts + 1), 1)
        return Cost(base.seconds * copies, base.memory * copies)


@dataclass(frozen=True, kw_only=True)
class Ppgn(Model):
    name = "ppgn"
    summary = "Provably powerful graph network"
    hashes = False

    @property
    def ceiling(self) -> Invariant:
        return FWL2(rounds=self.layers)

    def cost(self, graphs: Graphs) -> Cost:
        n = graphs.vertex_counts + 1.0
        return Cost(self.layers * n * n * self.width * (1e-8 + (n + 6 * self.width) * 5e-11), 100 * n * n * self.width)
