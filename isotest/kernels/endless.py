"""Colours of vertices that compare across graphs, as if all had been refined together."""

import numpy as np

from ..compiling.jit import kernel
from ..graphs.arrays import Array, run_sums, sorted_runs
from ..graphs.batch import GraphBatch
from ..graphs.hashing import ORDER, join
from ..graphs.hashing import mix as mix_all
from .bits import ONE, mix
from .folding import component_roots
from .numbering import number_distinct
from .refine_large import refine_large
from .subgraphs import induced

_NO_LIMIT = 2**31 - 1


def colours_after(batch: GraphBatch, feature: Array, rounds: int) -> Array:
    """After just that many rounds, stable or not."""
    return _rounds(*batch.csr, batch.arc_label, feature, mix_all(batch.vertex_label), rounds)


def endless_colours(batch: GraphBatch, feature: Array) -> Array:
    """Equal exactly where no number of rounds tells two vertices apart.

    A vertex hears its component, whose stable quotient therefore fixes its colour. `refine_large` names the classes
    of a connected graph by that quotient alone: it compares their sizes, whose ratios the quotient fixes. One more
    round says whom each class hears, and the set of those colours is the quotient.
    """
    vertices, start = sorted_runs(component_roots(batch.arc_start, batch.arcs[1]))
    parts, feature = batch, feature[vertices]
    if len(start) - 1 != len(batch) or not batch.vertex_counts.all():
        parts = induced(batch, batch.graph_of[vertices[start[:-1]]], start, vertices - batch.first_of[vertices])
    names = _stable_names(*parts.csr, parts.arc_label, parts.vertex_label, feature)
    colours = _rounds(*parts.csr, parts.arc_label, feature, names, 1)
    _, distinct = number_distinct(join(colours, parts.graph_of.astype(np.uint64)))
    quotients = run_sums(mix_all(colours[distinct]), np.searchsorted(distinct, parts.vertex_start))
    found = np.empty_like(colours)
    found[vertices] = join(colours, quotients[parts.graph_of])
    return found


@kernel
def _stable_names(
    vertex_start: Array, arc_start: Array, neighbour: Array, arc_label: Array, vertex_label: Array, feature: Array
) -> Array:
    graphs = len(vertex_start) - 1
    names = np.empty(len(vertex_label), np.uint64)
    sums, history = np.empty((graphs, 2), np.uint64), np.empty((graphs, 0, 2), np.uint64)
    for graph in range(graphs):
        found = refine_large(
            graph, vertex_start, arc_start, neighbour, arc_label, vertex_label, feature, _NO_LIMIT, sums, history
        )
        for v in range(len(found)):
            names[vertex_start[graph] + v] = found[v]
    return names


@kernel
def _rounds(
    vertex_start: Array,
    arc_start: Array,
    neighbour: Array,
    arc_label: Array,
    feature: Array,
    colours: Array,
    rounds: int,
) -> Array:
    """It overwrites the colours."""
    following = np.empty_like(colours)
    for _ in range(rounds):
        for graph in range(len(vertex_start) - 1):
            first = vertex_start[graph]
            for v in range(first, vertex_start[graph + 1]):
                heard = feature[v]
                for arc in range(arc_start[v], arc_start[v + 1]):
                    heard += colours[first + neighbour[arc]] * (arc_label[arc] + arc_label[arc] + ONE)
                following[v] = mix(colours[v] * ORDER + heard)
        colours, following = following, colours
    return colours
