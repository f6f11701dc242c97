"""The arcs between cells and their faces, put in place without a sort."""

from ..compiling.jit import kernel
from ..graphs.arrays import Array


@kernel
def add_incidences(
    graph: Array,
    face_start: Array,
    faces: Array,
    cell_place: Array,
    face_place: Array,
    labels: Array,
    vertex_start: Array,
    cursor: Array,
    neighbour: Array,
    arc_label: Array,
) -> None:
    """Join each cell to its run of `faces`. `cursor` holds each vertex's next free arc, and `labels` may be empty."""
    for i in range(len(graph)):
        cell, first = cell_place[i], vertex_start[graph[i]]
        for at in range(face_start[i], face_start[i + 1]):
            face = face_place[faces[at]]
            neighbour[cursor[cell]], neighbour[cursor[face]] = face - first, cell - first
            if len(labels):
                arc_label[cursor[cell]] = arc_label[cursor[face]] = labels[at]
            cursor[cell] += 1
            cursor[face] += 1
