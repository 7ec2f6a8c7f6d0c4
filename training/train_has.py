"""Train HAS, then repeat the paper's ablation: `python -m training.train_has DATA WORK`."""

from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from training.cascade import Cascade
from training.critic import Critic
from training.has_data import Sitter, batch, sitters
from training.loop import export, fit, half_precision
from training.perceptual import Lpips, perceptual_loss
from training.work import options
from wearwhere.core import Host
from wearwhere.plugins.appearance_transfer.has import WEIGHTS
from wearwhere.plugins.appearance_transfer.has_inputs import BODY, CHANNELS, COLOURS, HOLE, LAYOUT

WIDTHS = (24, 48, 80, 112)
STEPS, POLISHING_STEPS, ABLATION_STEPS = 7000, 9000, 300
BATCH, JUDGED_BY_VGG = 16, 4
POLISHING_RATE, FOOLING = 7e-4, 0.06
_BODY, _LAYOUT = (list(range(CHANNELS)[channels]) for channels in (BODY, LAYOUT))
ABLATIONS = {
    "with every input": [],
    "without disparity": _BODY,
    "without disparity and layout": _BODY + _LAYOUT,
}


class Has(Cascade):
    """It gives the picture with its hole redrawn."""

    def __init__(self, without: list[int]) -> None:
        super().__init__(CHANNELS, WIDTHS, 4)
        self.register_buffer("heard", torch.ones(CHANNELS, 1, 1) / 128)
        self.heard[without] = 0

    def forward(self, inputs: Tensor) -> Tensor:
        shift, gain = super().forward(inputs * self.heard - 1).split([3, 1], 1)
        colours = inputs[:, COLOURS]
        return colours + (24 * shift + 0.4 * gain * (colours + 20)) * inputs[:, HOLE, None] / 255


def drawn(network: Has | None, examples: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The picture, its truth, and the hole."""
    inputs, truth = examples.split([CHANNELS, 3], 1)
    return network(inputs) if network else inputs[:, COLOURS], truth, inputs[:, HOLE, None] / 255


def losses(network: Has, perceptual: Lpips, people: list[Sitter], step: int) -> dict[str, Tensor]:
    with half_precision():
        picture, truth, hole = drawn(network, batch(people, BATCH, step))
        looks = perceptual(*(each[:JUDGED_BY_VGG] for each in (picture, truth, hole)))
    misses = (picture - truth) / 255 / (hole.mean() + 1e-3)
    slopes = misses.diff(dim=2).abs().mean() + misses.diff(dim=3).abs().mean()
    return {"perceptual": looks, "colour": 3 * misses.abs().mean(), "slopes": 3 * slopes}


def trained(people: list[Sitter], without: list[int], steps: int, checkpoint: Path) -> Has:
    torch.manual_seed(0)
    network = Has(without)
    fit(network, partial(losses, network, perceptual_loss(), people), steps, checkpoint)
    return network


def polish(network: Has, people: list[Sitter], checkpoint: Path) -> None:
    """Go on against a critic, or skin stays as smooth as clay; and learn to clean moved skin."""
    critic, perceptual = Critic(Host().models.path("resnet18")), perceptual_loss()

    def judged(step: int) -> dict[str, Tensor]:
        with half_precision():
            picture, truth, hole = drawn(network, batch(people, BATCH, step, polishing=True))
            terms = critic(picture, truth, hole)
            terms["perceptual"] = 0.5 * perceptual(picture[:1], truth[:1], hole[:1])
        terms["fooling"] = FOOLING * terms["fooling"]
        terms["features"] = 0.5 * terms["features"]
        terms["colour"] = 3 * (picture - truth).abs().mean() / 255 / (hole.mean() + 1e-3)
        return terms

    fit(nn.ModuleList([network, critic]), judged, POLISHING_STEPS, checkpoint, POLISHING_RATE)


def train(data: Path, work: Path) -> None:
    people = sitters(data, work, measuring=False)
    network = trained(people, [], STEPS, work / "has.pt")
    polish(network, people, work / "polished-has.pt")
    export(network, {"inputs": torch.zeros(1, CHANNELS, 64, 64)}, WEIGHTS)

    held_out, measure = sitters(data, work, measuring=True), perceptual_loss(stages=5)
    batches = [batch(held_out, 32, step) for step in range(6)]
    networks = {
        name: trained(people, gone, ABLATION_STEPS, work / f"has {name}.pt")
        for name, gone in ABLATIONS.items()
    }
    for name, each in {"no network": None, **networks}.items():
        with torch.no_grad():
            score = np.mean([measure(*drawn(each, examples)).item() for examples in batches])
        print(f"LPIPS on held-out crops, {name}: {score:.4f}")


if __name__ == "__main__":
    train(**options(__doc__))
