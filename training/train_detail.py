"""Train the network that doubles a small photo: `python -m training.train_detail DATA WORK`."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from training.critic import Critic
from training.loop import DEVICE, export, fit, half_precision
from training.perceptual import perceptual_loss
from training.small_photos import as_published
from training.street import all_photos
from training.work import options
from wearwhere.core import Host
from wearwhere.core.imaging import read_photo
from wearwhere.plugins.compositing.detail_network import WEIGHTS

WIDTH, LAYERS = 32, 5
PLAIN_STEPS, STEPS, SIDE, BATCH = 3000, 4000, 80, 12
RATE, FOOLING = 1e-3, 0.03


class DetailNetwork(nn.Module):
    """It works at the small size, and gives what bicubic interpolation lacks."""

    def __init__(self) -> None:
        super().__init__()
        self.see = nn.Conv2d(3, WIDTH, 3, padding=1, padding_mode="replicate")
        self.layers = nn.ModuleList(nn.Conv2d(WIDTH, WIDTH, 3, padding=1) for _ in range(LAYERS))
        self.read = nn.Conv2d(WIDTH, 12, 3, padding=1)
        nn.init.zeros_(self.read.weight)
        nn.init.zeros_(self.read.bias)

    def forward(self, pixels: Tensor) -> Tensor:
        features = self.see(pixels / 64 - 2)
        for layer in self.layers:
            features = features + layer(features.relu())
        detail = F.pixel_shuffle(self.read(features.relu()), 2).float()
        return F.interpolate(pixels, scale_factor=2.0, mode="bicubic") + 16 * detail


def halved(
    photos: list[np.ndarray], random: np.random.Generator, side: int = SIDE
) -> tuple[np.ndarray, np.ndarray]:
    """A piece from the middle of a photo, where the person is: as a small JPEG, and as it was."""
    photo = photos[random.integers(len(photos))]
    room = np.subtract(photo.shape[:2], side)
    y, x = (random.normal(0.45, (0.25, 0.13)).clip(0, 1) * room).astype(int)
    truth = np.ascontiguousarray(photo[y : y + side, x : x + side][:, :: random.choice([-1, 1])])
    return as_published(truth, side // 2, random), truth


def train(data: Path, work: Path) -> None:
    torch.manual_seed(0)
    photos = [read_photo(path).pixels for path in all_photos(data, measuring=False)]
    network = DetailNetwork()
    critic, perceptual = Critic(Host().models.path("resnet18")), perceptual_loss()

    def drawn(step: int) -> tuple[Tensor, Tensor]:
        random = np.random.default_rng(step)
        small, truth = (
            torch.tensor(np.stack(column), device=DEVICE).permute(0, 3, 1, 2).float()
            for column in zip(*(halved(photos, random) for _ in range(BATCH)), strict=True)
        )
        with half_precision():
            return network(small), truth

    def plain(step: int) -> dict[str, Tensor]:
        return {"colour": F.l1_loss(*drawn(step)) / 25}

    def judged(step: int) -> dict[str, Tensor]:
        picture, truth = drawn(PLAIN_STEPS + step)
        everywhere = torch.ones_like(truth[:, :1])
        with half_precision():
            terms = critic(picture, truth, everywhere)
            terms["perceptual"] = 1.5 * perceptual(picture[:3], truth[:3], everywhere[:3])
        terms["fooling"], terms["features"] = FOOLING * terms["fooling"], 0.5 * terms["features"]
        return terms | {"colour": F.l1_loss(picture, truth) / 25}

    fit(network, plain, PLAIN_STEPS, work / "plain-detail.pt")
    fit(nn.ModuleList([network, critic]), judged, STEPS, work / "detail.pt", RATE)
    export(network, {"pixels": torch.zeros(1, 3, 32, 32)}, WEIGHTS)


if __name__ == "__main__":
    train(**options(__doc__))
