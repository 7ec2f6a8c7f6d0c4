"""Muon for matrices and AdamW for the rest: on two cores, fewer steps matter most."""

import torch
from torch import Tensor, nn

MOMENTUM = 0.9
DECAY = 0.05


class Muon(torch.optim.Optimizer):
    """PyTorch's own works in bfloat16, which most CPUs emulate, and takes no convolutions."""

    def __init__(self, parameters: list[nn.Parameter]) -> None:
        super().__init__([{"params": parameters}], {"lr": 0.0})  # as a group, there may be none

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            for weight in group["params"]:
                velocity = self.state[weight].setdefault("velocity", torch.zeros_like(weight))
                velocity.lerp_(weight.grad, 1 - MOMENTUM)
                direction = _orthogonal(weight.grad.lerp(velocity, MOMENTUM).flatten(1))
                size = 0.2 * max(direction.shape) ** 0.5  # as large a step as Adam's
                weight.mul_(1 - DECAY * group["lr"])
                weight.sub_(direction.reshape(weight.shape), alpha=size * group["lr"])


def optimisers(network: nn.Module) -> list[torch.optim.Optimizer]:
    matrices, others = [], []
    for weight in network.parameters():
        (matrices if weight.ndim > 1 and min(weight.shape[:2]) >= 16 else others).append(weight)
    return [Muon(matrices), torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.0)]


def _orthogonal(matrix: Tensor) -> Tensor:
    """The nearest orthogonal matrix, roughly, by Newton-Schulz steps."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix
