"""Train the matting network: `python -m training.train_edges DATA WORK`.

Nobody has drawn alpha for these photos, so most examples are composites, whose alpha is exact: a
person's outline, filled from just inside it, with drawn strands, over another photo.
"""

from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from training.loop import DEVICE, export, fit
from training.parser_network import conv, doubled
from training.street import labelled_photos, read_labels
from training.work import options
from wearwhere.core.imaging import borders, distance_to, grown, pixel_grid, read_photo, softened
from wearwhere.hooks.labels import Label
from wearwhere.plugins.compositing.edge_network import CHANNELS, WEIGHTS, describe

STEPS, SIDE, BATCH = 24000, 48, 24
REAL, ON_HAIR = 0.35, 0.25  # shares of the examples
INSET = 3  # pixels of the photo that its labels may be out by


class EdgeNetwork(nn.Module):
    """A U-Net. Its answer is alpha before clipping, so that it can be exactly 0 and 1."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList([conv(CHANNELS, 8), conv(8, 16, 2), conv(16, 32, 2)])
        self.far = nn.Sequential(conv(32, 48, 2), conv(48, 32))
        self.up = nn.ModuleList([conv(32 + 32, 16), conv(16 + 16, 16)])
        self.hint, self.gate = nn.Conv2d(16, 8, 1), nn.Conv2d(16, 8, 1)
        self.read = nn.Sequential(conv(8, 8), nn.Conv2d(8, 1, 1))

    def forward(self, inputs: Tensor) -> Tensor:
        levels = [inputs / 128 - 1]
        for layer in self.down:
            levels.append(layer(levels[-1]))
        features = self.far(levels[-1])
        for layer in self.up:
            features = layer(torch.cat([doubled(features), levels.pop()], 1))
        # A product, because which way a colour counts depends on the two sides' colours.
        fine = doubled(self.hint(features)) + doubled(self.gate(features)) * levels[1]
        return 0.5 + 0.5 * levels[0][:, 3:4] + self.read(fine)


class Edges:
    """Crops along the outlines of one split's people, and of just their clothes or skin."""

    def __init__(self, data: Path, measuring: bool) -> None:
        self.people = []
        for number, path in enumerate(labelled_photos(data, measuring)):
            pixels, whole = read_photo(path).pixels, read_labels(path)
            skin = whole == Label.SKIN
            for labels in (whole, whole * (~skin if number % 4 else skin)):
                outline = borders((labels > 0).view(np.uint8)) & (labels > 0)
                if outline.any():
                    spots = [
                        np.argwhere(each)[:, ::-1]
                        for each in (outline, outline & (labels == Label.HAIR))
                    ]
                    self.people.append((pixels, labels, spots))

    def example(self, random: np.random.Generator, real: bool, side: int = SIDE) -> np.ndarray:
        """(side, side, CHANNELS + 1) uint8: the input, then alpha."""
        pixels, labels, spots = self.people[random.integers(len(self.people))]
        spots = spots[bool(random.random() < ON_HAIR and len(spots[1]))]
        zoom = float(np.exp(random.uniform(-0.7, 0.2 if real else 0.9)))
        at = _around(
            spots[random.integers(len(spots))] + random.normal(0, 6 / zoom, 2), zoom, side, random
        )
        index = cv2.remap(labels, at, None, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
        mask = softened(index > 0, max(0.9 * zoom, 0.5)) > 0.5
        hair = grown(index == Label.HAIR, 3)
        depth = (distance_to(~mask) - distance_to(mask)).clip(-40, 40)
        depth = cv2.GaussianBlur(depth, (0, 0), 0.8)
        if real:
            image, alpha = _read(pixels, at), (0.5 + depth / 2).clip(0, 1)
        else:
            image, alpha = self._composite(pixels, at, depth, hair, zoom, random)
        error = random.uniform(0.3, 2.8)
        rough = cv2.GaussianBlur(depth, (0, 0), random.uniform(0.5, 1 + error))
        rough += error * (_noise(side, random.integers(2, 8), random) + random.normal(0.15, 0.5))
        rough += 0.4 * error * _noise(side, side // 3, random) * (random.random() < 0.4)
        picture = cv2.convertScaleAbs(image.clip(0))[
            ..., random.permutation(3) if random.random() < 0.3 else slice(None)
        ]
        inputs = describe(np.ascontiguousarray(picture), rough > 0, hair & grown(rough > 0, 2))
        return np.dstack([inputs, cv2.convertScaleAbs(alpha, alpha=255)])

    def _composite(
        self,
        pixels: np.ndarray,
        at: np.ndarray,
        depth: np.ndarray,
        hair: np.ndarray,
        zoom: float,
        random: np.random.Generator,
    ) -> tuple[np.ndarray, np.ndarray]:
        side = len(depth)
        smooth = cv2.GaussianBlur(depth, (0, 0), 2.5)
        inward = np.dstack([cv2.Sobel(smooth, -1, x, 1 - x, scale=1 / 8) for x in (1, 0)])
        inside = cv2.remap(at, pixel_grid(depth.shape) + inward * INSET * zoom, None, 1, None, 1)
        rim = 1 + random.normal(-0.08, 0.15) * np.exp(-depth.clip(0) / random.uniform(1, 5))
        front = _read(pixels, inside) * rim[..., None]
        alpha = (0.5 + depth / random.uniform(1.5, 3)).clip(0, 1)
        roots = np.argwhere(hair & (np.abs(depth - 1) < 1.5))[:, ::-1]
        if len(roots) and (hair & (depth > 2)).any():
            outside = (hair | (depth < 0)) & (depth < 0.5)
            front[outside] = front[hair & (depth > 2)].mean(axis=0) * random.uniform(0.9, 1.3)
            alpha = 1 - (1 - alpha) * (1 - _strands(roots, inward, random))

        other = self.people[random.integers(len(self.people))][0]
        centre = random.uniform(0.1, 0.9, 2) * other.shape[1::-1]
        behind = _read(other, _around(centre, np.exp(random.uniform(-0.7, 0.7)), side, random))
        if random.random() < 0.25:  # much the same colour, or the person's shadow on it
            behind += random.uniform(0.3, 0.9) * (front[side // 2, side // 2] - behind.mean((0, 1)))
        behind *= (
            1
            - random.uniform(0, 0.6)
            * (random.random() < 0.25)
            * np.exp(depth.clip(None, 0) / 6)[..., None]
        )
        image = behind + alpha[..., None] * (front - behind)
        softness = 0.3 + random.exponential(0.35)
        image, alpha = (cv2.GaussianBlur(each, (0, 0), softness) for each in (image, alpha))
        if random.random() < 0.4:
            image += random.uniform(0, 1) * (image - cv2.GaussianBlur(image, (0, 0), 1.0))
        image += random.uniform(0, 4) * random.standard_normal(image.shape, np.float32)
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(65, 100))]
        encoded = cv2.imencode(".jpg", cv2.convertScaleAbs(image.clip(0)), quality)[1]
        return cv2.imdecode(encoded, cv2.IMREAD_COLOR).astype(np.float32), alpha


def _around(centre: np.ndarray, zoom: float, side: int, random: np.random.Generator) -> np.ndarray:
    turn = cv2.getRotationMatrix2D((0, 0), random.normal(0, 15), 1 / zoom)[:, :2]
    offsets = (pixel_grid((side, side)) - side / 2) * (random.choice([-1, 1]), 1)
    return (offsets @ turn + centre).astype(np.float32)


def _read(pixels: np.ndarray, at: np.ndarray) -> np.ndarray:
    return cv2.remap(pixels, at, None, cv2.INTER_CUBIC, None, cv2.BORDER_REFLECT).astype(np.float32)


def _noise(side: int, knots: int, random: np.random.Generator) -> np.ndarray:
    values = random.standard_normal((knots, knots), np.float32)
    return cv2.resize(values, (side, side), interpolation=cv2.INTER_CUBIC)


def _strands(roots: np.ndarray, inward: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Alpha (H, W) of hairs that leave the outline at `roots` (N, 2), mostly along it."""
    canvas, fine = np.zeros((3 * len(inward),) * 2, np.uint8), 3
    wildness, way = random.uniform(0.1, 0.6), random.choice([-1, 1])
    for x, y in roots[random.integers(len(roots), size=random.integers(25))]:
        along = np.arctan2(-inward[y, x, 1], -inward[y, x, 0]) + way * (
            1.45 - abs(random.normal(0, wildness))
        )
        angles = along + np.cumsum(np.full(6, random.normal(0, 0.15)))
        steps = np.column_stack([np.cos(angles), np.sin(angles)]) * random.uniform(1, 4.5)
        line = fine * (np.cumsum(steps, axis=0) + (x, y)) + 1
        cv2.polylines(
            canvas,
            [line.astype(np.int32)],
            False,
            int(random.integers(120, 256)),
            int(random.integers(1, 4)),
        )
    return cv2.resize(canvas, inward.shape[:2], interpolation=cv2.INTER_AREA) / np.float32(255)


def train(data: Path, work: Path) -> None:
    torch.manual_seed(0)
    edges, network = Edges(data, measuring=False), EdgeNetwork()
    real = np.arange(BATCH) < REAL * BATCH
    weights = torch.tensor(np.where(real, 0.6, 1.0), dtype=torch.float32, device=DEVICE)[
        :, None, None, None
    ]

    def losses(step: int) -> dict[str, Tensor]:
        random = np.random.default_rng(step)
        batch = torch.tensor(np.stack([edges.example(random, r) for r in real]), device=DEVICE)
        inputs, truth = batch.permute(0, 3, 1, 2).float().split([CHANNELS, 1], 1)
        answer, truth = network(inputs), truth / 255
        # Past 0 or 1 on the right side is no error.
        misses = torch.where(
            truth < 0.01,
            answer.relu(),
            torch.where(truth > 0.99, -(1 - answer).relu(), answer - truth),
        )
        slopes = sum((misses.diff(dim=axis).abs() * weights).mean() for axis in (2, 3))
        return {
            "alpha": 20 * ((misses.square() + 0.25 * misses.abs()) * weights).mean(),
            "slope": 3 * slopes,
        }

    fit(network, losses, STEPS, work / "edges.pt")
    export(network, {"inputs": torch.zeros(1, CHANNELS, 64, 64)}, WEIGHTS, {"inputs": (0, 2, 3)})


if __name__ == "__main__":
    train(**options(__doc__))
