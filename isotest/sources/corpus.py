"""Several sources as one sequence of graphs."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from ..errors import InputError, unknown
from ..families.registry import open_family
from ..formats import objects
from ..formats.reading import Parsed, Reading, ReadOptions
from ..formats.registry import parse
from ..graphs.edges import EdgeList
from ..graphs.labels import Legend
from ..parallel import CORES, read_ahead
from .files import naming, open_path
from .source import Loaded, Shard, Source, as_edges, held_in_memory

UNNAMED = "the input"  # What graphs that are given as Python values are called.


@dataclass(frozen=True)
class Graph:
    """One graph with the words that its source uses for it."""

    edges: EdgeList
    names: list[Any]
    legend: Legend
    title: str


class Corpus:
    def __init__(self, sources: Sequence[Source], options: ReadOptions) -> None:
        self.sources = sources
        self.options = options
        for kind, name in (("node", options.node_label), ("edge", options.edge_label)):
            seen = {found for source in sources for found in source.attributes.get(kind, ())}
            if name is not None and name not in seen:
                raise unknown(f"{kind} attribute", name, sorted(seen))
            for source in sources if name is not None else ():
                if (own := source.attributes.get(kind)) and name not in own:
                    raise InputError(f"{source.name}: {unknown(f'{kind} attribute', str(name), sorted(own))}")

    @staticmethod
    def open(graphs: Any, options: ReadOptions) -> "Corpus":
        return Corpus(sources_of(graphs, options), options)

    @property
    def notes(self) -> list[str]:
        mixed = {True, False} <= {source.directed for source in self.sources}
        note = "only some sources are directed, and a directed graph never equals an undirected one; see --directed"
        return [note for source in self.sources for note in source.notes] + [note] * mixed

    @property
    def labels(self) -> str:
        """Which labels are in use, in words."""
        used = [
            f"{word} labels" + (f" ({attribute})" if attribute else "")
            for place, (word, attribute) in enumerate(
                (("vertex", self.options.node_label), ("edge", self.options.edge_label))
            )
            if any(source.labelled[place] for source in self.sources)
        ]
        return " and ".join(used) or "none"

    @property
    def classes(self) -> list[Any] | None:
        known = [source.classes for source in self.sources if source.classes is not None]
        return list(chain.from_iterable(known)) if known and len(known) == len(self.sources) else None

    @property
    def legend(self) -> Legend:
        legend = Legend()
        for source in self.sources:
            legend.values |= source.legend.values
            for feature, rows in source.legend.features.items():
                legend.features[feature] |= rows
        return legend

    @property
    def shard_count(self) -> int | None:
        counts = [source.shard_count for source in self.sources]
        return None if None in counts else sum(filter(None, counts))

    def shards(self) -> Iterator[Shard]:
        return chain.from_iterable(source.shards() for source in self.sources)

    def loaded(self) -> Iterator[Loaded]:
        return read_ahead(lambda shard: shard.load(), self.shards(), CORES)

    def edges(self) -> EdgeList:
        """All graphs at once."""
        return EdgeList.concatenate([as_edges(graphs) for graphs in self.loaded()])

    def graphs_at(self, indices: Sequence[int]) -> list[Graph]:
        found: dict[int, Graph] = {}
        first = 0
        for source in self.sources:
            source_first, vertices_before = first, 0
            for shard in source.shards():
                graphs = shard.load()
                for index in indices:
                    if 0 <= (row := index - first) < len(graphs):
                        begin, n = (
                            vertices_before + int(graphs.vertex_counts[:row].sum()),
                            int(graphs.vertex_counts[row]),
                        )
                        names = range(n) if source.names is None else source.names[begin : begin + n]
                        names = names.tolist() if isinstance(names, np.ndarray) else list(names)
                        title = source.name + f" #{index - source_first}" * (len(graphs) > 1 or first > source_first)
                        found[index] = Graph(as_edges(graphs.select(np.array([row]))), names, source.legend, title)
                first, vertices_before = first + len(graphs), vertices_before + int(graphs.vertex_counts.sum())
                if len(found) == len(set(indices)):
                    return [found[index] for index in indices]
        missing = min(set(indices) - set(found))
        raise InputError(f"there is no graph {missing}: the input holds {first:,}, counted from 0")


def exactly(count: int, source: Source, advice: str) -> None:
    """Refuse a source that holds another number of graphs, without reading much more of it than that."""
    found = 0
    for shard in source.shards():
        found += len(shard.load())
        if found > count:
            break
    if found != count:
        holds = (
            "no graph"
            if not found
            else "only one graph"
            if found < count
            else "more than one graph"
            if count == 1
            else "more than two graphs"
        )
        raise InputError(f"{source.name}: holds {holds}; {advice}")


def sources_of(graphs: Any, options: ReadOptions) -> list[Source]:
    """The sources for a path, a built-in name, a graph, or a collection of any of these."""
    single = isinstance(graphs, str | bytes | os.PathLike) or objects.is_graph(graphs)
    if objects.comes_from(graphs, "torch_geometric", "Batch"):
        graphs = graphs.to_data_list()
    elif isinstance(graphs, np.ndarray) and graphs.dtype.kind in "SU":
        graphs = graphs.ravel().tolist()
    elif (
        single
        or not (isinstance(graphs, Iterable) or hasattr(graphs, "__len__"))
        or objects.comes_from(graphs, "torch_geometric", "HeteroData")
    ):
        graphs = [graphs]
    sources: list[Source] = []
    parts: list[Parsed] = []
    reading = Reading(options)

    def close_run() -> None:
        nonlocal parts, reading
        if parts:
            with naming(UNNAMED):
                sources.append(held_in_memory(UNNAMED, parts, reading))
        parts, reading = [], Reading(options)

    for index, item in enumerate(_flattened(graphs)):
        if isinstance(item, os.PathLike) or (isinstance(item, str) and _is_a_name(item)):
            close_run()
            name = str(os.fspath(item))
            built_in = isinstance(item, str) and name.startswith("@")
            sources += open_family(name, options) if built_in else [open_path(name, Reading(options))]
            continue
        with naming("the graph" if single else f"graph {index}"):
            if isinstance(item, str | bytes):
                parts += parse("graph6", item.encode(errors="replace") if isinstance(item, str) else item, reading)
            else:
                parts.append(objects.from_object(item, reading))
    close_run()
    return sources


def _flattened(items: Iterable[Any]) -> Iterator[Any]:
    """A list of pairs is a list of graphs."""
    for item in items:
        yield from item if isinstance(item, list | tuple) and not objects.is_graph(item) else [item]


def _is_a_name(text: str) -> bool:
    """A string is graph6 unless it cannot be. Only the graph on one vertex, `@`, starts like a built-in corpus."""
    if text.startswith("@"):
        return text.split()[0] != "@"
    if text == "-" or "." in text or "/" in text:
        return True
    if not os.path.exists(text):
        return False
    try:
        parse("graph6", text.encode(errors="replace"), Reading(ReadOptions()))
    except InputError:
        return True
    return False
