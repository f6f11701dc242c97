import numpy as np
import torch

from isotest.neural.bags import Bags


def test_the_maximum_for_a_gpu_has_the_values_and_gradients_of_the_usual_one():
    bags = Bags(np.array([0, 1, 2, 2, 3, 1]), np.array([0, 3, 3, 4, 6]), 5, torch.device("cpu"))
    values = torch.from_numpy(np.random.default_rng(0).normal(size=(5, 4))).requires_grad_()
    usual, scattered = bags.max(values), bags.scattered_max(values)
    assert torch.equal(usual, scattered) and not usual[1].any()
    assert torch.equal(*(torch.autograd.grad(found.square().sum(), values)[0] for found in (usual, scattered)))
