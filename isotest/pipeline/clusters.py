"""Grouping embeddings that carry noise, without forming all pairs."""

import numpy as np

from ..graphs.arrays import Array, class_ids

_MOST_LEADERS = 64


def apart_classes(embeddings: Array, reach: Array, start: Array) -> Array:
    """Split the classes of `start` so that any two graphs that it parts are further apart than their reaches added.

    Each coordinate gives every graph an interval; intervals that do not chain together belong to different classes.
    """
    classes, count = start.copy(), -1
    while count != (count := len(np.unique(classes))):
        for values in embeddings.T:
            rows = np.flatnonzero(np.bincount(classes, minlength=len(classes))[classes] > 1)
            ends = np.concatenate([values[rows] - reach[rows], values[rows] + reach[rows]])
            order = np.lexsort((ends, np.tile(classes[rows], 2)))  # Stable, so an interval opens before one closes.
            opening = order < len(rows)
            fresh = opening & (np.cumsum(np.where(opening, 1, -1)) == 1)
            classes[rows[order[opening]]] = rows[order[fresh]][np.cumsum(fresh)[opening] - 1]
    return classes


def same_classes(embeddings: Array, noise: Array, start: Array) -> Array:
    """Split the classes of `start` so that each graph lies within the noise of the first of its class."""
    classes, rows = np.arange(len(start)), np.arange(len(start))
    for _ in range(_MOST_LEADERS):
        leader = rows[class_ids(start[rows])]
        near = np.linalg.norm(embeddings[rows] - embeddings[leader], axis=1) <= np.maximum(noise[rows], noise[leader])
        classes[rows[near]] = leader[near]
        if not len(rows := rows[~near]):
            break
    return classes


def pairs_within(*classes: Array) -> int:
    """The pairs that lie in one class of each of these partitions."""
    sizes = np.bincount(class_ids(*classes))
    return int((sizes * (sizes - 1) // 2).sum())
