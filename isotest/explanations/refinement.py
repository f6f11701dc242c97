"""Exact refinement of graphs side by side. A colour is a number from one palette, so it means the same in each."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..errors import TooLarge
from ..graphs.arrays import Array
from ..graphs.edges import EdgeList
from ..invariants.distance import DistanceWL
from ..invariants.ego import EgoWL
from ..invariants.fwl import FWL
from ..invariants.invariant import Refinement
from ..invariants.marked import MarkedWL
from ..invariants.vertex import VertexTest
from ..invariants.wl import WL
from ..kernels.hops import HopRule
from ..resources import DEFAULT_TIMEOUT
from ..truth.canonical import Canoniser
from .plain import Label, PlainGraph

MOST_STEPS = 3 * 10**7  # Of plain Python; an explanation that needs more is skipped.
_MARKED = Label("marked", "the mark")


class Effort:
    def __init__(self) -> None:
        self.steps = 0.0

    def spend(self, steps: float) -> None:
        self.steps += steps
        if self.steps > MOST_STEPS:
            raise TooLarge("the graphs are too large to refine without hashes")


@dataclass
class Round:
    """For each graph, the colours of its vertices, and of its tuples where the test has them."""

    vertices: list[list[int]]
    tuples: list[Array] | None = None
    reasons: list[Any] = field(default_factory=list)  # What each colour was made of.

    def histogram(self, graph: int) -> Counter[int]:
        return Counter(self.vertices[graph] if self.tuples is None else self.tuples[graph].ravel().tolist())

    @property
    def separates(self) -> bool:
        return self.histogram(0) != self.histogram(1)


def exact_rounds(test: Refinement, graphs: Sequence[PlainGraph]) -> Iterator[Round]:
    """Round 0, 1, ... up to the test's limit, or to the first that splits no class of any of the graphs together."""
    effort = Effort()
    if isinstance(test, FWL):
        rounds = _tuple_rounds(graphs, test.order, effort)
    elif isinstance(test, MarkedWL):
        return _marked_rounds(test, graphs, effort)
    elif isinstance(test, VertexTest):
        rounds = _vertex_rounds(test, graphs, effort)
    else:
        raise TooLarge(f"{test.name} has no form without hashes")
    return _until_stable(rounds, test.round_limit)


def _until_stable(rounds: Iterator[Round], limit: int) -> Iterator[Round]:
    classes = -1
    for done, found in enumerate(rounds):
        yield found
        previous, classes = (
            classes,
            len({colour for graph in range(len(found.vertices)) for colour in found.histogram(graph)}),
        )
        if done == limit or classes == previous:
            return


def _coloured(reasons: list[list[Any]]) -> Round:
    palette: dict[Any, int] = {}
    return Round(
        [[palette.setdefault(reason, len(palette)) for reason in graph] for graph in reasons], reasons=list(palette)
    )


def _frozen(items: Any) -> frozenset[Any]:
    return frozenset(Counter(items).items())


class _Classes:
    """Isomorphism classes of induced subgraphs, by their canonical forms in full."""

    def __init__(self, effort: Effort) -> None:
        self.effort, self.codes, self.forms = effort, dict[Any, int](), dict[Any, int]()
        self.canoniser = Canoniser(DEFAULT_TIMEOUT)

    def of(self, graph: PlainGraph, inside: Any) -> int:
        members = list(inside)
        place = {v: i for i, v in enumerate(members)}
        arcs = [
            (place[u], place[w], self._code(graph.arcs[u][w])) for u in members for w in graph.arcs[u] if w in place
        ]
        self.effort.spend(3000 + 30 * len(arcs))
        labels = np.array([self._code(graph.labels[v]) for v in members], np.uint64)
        edges = EdgeList.single(
            len(members), [arc[:2] for arc in arcs], labels, np.array([a[2] for a in arcs], np.uint64), True
        )
        if len({code for _, _, code in arcs}) == 1:  # Spares the engine a vertex on every edge.
            edges = EdgeList.single(len(members), [arc[:2] for arc in arcs if arc[0] < arc[1]], labels)
        order, known = self.canoniser.orders(edges.simple())
        if not known.all():
            raise TooLarge(self.canoniser.why_unknown)
        rank = np.argsort(order).tolist()
        form = tuple(labels[order].tolist()), frozenset((rank[u], rank[w], code) for u, w, code in arcs)
        return self.forms.setdefault(form, len(self.forms))

    def _code(self, label: Label) -> int:
        return self.codes.setdefault(label, len(self.codes) + 1)


def _vertex_rounds(test: VertexTest, graphs: Sequence[PlainGraph], effort: Effort) -> Iterator[Round]:
    """A reason is (label, direction, ball) in round 0, and then (old colour, for each hop (messages, description))."""
    recipe, classes = test.recipe, _Classes(effort)

    def ball(graph: PlainGraph, v: int) -> Any:
        if not isinstance(test, EgoWL):
            return None
        inside = {v}.union(*graph.hops(v, HopRule(test.radius)))
        return len(inside), len(graph.edges_within(inside)), classes.of(graph, inside)

    def described(graph: PlainGraph, hop: dict[int, Any]) -> Any:
        arcs = sum(len(graph.arcs[u]) for u in hop)
        effort.spend(len(hop) + arcs * (1 + len(hop) * bool(recipe.counting and recipe.counting.depth) / 2))
        if recipe.canonical:
            return (*graph.counts(hop, recipe).items(), ("class", classes.of(graph, hop)))
        return tuple(graph.counts(hop, recipe).items()) if recipe.counting else ()

    current = _coloured(
        [[(graph.labels[v], graph.directed, ball(graph, v)) for v in range(len(graph))] for graph in graphs]
    )
    yield current
    surroundings = [
        [[(hop, described(g, hop)) for hop in g.hops(v, recipe.hops)] for v in range(len(g))] for g in graphs
    ]
    size = sum(5 + len(hop) for graph in surroundings for hops in graph for hop, _ in hops)
    while True:
        effort.spend(3 * size)
        reasons = []
        for colour, graph in zip(current.vertices, surroundings, strict=True):
            # With the colours of all vertices and of those within reach, those out of reach are known.
            everyone = _frozen(colour) if isinstance(test, DistanceWL) else None
            heard = [
                tuple((_frozen((colour[u], arc) for u, arc in hop.items()), about) for hop, about in hops)
                for hops in graph
            ]
            reasons.append([(own, messages, everyone) for own, messages in zip(colour, heard, strict=True)])
        yield (current := _coloured(reasons))


def _marked_rounds(test: MarkedWL, graphs: Sequence[PlainGraph], effort: Effort) -> Iterator[Round]:
    """A vertex's colour is the histogram of the graph in which it is marked."""
    effort.spend(sum(len(graph) ** 2 for graph in graphs))
    copies = [
        replace(
            graph, labels=[Label((_MARKED, label), "") if v == mark else label for v, label in enumerate(graph.labels)]
        )
        for graph in graphs
        for mark in range(len(graph))
    ]
    for found in _until_stable(_vertex_rounds(WL(), copies, effort), test.round_limit):
        histograms = iter(map(_frozen, found.vertices))
        yield _coloured([[next(histograms) for _ in graph.names] for graph in graphs])


def _tuple_rounds(graphs: Sequence[PlainGraph], order: int, effort: Effort) -> Iterator[Round]:
    steps = sum(len(graph) ** (order + 1) / 8 + 3 * len(graph) ** order for graph in graphs)
    effort.spend(steps)
    kinds = [
        [(g.labels[u], g.labels[v], u == v, g.arcs[u].get(v), g.directed) for u in range(len(g)) for v in range(len(g))]
        for g in graphs
    ]
    colours = [
        np.array(found, np.int64).reshape(len(g), len(g))
        for g, found in zip(graphs, _coloured(kinds).vertices, strict=True)
    ]
    if order == 3:
        colours = _numbered(
            [np.stack(np.broadcast_arrays(c[:, :, None], c[:, None, :], c[None]), axis=-1) for c in colours]
        )
    while True:
        yield Round([[int(c[(v,) * order]) for v in range(len(c))] for c in colours], colours)
        effort.spend(steps)
        base = 1 + max(int(c.max(initial=0)) for c in colours)
        colours = _numbered(
            [np.concatenate([c[..., None], np.sort(tuple_messages(c, base), axis=-1)], axis=-1) for c in colours]
        )


def tuple_messages(colours: Array, base: int) -> Array:
    """For each tuple and each w, the colours found by putting w in each place, as the digits of one number."""
    messages = np.zeros((*colours.shape, len(colours)), np.int64)
    for place in range(colours.ndim):
        messages = messages * base + np.expand_dims(np.moveaxis(colours, place, -1), place)
    return messages


def _numbered(arrays: list[Array]) -> list[Array]:
    """Equal rows along the last axis get equal numbers."""
    palette: dict[bytes, int] = {}
    rows = (np.ascontiguousarray(array).reshape(-1, array.shape[-1]) for array in arrays)
    numbers = [[palette.setdefault(row.tobytes(), len(palette)) for row in table] for table in rows]
    return [np.array(found, np.int64).reshape(array.shape[:-1]) for found, array in zip(numbers, arrays, strict=True)]
