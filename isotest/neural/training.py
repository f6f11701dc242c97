"""Training a float network: graphs that are not isomorphic apart, or graphs into their classes."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from .. import progress
from ..graphs.arrays import Array
from .inputs import Inputs
from .layers.parts import Linear
from .network import Network, initialise

MARGIN = 0.5  # Of relative distance, beyond which a pair adds no loss.
_RIDGE = 1e-3
# The head must fit first: large steps in the layers push their ReLUs to one side, and fine differences vanish.
_HEAD_RATE = 100
_PROGRESS = 1e-3  # A smaller fall of the loss does not count as one.


class Minibatch(NamedTuple):
    inputs: Inputs
    target: Tensor  # Each graph's isomorphism class, or its class label.


class Score(NamedTuple):
    loss: float
    measure: float  # The mean distance to the nearest other graph, or the accuracy.


class Objective(nn.Module):
    """Contrastive: a squared hinge on the relative distance of each two graphs that are not isomorphic."""

    def forward(self, embeddings: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        size = embeddings.norm(dim=1).clamp(min=1e-30)
        distance = (embeddings[:, None] - embeddings).norm(dim=2) / torch.maximum(size[:, None], size)
        differ = target[:, None] != target
        loss = ((1 - distance / MARGIN).relu().square() * differ).sum() / differ.sum().clamp(min=1)
        return loss, distance.masked_fill(~differ, torch.inf).amin(dim=1).nan_to_num(posinf=0).mean()

    def calibrate(self, embeddings: Iterator[Tensor]) -> None:
        """See the training set's embeddings before being scored."""


class Classifier(Objective):
    """A linear head on whitened embeddings. Otherwise the large differences between graphs drown the small ones."""

    mean: Tensor
    whitening: Tensor

    def __init__(self, width: int, classes: int, seed: int) -> None:
        super().__init__()
        self.linear = Linear(width, classes)
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("whitening", torch.eye(width))
        initialise(self, seed)

    def forward(self, embeddings: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        mean, whitening = _statistics(embeddings) if self.training else (self.mean, self.whitening)
        scores = self.linear((embeddings - mean) @ whitening)
        return nn.functional.cross_entropy(scores, target), (scores.argmax(dim=1) == target).double().mean()

    def calibrate(self, embeddings: Iterator[Tensor]) -> None:
        self.mean, self.whitening = _statistics(torch.cat(list(embeddings)))


def _statistics(embeddings: Tensor) -> tuple[Tensor, Tensor]:
    mean = embeddings.mean(dim=0)
    covariance = (embeddings - mean).T @ (embeddings - mean) / len(embeddings)
    # The floor grows with the values, so that their rounding errors are never blown up into a feature.
    floor = _RIDGE * covariance.diagonal().mean() + 1e-10 * mean.square().mean() + 1e-10
    identity = torch.eye(len(mean), dtype=mean.dtype, device=mean.device)
    root = torch.linalg.cholesky_ex(covariance + floor * identity, upper=True).L
    return mean, torch.linalg.solve_triangular(root, identity, upper=True)


class Adam:
    """torch's update without its Optimizer class, whose first use spends a second importing the compiler."""

    def __init__(self, groups: Sequence[tuple[list[Tensor], float]]) -> None:
        """Each group is parameters and their rate."""
        self.groups = [group for group in groups if group[0]]
        self.moments = [[[torch.zeros_like(v) for v in values] for _ in range(2)] for values, _ in self.groups]
        self.steps = [[torch.zeros(()) for _ in values] for values, _ in self.groups]

    def descend(self, loss: Tensor) -> None:
        every = [values for group, _ in self.groups for values in group]
        gradients = iter(torch.autograd.grad(loss, every, allow_unused=True, materialize_grads=True))
        with torch.no_grad():
            for (group, rate), (first, second), steps in zip(self.groups, self.moments, self.steps, strict=True):
                adam(
                    group, list(islice(gradients, len(group))), first, second, [], steps,
                    foreach=True, amsgrad=False, maximize=False,
                    beta1=0.9, beta2=0.999, eps=1e-8, lr=rate, weight_decay=0,
                )  # fmt: skip


class Fit(NamedTuple):
    epochs: int
    before: Score
    after: Score


@torch.no_grad()
def score(network: Network, objective: Objective, training: Sequence[Minibatch], scored: Sequence[Minibatch]) -> Score:
    objective.eval().calibrate(network(batch.inputs) for batch in training)
    results = [[float(value) for value in objective(network(batch.inputs), batch.target)] for batch in scored]
    return Score(*np.average(results, axis=0, weights=[len(batch.target) for batch in scored]).tolist())


@torch.enable_grad()
def fit(
    network: Network,
    objective: Objective,
    training: Sequence[Minibatch],
    held_out: Sequence[Minibatch],
    *,
    epochs: int,
    patience: int,
    rate: float,
    seed: int,
) -> Fit:
    """Train until the held-out loss has not fallen for `patience` epochs, and keep the weights of its best epoch."""
    both, random = nn.ModuleList([network, objective]), np.random.default_rng(seed)
    optimiser = Adam([(list(network.parameters()), rate), (list(objective.parameters()), _HEAD_RATE * rate)])
    before = score(network, objective, training, held_out)
    best, best_epoch, best_state, epoch = before, 0, _copy(both), 0
    with progress.listener.task("training", epochs) as advance:
        while epoch < epochs and epoch - best_epoch < patience:
            objective.train()
            for place in random.permutation(len(training)):
                optimiser.descend(objective(network(training[place].inputs), training[place].target)[0])
            epoch += 1
            now = score(network, objective, training, held_out)
            if now.loss < best.loss - _PROGRESS or (not best_epoch and np.isfinite(now.loss)):
                best, best_epoch, best_state = now, epoch, _copy(both)
            advance(1)
    both.load_state_dict(best_state)
    return Fit(epoch, before, best)


def _copy(module: nn.Module) -> dict[str, Tensor]:
    return {name: values.clone() for name, values in module.state_dict().items()}


def minibatch(inputs: Inputs, target: Array) -> Minibatch:
    return Minibatch(inputs, inputs.tensor(target))
