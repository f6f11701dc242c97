"""Finding the few graphs that share a fingerprint. The high half decides here; a chance match is dropped later."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..graphs.arrays import Array
from ..kernels.repeats import add_keys, empty_filter, perhaps_repeated
from ..parallel import on_all_cores
from .store import Store
from .tables import column, table_of

_BYTES_A_ROW = 24  # If every row is shared.


def shared_rows(store: Store, names: Sequence[str], count: int) -> Iterator[Array]:
    """For each of these tables, which hold `count` rows in all, the rows whose fingerprint is not alone."""
    fits = count * _BYTES_A_ROW <= store.memory // 2
    return _by_sorting(store, names, count) if fits else _by_database(store, names)


def _by_sorting(store: Store, names: Sequence[str], count: int) -> Iterator[Array]:
    candidates = _perhaps_shared(store, names, count)
    shared = _repeated(np.concatenate([np.empty(0, np.uint64), *(high for _, high in candidates)]))

    def confirmed(candidate: tuple[Array, Array]) -> Array:
        rows, high = candidate
        matches = shared.take(np.searchsorted(shared, high), mode="clip") == high if len(shared) else slice(0)
        return rows[matches].astype(np.int64)

    return on_all_cores(confirmed, candidates)


def _perhaps_shared(store: Store, names: Sequence[str], count: int) -> list[tuple[Array, Array]]:
    """For each table, rows and their keys. Most keys are alone, and a filter turns nearly all of those away."""
    seen = empty_filter(count)
    for name in names:
        add_keys(seen, column(store.get(name), "high"))

    def rows_in(name: str) -> tuple[Array, Array]:
        high = column(store.get(name), "high")
        rows = np.flatnonzero(perhaps_repeated(seen, high))
        return rows.astype(np.uint32), high[rows]

    # Each thread that reads a table from disk holds on to that much memory.
    return list((map if store.folder else on_all_cores)(rows_in, names))


def _repeated(keys: Array) -> Array:
    keys.sort()
    again = keys[1:] == keys[:-1]
    again[1:] &= ~again[:-1]
    once_each: Array = keys[1:][again]
    return once_each


def _by_database(store: Store, names: Sequence[str]) -> Iterator[Array]:
    from .database import database, fill

    def tables() -> Iterator[object]:
        for part, name in enumerate(names):
            high = column(store.get(name), "high")
            yield table_of(
                part=np.full(len(high), part, np.int32), place=np.arange(len(high), dtype=np.int32), high=high
            )

    with database(store) as connection:
        connection.execute("CREATE TABLE keys (part INTEGER, place INTEGER, high UBIGINT)")
        fill(connection, "keys", tables())
        connection.execute(
            "CREATE TABLE shared AS SELECT part, place FROM keys "
            "WHERE high IN (SELECT high FROM keys GROUP BY high HAVING count(*) > 1) ORDER BY part"
        )
        for part in range(len(names)):
            yield np.sort(
                connection.execute("SELECT place FROM shared WHERE part = ?", [part]).fetchnumpy()["place"]
            ).astype(np.int64)
