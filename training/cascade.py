"""The picture-to-picture network that HAS and the layout share."""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from training.parser_network import conv, doubled


class Cascade(nn.Module):
    """Refines from coarse to fine. `widths` run from half the input's size down."""

    def __init__(self, inputs: int, widths: tuple[int, ...], outputs: int) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            nn.Sequential(conv(finer, width, 2), conv(width, width))
            for finer, width in zip((inputs, *widths), widths, strict=False)
        )
        self.far = nn.Sequential(conv(widths[-1], widths[-1]), conv(widths[-1], widths[-1]))
        self.narrow = nn.ModuleList(
            map(partial(nn.Conv2d, kernel_size=1), widths[1:], widths, strict=False)
        )
        self.up = nn.ModuleList(nn.Sequential(conv(2 * n, n), conv(n, n)) for n in widths[:-1])
        self.read = nn.Conv2d(widths[0], 4 * outputs, 3, padding=1)
        nn.init.zeros_(self.read.weight)
        nn.init.zeros_(self.read.bias)

    def forward(self, inputs: Tensor) -> Tensor:
        levels = [inputs]
        for layer in self.down:
            levels.append(layer(levels[-1]))
        features = levels[-1] + self.far(levels.pop())
        for narrow, layer in zip(self.narrow[::-1], self.up[::-1], strict=True):
            features = layer(torch.cat([doubled(narrow(features)), levels.pop()], 1))
        return F.pixel_shuffle(self.read(features), 2).float()
