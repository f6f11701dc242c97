"""The networks on PyG data."""

import copy
from typing import Any

import numpy as np
import torch

from ..errors import InputError
from ..formats.objects import from_object
from ..formats.reading import Reading, ReadOptions
from ..graphs.arrays import Array, owners, starts_of
from ..invariants.registry import parse_model
from ..invariants.vertex import Recipe
from ..resources import Resources
from ..sources.source import as_edges, held_in_memory
from .inputs import HopArrays, hop_arrays


class AddHops:
    """A PyG transform that adds what the network of this spec reads. `reading` are options such as `labels`.

    >>> dataset = TUDataset("data", "MUTAG", pre_transform=AddHops("kp-gin:k=2"))  # doctest: +SKIP
    """

    def __init__(self, spec: str, **reading: Any) -> None:
        self.recipe = parse_model(spec).recipe
        self.options = ReadOptions(**reading)

    def __repr__(self) -> str:
        return f"AddHops({self.recipe}, {self.options})"

    def __call__(self, data: Any) -> Any:
        reading = Reading(self.options)
        (shard,) = held_in_memory("data", [from_object(data, reading)], reading).shards()
        arrays = hop_arrays(as_edges(shard.load()).simple(), self.recipe, Resources.of("cpu"))
        vertex, hop = np.divmod(owners(arrays.start), self.recipe.hops.k)
        data = copy.copy(data)
        data.num_nodes, data.hop_recipe = len(arrays.graph_of), repr(self.recipe)
        data.hop_index, data.hop = torch.from_numpy(np.stack([vertex, arrays.member])), torch.from_numpy(hop)
        for name in ("vertex_code", "arc_code", "description_code", "description"):
            data[name] = torch.from_numpy(getattr(arrays, name).view(np.int64))
        return data


def arrays_of(data: Any, recipe: Recipe) -> tuple[HopArrays, int]:
    """What `AddHops` put on a graph or on the graphs of a batch, and their number."""
    made_for = getattr(data, "hop_recipe", [None])
    made_for = [made_for] if isinstance(made_for, str) else made_for
    if set(made_for) != {repr(recipe)}:
        raise InputError("the data needs the transform isotest.neural.AddHops, with this network's spec")

    def array(name: str) -> Array:
        values: Array = data[name].cpu().numpy()
        return values

    (vertex, member), k, n = array("hop_index"), recipe.hops.k, data.num_nodes
    start = starts_of(np.bincount(vertex * k + array("hop"), minlength=n * k))
    vertex_code, arc_code, codes = (
        array(name).view(np.uint64) for name in ("vertex_code", "arc_code", "description_code")
    )
    graph_of = np.zeros(n, np.int64) if data.batch is None else array("batch")
    return HopArrays(graph_of, vertex_code, start, member, arc_code, codes, array("description")), len(made_for)
