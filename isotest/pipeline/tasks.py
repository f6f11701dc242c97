"""The unit of an audit's work, one test on one shard, and where it runs: here, or on a Dask cluster."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from .. import __version__
from ..errors import InputError
from ..formats.graph6 import Lines
from ..graphs.arrays import Array
from ..graphs.batch import GraphBatch
from ..invariants.invariant import Invariant
from ..invariants.nauty import Nauty
from ..invariants.wl import WL
from ..parallel import CORES, in_order, read_ahead
from ..progress import Advance, ignore
from ..resources import Resources
from ..runs.tables import Table, graph6_column, table_of
from ..sources.source import Loaded, Shard
from ..truth.canonical import Canoniser
from ..truth.engines import engine_versions

_CHECK_EVERY = 512  # One graph in this many is checked against a relabelled copy under 1wl.
_CONNECT_SECONDS = 10


@dataclass(frozen=True, kw_only=True)
class GroundTruth(Nauty):
    """`nauty` that gives zeros where it does not know, and goes on."""

    canoniser: Canoniser = field(compare=False)

    def fingerprints(self, batch: GraphBatch, resources: Resources) -> Array:
        return self.canoniser.fingerprints(batch)


class Done(NamedTuple):
    fingerprints: Table  # Without the index, which the caller knows.
    graphs: Table | None


@dataclass(frozen=True)
class Task:
    test: Invariant
    resources: Resources
    keep_graphs: bool = False

    def run(self, graphs: Loaded, advance: Advance = ignore) -> Done:
        began = time.perf_counter()
        found, device = self.test.run_and_place(graphs, self.resources, advance)
        facts: dict[str, Any] = {"graphs": len(graphs), "seconds": time.perf_counter() - began, "device": device}
        if isinstance(self.test, GroundTruth):
            facts |= {
                "engines": sorted(self.test.canoniser.engines),
                "unknown": np.flatnonzero(~found.any(axis=1)).tolist(),
            }
        if self.test == WL():
            rows = np.arange(15, len(graphs), _CHECK_EVERY)
            copies = self.test.run(graphs.take(rows).shuffled(np.random.default_rng(0)), self.resources.on_cpu())
            facts |= {"copies": len(rows), "split_copies": int((copies != found[rows]).any(axis=1).sum())}
        sizes = {"vertices": graphs.vertex_counts.astype(np.uint32), "edges": graphs.edge_counts.astype(np.uint32)}
        text = table_of(graph6=graph6_column(graphs)) if self.keep_graphs and isinstance(graphs, Lines) else None
        return Done(table_of(facts, **sizes, high=found[:, 0], low=found[:, 1]), text)

    def run_remotely(self, shard: Shard, versions: dict[str, str]) -> Done:
        if versions != _versions():
            raise InputError(f"a worker has {_versions()}, but this machine has {versions}; fingerprints could differ")
        here = Resources.of(self.resources.device, timeout=self.resources.timeout)
        return replace(self, resources=replace(here, memory=min(here.memory, self.resources.memory))).run(shard.load())


def _versions() -> dict[str, str]:
    return {"isotest": __version__, **engine_versions()}


def run_tasks(task: Task, shards: Iterable[Shard], client: Any, advance: Advance) -> Iterator[Done]:
    """The task on each shard, in order. `advance` hears of each finished share of a shard."""
    if client is None:
        yield from (task.run(graphs, advance) for graphs in read_ahead(lambda shard: shard.load(), shards, CORES))
        return
    from distributed import KilledWorker

    ahead, versions = 2 * max(sum(client.nthreads().values()), 2), _versions()
    try:
        for done in in_order(
            lambda shard: client.submit(task.run_remotely, shard, versions, pure=False), shards, ahead
        ):
            advance(1)
            yield done
    except KilledWorker:
        raise InputError("one shard ended several workers in a row; give them more memory") from None


@contextmanager
def connected(scheduler: Any) -> Iterator[Any]:
    """A Dask client for an address. A client or None is passed on as it is."""
    if not isinstance(scheduler, str):
        yield scheduler
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs Dask: pip install ".[cluster]"') from None
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from None
    with client:
        yield client
