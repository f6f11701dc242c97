"""The graphs that `place` tries: the shipped witnesses and the user's own, and each test's classes on them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from .. import progress
from ..errors import InputError
from ..families import atlas
from ..features.material import Material
from ..formats.reading import ReadOptions
from ..graphs.arrays import Array, class_ids
from ..graphs.edges import EdgeList
from ..invariants.invariant import Invariant
from ..invariants.registry import Entry, as_test
from ..invariants.running import check_budget, estimate, run
from ..kernels.folding import component_roots
from ..memo import once
from ..resources import Resources
from ..sources.corpus import Corpus
from .ordering import by_size, first_split, in_company, known_by_law, refined


class View(NamedTuple):
    """What a test or a model makes of some graphs. A pair in two classes of `same` and one of `apart` is in doubt."""

    same: Array
    apart: Array


@dataclass
class Ground:
    corpus: Corpus
    graphs: EdgeList
    indices: Array  # Their places in the corpus.
    company: Array  # Only graphs of one class of this are set against each other.
    arguments: list[str] | None  # The words that name the corpus on the command line.
    shipped: bool = False
    in_pairs: bool = False
    classes: dict[Invariant, Array] = field(default_factory=dict)
    devices: dict[Invariant, str] = field(default_factory=dict)  # Of the tests that were not stored.

    @once
    def material(self) -> Material:
        return Material(self.graphs, self.corpus.legend, self.corpus.options, self.indices)

    def classes_of(self, entry: Entry, resources: Resources) -> Array:
        """The test runs only on the graphs that those below it, by law, leave together."""
        if entry.test not in self.classes:
            test = entry.test.evaluated(self.material)
            known = known_by_law(entry.test, self.company, self.classes)
            rows = in_company(known)
            graphs = self.graphs.select(rows)
            check_budget(entry, estimate(test, graphs, resources), resources)
            with progress.listener.task(entry.label, 1) as advance:
                fingerprints, self.devices[entry.test] = run(test, graphs, resources, advance)
            self.classes[entry.test] = refined(known, rows, fingerprints)
        return self.classes[entry.test]

    def smallest_split(self, together: Array, apart: Array) -> Array | None:
        """The smallest two graphs in one class of `together` and two of `apart`."""
        order = by_size(self.graphs)
        pair = first_split(class_ids(together[order]), apart[order])
        return None if pair is None else order[pair]


def device_of(test: Invariant, grounds: Sequence[Ground]) -> str:
    return max(ground.devices.get(test, "cpu") for ground in grounds)


def listed_tests() -> list[Entry]:
    return [Entry(spec, as_test(spec), optional=True) for spec in atlas.listed_specs()]


def shipped_ground(options: ReadOptions, connected: bool = False, max_vertices: int | None = None) -> Ground:
    # Of the options for input, only those for round-off apply: they also settle what a user's code returns.
    corpus = Corpus.open(atlas.Atlas.name, ReadOptions(tolerance=options.tolerance, decimals=options.decimals))
    graphs = corpus.edges()
    kept = _is_connected(graphs) if connected else np.ones(len(graphs), bool)
    if max_vertices is not None:
        if max_vertices < 3:
            raise InputError("`max_vertices=` must be at least 3")
        kept &= graphs.vertex_counts <= max_vertices
    rows = np.flatnonzero(kept)
    classes = {as_test(spec): class_ids(stored[rows]) for spec, stored in atlas.stored_classes().items()}
    company = np.zeros(len(rows), np.int64)
    return Ground(corpus, graphs.select(rows), rows, company, [atlas.Atlas.name], shipped=True, classes=classes)


def _is_connected(graphs: EdgeList) -> Array:
    batch = graphs.simple()
    strays = batch.graph_of[component_roots(batch.arc_start, batch.arcs[1]) != batch.first_of]
    found: Array = (np.bincount(strays, minlength=len(graphs)) == 0) & (graphs.edge_counts > 0)
    return found
