"""Train the layout network: `python -m training.train_layout DATA WORK`."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from training.layout_data import attempts, crops
from training.loop import export, fit
from training.parser_data import options
from training.parser_network import conv, doubled
from wearwhere.core.imaging import borders
from wearwhere.plugins.appearance_transfer.layout_network import CHANNELS, KINDS, WEIGHTS

STEPS, SIDE, BATCH = 2000, 96, 12


class LayoutNetwork(nn.Module):
    """A U-Net at half the working grid. It gives a score for each kind of each working pixel."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList([conv(CHANNELS, 16, 2), conv(16, 24, 2), conv(24, 40, 2)])
        self.far = nn.Sequential(conv(40, 48, 2), conv(48, 48))
        self.up = nn.ModuleList([conv(48 + 40, 32), conv(32 + 24, 16), conv(16 + 16, 16)])
        self.read = nn.Conv2d(16, len(KINDS), 1)

    def forward(self, inputs: Tensor) -> Tensor:
        levels = [inputs / 128 - 1]
        for layer in self.down:
            levels.append(layer(levels[-1]))
        features = self.far(levels[-1])
        for layer in self.up:
            features = layer(torch.cat([doubled(features), levels.pop()], 1))
        return doubled(self.read(features) + F.avg_pool2d(levels[0][:, : len(KINDS)], 2))


def train(data: Path, work: Path) -> None:
    torch.manual_seed(0)
    examples, network = attempts(data, work), LayoutNetwork()
    spots = [4 * np.argwhere(borders(example[::4, ::4, -1].copy())) for example in examples]

    def losses(step: int) -> dict[str, Tensor]:
        inputs, truth = crops(examples, spots, SIDE, BATCH, step).split([CHANNELS, 1], 1)
        return {
            "kinds": F.cross_entropy(network(inputs), truth[:, 0].long(), ignore_index=len(KINDS))
        }

    fit(network, losses, STEPS, work / "layout.pt")
    export(network, {"inputs": torch.zeros(1, CHANNELS, 64, 64)}, WEIGHTS)


if __name__ == "__main__":
    train(**options(__doc__))
