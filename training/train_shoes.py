"""Train the network that parts shoes: `python -m training.train_shoes DATA WORK`.

Nobody has labelled left and right, so shoes that stand apart are pushed together.
"""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from training.cascade import Cascade
from training.loop import DEVICE, export, fit, half_precision
from training.street import Subject
from training.work import options, training_subjects
from wearwhere.core.imaging import (
    blend,
    closed,
    grown,
    points_of,
    read_photo,
    regions_of,
    softened,
    spread_nearest,
    touching,
    without_specks,
)
from wearwhere.hooks.labels import Label, among
from wearwhere.plugins.appearance_transfer.shoe_network import (
    CHANNELS,
    ON_LEGS,
    PIXELS_PER_METRE,
    SHAPE,
    UNDERFOOT,
    WEIGHTS,
    describe,
    window_on,
)

STEPS, BATCH = 3000, 24
WIDTHS = (16, 32, 48, 64)
LEAST_SHOE, LEAST_SHOWN = 0.06, 0.15  # metres a side; a share of the further shoe
ALONE = 0.1  # how often only one shows


class Leg(NamedTuple):
    """On the network's grid: `pixels`, and as masks the whole `leg` and its `shoe`."""

    pixels: np.ndarray
    leg: np.ndarray
    shoe: np.ndarray


class ShoeNetwork(Cascade):
    """Its score is above 0 on one leg, usually the picture's left one, and below on the other."""

    def __init__(self) -> None:
        super().__init__(CHANNELS, WIDTHS, 1)

    def forward(self, inputs: Tensor) -> Tensor:
        return super().forward(inputs / 128 - 1)


def apart(subject: Subject) -> list[np.ndarray]:
    """The masks of the two legs, each with its shoe, or none if the shoes touch."""
    least = (LEAST_SHOE * subject.joints.pixels_per_metre) ** 2
    shoes = without_specks(subject.labels == Label.SHOES, least)
    found = [shoe for _, shoe in regions_of(shoes, max(shoes.shape))]
    if len(found) != 2:
        return []
    legs, first = among(subject.labels, ON_LEGS), spread_nearest(found[0], shoes)
    return [touching(legs & side, shoes) for side in (first, ~first)]


def legs_of(subject: Subject) -> list[Leg]:
    photo, legs = read_photo(subject.path), []
    for leg in apart(subject):
        shoe = leg & (subject.labels == Label.SHOES)
        window = window_on(shoe, photo.window, subject.joints.pixels_per_metre)
        legs.append(Leg(photo.view(window), *(photo.window.carry(m, window) for m in (leg, shoe))))
    return legs


def example(pair: list[Leg], random: np.random.Generator) -> np.ndarray:
    """(H, W, CHANNELS + 1) uint8: the input, then 255 on the leg whose shoe is further left."""
    zoom, way = np.exp(random.normal(0, 0.1)), random.choice([-1, 1])
    near = _moved(pair[random.integers(2)], zoom, way, (0, 0), random)
    far, alone = near, random.random() < ALONE
    for _ in range(0 if alone else 12):
        shift = random.normal(0, 0.11), -abs(random.normal(0, 0.04)) + 0.005
        flip = way * random.choice([-1, 1], p=[0.25, 0.75])
        far = _moved(pair[random.integers(2)], zoom * random.uniform(0.92, 1), flip, shift, random)
        shows = (far.shoe & ~near.leg).sum() > LEAST_SHOWN * far.shoe.sum()
        if shows and (grown(far.shoe, 1) & near.shoe).any():
            break
    shade = 1 - random.uniform(0, 0.7) * softened(near.leg, random.uniform(0.8, 3))[..., None]
    behind = blend(near.pixels, cv2.convertScaleAbs(far.pixels * shade), softened(far.leg, 0.5))
    # A label's edge holds some of the ground, which would give the border away.
    pixels = blend(behind, near.pixels, softened(near.leg, 0.8) ** random.uniform(1, 3))
    pixels = cv2.GaussianBlur(pixels, (0, 0), random.uniform(0.2, 0.8))
    shoes = closed(near.shoe | (far.shoe & ~near.leg), random.integers(3))
    legs = near.leg | far.leg | shoes
    first = spread_nearest(near.leg, near.leg | far.leg)
    if not alone and points_of(near.shoe)[:, 0].mean() > points_of(far.shoe)[:, 0].mean():
        first = ~first
    planes = np.dstack([describe(pixels, legs, shoes), first * np.uint8(255)])
    columns = np.flatnonzero(shoes.any(axis=0))
    return np.roll(planes, (SHAPE[1] - columns[0] - columns[-1]) // 2, axis=1)


def _moved(
    leg: Leg, zoom: float, flip: int, shift: tuple[float, float], random: np.random.Generator
) -> Leg:
    """About its sole, and by `shift` in metres."""
    sole = np.array([SHAPE[1] / 2, SHAPE[0] - UNDERFOOT])
    linear = cv2.getRotationMatrix2D((0, 0), random.normal(0, 6), zoom)[:, :2] * (flip, 1)
    place = sole + np.clip(shift, -0.17, 0.17) * PIXELS_PER_METRE
    matrix, size = np.column_stack([linear, place - linear @ sole]), SHAPE[::-1]
    masks = (mask.view(np.uint8) for mask in leg[1:])
    return Leg(
        cv2.warpAffine(leg.pixels, matrix, size, borderMode=cv2.BORDER_REPLICATE),
        *(cv2.warpAffine(m, matrix, size, None, 0, cv2.BORDER_REPLICATE) > 0 for m in masks),
    )


def train(data: Path, work: Path) -> None:
    torch.manual_seed(0)
    pairs = [pair for subject in training_subjects(data, work) if (pair := legs_of(subject))]
    network = ShoeNetwork()

    def losses(step: int) -> dict[str, Tensor]:
        random = np.random.default_rng(step)
        batch = np.stack(
            [example(pairs[n], random) for n in random.integers(len(pairs), size=BATCH)]
        )
        planes = torch.tensor(batch, device=DEVICE).permute(0, 3, 1, 2).float()
        inputs, first = planes.split([CHANNELS, 1], 1)
        with half_precision():
            scores = network(inputs)
        weights = 0.25 * inputs[:, 3:4] + inputs[:, 4:]
        weights = weights / weights.sum((1, 2, 3), keepdim=True)
        named, swapped = (
            F.binary_cross_entropy_with_logits(
                way * scores, first / 255, weights, reduction="none"
            ).sum((1, 2, 3))
            for way in (1, -1)
        )
        # Where one is behind the other, either may be called the left.
        return {"parted": named.minimum(swapped).mean(), "named": 0.1 * named.mean()}

    fit(network, losses, STEPS, work / "shoes.pt")
    export(network, {"inputs": torch.zeros(1, CHANNELS, *SHAPE)}, WEIGHTS, free_axes={})


if __name__ == "__main__":
    train(**options(__doc__))
