"""The two graphs of a comparison."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..errors import InputError
from ..features.material import Material
from ..formats.reading import ReadOptions
from ..graphs.batch import GraphBatch
from ..graphs.edges import EdgeList
from ..memo import once
from ..results.comparison import Listing
from ..sources.corpus import UNNAMED, Corpus, Graph, exactly, sources_of
from ..words import ORDINALS
from .witnesses import printable

_ADVICE = "choose them with `pick=`, or use audit"


@dataclass(frozen=True)
class Pair:
    graphs: Sequence[Graph]
    edges: EdgeList
    batch: GraphBatch
    corpus: Corpus

    @staticmethod
    def open(first: Any, second: Any, pick: Sequence[int] | None, options: ReadOptions) -> "Pair":
        groups = [sources_of(given, options) for given in (first, second) if given is not None]
        corpus = Corpus([source for group in groups for source in group], options)
        for group in groups if pick is None else ():
            if len(group) != 1:
                raise InputError(f"compare takes two graphs; {_ADVICE}")
            exactly(2 // len(groups), group[0], f"compare takes two graphs in all; {_ADVICE}")
        graphs = [
            replace(graph, title=f"the {ordinal} graph") if graph.title.startswith(UNNAMED) else graph
            for graph, ordinal in zip(corpus.graphs_at(pick or (0, 1)), ORDINALS, strict=True)
        ]
        edges = EdgeList.concatenate([graph.edges for graph in graphs])
        return Pair(graphs, edges, edges.simple(), corpus)

    @once
    def material(self) -> Material:
        return Material(self.edges, self.corpus.legend, self.corpus.options, notes=self.notes)

    @once
    def notes(self) -> list[str]:
        return list(dict.fromkeys(self.corpus.notes))

    def listings(self) -> list[Listing]:
        return [
            Listing(
                title=graph.title,
                vertices=len(graph.names),
                edges=len(graph.edges.ends),
                directed=bool(graph.edges.directed[0]),
                graph6=next(iter(printable(graph.edges) or ()), None),
            )
            for graph in self.graphs
        ]
