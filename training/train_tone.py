"""Train the reader of skin tones: `python -m training.train_tone DATA WORK`."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from tqdm import tqdm

from training.loop import DEVICE, export, fit
from training.street import all_photos, skin_tones
from training.train_light import random_light, relit
from training.work import kept, options
from wearwhere.core import Context, Host
from wearwhere.core.imaging import Photo, Window, read_photo
from wearwhere.plugins.compositing.skin_tone import WEIGHTS
from wearwhere.plugins.perception.blazeface import find_faces

STEPS, BATCH, DECAY = 2000, 256, 0.03
COPIES = (3, 16)  # of each light face, and of the far fewer others


def described(context: Context, path: Path, copies: int) -> list[np.ndarray]:
    """The main face, under so many lights and framings."""
    photo, random = read_photo(path), np.random.default_rng(int(path.stem))
    width = photo.box[2]
    hits = find_faces(context.models, photo, [(0.2 * width, 0, 0.6 * width, 0.6 * width)])
    if not hits:
        return []
    head, descriptors = max(hits, key=lambda hit: hit[0] * hit[1].size)[1], []
    for light in random_light(random, copies):
        side = head.size * random.uniform(1.3, 1.9)
        x, y = head.centre - side / 2 + random.normal(0, 0.06 * head.size, 2)
        size = random.integers(28, 100)
        face = photo.view(Window((x, y, side, side), size, size))[:, :: random.choice([-1, 1])]
        face = Photo((255 * relit(face / np.float32(255), light)).astype(np.uint8))
        descriptors.append(context.call("describe", photo=face, box=face.box))
    return descriptors


def examples(data: Path) -> tuple[np.ndarray, np.ndarray]:
    """Descriptors (N, 384), and the depth of each one's skin."""
    host, depths = Host(cache=False), skin_tones()
    found = [
        (descriptor, depths.get(path.stem, 0))
        for path in tqdm(all_photos(data, measuring=False))
        for descriptor in described(host.context(), path, COPIES[path.stem in depths])
    ]
    descriptors, answers = (np.array(each, np.float32) for each in zip(*found, strict=True))
    return descriptors, answers


class ToneReader(nn.Module):
    def __init__(self, descriptors: Tensor) -> None:
        super().__init__()
        self.register_buffer("mean", descriptors.mean(0))
        self.register_buffer("spread", descriptors.std(0))
        self.read = nn.Linear(descriptors.shape[1], 1)

    def forward(self, descriptors: Tensor) -> Tensor:
        return self.read((descriptors - self.mean) / self.spread)[:, 0].sigmoid()


def train(data: Path, work: Path) -> None:
    torch.manual_seed(0)
    found = kept(work / "tones.pkl", lambda: examples(data))
    descriptors, depths = (torch.tensor(each, device=DEVICE) for each in found)
    network = ToneReader(descriptors)

    def losses(step: int) -> dict[str, Tensor]:
        rows = np.random.default_rng(step).integers(len(depths), size=BATCH)
        return {
            "depth": F.binary_cross_entropy(network(descriptors[rows]), depths[rows]),
            "decay": DECAY * network.read.weight.square().sum(),
        }

    fit(network, losses, STEPS, work / "tone.pt")
    export(network, {"descriptors": descriptors[:1].cpu()}, WEIGHTS)


if __name__ == "__main__":
    train(**options(__doc__))
