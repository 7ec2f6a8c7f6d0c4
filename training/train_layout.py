"""Train the layout network: `python -m training.train_layout DATA WORK`."""

from pathlib import Path

import torch
from torch import Tensor

from training.cascade import Cascade
from training.layout_data import batch, examples
from training.loop import export, fit, half_precision
from training.work import options
from wearwhere.plugins.appearance_transfer.layout_inputs import CHANNELS, KINDS
from wearwhere.plugins.appearance_transfer.layout_network import WEIGHTS

SWAPS, STEPS, BATCH = 1600, 9000, 16
WIDTHS = (24, 40, 64, 80)


class LayoutNetwork(Cascade):
    """It gives a score for each kind of each pixel."""

    def __init__(self) -> None:
        super().__init__(CHANNELS, WIDTHS, len(KINDS))

    def forward(self, inputs: Tensor) -> Tensor:
        return super().forward(inputs / 128 - 1) + inputs[:, : len(KINDS)] / 128


def train(data: Path, work: Path) -> None:
    torch.manual_seed(0)
    swaps, network = examples(data, work, measuring=False, swaps=SWAPS), LayoutNetwork()

    def losses(step: int) -> dict[str, Tensor]:
        inputs, truth = batch(swaps, BATCH, step).split([CHANNELS, len(KINDS)], 1)
        with half_precision():
            scores = network(inputs)
        return {"kinds": -(truth / 255 * scores.log_softmax(1)).sum(1).mean() * 10}

    fit(network, losses, STEPS, work / "layout.pt")
    export(network, {"inputs": torch.zeros(1, CHANNELS, 64, 64)}, WEIGHTS)


if __name__ == "__main__":
    train(**options(__doc__))
