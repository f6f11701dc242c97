"""GraphML, GML and node-link JSON, through networkx. Each is read as a multigraph, so that no repeated edge is lost."""

import json
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from xml.etree import ElementTree

import networkx as nx

from ..errors import InputError
from .objects import from_networkx
from .reading import Parsed, Reading, as_text

_GRAPHML = "{http://graphml.graphdrawing.org/xmlns}"


@contextmanager
def _reading_as(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # On malformed files networkx raises whatever its parsing runs into.
        cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else str(error)
        raise InputError(f"not valid {name}: {cause}") from None


def read_graphml(data: bytes, reading: Reading) -> list[Parsed]:
    with _reading_as("GraphML"):
        root = ElementTree.fromstring(data)
        for element in root.iter():
            element.tag = element.tag if element.tag.startswith("{") else _GRAPHML + element.tag
        if root.tag != _GRAPHML + "graphml":
            raise InputError("not valid GraphML: the root element is not <graphml>")
        if root.find(f".//{_GRAPHML}node/{_GRAPHML}graph") is not None:
            raise InputError("nested GraphML graphs are not supported")
        # networkx merges parallel edges that share an id.
        for number, edge in enumerate(root.iter(_GRAPHML + "edge")):
            edge.set("id", str(number))
        for graph in root.iterfind(_GRAPHML + "graph"):
            ids = [node.attrib["id"] for node in graph.iterfind(_GRAPHML + "node")]
            _check_ids(
                ids, [edge.attrib[end] for edge in graph.iterfind(_GRAPHML + "edge") for end in ("source", "target")]
            )
        graphs = list(nx.readwrite.graphml.GraphMLReader(force_multigraph=True)(string=ElementTree.tostring(root)))
    for graph in graphs:
        _fill_in(graph.nodes.values(), graph.graph.get("node_default", {}))
        _fill_in(graph.edges.values(), graph.graph.get("edge_default", {}))
    return [from_networkx(graph, reading) for graph in graphs]


def _fill_in(items: Any, defaults: dict[str, Any]) -> None:
    for attributes in items:
        attributes.update(defaults | attributes)


def _check_ids(ids: list[Any], ends: list[Any]) -> None:
    if len(known := set(ids)) < len(ids):
        raise InputError("two nodes have the same id")
    for end in ends:
        if end not in known:
            raise InputError(f"an edge ends at {end!r}, which is not among the nodes")


def read_gml(data: bytes, reading: Reading) -> list[Parsed]:
    text = as_text(data)
    # Outside strings and comments: drop any `multigraph` entry, and declare one at the start of the graph.
    text = re.sub(r'("[^"]*"|#.*)|\bmultigraph\s+\d+', lambda match: match[1] or "", text)
    text = re.sub(r'("[^"]*"|#.*)|\bgraph\s*\[', lambda match: match[1] or match[0] + " multigraph 1 ", text)
    with _reading_as("GML"):
        graph = nx.parse_gml(text, label=None)
    # By custom `label` is a vertex's name. Where it cannot be, or is asked for, it is an attribute like any other.
    names = [attributes.get("label") for attributes in graph.nodes.values()]
    named = None not in names and len(set(map(str, names))) == len(names) and reading.options.node_label != "label"
    options = reading.options
    if named and options.wants("node") and options.node_label is None and [*map(str, names)] != [*map(str, graph)]:
        if (
            options.labels
            and not any(len(attributes) > 1 for attributes in graph.nodes.values())
            and not any(graph.edges.values())
        ):
            raise InputError("'label' may be a name or a label; give --node-label label, or leave out --labels")
        reading.notes.append("its labels are read as vertex names; --node-label label makes them vertex labels")
    for attributes in graph.nodes.values() if named else ():
        del attributes["label"]
    parsed = from_networkx(graph, reading)
    return [parsed._replace(names=names) if named else parsed]


def read_node_link(data: bytes, reading: Reading) -> list[Parsed]:
    with _reading_as("node-link JSON"):
        content = json.loads(as_text(data))
        graphs = [_node_link_graph(item) for item in (content if isinstance(content, list) else [content])]
    return [from_networkx(graph, reading) for graph in graphs]


def _node_link_graph(content: Any) -> Any:
    if not isinstance(content, dict) or "nodes" not in content or ("links" in content) == ("edges" in content):
        raise InputError("not valid node-link JSON: expected an object with 'nodes' and either 'edges' or 'links'")
    if content.get("directed", False) not in (True, False):
        raise InputError("not valid node-link JSON: 'directed' must be true or false")
    links, graph = (
        content["links" if "links" in content else "edges"],
        nx.MultiDiGraph() if content.get("directed") else nx.MultiGraph(),
    )
    ids = [_hashable(node.get("id", place)) for place, node in enumerate(content["nodes"])]
    _check_ids(ids, [_hashable(link[end]) for link in links for end in ("source", "target")])
    graph.add_nodes_from((name, _without(node, "id")) for name, node in zip(ids, content["nodes"], strict=True))
    # A multigraph's `key` only tells parallel edges apart. networkx's own reader would merge those that share one.
    structure = ("source", "target", *["key"] * bool(content.get("multigraph", True)))
    graph.add_edges_from(
        (_hashable(e["source"]), _hashable(e["target"]), place, _without(e, *structure))
        for place, e in enumerate(links)
    )
    return graph


def _without(item: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in item.items() if key not in keys}


def _hashable(name: Any) -> Any:
    return tuple(map(_hashable, name)) if isinstance(name, list) else name
