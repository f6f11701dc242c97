"""What every reader is given, and what it returns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..errors import InputError, unknown
from ..graphs.arrays import Array
from ..graphs.direction import Rule
from ..graphs.edges import EdgeList
from ..graphs.labels import Legend

LABEL_MODES = ("all", "nodes", "none")
MAX_BYTES = 2**30  # Of a file that is read whole, once unpacked.


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    format: str | None = None
    labels: str | None = None
    node_label: str | None = None
    edge_label: str | None = None
    directed: bool | None = None
    header: bool | None = None

    def __post_init__(self) -> None:
        if self.labels not in (None, *LABEL_MODES):
            raise unknown("--labels choice", str(self.labels), LABEL_MODES)
        for kind, attribute in (("node", self.node_label), ("edge", self.edge_label)):
            if attribute is not None and not self.wants(kind):
                raise InputError(f"--{kind}-label {attribute} contradicts --labels {self.labels}")

    def wants(self, kind: str) -> bool:
        """Whether the labels of this kind, "node" or "edge", are used."""
        return self.labels != "none" and (kind == "node" or self.labels != "nodes")


class Parsed(NamedTuple):
    """Graphs as one file or object lists them, before direction is settled."""

    edges: EdgeList
    rule: Rule
    names: Sequence[Any] | None = None  # Of all vertices, in order.
    classes: Sequence[Any] | None = None


@dataclass
class Reading:
    """The state of reading one source."""

    options: ReadOptions
    legend: Legend = field(default_factory=Legend)
    notes: list[str] = field(default_factory=list)
    attributes: dict[str, set[str]] = field(default_factory=lambda: {"node": set(), "edge": set()})
    seen: dict[str, set[str]] = field(default_factory=lambda: {"node": set(), "edge": set()})  # Also PyG's keys.

    def attribute_codes(self, kind: str, items: Iterable[Mapping[Any, Any]]) -> Array:
        """Label codes for the attribute dictionaries of vertices ("node") or edges."""
        options, items = self.options, list(items)
        present = {str(name) for item in items for name, value in item.items() if value is not None}
        self.attributes[kind] |= present
        self.seen[kind] |= present
        chosen = options.node_label if kind == "node" else options.edge_label
        if chosen is not None:
            self.seen[kind] |= set() if items else {chosen}  # With nothing to carry it, it cannot be misspelt.
            return self.legend.codes(item.get(chosen) for item in items)
        named = options.node_label is not None or options.edge_label is not None
        if not present or not options.wants(kind) or (named and options.labels is None):
            return self.legend.codes([None] * len(items))
        return self.legend.codes({k: v for k, v in item.items() if v is not None} or None for item in items)

    def refuse_unchosen_attributes(self) -> None:
        options = self.options
        found = [f"{kind} attributes ({', '.join(sorted(names))})" for kind, names in self.attributes.items() if names]
        if found and options.labels is None and options.node_label is None and options.edge_label is None:
            raise InputError(
                f"has {' and '.join(found)}; name the labels with --node-label and --edge-label, or give --labels all "
                "or --labels none (in Python: node_label=, edge_label=, labels=)"
            )


def as_text(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line}: this is not UTF-8 text; save the file as UTF-8") from None


def numbered_lines(data: bytes) -> Iterable[tuple[int, str]]:
    """The lines that hold anything, each with its number."""
    text = as_text(data)
    if "\0" in text:
        raise InputError("holds zero bytes, so it is not UTF-8 text; save the file as UTF-8")
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return ((number, line) for number, line in enumerate(lines, 1) if line and not line.isspace())


def shown(text: str) -> str:
    """A piece of the input, fit for a message."""
    return repr(text if len(text) <= 40 else text[:37] + "...")
