"""Graphs of other libraries. They are known by their classes' names, so none of the libraries is imported."""

from typing import Any

import numpy as np

from ..errors import InputError
from ..graphs.arrays import Array
from ..graphs.direction import Rule
from ..graphs.edges import EdgeList, check_vertex_count
from .reading import Parsed, Reading


def comes_from(value: Any, package: str, class_name: str = "") -> bool:
    return any(
        kind.__module__.split(".")[0] == package and class_name in ("", kind.__name__) for kind in type(value).__mro__
    )


def is_graph(value: Any) -> bool:
    """Whether this is one graph, and not a collection of them."""
    if comes_from(value, "torch_geometric", "Batch"):
        return False
    if isinstance(value, np.ndarray) or comes_from(value, "torch", "Tensor"):
        return value.ndim == 2 and not (isinstance(value, np.ndarray) and value.dtype.kind in "SU")
    if isinstance(value, list | tuple):
        rows = value and all(isinstance(row, list | tuple) and row for row in value)
        return bool(rows) and all(isinstance(entry, int | float | np.number | np.bool_) for entry in value[0])
    kinds = (("networkx", "Graph"), ("igraph", "Graph"), ("torch_geometric", "Data"), ("scipy", ""))
    return isinstance(value, EdgeList) or any(comes_from(value, *kind) for kind in kinds)


def from_object(graph: Any, reading: Reading) -> Parsed:
    if isinstance(graph, EdgeList):
        return Parsed(graph, Rule.STATED)
    if not is_graph(graph):
        raise InputError(
            f"a {type(graph).__name__} is not a graph; give a networkx or igraph graph, PyG Data, a graph6 string or "
            "an adjacency matrix"
        )
    if comes_from(graph, "networkx"):
        return from_networkx(graph, reading)
    if comes_from(graph, "igraph"):
        return _from_igraph(graph, reading)
    if comes_from(graph, "torch_geometric"):
        return _from_pyg(graph, reading)
    if comes_from(graph, "scipy"):
        _check_square(graph.shape)
        entries = graph.tocoo(copy=True)
        entries.sum_duplicates()
        entries.eliminate_zeros()
        return _from_entries(graph.shape[0], np.stack([entries.row, entries.col], axis=1), entries.data, reading)
    if isinstance(graph, list | tuple) and any(len(row) != len(graph) for row in graph):
        raise InputError("a list of rows is read as an adjacency matrix, which must be square")
    return from_matrix(_numbers(graph), reading)


def from_networkx(graph: Any, reading: Reading) -> Parsed:
    index = {name: place for place, name in enumerate(graph)}
    edges = list(graph.edges(data=True))
    vertex_label = reading.attribute_codes("node", graph.nodes.values())
    edge_label = reading.attribute_codes("edge", (attributes for _, _, attributes in edges))
    ends = [(index[u], index[v]) for u, v, _ in edges]
    return Parsed(
        EdgeList.single(len(index), ends, vertex_label, edge_label, graph.is_directed()), Rule.STATED, [*index]
    )


def _from_igraph(graph: Any, reading: Reading) -> Parsed:
    named = "name" in graph.vertex_attributes()
    left_out = "name" if reading.options.node_label != "name" else None
    vertices = ({key: value for key, value in v.attributes().items() if key != left_out} for v in graph.vs)
    labels = (
        reading.attribute_codes("node", vertices),
        reading.attribute_codes("edge", (e.attributes() for e in graph.es)),
    )
    edges = EdgeList.single(graph.vcount(), graph.get_edgelist(), *labels, graph.is_directed())
    return Parsed(edges, Rule.STATED, graph.vs["name"] if named else None)


def _from_pyg(data: Any, reading: Reading) -> Parsed:
    n = int(data.num_nodes or 0)
    if data.edge_index is None and ("adj_t" in data or "adj" in data):
        raise InputError("this Data keeps its edges in a sparse tensor; give it an edge_index")
    index = np.zeros((2, 0), np.int64) if data.edge_index is None else _numbers(data.edge_index)
    if index.size and (index.ndim != 2 or len(index) != 2 or (index % 1).any()):
        raise InputError(f"edge_index must hold whole numbers in shape (2, edges), not {index.shape}")
    ends = index.reshape(2, -1).T
    if len(ends) and not 0 <= ends.min() <= ends.max() < n:
        raise InputError(f"edge_index names a vertex outside 0..{n - 1}")
    options, labels = reading.options, []
    if "edge_attr" in data and "edge_weight" in data and options.wants("edge") and not options.edge_label:
        raise InputError("has both edge_attr and edge_weight; choose one with edge_label=")
    edge_key = options.edge_label or ("edge_weight" if "edge_weight" in data else "edge_attr")
    for kind, key, feature, count in (
        ("node", options.node_label or "x", "x", n),
        ("edge", edge_key, "edge_weight" if edge_key == "edge_weight" else "edge_attr", len(ends)),
    ):
        rows = _numbers(data[key]) if key in data and options.wants(kind) else None
        if rows is not None and (rows.shape[:1] != (count,) or rows.dtype.hasobject):
            raise InputError(f"{key} must be an array with one row for each {kind}")
        reading.seen[kind] |= {key} if rows is not None else set()
        labels.append(None if rows is None else reading.legend.row_codes(rows, feature))
    y = np.ravel(_numbers(data.y)) if data.y is not None else np.empty(0)
    classes = y.tolist() if len(y) == 1 and (y.dtype.kind != "f" or y[0] % 1 == 0) else None
    return Parsed(EdgeList.single(n, ends, labels[0], labels[1]), Rule.MATRIX, classes=classes)


def from_matrix(matrix: Array, reading: Reading) -> Parsed:
    _check_square(matrix.shape)
    if matrix.dtype.kind not in "biufO":
        raise InputError(f"the entries of an adjacency matrix must be numbers, not {matrix.dtype}")
    ends = np.argwhere(matrix)
    return _from_entries(len(matrix), ends, matrix[ends[:, 0], ends[:, 1]], reading)


def _from_entries(n: int, ends: Array, entries: Array, reading: Reading) -> Parsed:
    labels = np.zeros(len(ends), np.uint64)
    if reading.options.wants("edge"):
        other, legend = entries != 1, reading.legend
        labels[other] = legend.codes(entries[other]) if entries.dtype == object else legend.row_codes(entries[other])
    return Parsed(EdgeList.single(n, ends, edge_label=labels), Rule.MATRIX)


def _check_square(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"an adjacency matrix must be square, not of shape {tuple(shape)}")
    check_vertex_count(shape[0])


def _numbers(values: Any) -> Array:
    if comes_from(values, "torch"):
        values = values.detach().cpu().to_dense()
        values = (values.double() if values.is_floating_point() else values).numpy()
    return np.asarray(values)
