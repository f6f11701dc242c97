"""Reliable Paired Comparisons, the procedure of BREC (Wang and Zhang), for one pair."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..graphs.edges import EdgeList
from .layers.parts import Linear
from .network import initialise
from .subjects import Subject, call

OUTPUTS, RELABELLINGS, BATCH_GRAPHS, EPOCHS = 16, 32, 16, 20
RATE = WEIGHT_DECAY = 1e-4
STOP_BELOW, THRESHOLD, SAME_WITHIN = 0.2, 72.34, 1e-6


def t_squared(differences: Tensor) -> float:
    if not differences.isfinite().all():
        return float("nan")
    mean, covariance = differences.mean(dim=0), differences.T.cov()
    return float(mean @ torch.linalg.pinv(covariance) @ mean) if covariance.isfinite().all() else float("nan")


def compare_pair(subject: Subject, pair: EdgeList, seed: int) -> tuple[float, float, int]:
    """T² of the pair, T² of the control, and the epochs trained."""
    random = np.random.default_rng(seed)
    with torch.random.fork_rng(devices=[]):
        module = subject.build(seed, OUTPUTS).float()

        def batches(rows: list[int]) -> list[dict[str, Any]]:
            graphs = pair.select(np.tile(rows, BATCH_GRAPHS // 2))
            return [
                subject.arguments(module, graphs.shuffled(random), torch.float32)
                for _ in range(2 * RELABELLINGS // BATCH_GRAPHS)
            ]

        own, control = batches([0, 1]), batches([0, 0])
        with torch.no_grad():
            trial = call(subject, module.eval(), own[0], BATCH_GRAPHS)
        head = nn.Identity() if trial.shape[1] == OUTPUTS else Linear(trial.shape[1], OUTPUTS).to(trial.device)
        initialise(head, seed)

        def outputs(batch: dict[str, Any]) -> tuple[Tensor, Tensor]:
            rows = head(call(subject, module, batch, BATCH_GRAPHS))
            return rows[0::2], rows[1::2]

        optimiser = torch.optim.Adam(
            [*module.parameters(), *head.parameters()], RATE, weight_decay=WEIGHT_DECAY, foreach=True
        )
        scheduler = torch.optim.lr_scheduler.ReduceLROnPlateau(optimiser)
        module.train()
        for epoch in range(1, EPOCHS + 1):  # noqa: B007
            mean_loss = 0.0
            for batch in own:
                # Cosines of unit vectors: the loss multiplies squared lengths, which overflows float32 from 4e9 on.
                first, second = (nn.functional.normalize(rows.double()) for rows in outputs(batch))
                loss = nn.functional.cosine_embedding_loss(first, second, -first.new_ones(len(first)))
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
                mean_loss += loss.item() / len(own)
            if mean_loss < STOP_BELOW:
                break
            scheduler.step(mean_loss)
        module.eval()
        with torch.no_grad():
            statistics = [
                t_squared(torch.cat([torch.sub(*outputs(batch)) for batch in group])) for group in (own, control)
            ]
    return statistics[0], statistics[1], epoch
