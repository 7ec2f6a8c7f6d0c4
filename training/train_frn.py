"""Train FRN: `python -m training.train_frn DATA WORK`.

A face is spoilt as rendering spoils it: enlarged from a small JPEG, and with seams where pieces of
other tones meet. The photo is the answer.
"""

from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from training.critic import Critic
from training.loop import DEVICE, export, fit
from training.parser_network import doubled
from training.perceptual import perceptual_loss
from training.small_photos import as_published
from training.street import Subject
from training.work import options, training_subjects
from wearwhere.core import Context, Host
from wearwhere.core.imaging import Photo, Window, crisped, grown, read_photo, softened
from wearwhere.hooks.labels import Label
from wearwhere.plugins.person_insertion import frn_inputs as frn

WEIGHTS = Path(__file__).parents[1] / "plugins/person_insertion/weights/frn.onnx"
PLAIN_STEPS, STEPS, BATCH, SIDE = 2500, 1000, 12, 48
JUDGED_BY_VGG, RATE, FOOLING = 3, 1e-3, 0.02
DOUBLED = 0.7  # the share that go through `enlarge`, as small people do
SIZES, SHARPENED = (48, 96), 0.4  # pixels across a face's box; an unsharp amount


class Frn(nn.Module):
    """The refined face (B, 3, H, W), already blended through its own mask."""

    def __init__(self) -> None:
        super().__init__()
        self.near = nn.Conv2d(frn.CHANNELS, 24, 3, padding=1)
        self.down, self.deeper = nn.Conv2d(24, 40, 4, 2, 1), nn.Conv2d(40, 64, 4, 2, 1)
        self.identity = nn.Sequential(nn.Dropout(0.3), nn.Linear(frn.DESCRIPTOR, 2 * 64))
        self.far = nn.ModuleList(nn.Conv2d(64, 64, 3, padding=d, dilation=d) for d in (1, 2, 1))
        self.middle = nn.ModuleList(nn.Conv2d(40, 40, 3, padding=1) for _ in range(3))
        self.back, self.up = nn.Conv2d(64, 40, 1), nn.Conv2d(40, 4 * 24, 1)
        self.read, self.answer = nn.Conv2d(24, 24, 3, padding=1), nn.Conv2d(24, 5, 3, padding=1)
        nn.init.zeros_(self.answer.weight)

    def forward(self, inputs: Tensor, descriptor: Tensor) -> Tensor:
        near = F.leaky_relu(self.near(inputs / 64 - 2), 0.2)
        gain, bias = self.identity(descriptor)[..., None, None].chunk(2, 1)
        half = self.down(near)
        x = self.deeper(F.leaky_relu(half, 0.2)) * (1 + gain) + bias
        for layer in self.far:
            x = x + layer(F.leaky_relu(x, 0.2))
        x = half + doubled(self.back(x))
        for layer in self.middle:
            x = x + layer(F.leaky_relu(x, 0.2))
        x = F.leaky_relu(self.read(near + F.pixel_shuffle(self.up(x), 2)), 0.2)
        detail, real, mask = self.answer(x).split([3, 1, 1], 1)
        rendered, on_face = inputs[:, frn.RENDERED], inputs[:, frn.ON_FACE, None] / 255
        face = rendered + (real + 8 * on_face - 4).sigmoid() * (inputs[:, frn.REAL] - rendered)
        return rendered + (mask + 3).sigmoid() * (face + 16 * detail - rendered)


class Faces:
    def __init__(self, subjects: list[Subject], context: Context) -> None:
        self._faces, self._context = [], context
        for subject in subjects:
            photo, box = read_photo(subject.path), frn.face_box(subject.head)
            window = Window(box, *[round(box[2])] * 2)
            face = photo.window.carry(subject.labels == Label.FACE, window)
            if face.any() and len(face) > SIDE:
                descriptor = context.call("describe", photo=Photo(photo.pixels), box=box)
                self._faces.append((photo.view(window), face, descriptor))

    def __len__(self) -> int:
        return len(self._faces)

    def example(self, number: int, random: np.random.Generator) -> tuple[np.ndarray, ...]:
        """The input, the descriptor, and the answer."""
        pixels, face, descriptor = self._faces[number]
        light = np.exp(random.normal(-0.1, 0.25) + random.normal(0, 0.05, 3))
        flip = random.choice([-1, 1])
        pixels = (pixels[:, ::flip] * light).clip(0, 255).astype("u1")
        size = min(int(random.integers(*SIZES)), len(pixels))
        truth, face = (
            cv2.resize(each, (size, size), interpolation=cv2.INTER_AREA)
            for each in (pixels, face[:, ::flip] * np.uint8(255))
        )
        side = round(size / np.exp(random.uniform(0, np.log(frn.MOST_ZOOM))))
        small, zoom = as_published(pixels, side, random, SHARPENED), size / side
        real = cv2.resize(small, (size, size), interpolation=cv2.INTER_CUBIC)
        rendered = real
        if random.random() < DOUBLED:  # or the detail that this adds would be sharpened again
            larger = self._context.fresh().call("enlarge", pixels=np.ascontiguousarray(small))
            rendered = cv2.resize(larger, (size, size), interpolation=cv2.INTER_CUBIC)
        x, y = random.integers(size - SIDE + 1, size=2)
        area = np.s_[y : y + SIDE, x : x + SIDE]
        truth, real, face = truth[area], real[area], face[area] > 127
        rendered = crisped(rendered[area], random.uniform(1, zoom + 0.5)).astype(np.float32)
        for _ in range(random.choice(3, p=[0.5, 0.3, 0.2])):
            patch = np.zeros(face.shape, np.uint8)
            start, end = random.integers(SIDE, size=(2, 2)).tolist()
            cv2.line(patch, start, end, 1, int(random.integers(2, 14)))
            alpha = softened((patch > 0) & grown(face, 3), 0.6)[..., None]
            spoilt = cv2.blur(rendered, (7, 7)) if random.random() < 0.5 else rendered
            rendered += alpha * (
                spoilt * np.exp(random.normal(0, 0.12) + random.normal(0, 0.03, 3)) - rendered
            )
        return frn.describe(rendered.clip(0, 255), real, face, zoom), descriptor, truth


def train(data: Path, work: Path) -> None:
    torch.manual_seed(0)
    host = Host(cache=False)
    faces = Faces(training_subjects(data, work, labelled_only=True), host.context())
    network, perceptual = Frn(), perceptual_loss()
    critic = Critic(host.models.path("resnet18"))

    def drawn(step: int) -> tuple[Tensor, Tensor]:
        random = np.random.default_rng(step)
        rows = [faces.example(n, random) for n in random.integers(len(faces), size=BATCH)]
        inputs, descriptors, truth = (
            torch.tensor(np.stack(c), device=DEVICE).float() for c in zip(*rows, strict=True)
        )
        return network(inputs.permute(0, 3, 1, 2), descriptors), truth.permute(0, 3, 1, 2)

    def likeness(refined: Tensor, truth: Tensor) -> Tensor:
        few = slice(JUDGED_BY_VGG)
        return perceptual(refined[few], truth[few], torch.ones_like(truth[few, :1]))

    def plain(step: int) -> dict[str, Tensor]:
        pair = drawn(step)
        return {"pixels": 0.06 * F.l1_loss(*pair), "vgg": likeness(*pair)}

    def judged(step: int) -> dict[str, Tensor]:
        """The first stage alone leaves eyes and lips too soft."""
        pair = drawn(PLAIN_STEPS + step)
        terms = critic(*pair, torch.ones_like(pair[1][:, :1]))
        terms["fooling"], terms["features"] = FOOLING * terms["fooling"], 0.5 * terms["features"]
        return terms | {"pixels": 0.03 * F.l1_loss(*pair), "vgg": 5 * likeness(*pair)}

    fit(network, plain, PLAIN_STEPS, work / "plain-frn.pt")
    fit(nn.ModuleList([network, critic]), judged, STEPS, work / "frn.pt", RATE)
    inputs = {
        "inputs": torch.zeros(1, frn.CHANNELS, SIDE, SIDE),
        "descriptor": torch.zeros(1, frn.DESCRIPTOR),
    }
    export(network, inputs, WEIGHTS)


if __name__ == "__main__":
    train(**options(__doc__))
