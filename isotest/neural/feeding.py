"""Graphs as the arguments of a model's `forward`, after the user's transform if there is one."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..errors import InputError
from ..formats.exporting import as_arrays, as_pyg
from ..formats.foreign import comes_from
from ..formats.reading import ReadOptions
from ..graphs.arrays import Array
from ..graphs.edges import EdgeList
from ..graphs.legend import Legend
from ..graphs.roundoff import group_rows
from ..memo import once
from ..resources import Resources
from ..sources.corpus import Corpus
from ..user_code import name_of, running
from .network import Network
from .numbers import features_of

_EDGE_KEYS = ("edge_attr", "edge_weight")
_NOT_THE_BATCH = (*_EDGE_KEYS, "size")  # Third parameters of PyG's layers.


class Setting(NamedTuple):
    """What is the same for all graphs of a probe."""

    legend: Legend
    resources: Resources
    transform: Callable[[Any], Any] | None = None
    tolerance: float | None = None


class Arguments(NamedTuple):
    positional: list[Any]
    named: dict[str, Any]
    vertex_counts: Array


class Feed:
    """Some graphs, any of which can then be put in a call. Round-off in what the transform adds is settled over all."""

    def __init__(self, graphs: EdgeList, setting: Setting) -> None:
        self.graphs, self.setting = graphs, setting
        self.transformed = None if setting.transform is None else _transformed(graphs, setting.transform, setting)

    @property
    def precision(self) -> float:
        """Of the coarsest floats that the transform returned."""
        tensors = (values for data in (self.transformed or [])[:1] for _, values in data)
        return max((torch.finfo(values.dtype).eps for values in tensors if _is_float(values)), default=0.0)

    def widths(self) -> dict[str, int | None]:
        tensors = self._tensors(np.arange(1), torch.float32)
        x, edges = tensors.get("x"), next((tensors[key] for key in _EDGE_KEYS if key in tensors), None)
        return {
            name: None if rows is None else rows.shape[1:].numel()
            for name, rows in (("in_channels", x), ("edge_dim", edges))
        }

    def arguments(self, module: nn.Module, rows: Array, dtype: torch.dtype) -> Arguments:
        if isinstance(module, Network) and not (self.transformed and "hop_recipe" in self.transformed[0]):
            graphs, legend = self._as_labelled_graphs
            chosen = graphs.select(rows)
            inputs = module.inputs(chosen.simple(), self.setting.resources, features_of(module.model, chosen, legend))
            return Arguments([inputs], {}, chosen.vertex_counts)
        parameters = _parameters(module)
        required = [name for name, p in parameters.items() if p.default is p.empty and p.kind is not p.VAR_KEYWORD]
        sizes = np.array([self.transformed[row].num_nodes for row in rows]) if self.transformed else None
        vertex_counts = self.graphs.vertex_counts[rows] if sizes is None else sizes
        if len(required) <= 1 and "edge_index" not in parameters:
            return Arguments([self._batch(rows, dtype)], {}, vertex_counts)
        return Arguments([], _by_name(parameters, required, self._tensors(rows, dtype)), vertex_counts)

    @once
    def _as_labelled_graphs(self) -> tuple[EdgeList, Legend]:
        """A built-in network reads what a transform adds as labels."""
        if self.transformed is None:
            return self.graphs, self.setting.legend
        corpus = Corpus.open(self.transformed, ReadOptions(labels="all", tolerance=0))
        return corpus.edges(), corpus.legend

    def _batch(self, rows: Array, dtype: torch.dtype) -> Any:
        if self.transformed is None:
            each = as_pyg(self.graphs.select(rows), self.setting.legend)
        else:
            each = [self.transformed[row] for row in rows]
        from torch_geometric.data import Batch

        return Batch.from_data_list(each).apply(lambda values: self._placed(values, dtype))

    def _tensors(self, rows: Array, dtype: torch.dtype) -> dict[str, Any]:
        if self.transformed is not None:
            return dict(self._batch(rows, dtype).items())
        arrays = as_arrays(self.graphs.select(rows), self.setting.legend)
        named = arrays.vertex | arrays.arc | {"edge_index": arrays.edge_index, "batch": arrays.batch}
        return {name: self._placed(torch.from_numpy(values), dtype) for name, values in named.items()}

    def _placed(self, values: Tensor, dtype: torch.dtype) -> Tensor:
        return values.to(self.setting.resources.device, dtype if values.is_floating_point() else None)


def _parameters(module: Any) -> Mapping[str, inspect.Parameter]:
    if comes_from(module, "torch_geometric", "Sequential"):  # Its forward takes *args.
        return {name: inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in module.signature.param_dict}
    return inspect.signature(module.forward).parameters


def _by_name(
    parameters: Mapping[str, inspect.Parameter], required: list[str], tensors: dict[str, Any]
) -> dict[str, Any]:
    """Each parameter gets the attribute of its name. Under other names the first are x, edge_index and batch."""
    named = {}
    names = [name for name, p in parameters.items() if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
    usual = dict(zip(names, ("x", "edge_index", "batch"), strict=False))
    for name in names:
        if name in tensors:
            named[name] = tensors[name]
        elif name in usual and usual[name] not in names and name not in _NOT_THE_BATCH:
            named[name] = tensors.get(usual[name])
        elif name in required and name in ("x", *_EDGE_KEYS):
            named[name] = None
        elif name in required:
            raise InputError(f"the model's forward needs '{name}', but the graphs have only {', '.join(tensors)}")
    return named


def _transformed(graphs: EdgeList, transform: Callable[[Any], Any], setting: Setting) -> list[Any]:
    each = as_pyg(graphs, setting.legend)
    with running(name_of(transform)), torch.no_grad():
        each = [transform(data) for data in each]
    for data in each:
        if not comes_from(data, "torch_geometric", "Data"):
            raise InputError(f"{name_of(transform)} must return PyG Data, not a {type(data).__name__}")
    for key in each[0].keys():  # noqa: SIM118
        if all(_is_float(data.get(key)) for data in each):
            _settle_round_off(each, key, setting.tolerance)
    return each


def _is_float(values: Any) -> bool:
    return isinstance(values, Tensor) and values.is_floating_point() and values.layout == torch.strided


def _settle_round_off(each: list[Any], key: str, tolerance: float | None) -> None:
    """Give the rows of this attribute one representative of each group, over all the graphs."""
    of_pairs = all(data[key].shape[:2] == (data.num_nodes,) * 2 for data in each)
    widths = {data[key].shape[2 if of_pairs else 1 :].numel() for data in each}
    width = max(widths) if len(widths) == 1 else 1
    numbers = torch.cat([data[key].flatten() for data in each]).double().cpu().numpy()
    # What a transform adds to x lies beside the user's own columns, which have other units.
    grouped = group_rows(numbers.reshape(-1, max(width, 1)), tolerance, one_unit=key != "x")
    parts = torch.from_numpy(grouped.rows).flatten().split([data[key].numel() for data in each])
    for data, part in zip(each, parts, strict=True):
        data[key] = part.view(data[key].shape).to(data[key].dtype)
