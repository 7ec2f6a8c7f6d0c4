"""The training loop and the export that every network shares."""

import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from training.optimiser import optimisers
from wearwhere.core.files import written_whole

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
LEARNING_RATE = 3e-3


def fit(
    network: nn.Module,
    losses: Callable[[int], dict[str, Tensor]],
    steps: int,
    checkpoint: Path,
    rate: float = LEARNING_RATE,
) -> None:
    """Minimise the sum of `losses(step)`, resuming from `checkpoint` if it exists."""
    torch.set_flush_denormal(True)
    network.to(DEVICE, memory_format=torch.channels_last).train()
    learners, done = [network, *optimisers(network)], 0
    if checkpoint.exists():
        done, states = torch.load(checkpoint, DEVICE)
        for learner, state in zip(learners, states, strict=True):
            learner.load_state_dict(state)
    recent = defaultdict(list)
    for step in range(done + 1, steps + 1):
        terms = losses(step)
        network.zero_grad()
        sum(terms.values()).backward()
        for optimiser in learners[1:]:
            for group in optimiser.param_groups:
                group["lr"] = rate * min(step / 50, 1, (1.01 - step / steps) / 0.7)
            optimiser.step()
        for name, value in terms.items():
            recent[name].append(value.item())
        if step % 100 == 0 or step == steps:
            means = " ".join(f"{name} {np.mean(values):.3f}" for name, values in recent.items())
            print(time.strftime("%X"), step, means, flush=True)
            recent.clear()
            with written_whole(checkpoint) as partial:
                torch.save((step, [learner.state_dict() for learner in learners]), partial)
    network.eval()


def half_precision() -> torch.autocast:
    """Twice as fast where the processor has bfloat16, and far slower where it has not."""
    native = DEVICE == "cuda" or torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(DEVICE, torch.bfloat16, native)


def thinned(features: Tensor) -> Tensor:
    """Drop channels of (B, h, w, C), or a head learns its few hundred people by heart."""
    return features * F.dropout(torch.ones_like(features[:, :1, :1]), 0.25)


def export(
    network: nn.Module,
    inputs: dict[str, Tensor],
    path: Path,
    free_axes: dict[str, tuple[int, ...]] | None = None,
) -> None:
    """As ONNX. Unless `free_axes` says which axes vary in size, they are those of the grid.

    `features` has its channels last, and the rest first.
    """
    if free_axes is None:
        free_axes = {name: (1, 2) if name == "features" else (2, 3) for name in inputs}
        free_axes |= {name: (0,) for name, x in inputs.items() if x.ndim == 2}  # vertices
    with written_whole(path) as partial:
        torch.onnx.export(
            network.cpu().eval(),
            tuple(inputs.values()),
            partial,
            input_names=list(inputs),
            dynamic_axes={
                name: {a: f"{name}{a}" for a in axes} for name, axes in free_axes.items()
            },
            opset_version=17,
            dynamo=False,
        )
