"""The networks as torch modules: `build` makes one, and `AddHops` prepares PyG data for it."""

from .network import Network, build
from .transform import AddHops

__all__ = ["AddHops", "Network", "build"]
