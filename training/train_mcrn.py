"""Train MCRN with the paper's losses: `python -m training.train_mcrn DATA WORK`."""

from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from training.loop import DEVICE, export, fit
from training.parser_network import doubled
from training.perceptual import perceptual_loss
from training.street import Subject
from training.work import options, training_subjects
from wearwhere.core.imaging import area_around, read_photo
from wearwhere.plugins.person_insertion.mcrn_inputs import (
    CHANNELS,
    CROP,
    PARTS,
    PIXELS_PER_METRE,
    label_planes,
    part_crops,
)

WEIGHTS = Path(__file__).parents[1] / "plugins/person_insertion/weights/mcrn.onnx"
STEPS, BATCH, HEIGHT, WIDTH = 4000, 6, 80, 64
WIDTHS = (64, 48, 32, 24, 12)  # from a sixteenth of the label map up to all of it
CODE, HIDDEN = 12, 16
JUDGED_BY_VGG = 2  # of each batch: it costs more than all the rest
MISSING = 0.12  # how often a part is withheld, so that it learns to make one up
MASK_SMOOTHNESS = 5  # the paper's one tuned weight


class Spade(nn.Module):
    """Normalises, lets the label map and its styles set the gain and bias, then convolves."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.norm = nn.BatchNorm2d(inputs, affine=False)
        self.modulate = nn.Sequential(
            nn.Conv2d(CHANNELS + CODE + 3, HIDDEN, 3, padding=1),
            nn.ReLU(),
            nn.Conv2d(HIDDEN, 2 * inputs, 1),
        )
        self.conv = nn.Conv2d(inputs, outputs, 3, padding=1)

    def forward(self, x: Tensor, condition: Tensor) -> Tensor:
        gain, bias = self.modulate(condition).chunk(2, 1)
        return self.conv(F.leaky_relu(self.norm(x) * (1 + gain) + bias, 0.2))


class Mcrn(nn.Module):
    """The person (B, 3, H, W) from 0 to 255, and their blend mask (B, 1, H, W) from 0 to 1."""

    def __init__(self) -> None:
        super().__init__()
        widths = (4, 16, 24, 32, 32)
        layers = [
            m
            for a, b in zip(widths, widths[1:], strict=False)
            for m in (nn.Conv2d(a, b, 4, 2, 1), nn.LeakyReLU(0.2))
        ]
        self.encode = nn.Sequential(*layers, nn.Flatten(), nn.Linear(128, CODE))
        self.latent = nn.Linear(len(PARTS) * (CODE + 3), WIDTHS[0])
        self.guess = nn.Sequential(nn.LeakyReLU(0.2), nn.Linear(WIDTHS[0], len(PARTS) * 3))
        self.enter = nn.Conv2d(CHANNELS, WIDTHS[0], 5, padding=2)
        self.blocks = nn.ModuleList(
            Spade(a, b) for a, b in zip((WIDTHS[0], *WIDTHS), WIDTHS, strict=False)
        )
        self.read = nn.Conv2d(WIDTHS[-1], 5, 1)

    def forward(self, planes: Tensor, crops: Tensor) -> tuple[Tensor, Tensor]:
        planes, crops = planes / 255, crops / 255
        totals = crops.sum((3, 4))
        colours, shows = totals[..., :3] / (totals[..., 3:] + 1e-3), totals[..., 3:].clamp(0, 1)
        codes = self.encode(crops.reshape(-1, 4, CROP, CROP)).reshape(-1, len(PARTS), CODE)
        latent = self.latent(torch.cat([codes, colours], 2).flatten(1))
        # Each part's mean colour goes straight to its region, so that only shading must be learnt.
        colours = colours + (1 - shows) * self.guess(latent).reshape(-1, len(PARTS), 3).sigmoid()
        styles = torch.einsum(
            "bphw,bpc->bchw", planes[:, : len(PARTS)], torch.cat([colours, codes], 2)
        )
        conditions = [torch.cat([planes, styles], 1)]
        for _ in WIDTHS[1:]:
            conditions.append(F.avg_pool2d(conditions[-1], 2))
        x = self.enter(conditions[-1][:, :CHANNELS]) + latent[..., None, None]
        for number, block in enumerate(self.blocks):
            x = block(doubled(x) if number else x, conditions.pop())
        shift, gain, mask = self.read(F.leaky_relu(x, 0.2)).split([3, 1, 1], 1)
        flat = styles[:, :3] / (planes[:, : len(PARTS)].sum(1, keepdim=True) + 1e-2)
        return 255 * (flat * (1 + 0.4 * gain) + 0.08 * shift), (
            mask + 10 * planes[:, -1:] - 5
        ).sigmoid()


class Critics(nn.Module):
    """The paper's two patch discriminators, at two sizes. Each gives its features, then scores."""

    def __init__(self) -> None:
        super().__init__()
        self.scales = nn.ModuleList(
            nn.ModuleList(
                nn.utils.spectral_norm(nn.Conv2d(a, b, size, size - 2, 1))
                for a, b, size in ((3 + len(PARTS), 16, 4), (16, 32, 4), (32, 32, 3), (32, 1, 3))
            )
            for _ in range(2)
        )

    def forward(self, image: Tensor, planes: Tensor) -> list[list[Tensor]]:
        start, answers = torch.cat([image / 64, planes[:, : len(PARTS)] / 255], 1), []
        for layers in self.scales:
            answers.append([layers[0](start)])
            for layer in layers[1:]:
                answers[-1].append(layer(F.leaky_relu(answers[-1][-1], 0.2)))
            start = F.avg_pool2d(start, 2)
        return answers


def example(subject: Subject) -> tuple[np.ndarray, np.ndarray]:
    """The label planes with the photo in three more channels, and the part crops."""
    metre = subject.joints.pixels_per_metre
    area = area_around(subject.labels > 0, 0.1 * metre)
    pixels, labels = read_photo(subject.path).pixels[area], subject.labels[area]
    height, width = (max(round(n * PIXELS_PER_METRE / metre), 1) for n in labels.shape)
    small = cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)
    whole = np.dstack([label_planes(labels, (width, height)), small])
    spare = max(HEIGHT - height, 0), max(WIDTH - width, 0)
    return np.pad(
        whole, [(0, spare[0]), (spare[1] // 2, -(-spare[1] // 2)), (0, 0)], "edge"
    ), part_crops(pixels, labels)


def batch(examples: list[tuple[np.ndarray, np.ndarray]], step: int) -> tuple[Tensor, ...]:
    random, wholes, crops = np.random.default_rng(step), [], []
    for number in random.integers(len(examples), size=BATCH):
        whole, parts = examples[number]
        y, x = (
            random.uniform(-0.15, 1.15, 2).clip(0, 1)
            * (np.array(whole.shape[:2]) - (HEIGHT, WIDTH))
        ).astype(int)
        wholes.append(whole[y : y + HEIGHT, x : x + WIDTH][:, :: random.choice([-1, 1])])
        # Flipped apart from the answer, so that a crop cannot simply be copied.
        crops.append(
            parts[:, :, :: random.choice([-1, 1])]
            * (random.random((len(PARTS), 1, 1, 1)) > MISSING)
        )
    planes, photo = (
        torch.tensor(np.stack(wholes), device=DEVICE)
        .permute(0, 3, 1, 2)
        .float()
        .split([CHANNELS, 3], 1)
    )
    return (
        planes,
        torch.tensor(np.stack(crops), device=DEVICE).permute(0, 1, 4, 2, 3).float(),
        photo,
    )


def slopes(image: Tensor) -> Tensor:
    return image.diff(dim=2).abs().mean() + image.diff(dim=3).abs().mean()


def train(data: Path, work: Path) -> None:
    torch.manual_seed(0)
    examples = [example(each) for each in training_subjects(data, work, labelled_only=True)]
    network, critics, perceptual = Mcrn(), Critics(), perceptual_loss()

    def losses(step: int) -> dict[str, Tensor]:
        planes, crops, photo = batch(examples, step)
        person, mask = network(planes, crops)
        inside = planes[:, -1:] / 255
        real, faked = (critics(x * inside, planes) for x in (photo, person.detach()))
        judged = critics.requires_grad_(False)(person * inside, planes)
        critics.requires_grad_(True)
        blended, few = photo + mask * (person - photo), slice(JUDGED_BY_VGG)
        misses = (person - photo) * inside / 255
        matched = [
            (a - b.detach()).abs().mean()
            for j, r in zip(judged, real, strict=True)
            for a, b in zip(j[:-1], r, strict=False)
        ]
        return {
            "critics": sum(
                (1 - r[-1]).relu().mean() + (1 + f[-1]).relu().mean()
                for r, f in zip(real, faked, strict=True)
            ),
            "hinge": -0.05 * sum(scale[-1].mean() for scale in judged),
            "features": sum(matched) / 3,
            "vgg": 2 * perceptual(blended[few], photo[few], inside[few]),
            "pixels": 6 * misses.abs().mean() + 2 * slopes(misses),
            "mask": 20 * (mask - inside).abs().mean() + MASK_SMOOTHNESS * slopes(mask),
        }

    fit(nn.ModuleList([network, critics]), losses, STEPS, work / "mcrn.pt")
    planes, crops, _ = (each[:1].cpu() for each in batch(examples, 0))
    export(network, {"planes": planes, "crops": crops}, WEIGHTS, {"planes": (2, 3)})


if __name__ == "__main__":
    train(**options(__doc__))
