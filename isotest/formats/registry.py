"""Which reader takes which file."""

import bz2
import gzip
import lzma
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

from ..errors import InputError, unknown
from . import dimacs, edgelist, matrix, npy
from .graph6 import Block
from .reading import Parsed, Reading

ENDINGS = {
    "graph6": (".g6", ".s6", ".d6", ".graph6", ".sparse6", ".digraph6"),
    "dimacs": (".dimacs", ".dmc", ".col", ".clq"),
    "edgelist": (".edges", ".edgelist", ".el", ".csv", ".tsv", ".txt"),
    "matrix": (".adj", ".mat", ".matrix"),
    "graphml": (".graphml",),
    "gml": (".gml",),
    "json": (".json",),
    "npy": (".npy",),
    "tu": (".zip",),
}
UNPACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_ALIASES = {"sparse6": "graph6", "digraph6": "graph6", "g6": "graph6", "node-link": "json"}


def named_format(name: str) -> str:
    if (found := _ALIASES.get(name, name)) not in ENDINGS:
        raise unknown("format", name, ENDINGS)
    return found


def format_by_ending(name: str) -> str | None:
    path = PurePath(name.lower())
    ending = path.with_suffix("").suffix if path.suffix in UNPACKERS else path.suffix
    return next((known for known, endings in ENDINGS.items() if ending in endings), None)


def parse(name: str, data: bytes, reading: Reading) -> list[Parsed]:
    """The graphs of a whole file in the format of that name."""
    if name == "graph6":
        return Block(data).whole()
    if name == "npy":
        return npy.read(data, reading)
    if name == "tu":
        raise InputError("a TU dataset is a folder or a .zip file of its own")
    if name in ("graphml", "gml", "json"):
        from . import attributed  # Imports networkx.

        readers = {"graphml": attributed.read_graphml, "gml": attributed.read_gml, "json": attributed.read_node_link}
        return readers[name](data, reading)
    return [{"dimacs": dimacs.read, "edgelist": edgelist.read, "matrix": matrix.read}[name](data, reading)]
