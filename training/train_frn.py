"""Train FRN: `python -m training.train_frn DATA WORK`.

A face is spoilt as rendering spoils it: enlarged from too few pixels, and with seams where pieces
of other tones meet. The photo is the answer.
"""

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
from wearwhere.core import Context, Host
from wearwhere.core.imaging import Photo, Window, grown, read_photo, softened
from wearwhere.hooks.labels import Label
from wearwhere.plugins.person_insertion import frn_inputs as frn

WEIGHTS = Path(__file__).parents[1] / "plugins/person_insertion/weights/frn.onnx"
STEPS, BATCH, SIDE = 1500, 8, 48
JUDGED_BY_VGG = 3


class Frn(nn.Module):
    """The refined face (B, 3, H, W), already blended through its own mask."""

    def __init__(self) -> None:
        super().__init__()
        self.near, self.down = nn.Conv2d(frn.CHANNELS, 16, 3, padding=1), nn.Conv2d(16, 32, 4, 2, 1)
        self.identity = nn.Sequential(nn.Dropout(0.3), nn.Linear(frn.DESCRIPTOR, 64))
        self.middle = nn.ModuleList(nn.Conv2d(32, 32, 3, padding=d, dilation=d) for d in (1, 2, 1))
        self.up, self.read = nn.Conv2d(32, 16, 1), nn.Conv2d(16, 16, 3, padding=1)
        self.answer = nn.Conv2d(16, 5, 3, padding=1)
        nn.init.zeros_(self.answer.weight)

    def forward(self, inputs: Tensor, descriptor: Tensor) -> Tensor:
        near = F.leaky_relu(self.near(inputs / 64 - 2), 0.2)
        gain, bias = self.identity(descriptor)[..., None, None].chunk(2, 1)
        x = self.down(near) * (1 + gain) + bias
        for layer in self.middle:
            x = x + layer(F.leaky_relu(x, 0.2))
        x = F.leaky_relu(self.read(near + doubled(self.up(x))), 0.2)
        detail, real, mask = self.answer(x).split([3, 1, 1], 1)
        rendered, on_face = inputs[:, frn.RENDERED], inputs[:, frn.ON_FACE, None] / 255
        face = rendered + (real + 8 * on_face - 4).sigmoid() * (inputs[:, frn.REAL] - rendered)
        return rendered + (mask + 3).sigmoid() * (face + 16 * detail - rendered)


class Faces:
    def __init__(self, subjects: list[Subject], context: Context) -> None:
        self._faces = []
        for subject in subjects:
            photo, box = read_photo(subject.path), frn.face_box(subject.head)
            window = Window(box, SIDE, SIDE)
            face = photo.window.carry(subject.labels == Label.FACE, window)
            if face.any() and window.scale < 1:
                pixels = photo.window.shrink(photo.pixels, window)
                self._faces.append(
                    (pixels, face, context.call("describe", photo=Photo(photo.pixels), box=box))
                )

    def __len__(self) -> int:
        return len(self._faces)

    def example(self, number: int, random: np.random.Generator) -> tuple[np.ndarray, ...]:
        """The input, the descriptor, and the answer."""
        truth, face, descriptor = self._faces[number]
        flip = random.choice([-1, 1])
        truth = (
            (truth[:, ::flip] * np.exp(random.normal(-0.15, 0.25) + random.normal(0, 0.05, 3)))
            .clip(0, 255)
            .astype("u1")
        )
        face = np.ascontiguousarray(face[:, ::flip])
        side = min(round(SIDE / np.exp(random.uniform(-0.25, np.log(frn.MOST_ZOOM)))), SIDE)
        small = cv2.resize(truth, (side, side), interpolation=cv2.INTER_AREA)
        small = cv2.add(small, random.normal(0, random.uniform(0, 2), small.shape), dtype=cv2.CV_8U)
        real = cv2.resize(small, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
        rendered = real.astype(np.float32)
        for _ in range(random.choice(3, p=[0.5, 0.3, 0.2])):
            patch = np.zeros(face.shape, np.uint8)
            start, end = random.integers(SIDE, size=(2, 2)).tolist()
            cv2.line(patch, start, end, 1, int(random.integers(2, 14)))
            alpha = softened((patch > 0) & grown(face, 3), 0.6)[..., None]
            spoilt = cv2.blur(rendered, (7, 7)) if random.random() < 0.5 else rendered
            rendered += alpha * (
                spoilt * np.exp(random.normal(0, 0.12) + random.normal(0, 0.03, 3)) - rendered
            )
        return frn.describe(rendered.clip(0, 255), real, face, SIDE / side), descriptor, truth


def train(data: Path, work: Path) -> None:
    torch.manual_seed(0)
    host = Host(cache=False)
    faces = Faces(training_subjects(data, work, labelled_only=True), host.context())
    network, perceptual = Frn(), perceptual_loss()

    def losses(step: int) -> dict[str, Tensor]:
        random = np.random.default_rng(step)
        rows = [faces.example(n, random) for n in random.integers(len(faces), size=BATCH)]
        inputs, descriptors, truth = (
            torch.tensor(np.stack(c), device=DEVICE).float() for c in zip(*rows, strict=True)
        )
        refined, truth = network(inputs.permute(0, 3, 1, 2), descriptors), truth.permute(0, 3, 1, 2)
        few = slice(JUDGED_BY_VGG)
        return {
            "pixels": 0.06 * (refined - truth).abs().mean(),
            "vgg": perceptual(refined[few], truth[few], torch.ones_like(truth[few, :1])),
        }

    fit(network, losses, STEPS, work / "frn.pt")
    inputs = {
        "inputs": torch.zeros(1, frn.CHANNELS, SIDE, SIDE),
        "descriptor": torch.zeros(1, frn.DESCRIPTOR),
    }
    export(network, inputs, WEIGHTS)


if __name__ == "__main__":
    train(**options(__doc__))
