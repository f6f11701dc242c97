"""A source of graphs, and the shards that it is read in."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import chain
from typing import Any, Protocol

import numpy as np

from ..formats.graph6 import Lines
from ..formats.reading import Parsed, Reading
from ..graphs.arrays import owners, pieces
from ..graphs.direction import settle
from ..graphs.edges import EdgeList
from ..graphs.labels import Legend

Loaded = Lines | EdgeList
_SHARD_ITEMS = 2**22


class Shard(Protocol):
    """A bounded part of a source. It can be sent to another machine and loaded there."""

    def load(self) -> Loaded: ...


def as_edges(graphs: Loaded) -> EdgeList:
    return graphs if isinstance(graphs, EdgeList) else graphs.edges()


@dataclass(eq=False)
class Source:
    name: str
    shards: Callable[[], Iterable[Shard]]  # The same shards on each call.
    checksum: Callable[[], str]
    category: str = ""  # Its column in a report on pairs.
    shard_count: int | None = None  # Roughly, to show progress.
    edge_count_of_shard: Sequence[int] | None = None  # Where every graph of a shard has the same.
    classes: Sequence[Any] | None = None
    names: Sequence[Any] | None = None  # Of all vertices, in order.
    labelled: tuple[bool, bool] = (False, False)  # Vertices, edges.
    directed: bool | None = None  # Whether any graph is, where that is known before they are read.
    attributes: dict[str, set[str]] = field(default_factory=dict)
    legend: Legend = field(default_factory=Legend)
    notes: list[str] = field(default_factory=list)


def held_in_memory(name: str, parts: Sequence[Parsed], reading: Reading) -> Source:
    """The source of graphs that were read whole."""
    reading.refuse_unchosen_attributes()
    listed = EdgeList.concatenate([part.edges for part in parts])
    names = None
    if any(part.names is not None for part in parts):
        names = _joined([_numbering(part.edges) if part.names is None else part.names for part in parts])

    def describe(edge: int) -> str:
        u, v = listed.ends[edge] if names is None else (names[end] for end in listed.batch_ends[edge])
        return f"the edge from {u} to {v}" + f" of graph {owners(listed.edge_start)[edge]}" * (len(listed) > 1)

    rules = np.repeat([part.rule for part in parts], [len(part.edges) for part in parts])
    edges, notes = settle(listed, rules, reading.options.directed, describe)
    classes = [part.classes for part in parts if part.classes is not None]
    rows = list(pieces(1 + edges.vertex_counts + edges.edge_counts, _SHARD_ITEMS))
    shards = [edges] if len(rows) == 1 else [edges.select(part) for part in rows]
    source = Source(
        name,
        lambda: shards,
        lambda: _checksum(edges, source.classes),
        shard_count=len(shards),
        classes=_joined(classes) if parts and len(classes) == len(parts) else None,
        names=names,
        labelled=(bool(edges.vertex_label.any()), bool(edges.edge_label.any())),
        directed=bool(edges.directed.any()),
        attributes=reading.seen,
        legend=reading.legend,
        notes=[f"{name}: {note}" for note in dict.fromkeys(reading.notes + notes)],
    )
    return source


def _numbering(edges: EdgeList) -> list[int]:
    return [vertex for count in edges.vertex_counts.tolist() for vertex in range(count)]


def _joined(parts: Sequence[Sequence[Any]]) -> Sequence[Any]:
    return parts[0] if len(parts) == 1 else list(chain.from_iterable(parts))


def _checksum(edges: EdgeList, classes: Sequence[Any] | None) -> str:
    total = sha256(repr(classes).encode())
    for array in (
        edges.vertex_start,
        edges.edge_start,
        edges.ends,
        edges.vertex_label,
        edges.edge_label,
        edges.directed,
    ):
        total.update(np.ascontiguousarray(array).data)
    return total.hexdigest()
