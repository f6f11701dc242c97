"""Finding the few graphs that share a fingerprint. The high half decides here; a chance match is dropped later."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..graphs.arrays import Array
from ..parallel import on_all_cores
from .store import Store
from .tables import column, table_of

_BYTES_A_ROW = 10


def shared_rows(store: Store, names: Sequence[str], count: int) -> Iterator[Array]:
    """For each of these tables, which hold `count` rows in all, the rows whose fingerprint is not alone."""
    fits = count * _BYTES_A_ROW <= store.memory // 2
    return _by_sorting(store, names, count) if fits else _by_database(store, names)


def _by_sorting(store: Store, names: Sequence[str], count: int) -> Iterator[Array]:
    keys, filled = np.empty(count, np.uint64), 0
    for name in names:
        high = column(store.get(name), "high")
        keys[filled : filled + len(high)] = high
        filled += len(high)
    keys.sort()
    again = keys[1:] == keys[:-1]
    again[1:] &= ~again[:-1]
    shared = keys[1:][again]
    del keys, again
    # A table of leading bits turns most rows away before the search.
    shift = np.uint64(64 - min(len(shared).bit_length() + 5, 26))
    possible = np.zeros(2 ** (64 - int(shift)), bool)
    possible[shared >> shift] = True

    def rows_in(name: str) -> Array:
        high = column(store.get(name), "high")
        rows = np.flatnonzero(possible.take((high >> shift).view(np.int64)))
        matches: Array = shared[np.searchsorted(shared, high[rows]).clip(max=len(shared) - 1)] == high[rows]
        return rows[matches]

    return on_all_cores(rows_in, names)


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
