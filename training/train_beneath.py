"""Train the network that completes labels: `python -m training.train_beneath DATA WORK`."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from training.beneath_data import batch, wearers
from training.cascade import Cascade
from training.loop import export, fit, half_precision
from training.work import options
from wearwhere.plugins.appearance_transfer.beneath_inputs import CHANNELS, HIDDEN, SHAPE
from wearwhere.plugins.appearance_transfer.beneath_network import WEIGHTS

STEPS, BATCH = 6000, 12
WIDTHS = (24, 40, 64, 80)


class BeneathNetwork(Cascade):
    """It gives a score for each kind of each pixel."""

    def __init__(self) -> None:
        super().__init__(CHANNELS, WIDTHS, HIDDEN)

    def forward(self, inputs: Tensor) -> Tensor:
        return super().forward(inputs / 128 - 1) + inputs[:, :HIDDEN] / 64


def train(data: Path, work: Path) -> None:
    torch.manual_seed(0)
    people, network = wearers(data, work), BeneathNetwork()

    def losses(step: int) -> dict[str, Tensor]:
        inputs, truth = batch(people, BATCH, step)
        with half_precision():
            scores = network(inputs)
        return {"kinds": F.cross_entropy(scores, truth, ignore_index=HIDDEN)}

    fit(network, losses, STEPS, work / "beneath.pt")
    export(network, {"inputs": torch.zeros(1, CHANNELS, *SHAPE)}, WEIGHTS, free_axes={})


if __name__ == "__main__":
    train(**options(__doc__))
