"""Typed results. Their fields are the JSON keys; what was not computed is None, beside a `skipped` reason."""

import json
from dataclasses import asdict, dataclass, field, is_dataclass
from importlib.metadata import version
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from .. import __version__
from ..graphs.hashing import SCHEME

SCHEMA = 1
T = TypeVar("T")


def versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("pynauty", "igraph", "numba", "numpy", "torch")}
    return {"isotest": __version__, "fingerprints": str(SCHEME), **libraries}


@dataclass(kw_only=True)
class Result:
    schema: int = SCHEMA
    versions: dict[str, str] = field(default_factory=versions)
    device: str = "cpu"
    labels: str = "none"
    notes: list[str] = field(default_factory=list)

    def to_json(self) -> str:
        return json.dumps(asdict(self), allow_nan=False)

    def save(self, path: str | Path) -> None:
        """Write a report. The ending picks the form: .html, .md, .tex, .csv or .json."""
        from ..reports.saving import save_report

        save_report(self, Path(path))

    def _repr_html_(self) -> str:
        from ..reports.documents import notebook_html

        return notebook_html(self)


def from_json(kind: type[T], value: Any) -> T:
    """The inverse of `asdict`."""
    if get_origin(kind) is UnionType:
        kind = get_args(kind)[0]
    if value is not None and is_dataclass(kind):
        hints = get_type_hints(kind)
        value = kind(**{key: from_json(hints[key], item) for key, item in value.items()})
    elif value is not None and get_origin(kind) is list:
        value = [from_json(get_args(kind)[0], item) for item in value]
    return value  # type: ignore[no-any-return]


@dataclass(kw_only=True)
class Witness:
    """Two graphs of the input."""

    indices: list[int]
    vertices: int
    graph6: list[str] | None  # None for large graphs.
    whole: bool  # Whether graph6 holds all of them, labels being what it cannot hold.
    command: str | None  # Compares them again.


@dataclass(kw_only=True)
class Training:
    graphs: int
    weights: str  # Their digest.
    epochs: int = 0
    seconds: float = 0
    loss_before: float | None = None
    loss_after: float | None = None
    distance_before: float | None = None
    distance_after: float | None = None
    skipped: str | None = None


@dataclass(kw_only=True)
class Outcome:
    """What is known of one test."""

    test: str
    spec: str
    device: str = "cpu"
    seconds: float | None = None
    skipped: str | None = None
    weights: str | None = None  # The digest of a trained network's.
    training: Training | None = None


@dataclass(kw_only=True)
class Explanation:
    sentence: str
    round: int | None = None
    graph: int | None = None  # 0 or 1: the one that the witness is in.
    vertices: list[int] = field(default_factory=list)  # The witness: a vertex, or a tuple for FWL.
    names: list[str] = field(default_factory=list)
    hop: int | None = None
    facts: dict[str, Any] = field(default_factory=dict)  # What the sentence states, as data.
    partition: list[list[list[str]]] | None = None  # For a miss: each stable class, as its vertices in both graphs.
    skipped: str | None = None


@dataclass(kw_only=True)
class Verdict(Outcome):
    distinguishes: bool | None = None
    round: int | None = None
    gap: float | None = None
    rounding_only: bool | None = None
    unsound: bool = False
    explanation: Explanation | None = None


@dataclass(kw_only=True)
class Listing:
    """A graph as its source gave it."""

    title: str
    vertices: int
    edges: int
    directed: bool
    graph6: str | None


@dataclass(kw_only=True)
class Comparison(Result):
    graphs: list[Listing]
    isomorphic: bool | None
    skipped: str | None
    engine: str
    mapping: list[int] | None
    tests: list[Verdict]
    cheapest: list[str] | None = None  # With explanations of a miss: the cheapest tests that do separate the graphs.

    def __post_init__(self) -> None:
        self.pair: Any = None  # The graphs and the tests themselves, for drawings. Not a field, so not in the JSON.

    @property
    def unsound(self) -> list[str]:
        return [verdict.test for verdict in self.tests if verdict.unsound]

    def draw(self, path: str | Path) -> None:
        """Draw both graphs. The ending picks the form: .svg, .pdf or .png."""
        from ..reports.saving import save_drawing

        save_drawing(self, Path(path))


@dataclass(kw_only=True)
class HopListing:
    graph: int
    kernel: str
    hop: int
    vertices: list[str]
    peripheral_edges: list[list[str]]


@dataclass(kw_only=True)
class VertexComparison(Comparison):
    """`isomorphic` says whether an isomorphism takes the first vertex to the second."""

    vertices: list[str]
    hops: list[HopListing]


@dataclass(kw_only=True)
class RoundCount:
    round: int
    classes: int
    missed_pairs: int | None
    accuracy_bound: float | None


@dataclass(kw_only=True)
class Tally(Outcome):
    classes: int | None = None
    missed_pairs: int | None = None
    false_splits: int | None = None
    accuracy_bound: float | None = None
    smallest_missed: list[Witness] = field(default_factory=list)
    by_round: list[RoundCount] | None = None
    leaked: list[int] | None = None  # Graphs that the test cannot tell from one of the other corpus.
    distinguished: int | None = None
    verdicts: list[bool] | None = None
    by_category: dict[str, int] | None = None
    gaps: list[float] | None = None
    rounding_only: list[int] | None = None  # The pairs that a network separates by rounding alone.


@dataclass(kw_only=True)
class Advantage:
    test: str
    over: str
    pairs: int  # That `test` separates and `over` misses.
    witness: Witness | None


@dataclass(kw_only=True)
class Conflict:
    """Isomorphic graphs whose class labels differ."""

    indices: list[int]
    labels: list[str]


@dataclass(kw_only=True)
class Audit(Result):
    sources: list[str]
    graphs: int
    isomorphism_classes: int | None
    skipped: str | None
    engine: str
    truth_scope: str
    duplicates: int | None
    tests: list[Tally]
    beats: list[Advantage]
    accuracy_bound: float | None = None  # Of a test that separates all that can be.
    conflicts: list[Conflict] | None = None
    against: list[str] | None = None
    leaked: list[int] | None = None  # Graphs with an isomorphic copy in the other corpus.
    pairs: int | None = None
    isomorphic: list[bool | None] | None = None
    categories: dict[str, int] | None = None

    @property
    def unsound(self) -> list[str]:
        return [tally.test for tally in self.tests if tally.false_splits]


@dataclass(kw_only=True)
class Search(Result):
    misses: str
    separates: str
    connected: bool
    regular: bool
    vertices: int | None = None
    pair: list[str] | None = None
    exhaustive_up_to: int = 0
    graphs: int = 0
    ruled_out: bool = False
    interrupted: bool = False
    skipped: str | None = None
    command: str | None = None


@dataclass(kw_only=True)
class Trained(Result):
    spec: str
    file: str
    weights: str
    objective: str
    seed: int
    training_graphs: int
    held_out_graphs: int
    held_out: str  # How they were chosen.
    epochs: int
    loss_before: float
    loss_after: float
    distance_before: float | None = None
    distance_after: float | None = None
    accuracy_before: float | None = None
    accuracy_after: float | None = None


@dataclass(kw_only=True)
class Rung:
    """A probed model beside one test."""

    test: str
    spec: str
    relation: str | None = None
    shortfall: int | None = None  # Pairs that the test separates and the model finds the same.
    beyond: int | None = None  # Pairs that the model finds different and the test misses.
    witness: Witness | None = None
    skipped: str | None = None


@dataclass(kw_only=True)
class Probe(Result):
    model: str
    precision: str
    seeds: int
    copies: int
    margin: int
    graphs: int
    pairs: int
    distinguished: int
    inconclusive: int
    faults: list[str]
    ladder: list[Rung]
    classes: int | None = None  # Of a whole corpus: groups that are all "different" from one another.
    verdicts: list[str] | None = None
    gaps: list[float | None] | None = None
    noise: list[float | None] | None = None
    categories: dict[str, int] | None = None
    by_category: dict[str, int] | None = None


@dataclass(kw_only=True)
class Rpc(Result):
    model: str
    seed: int
    pairs: int
    distinguished: int
    inconclusive: int
    verdicts: list[str]
    reliability_failures: list[int]
    t_squared: list[float | None]
    control: list[float | None]
    epochs: list[int]
    categories: dict[str, int]
    by_category: dict[str, int]
