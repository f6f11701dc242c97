"""Each test in plain networkx, written from its definition and sharing nothing with the library.

`colourings(name, graph, ...)` lists the multiset of colours after round 0, 1, ... A colour is a digest of its history.
"""

from collections import Counter
from hashlib import sha256
from itertools import product

import networkx as nx


def colour(*parts):
    return sha256(repr(parts).encode()).hexdigest()


def multiset(items):
    return sorted(map(repr, items))


def simple(graph):
    """Loops in the vertex labels, and all that runs between two vertices in the labels of two arcs."""
    listed = nx.MultiDiGraph(graph)

    def between(u, v):
        return tuple(multiset(edge.get("label") for edge in listed.get_edge_data(u, v, default={}).values()))

    result = nx.DiGraph()
    for v, label in graph.nodes(data="label"):
        result.add_node(v, label=(label, between(v, v), graph.is_directed()))
    for u, v in listed.edges():
        if u != v:
            result.add_edge(u, v, label=(between(u, v), between(v, u)))
            result.add_edge(v, u, label=(between(v, u), between(u, v)))
    return result


def same_label(a, b):
    return a["label"] == b["label"]


def isomorphic(g, h):
    return g.is_directed() == h.is_directed() and nx.is_isomorphic(simple(g), simple(h), same_label, same_label)


_classes = []


def isomorphism_class(graph):
    shape = multiset(graph.nodes[v]["label"] for v in graph), multiset(d for _, d in graph.degree)
    for number, (known_shape, known) in enumerate(_classes):
        if shape == known_shape and nx.is_isomorphic(graph, known, same_label, same_label):
            return number
    _classes.append((shape, graph.copy()))
    return len(_classes) - 1


def refine(colours, messages, rounds):
    history = [colours]
    while rounds is None or len(history) <= rounds:
        old = history[-1]
        history.append({item: colour(old[item], messages(item, old)) for item in old})
        if len(set(history[-1].values())) == len(set(old.values())):
            break
    return [multiset(found.values()) for found in history]


def labels(g):
    return {v: colour(label) for v, label in g.nodes(data="label")}


def wl(g, rounds=None, start=None):
    return refine(start or labels(g), lambda v, c: multiset((c[u], g[v][u]["label"]) for u in g[v]), rounds)


def hops(g, v, k, kernel):
    """Each hop as {member: number of walks}."""
    distance, walks = nx.single_source_shortest_path_length(g, v), Counter({v: 1})
    for j in range(1, k + 1):
        walks = sum((Counter(dict.fromkeys(g[u], count)) for u, count in walks.items()), Counter())
        yield {u: count for u, count in walks.items() if u != v and (kernel == "gd" or distance[u] == j)}


def description(p, peripheral, depth):
    if peripheral == "exact":
        return isomorphism_class(p)
    edges = multiset(sorted([p[u][v]["label"], p[v][u]["label"]]) for u, v in nx.Graph(p).edges)
    if peripheral == "components":
        return edges, nx.number_weakly_connected_components(p)
    if peripheral == "configuration":
        distance = dict(nx.all_pairs_shortest_path_length(p, depth))
        pairs = [sum(found == d for x in p for found in distance[x].values()) for d in range(1, depth + 1)]
        return edges, pairs, sum(0 < distance[x].get(u, 0) == distance[x].get(v) for x in p for u, v in p.edges) // 2
    return edges


def khop(g, kernel, k=3, paths=False, peripheral=None, depth=4, rounds=None):
    sets = {v: list(hops(g, v, k, kernel)) for v in g}
    about = {v: peripheral and [description(g.subgraph(hop).copy(), peripheral, depth) for hop in sets[v]] for v in g}

    def messages(v, c):
        return about[v], [
            multiset((c[u], g[v][u]["label"] if j == 1 else paths and walks) for u, walks in hop.items())
            for j, hop in enumerate(sets[v], 1)
        ]

    return refine(labels(g), messages, rounds)


def distance_wl(g, rounds=None):
    distance = dict(nx.all_pairs_shortest_path_length(g))
    return refine(labels(g), lambda v, c: multiset((c[u], distance[v].get(u), g[v].get(u)) for u in g), rounds)


def marked_wl(g, rounds=None):
    runs = [wl(g, rounds, {v: colour(c, v == mark) for v, c in labels(g).items()}) for mark in g]
    return [multiset(run[min(r, len(run) - 1)] for run in runs) for r in range(max(map(len, runs), default=1))]


def ego_wl(g, radius=1, rounds=None):
    return wl(g, rounds, {v: colour(c, isomorphism_class(nx.ego_graph(g, v, radius))) for v, c in labels(g).items()})


def fwl(g, order, rounds=None):
    start = {
        t: colour([(g.nodes[u]["label"], u == v, g[u].get(v)) for u in t for v in t]) for t in product(g, repeat=order)
    }
    return refine(start, lambda t, c: multiset([c[(*t[:i], w, *t[i + 1 :])] for i in range(order)] for w in g), rounds)


def colourings(spec, graph):
    name, _, rest = spec.partition(":")
    given = dict(item.split("=") for item in rest.split(",") if item)
    given = {key: int(value) if value.isdigit() else value == "true" or value for key, value in given.items()}
    g, family, kernel = simple(graph), *name.partition("-")[::2]
    if family in ("khop", "kp"):
        return khop(g, kernel, **({"peripheral": "configuration"} if family == "kp" else {}) | given)
    if name.endswith("fwl"):
        return fwl(g, int(name[0]), **given)
    return {"1wl": wl, "distance-wl": distance_wl, "marked-wl": marked_wl, "ego-wl": ego_wl}[name](g, **given)


def separating_round(spec, g, h):
    first, second = colourings(spec, g), colourings(spec, h)
    rounds = range(max(len(first), len(second)))
    return next((r for r in rounds if first[min(r, len(first) - 1)] != second[min(r, len(second) - 1)]), None)
