"""Train vertex colour completion: `python -m training.train_colours DATA WORK`."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import trange

from training.exercises import MOVED, Exercises
from training.loop import DEVICE, export, fit
from training.work import kept, options
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import Label
from wearwhere.plugins.appearance_transfer import colour_network
from wearwhere.plugins.appearance_transfer.geodesic import source_vertices
from wearwhere.plugins.appearance_transfer.selection import lying_over
from wearwhere.plugins.body.anny_body import load_body

ANCHORS, WIDTH = 256, 96
STEPS, BATCH = 1500, 32


class ColourNetwork(nn.Module):
    """From vertices (V, CHANNELS): the first matrix's logits, and the second matrix."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(colour_network.CHANNELS, WIDTH),
            nn.GELU(),
            nn.Linear(WIDTH, WIDTH),
            nn.GELU(),
            nn.Linear(WIDTH, ANCHORS),
        )
        self.sharpness = nn.Parameter(torch.tensor([4.0, 4.0]))

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        logits = self.layers(inputs)
        return self.sharpness[0] * logits.log_softmax(1), (self.sharpness[1] * logits).softmax(1)


def seen_colours(figure: Figure) -> tuple[np.ndarray, np.ndarray]:
    """Each vertex's colour (V, 3), and whether the photo shows it."""
    at, seen = source_vertices(figure, lying_over(MOVED) | {Label.BACKGROUND})
    return figure.pixels[at].astype(np.float32), seen


def hide(rest: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Which vertices (V, 3) to hide: a side, as a turn does, and patches, as bags and arms do."""
    hidden = rest[:, 0] * random.choice([-1, 1]) > random.uniform(0, 0.3)
    for _ in range(random.integers(1, 4)):
        centre = (random.uniform(-0.25, 0.25), random.uniform(-0.5, 0.8))
        hidden |= np.linalg.norm(rest[:, :2] - centre, axis=1) < random.uniform(0.08, 0.2)
    return hidden


def train(data: Path, work: Path) -> None:
    torch.manual_seed(0)
    exercises, surface = Exercises(data, work, measuring=False), load_body().surface
    count = len(exercises.people)
    people = kept(
        work / "vertex-colours.pkl",
        lambda: [seen_colours(exercises.figure(n)) for n in trange(count)],
    )
    colours, seen = (
        torch.tensor(np.array(each), device=DEVICE) for each in zip(*people, strict=True)
    )
    vertices, network = (
        torch.tensor(colour_network.describe(surface), device=DEVICE),
        ColourNetwork(),
    )

    def losses(step: int) -> dict[str, Tensor]:
        random = np.random.default_rng(step)
        chosen = random.integers(count, size=BATCH)
        hidden = torch.tensor(np.array([hide(surface.rest, random) for _ in chosen]), device=DEVICE)
        known, wanted = (seen[chosen] & ~hidden).float()[..., None], seen[chosen] & hidden
        gather, spread = network(vertices)
        gather = (gather - gather.amax(0).detach()).clamp(min=-30).exp()
        sums = torch.einsum("vk,bvc->bkc", gather, torch.cat([colours[chosen] * known, known], 2))
        completed = torch.einsum("vk,bkc->bvc", spread, sums[..., :3] / (sums[..., 3:] + 1e-12))
        return {"colour": (completed - colours[chosen])[wanted].abs().mean() / 255}

    fit(network, losses, STEPS, work / "colours.pt")
    export(network, {"inputs": vertices.cpu()}, colour_network.WEIGHTS)


if __name__ == "__main__":
    train(**options(__doc__))
