"""Train the finder of heads: `python -m training.train_head_finder DATA WORK`.

Only each photo's subject is labelled, and nearly all of them face the camera. The passers-by give
backs and profiles: each round takes as true the ones that the round before suspected.
"""

from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from training.loop import DEVICE, export, fit, thinned
from training.parser_data import Examples
from training.parser_network import conv, doubled
from training.work import options
from wearwhere.plugins.perception.backbone import CHANNELS, WIDTH
from wearwhere.plugins.perception.network import HEAD_FINDER
from wearwhere.plugins.perception.prompt import OUTPUT_CELLS, PROMPT_CELLS

ROUNDS, STEPS = 3, 600
SUSPECTED, POSSIBLE = 0.2, 0.03
TYPICAL_HEADS, BATCHES_OF_HEADS = 96, 150


class HeadFinder(nn.Module):
    """(B, 2, 2 h, 2 w): the logit of a head's centre, and the log of its size in those cells."""

    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Linear(CHANNELS, 48)
        self.layers = nn.Sequential(
            conv(48, 48), conv(48, 48), nn.Conv2d(48, 8, 3, padding=1), nn.PixelShuffle(2)
        )

    def forward(self, features: Tensor) -> Tensor:
        return self.layers(self.embed(features).permute(0, 3, 1, 2))


class HumanHeadFinder(nn.Module):
    """A `HeadFinder` with a third channel: the cosine to the nearest of some typical human heads.

    The training photos have no animals, so the finder itself takes a cat's face for a head.
    """

    def __init__(self, finder: HeadFinder, examples: Examples) -> None:
        super().__init__()
        heads, means = [], []
        for step in range(BATCHES_OF_HEADS):
            batch = examples.batch(step)
            last_layer = batch["features"][..., -WIDTH:]
            heads.append(last_layer[F.avg_pool2d(targets(batch, finder)[0], PROMPT_CELLS) > 0.5])
            means.append(last_layer.mean((0, 1, 2)))
        self.finder, self.mean = finder, torch.stack(means).mean(0).cpu()
        units = F.normalize(torch.cat(heads).cpu() - self.mean)
        typical = units[torch.linspace(0, len(units) - 1, TYPICAL_HEADS).long()]
        for _ in range(20):  # spherical k-means
            typical = F.normalize(typical.index_add(0, (units @ typical.T).argmax(1), units))
        self.typical = typical

    def forward(self, features: Tensor) -> Tensor:
        units = F.normalize(features[..., -WIDTH:] - self.mean, dim=3)
        likeness = (units @ self.typical.T).max(3).values[:, None]
        return torch.cat([self.finder(features), doubled(likeness)], 1)


@torch.no_grad()
def targets(batch: dict[str, Tensor], teacher: HeadFinder | None) -> tuple[Tensor, Tensor, Tensor]:
    """Bumps, log sizes and weights, each (B, 2 h, 2 w), with the teacher's passers-by added."""
    bumps, sizes = batch["heads"].unbind(1)
    if teacher is None:
        return bumps, sizes, torch.ones_like(bumps)
    logits, guessed_sizes = teacher(batch["features"]).unbind(1)
    scenery = F.max_pool2d(batch["labels"].float(), OUTPUT_CELLS // PROMPT_CELLS) == 0
    scores = logits.sigmoid()
    peak = F.max_pool2d(scores, 7, 1, 3)
    passer_by = (
        (scores / peak) * (peak > SUSPECTED) * (F.max_pool2d(bumps, 7, 1, 3) < 0.2) * scenery
    )
    undecided = scenery & (scores > POSSIBLE) & (peak <= SUSPECTED)
    sizes = torch.where(passer_by > bumps, guessed_sizes, sizes)
    return torch.maximum(bumps, 0.9 * passer_by), sizes, (~undecided).float()


def losses(
    finder: HeadFinder, teacher: HeadFinder | None, examples: Examples, first: int, step: int
) -> dict[str, Tensor]:
    batch = examples.batch(first + step)
    bumps, sizes, weights = targets(batch, teacher)
    logits, guessed_sizes = finder(thinned(batch["features"])).unbind(1)
    return {
        "heads": 10 * F.binary_cross_entropy_with_logits(logits, bumps, weights),
        "sizes": (bumps * (guessed_sizes - sizes).abs()).sum() / (5 * bumps.sum() + 1),
    }


def train(data: Path, work: Path) -> None:
    torch.manual_seed(0)
    examples, teacher = Examples(data, work, DEVICE), None
    for turn in range(ROUNDS):
        finder = HeadFinder()
        step_losses = partial(losses, finder, teacher, examples, turn * STEPS)
        fit(finder, step_losses, STEPS, work / f"head-finder-{turn}.pt")
        teacher = finder
    features = torch.zeros(1, 20, 15, CHANNELS)
    export(HumanHeadFinder(finder, examples), {"features": features}, HEAD_FINDER)


if __name__ == "__main__":
    train(**options(__doc__))
