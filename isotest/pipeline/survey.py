"""Fingerprinting a corpus shard by shard, and keeping only what is needed to count: the graphs that are not alone.

For a test with the key K and a shard number N, the store holds `fingerprints/K/N` with a row for every graph, and
`shared/K/N` with the rows whose fingerprint may be another graph's too. What is there is not computed again.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import groupby
from typing import Any

import numpy as np

from .. import progress
from ..formats.graph6 import Lines
from ..graphs.arrays import Array, starts_of
from ..graphs.edges import EdgeList
from ..invariants.invariant import Invariant
from ..invariants.networks import Model
from ..invariants.wl import WL
from ..progress import Advance
from ..resources import Resources
from ..runs.sharing import shared_rows
from ..runs.store import Store
from ..runs.tables import Table, block_of, column, facts_of, graph6_column, rows_of, table_of
from ..sources.corpus import Corpus
from ..sources.source import Shard, as_edges
from ..truth.engines import engine_versions
from .tasks import Done, Task, run_tasks

SCREEN = WL()


def key_of(test: Invariant) -> str:
    """A folder name that differs whenever the fingerprints could."""
    spec = f"{test.architecture.spec} {test.digest}" if isinstance(test, Model) and test.digest else test.spec
    engines = str(engine_versions()) * test.uses_canonical_forms
    return f"{test.name}-{sha256((spec + engines).encode()).hexdigest()[:12]}"


class Survey:
    def __init__(self, corpus: Corpus, store: Store, resources: Resources, client: Any = None) -> None:
        self.corpus, self.store, self.resources, self.client = corpus, store, resources, client
        self.counts: list[int] = []  # Of each shard.
        self.source_of: list[int] = []
        self._edge_counts = corpus.sources[0].edge_count_of_shard if len(corpus.sources) == 1 else None
        self._screen = key_of(SCREEN)
        self._scan(SCREEN, "1wl")
        self.starts = starts_of(np.array(self.counts, np.int64))
        self.graphs = int(self.starts[-1])

    @property
    def source_counts(self) -> list[int]:
        counts = [0] * len(self.corpus.sources)
        for source, count in zip(self.source_of, self.counts, strict=True):
            counts[source] += count
        return counts

    def shared(self, test: Invariant, label: str, everywhere: bool = False) -> Iterator[Table]:
        """The fingerprints of at least the graphs that share theirs. A graph without a row is alone."""
        if test != SCREEN:
            (self._screened if test.refines_1wl and not everywhere else self._scan)(test, label)
        key = key_of(test)
        return (self.store.get(_name("shared", key, shard)) for shard in range(len(self.counts)))

    def seconds(self, test: Invariant, enough: float) -> float:
        """The estimated time of `shared`. Once that passes `enough`, the rest is extrapolated."""
        if all(self.store.has(_name("shared", key_of(test), shard)) for shard in range(len(self.counts))):
            return 0
        screened = test.refines_1wl
        total = sum(len(self._suspects(shard)) for shard in range(len(self.counts))) if screened else self.graphs
        seconds = seen = 0.0
        for shard in self._suspect_shards(range(len(self.counts))) if screened else self.corpus.shards():
            graphs = shard.load()
            seconds, seen = seconds + test.seconds(graphs, self.resources), seen + len(graphs)
            if seconds > enough:
                return seconds * total / seen
        return seconds

    def edges_at(self, indices: Array) -> EdgeList:
        """These graphs, in this order."""
        wanted = np.unique(indices)
        shard_of = np.searchsorted(self.starts, wanted, "right") - 1
        picked: dict[int, Shard] = {}
        for shard in np.unique(shard_of).tolist():
            own, suspects = wanted[shard_of == shard], self._suspects(shard)
            if self.store.has(name := _name("suspects", "", shard)) and np.isin(own, suspects).all():
                picked[shard] = block_of(
                    self.store.get(name).take(table_of(rows=np.searchsorted(suspects, own))["rows"])
                )
        parts = {shard: as_edges(found.load()) for shard, found in picked.items()}
        for shard, whole in self._shards(set(shard_of.tolist()) - picked.keys()):
            parts[shard] = as_edges(whole.load().select(wanted[shard_of == shard] - self.starts[shard]))
        return EdgeList.concatenate([parts[shard] for shard in sorted(parts)]).select(np.searchsorted(wanted, indices))

    def _shards(self, numbers: Iterable[int]) -> Iterator[tuple[int, Shard]]:
        remaining, shards = set(numbers), enumerate(self.corpus.shards())
        while remaining:
            number, shard = next(shards)
            if number in remaining:
                remaining.remove(number)
                yield number, shard

    def _suspects(self, shard: int) -> Array:
        """The graphs of a shard that share their 1wl fingerprint."""
        return column(self.store.get(_name("shared", self._screen, shard)), "index")

    def _suspect_shards(self, numbers: Sequence[int]) -> Iterator[Shard]:
        unread = [number for number in numbers if not self.store.has(_name("suspects", "", number))]
        originals, to_read = self._shards(unread), set(unread)
        for number in numbers:
            name = _name("suspects", "", number)
            if number not in to_read:
                yield block_of(self.store.get(name))
                continue
            indices = self._suspects(number)
            graphs = next(originals)[1].load().select(indices - self.starts[number])
            if not isinstance(graphs, Lines):
                yield graphs
                continue
            self.store.put(name, table := table_of(index=indices, graph6=graph6_column(graphs)))
            yield block_of(table)

    def _finished(self, name: str) -> bool:
        """A search that gave up is tried again: there may be more time now."""
        return self.store.has(name) and not (
            name.split("/")[1].startswith("nauty") and facts_of(self.store.get(name)).get("unknown")
        )

    def _screened(self, test: Invariant, label: str) -> None:
        key = key_of(test)
        missing = [shard for shard in range(len(self.counts)) if not self._finished(_name("shared", key, shard))]
        with progress.listener.task(label, len(missing)) as advance:
            results = run_tasks(Task(test, self.resources), self._suspect_shards(missing), self.client, advance)
            for shard, done in zip(missing, results, strict=True):
                self.store.put(_name("shared", key, shard), _indexed(done.fingerprints, self._suspects(shard)))

    def _scan(self, test: Invariant, label: str) -> None:
        """Run a test on every graph, and group apart the edge counts that it tells apart."""
        key, first = key_of(test), 0
        edge_counts = self._edge_counts if test.sees_edge_count else None
        groups = groupby(range(len(edge_counts or self.counts)), lambda shard: edge_counts and edge_counts[shard])
        grouped = {shard for _, group in groups if self._is_grouped(key, shards := list(group)) for shard in shards}
        with progress.listener.task(label, self.corpus.shard_count) as advance:
            results = self._fingerprinted(test, key, grouped, advance)
            for _, members in groupby(results, lambda result: edge_counts and edge_counts[result[0]]):
                group, group_first = [], first
                for shard, source, done in members:
                    if done:
                        self._keep(key, shard, first, done)
                    stored = _name("shared" if shard in grouped else "fingerprints", key, shard)
                    count = facts_of(done.fingerprints if done else self.store.get(stored))["graphs"]
                    if test == SCREEN:
                        self.counts.append(count)
                        self.source_of.append(source)
                    group.append(shard)
                    first += count
                if not self._is_grouped(key, group):
                    self._keep_shared(key, group, first - group_first)
                for shard in group if edge_counts or not self.store.kept else ():
                    self.store.drop(_name("fingerprints", key, shard))
                    self.store.drop(_name("graphs", "", shard))

    def _is_grouped(self, key: str, shards: Sequence[int]) -> bool:
        return all(self._finished(_name("shared", key, shard)) for shard in shards)

    def _keep(self, key: str, shard: int, first: int, done: Done) -> None:
        if done.graphs is not None:
            self.store.put(_name("graphs", "", shard), done.graphs)
        index = np.arange(first, first + len(done.fingerprints))
        self.store.put(_name("fingerprints", key, shard), _indexed(done.fingerprints, index))

    def _fingerprinted(
        self, test: Invariant, key: str, grouped: set[int], advance: Advance
    ) -> Iterator[tuple[int, int, Done | None]]:
        """Each shard's number, its source, and its fingerprints unless they are already stored."""
        seen: deque[tuple[int, int, bool]] = deque()

        def missing() -> Iterator[Shard]:
            shards = ((place, shard) for place, source in enumerate(self.corpus.sources) for shard in source.shards())
            for number, (place, shard) in enumerate(shards):
                stored = number in grouped or self._finished(_name("fingerprints", key, number))
                seen.append((number, place, stored))
                if stored:
                    advance(1)
                else:
                    yield shard

        # Generated graphs are kept until their group is done, which is cheaper than generating them twice.
        task = Task(test, self.resources, keep_graphs=test == SCREEN and self._edge_counts is not None)
        for done in run_tasks(task, missing(), self.client, advance):
            while seen[0][2]:
                yield *seen.popleft()[:2], None
            yield *seen.popleft()[:2], done
        yield from ((number, place, None) for number, place, _ in seen)

    def _keep_shared(self, key: str, group: list[int], total: int) -> None:
        names = [_name("fingerprints", key, shard) for shard in group]
        missing = {}
        for shard, rows in zip(group, shared_rows(self.store, names, total), strict=True):
            if not self._finished(kept := _name("shared", key, shard)) or len(self.store.get(kept)) != len(rows):
                self.store.drop(kept)  # All that is stale goes first, so that no kill leaves it looking done.
                missing[shard] = rows
        for shard, rows in missing.items():
            shared = rows_of(self.store.get(_name("fingerprints", key, shard)), rows)
            if key == self._screen and self.store.has(graphs := _name("graphs", "", shard)):
                lines = self.store.get(graphs).take(table_of(rows=rows)["rows"])["graph6"]
                self.store.put(_name("suspects", "", shard), table_of(index=shared["index"], graph6=lines))
            self.store.put(_name("shared", key, shard), shared)


def _name(kind: str, key: str, shard: int) -> str:
    return "/".join(filter(None, (kind, key, f"{shard:06}")))


def _indexed(table: Table, index: Array) -> Table:
    facts = facts_of(table)
    if "unknown" in facts:
        facts["unknown"] = index[facts["unknown"]].tolist()
    return table_of(facts, index=index, **{name: table[name] for name in table.column_names})
