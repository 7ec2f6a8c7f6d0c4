"""Train HAS, then repeat the paper's ablation: `python -m training.train_has DATA WORK`."""

from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from training.loop import export, fit
from training.parser_data import options
from training.parser_network import conv, doubled
from training.perceptual import Lpips, perceptual_loss
from training.transfer_data import attempts, crops
from wearwhere.plugins.appearance_transfer import has

WIDTHS = (48, 32, 20, 10)  # from an eighth of the working grid up to all of it
STEPS, ABLATION_STEPS = 900, 200
SIDE, BATCH = 64, 8
ABLATIONS = {
    "with every input": [],
    "without disparity": [has.DISPARITY],
    "without disparity and layout": [has.DISPARITY, *range(has.LAYOUT.start, has.LAYOUT.stop)],
}


class Has(nn.Module):
    """A cascaded refinement network. It gives a correction in levels, times where to apply it."""

    def __init__(self, without: list[int]) -> None:
        super().__init__()
        self.register_buffer("heard", torch.ones(has.CHANNELS, 1, 1) / 128)
        self.heard[without] = 0
        self.levels = nn.ModuleList(
            nn.Sequential(conv(coarser + has.CHANNELS, width), conv(width, width))
            for coarser, width in zip((0, *WIDTHS), WIDTHS, strict=False)
        )
        self.read = nn.Conv2d(WIDTHS[-1], 5, 1)
        nn.init.zeros_(self.read.weight)
        nn.init.zeros_(self.read.bias)

    def forward(self, inputs: Tensor) -> Tensor:
        # In an exercise the source's skin is the target's. In use it is not, so it must not count.
        colours, body = inputs[:, has.COLOURS], inputs[:, has.BODY_COLOURS]
        body = body + (colours - body) * inputs[:, has.SKIN, None] / 255
        before, after = inputs[:, : has.BODY_COLOURS.start], inputs[:, has.BODY_COLOURS.stop :]
        pyramid = [torch.cat([before, body, after], 1) * self.heard - 1]
        for _ in WIDTHS[1:]:
            pyramid.append(F.avg_pool2d(pyramid[-1], 2))
        features = self.levels[0](pyramid.pop())
        for level in self.levels[1:]:
            features = level(torch.cat([doubled(features), pyramid.pop()], 1))
        shift, gain, where = self.read(features).split([3, 1, 1], 1)
        reach = inputs[:, has.REACH, None] / 255
        return (32 * shift + 0.5 * gain * colours) * where.sigmoid() * reach


def corrected(network: Has | None, batch: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The picture, its truth, and where the two can be compared and the network may act."""
    inputs, truth, comparable = batch.split([has.CHANNELS, 3, 1], 1)
    picture = inputs[:, has.COLOURS]
    if network:
        picture = picture + network(inputs)
    # Elsewhere the answer is the input, so that an error of layout is no error of colour.
    truth = torch.where(comparable > 0, truth, inputs[:, has.COLOURS])
    return picture, truth, comparable * inputs[:, has.REACH, None] / 255


def losses(
    network: Has, perceptual: Lpips, examples: list[np.ndarray], spots: list[np.ndarray], step: int
) -> dict[str, Tensor]:
    picture, truth, mask = corrected(network, crops(examples, spots, SIDE, BATCH, step))
    # Blurred, because a pattern that is right but displaced should not be paid to fade.
    misses = F.avg_pool2d((picture - truth) * mask, 8).abs().sum() * 64 / (3 * mask.sum() + 1)
    return {"perceptual": perceptual(picture, truth, mask), "colour": 0.3 * misses / 255}


def around_invented(examples: list[np.ndarray]) -> list[np.ndarray]:
    return [
        4 * np.argwhere((e[::4, ::4, has.REACH] > 250) & (e[::4, ::4, -1] > 0)) for e in examples
    ]


def train(data: Path, work: Path) -> None:
    examples, perceptual = attempts(data, work, "has"), perceptual_loss()
    spots = around_invented(examples)

    def trained(name: str, without: list[int], steps: int) -> Has:
        torch.manual_seed(0)
        network = Has(without)
        fit(
            network,
            partial(losses, network, perceptual, examples, spots),
            steps,
            work / f"{name}.pt",
        )
        return network

    export(trained("has", [], STEPS), {"inputs": torch.zeros(1, has.CHANNELS, 64, 64)}, has.WEIGHTS)
    held_out, measure = attempts(data, work, "has", measuring=True), perceptual_loss(stages=5)
    batches = [crops(held_out, around_invented(held_out), SIDE, 32, step) for step in range(6)]
    networks = {
        name: trained(f"has {name}", gone, ABLATION_STEPS) for name, gone in ABLATIONS.items()
    }
    for name, network in {"no network": None, **networks}.items():
        with torch.no_grad():
            score = np.mean([measure(*corrected(network, batch)).item() for batch in batches])
        print(f"LPIPS on held-out crops, {name}: {score:.4f}")


if __name__ == "__main__":
    train(**options(__doc__))
