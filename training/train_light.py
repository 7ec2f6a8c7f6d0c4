"""Train the network that relights a newcomer: `python -m training.train_light DATA WORK`.

A photo under one random light is the scene, and its own person under another is the newcomer.
"""

from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from training.loop import DEVICE, export, fit
from training.street import labelled_photos, read_labels
from training.work import options
from wearwhere.core.imaging import grown, read_photo
from wearwhere.hooks.labels import Label
from wearwhere.plugins.compositing.light_cues import (
    CUES,
    SAMPLES,
    TRANSFORM,
    cues,
    curved,
    saturated,
)

WEIGHTS = Path(__file__).parents[1] / "plugins/compositing/weights/light.onnx"
STEPS, BATCH, ROUNDS, A_ROUND = 7000, 256, 160, 1000
SKIN_SAMPLES, JUDGED = 32, 48
MATCHING = 0.35  # the share of newcomers who need no change
POOL = 1024


def random_light(random: np.random.Generator, count: int) -> np.ndarray:
    """(count, TRANSFORM): exposure, a cast that is mostly warm or cool, gamma, saturation, haze."""
    exposure, warmth, green = random.normal(0, (0.22, 0.08, 0.03), (count, 3)).T
    gains = np.column_stack([warmth, green, -warmth]) + exposure[:, None]
    return np.column_stack([gains, random.normal(0, (0.17, 0.13, 0.02), (count, 3))]).astype("f4")


def relit(colours: np.ndarray, transform: np.ndarray) -> np.ndarray:
    return saturated(curved(colours, transform), transform).clip(0, 1)


def pools(path: Path) -> np.ndarray | None:
    """(4, POOL, 3) from the top down: the person, their skin, and the scenery to either side."""
    pixels = cv2.resize(read_photo(path).pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    labels = cv2.resize(read_labels(path), pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    left, scenery = np.arange(labels.shape[1]) < labels.shape[1] // 2, ~grown(labels > 0, 2)
    masks = [
        grown(labels > 0, -1),
        grown(labels == Label.SKIN, -1),
        scenery & left,
        scenery & ~left,
    ]
    if not all(mask.any() for mask in masks):
        return None
    return np.stack(
        [pixels[m][np.linspace(0, m.sum() - 1, POOL).astype(int)] for m in masks]
    ) / np.float32(255)


def examples(photos: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Cues, and some of the newcomer's colours before and after."""
    count = A_ROUND

    def drawn(which: np.ndarray, pool: int | np.ndarray, size: int = SAMPLES) -> np.ndarray:
        reach = np.where(
            random.random(count) < 0.5, 1, random.uniform(0.3, 1, count)
        )  # half-length
        at = (random.random((count, size)) * reach[:, None] * POOL).astype(int)
        return photos[which[:, None], np.reshape(pool, (-1, 1)), at]

    def dressed(which: np.ndarray) -> np.ndarray:
        """In partly other clothes, or it would learn each person's colours by heart."""
        dye = random.uniform(0.55, 1, (count, 1, 3)) ** random.integers(2, size=(count, 1, 1))
        dyed = random.random((count, SAMPLES, 1)) < random.uniform(-0.3, 0.5, (count, 1, 1))
        return (drawn(which, 0) * (dye * random.uniform(0.5, 1, (count, 1, 1))) ** dyed).astype(
            "f4"
        )

    own, other = random.integers(len(photos), size=(2, count))
    person, skin = dressed(own), drawn(own, 1, SKIN_SAMPLES)
    side = random.integers(2, 4, count)
    scene = drawn(own, side)
    # In use the two photos differ, so the newcomer's surroundings are mostly some other street's.
    same = random.random(count) < 0.3
    around = drawn(np.where(same, own, other), np.where(random.random(count) < 0.5, side, 5 - side))
    ours = random_light(random, count)[:, None] * random.uniform(0, 1.4, (count, 1, 1)).astype("f4")
    theirs = np.where(random.random((count, 1, 1)) < 0.5, ours, 0 * ours)
    theirs = np.where(
        random.random((count, 1, 1)) < MATCHING,
        ours,
        theirs + random_light(random, count)[:, None] * (theirs == ours),
    )
    before = relit(person, theirs)
    given = random.random((count, 6)) < (1, 0.75, 1, 0.6, 0.95, 0.95)
    given[:, 5] &= given[:, 3]
    # A flash, or a bright window, lights a group and its scenery differently.
    apart = (
        1.5 * random_light(random, count) * (given[:, 3] & (random.random(count) < 0.5))[:, None]
    )
    company = [
        np.where(random.random(count) < 0.25, own, random.permutation(other)) for _ in range(3)
    ]
    people = np.concatenate([dressed(each)[:, n::3] for n, each in enumerate(company)], axis=1)
    skins = np.concatenate(
        [drawn(each, 1, SKIN_SAMPLES)[:, n::3] for n, each in enumerate(company)], axis=1
    )
    sets = [before, relit(around, theirs), relit(scene, ours + apart[:, None]), relit(people, ours)]
    skins = [relit(skin, theirs), relit(skins, ours)]
    return (
        cues(np.stack(sets, 1), np.stack(skins, 1), given),
        before[:, :JUDGED],
        relit(person[:, :JUDGED], ours),
    )


class LightNetwork(nn.Module):
    """A transform, times how sure it is that one is needed."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(CUES, 128),
            nn.SiLU(),
            nn.Linear(128, 96),
            nn.SiLU(),
            nn.Linear(96, TRANSFORM + 1),
        )
        self.register_buffer("units", torch.tensor([0.3, 0.3, 0.3, 0.2, 0.15, 0.03]))

    def forward(self, cues: Tensor) -> Tensor:
        transform, needed = self.layers(cues).split([TRANSFORM, 1], 1)
        return transform * self.units * needed.sigmoid()


def train(data: Path, work: Path) -> None:
    torch.manual_seed(0)
    photos = np.stack(
        [p for p in map(pools, labelled_photos(data, measuring=False)) if p is not None]
    )
    rounds = [examples(photos, np.random.default_rng(number)) for number in range(ROUNDS)]
    inputs, before, after = (
        torch.tensor(np.concatenate(c), device=DEVICE) for c in zip(*rounds, strict=True)
    )
    network = LightNetwork()

    def losses(step: int) -> dict[str, Tensor]:
        rows = np.random.default_rng(step).integers(len(inputs), size=BATCH)
        transform = network(inputs[rows] + 0.05 * torch.randn_like(inputs[rows]))[:, None]
        misses = saturated(curved(before[rows], transform), transform) - after[rows]
        tints = misses - misses.mean(2, keepdim=True)
        # Roots, so that when in doubt it does nothing.
        return {
            name: 10 * (x.square().mean((1, 2)) + 1e-6).sqrt().mean()
            for name, x in (("level", misses), ("tint", tints))
        }

    fit(network, losses, STEPS, work / "light.pt")
    export(network, {"cues": inputs[:1].cpu()}, WEIGHTS)


if __name__ == "__main__":
    train(**options(__doc__))
