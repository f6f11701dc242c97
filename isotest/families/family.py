"""What a built-in corpus is."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ..formats.reading import Parsed, Reading, ReadOptions
from ..graphs.arrays import Array
from ..graphs.direction import Rule
from ..graphs.edges import EdgeList
from ..sources.source import Source, held_in_memory
from ..specs import Spec


@dataclass(frozen=True, kw_only=True)
class Family(Spec):
    one_class_each: ClassVar[bool] = False

    def graphs(self) -> Iterable[EdgeList]:
        raise NotImplementedError

    def sources(self, options: ReadOptions) -> list[Source]:
        edges = EdgeList.concatenate(list(self.graphs()))
        classes: Sequence[Any] | None = range(len(edges)) if self.one_class_each else None
        return [held_in_memory(self.short_spec, [Parsed(edges, Rule.STATED, classes=classes)], Reading(options))]


def from_adjacency(matrix: Array) -> EdgeList:
    return EdgeList.single(len(matrix), np.argwhere(np.triu(matrix, 1)))


def adjacency(graph: EdgeList) -> Array:
    matrix = np.zeros((graph.vertex_counts[0],) * 2, bool)
    matrix[graph.ends[:, 0], graph.ends[:, 1]] = True
    return matrix | matrix.T
