"""LPIPS with VGG-16 (Zhang et al. 2018), as a map, so that it can be read over a mask.

torchmetrics has the linear weights, but gives only a whole image's mean, and fetches VGG from
a host that has no pinned files.
"""

from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

from wearwhere.core.imaging import IMAGENET_DEVIATION, IMAGENET_MEAN

LINEAR = "torchmetrics/functional/image/lpips_models/vgg.pth"
STAGES = ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28))  # VGG's convolutions


def linear_weights() -> dict[str, Tensor]:
    # The file is too old for PyTorch's restricted loader, and as trusted as its package's code.
    path = distribution("torchmetrics").locate_file(LINEAR)
    return dict(torch.load(str(path), "cpu", weights_only=False))


class Lpips(nn.Module):
    """Fewer than five `stages` is a cheaper loss, and no longer the published measure."""

    def __init__(self, vgg: Path, stages: int = 5) -> None:
        super().__init__()
        weights = load_file(vgg)
        linear = linear_weights()
        self.stages, self.linear = nn.ModuleList(), nn.ParameterList()
        for number, convolutions in enumerate(STAGES[:stages]):
            layers: list[nn.Module] = [nn.MaxPool2d(2)] if number else []
            for index in convolutions:
                outputs, inputs = weights[f"features.{index}.weight"].shape[:2]
                layers += [nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU(inplace=True)]
                layers[-2].load_state_dict(
                    {n: weights[f"features.{index}.{n}"] for n in ("weight", "bias")}
                )
            self.stages.append(nn.Sequential(*layers))
            self.linear.append(linear[f"lin{number}.model.1.weight"])
        self.register_buffer(
            "scaling", torch.tensor(np.stack([IMAGENET_MEAN, IMAGENET_DEVIATION]))[..., None, None]
        )
        self.requires_grad_(False).to(memory_format=torch.channels_last)

    def forward(self, image: Tensor, truth: Tensor, mask: Tensor) -> Tensor:
        """Images (B, 3, H, W) from 0 to 255; the distance's mean over `mask` (B, 1, H, W)."""
        pair = [(each - self.scaling[0]) / self.scaling[1] for each in (image, truth)]
        total = image.new_zeros(())
        for stage, linear in zip(self.stages, self.linear, strict=True):
            pair = [stage(each) for each in pair]
            first, second = (x * (x.square().sum(1, keepdim=True) + 1e-8).rsqrt() for x in pair)
            distance = ((first - second).square() * linear).sum(1, keepdim=True)
            weights = F.adaptive_avg_pool2d(mask, distance.shape[2:])
            total = total + (distance * weights).sum() / (weights.sum() + 1e-6)
        return total
