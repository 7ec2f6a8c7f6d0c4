"""An adversary that reads a frozen ResNet-18, and so learns in thousands of steps, not millions."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.parametrizations import spectral_norm

from training.loop import DEVICE
from wearwhere.core.imaging import IMAGENET_DEVIATION, IMAGENET_MEAN

WIDTHS = (64, 128, 256)  # of the three stages that it reads


class Critic(nn.Module):
    def __init__(self, resnet: Path) -> None:
        super().__init__()
        self._weights = load_file(resnet, DEVICE)
        self.heads = nn.ModuleList(
            nn.Sequential(
                spectral_norm(nn.Conv2d(width, 64, 1)),
                nn.LeakyReLU(0.2),
                spectral_norm(nn.Conv2d(64, 64, 3, padding=1)),
                nn.LeakyReLU(0.2),
                nn.Conv2d(64, 1, 3, padding=1),
            )
            for width in WIDTHS
        )

    def forward(self, picture: Tensor, truth: Tensor, hole: Tensor) -> dict[str, Tensor]:
        """Losses over `hole` (B, 1, H, W), for pictures (B, 3, H, W) from 0 to 255.

        "critic" teaches only the heads, and the others only what drew the picture.
        """
        critic = fooling = features = picture.new_zeros(())
        stages = zip(self.heads, self._features(picture), self._features(truth), strict=True)
        for head, drawn, real in stages:
            where = F.adaptive_avg_pool2d(hole, drawn.shape[2:])
            where = where / (where.sum() + 1e-6)
            verdicts = head(torch.cat([drawn.detach(), real])).float().chunk(2)
            critic = critic + (where * ((1 + verdicts[0]).relu() + (1 - verdicts[1]).relu())).sum()
            head.requires_grad_(False).eval()
            fooling = fooling + (where * (1 - head(drawn).float()).relu()).sum()
            head.requires_grad_(True).train()
            features = features + (where * (drawn - real).square().mean(1, keepdim=True)).sum()
        return {"critic": critic, "fooling": fooling, "features": features}

    def _features(self, pictures: Tensor) -> list[Tensor]:
        mean, deviation = (
            pictures.new_tensor(each)[:, None, None] for each in (IMAGENET_MEAN, IMAGENET_DEVIATION)
        )
        x = self._layer((pictures - mean) / deviation, "conv1", "bn1", 2).relu()
        x, stages = F.max_pool2d(x, 3, 2, 1), []
        for stage in (1, 2, 3):
            for block in (0, 1):
                name, stride = f"layer{stage}.{block}.", 2 if stage > 1 and not block else 1
                inner = self._layer(x, name + "conv1", name + "bn1", stride).relu()
                if stride == 2:
                    x = self._layer(x, name + "downsample.0", name + "downsample.1", stride)
                x = (x + self._layer(inner, name + "conv2", name + "bn2", 1)).relu()
            stages.append(x * (x.square().mean(1, keepdim=True) + 1e-4).rsqrt())
        return stages

    def _layer(self, x: Tensor, conv: str, norm: str, stride: int) -> Tensor:
        kernel = self._weights[f"{conv}.weight"]
        mean, variance, gain, bias = (
            self._weights[f"{norm}.{name}"]
            for name in ("running_mean", "running_var", "weight", "bias")
        )
        gain = gain * (variance + 1e-5).rsqrt()
        kernel = kernel * gain[:, None, None, None]
        return F.conv2d(x, kernel, bias - mean * gain, stride, kernel.shape[-1] // 2)
