"""A network as a hash: its embedding on the grid, where relabelling a graph cannot change a bit."""

from functools import lru_cache
from threading import Lock

import numpy as np
import torch

from ..errors import TooLarge
from ..graphs.arrays import Array
from ..graphs.batch import GraphBatch
from ..graphs.hashing import join, lanes
from ..kernels.bits import seal
from ..kernels.grid import CHANNELS
from ..parallel import on_device_thread
from ..resources import Resources
from .arithmetic import WEIGHT_BITS, CompiledGrid, Grid, snapped
from .inputs import Inputs
from .models import Model
from .network import Network

_building = Lock()


def snapped_network(model: Model, device: str) -> Network:
    with _building:  # Or each thread would build its own, and the memory budget counts one.
        return _snapped_network(model, device)


@lru_cache(maxsize=4)
@torch.no_grad()
def _snapped_network(model: Model, device: str) -> Network:
    network = Network(model).double().requires_grad_(False)
    for name, values in network.named_parameters():
        if name.endswith("weight"):
            values.copy_(snapped(values, values.abs().max(), WEIGHT_BITS))
    return network.eval().to(device)


def exact_fingerprints(model: Model, batch: GraphBatch, resources: Resources) -> Array:
    network = snapped_network(model, resources.device)
    work = network, network.inputs(batch, resources).prepared(), resources
    rows = on_device_thread(_embeddings, *work) if resources.tensors else _embeddings(*work)
    # The vertex count stays out, so that the verdict is the network's alone.
    return seal(row_hashes(rows), np.zeros(len(batch), np.int64), batch.directed)


@torch.inference_mode()
def _embeddings(network: Network, inputs: Inputs, resources: Resources) -> torch.Tensor:
    rows: torch.Tensor = network(inputs, CompiledGrid() if suits_kernels(network.model, resources) else Grid())
    return rows.cpu()


def suits_kernels(model: Model, resources: Resources) -> bool:
    return not resources.tensors and model.width % CHANNELS == 0


def row_hashes(rows: torch.Tensor) -> Array:
    """Two lanes for each row."""
    values = rows.cpu().numpy() + 0.0  # Folds -0.0 into 0.0.
    if not np.isfinite(values).all():
        raise TooLarge("its activations overflow float64; use fewer layers")
    sums: Array = lanes(join(values.view(np.uint64), np.arange(values.shape[1], dtype=np.uint64))).sum(axis=1)
    return sums
