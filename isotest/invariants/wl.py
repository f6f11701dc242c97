"""1-WL: v hears the multiset of (colour of u, label of the arc) over its neighbours u."""

from dataclasses import dataclass

from .vertex import VertexTest


@dataclass(frozen=True, kw_only=True)
class WL(VertexTest):
    name = "1wl"
    summary = "Colour refinement, the ceiling of message passing"
    piece_bytes = 2**23
