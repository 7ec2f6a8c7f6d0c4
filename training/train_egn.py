"""Train EGN and EGN′, which share their weights: `python -m training.train_egn DATA WORK`."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from training.group_scenes import GroupScene, read_scenes
from training.loop import DEVICE, export, fit
from training.work import options
from wearwhere.hooks.people import MIRRORED_JOINT
from wearwhere.hooks.poses import POINTS, places_of
from wearwhere.plugins.person_insertion import egn
from wearwhere.plugins.person_insertion import egn_inputs as seen_as
from wearwhere.plugins.person_insertion.egn_inputs import AROUND, PERSON, STANCE

STEPS, BATCH, DRAWS = 6000, 192, 2  # each scene of a batch is noised `DRAWS` times
MOST_OTHERS = 6
WIDTH, FLOW_WIDTH, COMPONENTS, FLOW_STEPS = 64, 256, 8, 10
BOXED = 0.3


def mlp(*widths: int) -> nn.Module:
    layers = [
        m for a, b in zip(widths, widths[1:], strict=False) for m in (nn.Linear(a, b), nn.SiLU())
    ]
    return nn.Sequential(*layers[:-1])


class Placer(nn.Module):
    """A mixture of Gaussians around each anchor: (B, A, COMPONENTS, 10)."""

    def __init__(self) -> None:
        super().__init__()
        self.own, self.pair = mlp(PERSON, WIDTH, WIDTH), mlp(4, 32, 32)
        self.read = mlp(2 * WIDTH + 64, 2 * WIDTH, 2 * WIDTH, COMPONENTS * 10)

    def forward(self, anchors: Tensor, offsets: Tensor, present: Tensor) -> Tensor:
        own, weights = self.own(anchors), present[:, None, :, None]
        is_box = anchors[:, None, :, STANCE, None].expand_as(offsets[..., :1])
        pairs = self.pair(torch.cat([offsets, is_box], 3))
        nearest, usual = (
            (pairs + 20 * (weights - 1)).amax(2),
            (pairs * weights).sum(2) / weights.sum(2),
        )
        group = ((own * weights[:, 0]).sum(1, keepdim=True) / weights.sum(2)).expand_as(own)
        mixture = self.read(torch.cat([own, group, nearest, usual], 2))
        return mixture.reshape(*anchors.shape[:2], COMPONENTS, 10)


class Poser(nn.Module):
    """A rectified flow from noise to the newcomer's stance."""

    def __init__(self) -> None:
        super().__init__()
        self.other = mlp(STANCE + 3, WIDTH, WIDTH + 4)
        self.scene = mlp(WIDTH + AROUND, FLOW_WIDTH // 2, FLOW_WIDTH)
        self.enter, self.leave = (
            nn.Linear(STANCE + 8, FLOW_WIDTH),
            nn.Linear(FLOW_WIDTH, 2 * STANCE),
        )
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(FLOW_WIDTH), mlp(*[FLOW_WIDTH] * 3)) for _ in range(3)
        )
        self.register_buffer("usual", torch.zeros(STANCE))

    def context(self, around: Tensor, others: Tensor, present: Tensor) -> Tensor:
        values, scores = self.other(others).split([WIDTH, 4], 2)
        attention = (scores + 20 * (present[..., None] - 1)).softmax(1)
        pooled = (values * attention.repeat_interleave(WIDTH // 4, 2)).sum(1)
        return self.scene(torch.cat([pooled, around], 1))

    def velocity(self, context: Tensor, at: Tensor, time: Tensor) -> Tensor:
        angles = time * torch.tensor([1.5, 3.0, 6.0, 12.0], device=at.device)
        x = context + self.enter(torch.cat([at, angles.sin(), angles.cos()], 1))
        for block in self.blocks:
            x = x + block(x)
        shift, gain = self.leave(x).chunk(2, 1)
        return shift + gain * at

    def forward(self, around: Tensor, others: Tensor, present: Tensor, noise: Tensor) -> Tensor:
        context, at, start = self.context(around, others, present), noise, 0 * noise[:, :1]
        times = [1 - (1 - step / FLOW_STEPS) ** 1.6 for step in range(FLOW_STEPS + 1)]
        for now, then in zip(times, times[1:], strict=False):  # the midpoint rule
            middle = at + (then - now) / 2 * self.velocity(context, at, start + now)
            at = at + (then - now) * self.velocity(context, middle, start + (now + then) / 2)
        return at + self.usual


def mirrored(scene: GroupScene) -> GroupScene:
    order, width = MIRRORED_JOINT[:POINTS], scene.frame[2]
    boxes = scene.boxes.copy()
    boxes[:, 0] = width - boxes[:, 0] - boxes[:, 2]
    points = scene.points[:, order] * (-1, 1) + (width, 0)
    return replace(scene, boxes=boxes, points=points, seen=scene.seen[:, order])


def completed(stances: np.ndarray) -> np.ndarray:
    """With each unseen point at its likeliest spot under one Gaussian, so that poses are whole."""
    known = np.repeat(stances[:, 2 * POINTS :] > 0, 2, axis=1)
    values = stances[:, : 2 * POINTS].copy()
    mean = (values * known).sum(0) / known.sum(0)
    whole = values[known[:, 10:].all(axis=1) & known[:, :2].all(axis=1)].copy()
    whole = np.where(whole == 0, mean, whole)
    covariance = np.cov(whole.T) + 0.01 * np.eye(len(mean))
    patterns, which = np.unique(known, axis=0, return_inverse=True)
    for pattern, rows in zip(
        patterns, np.split(np.argsort(which), np.bincount(which).cumsum()), strict=False
    ):
        gain = np.linalg.solve(covariance[pattern][:, pattern], covariance[pattern][:, ~pattern])
        values[np.ix_(rows, ~pattern)] = (
            mean[~pattern] + (values[rows][:, pattern] - mean[pattern]) @ gain
        )
    return np.column_stack([values, stances[:, 2 * POINTS :]])


class HeldOut:
    """Batches of scenes with one person taken out."""

    def __init__(self, scenes: list[GroupScene]) -> None:
        scenes = scenes + [mirrored(scene) for scene in scenes]
        points, seen, self.boxes = (
            np.concatenate([getattr(s, name) for s in scenes])
            for name in ("points", "seen", "boxes")
        )
        self.places, self.stances = places_of(points, seen), seen_as.stances(points, seen)
        self.answers = completed(self.stances)
        self.frames = np.array([scene.frame for scene in scenes])
        self.counts = np.array([len(scene.boxes) for scene in scenes])
        self.starts = self.counts.cumsum() - self.counts

    def batch(self, step: int) -> dict[str, Tensor]:
        random = np.random.default_rng(step)
        scenes = random.integers(len(self.counts), size=BATCH)
        counts = self.counts[scenes, None]
        keys = random.random((BATCH, self.counts.max())) + (np.arange(self.counts.max()) >= counts)
        order = np.argsort(keys, axis=1)[:, : MOST_OTHERS + 1]
        present = order < counts
        people = self.starts[scenes, None] + order * present
        held, others = people[:, 0], people[:, 1:]
        boxed = present[:, 0] = random.random(BATCH) < BOXED
        frames = self.frames[scenes]
        boxes = np.where(boxed[:, None], self.boxes[held], frames)
        scene = frames, self.places[others], self.stances[others], boxes, boxed
        anchors, described, offsets = seen_as.for_placing(*scene)
        around, near = seen_as.for_posing(self.places[held], *scene)
        arrays = {"anchors": described, "offsets": offsets, "present": present, "around": around}
        arrays |= {"others": near, "stance": self.answers[held]}
        arrays["place"] = seen_as.relative(self.places[held, None], anchors)
        return {k: torch.tensor(v, dtype=torch.float32, device=DEVICE) for k, v in arrays.items()}


def surprise(mixture: Tensor, place: Tensor, present: Tensor) -> Tensor:
    """The negative log likelihood of `place` (B, A, 3), which is given from each anchor."""
    logits, means, spreads, leans = mixture.split([1, 3, 3, 3], 3)
    logits = (logits[..., 0] + 30 * (present[..., None] - 1)).flatten(1).log_softmax(1)
    x, y, scale = (place[:, :, None] - means).unbind(3)
    misses = [x - leans[..., 0] * scale - leans[..., 1] * y, y - leans[..., 2] * scale, scale]
    spreads = F.softplus(spreads) + egn.LEAST_SPREAD
    density = (-0.5 * (torch.stack(misses, 3) / spreads) ** 2 - spreads.log()).sum(3)
    # Each anchor has its own coordinates, so its density is put in the photo's.
    stretch = place[..., 2] - place[..., :2].cosh().log().sum(2)
    return -(logits + (density + stretch[..., None]).flatten(1)).logsumexp(1).mean()


def train(data: Path, work: Path) -> None:
    torch.manual_seed(0)
    examples, placer, poser = HeldOut(read_scenes(data, measuring=False)), Placer(), Poser()
    poser.usual[:] = torch.tensor(examples.answers.mean(axis=0))

    def losses(step: int) -> dict[str, Tensor]:
        batch = examples.batch(step)
        mixture = placer(batch["anchors"], batch["offsets"], batch["present"])
        context = poser.context(batch["around"], batch["others"], batch["present"][:, 1:])
        stance = (batch["stance"] - poser.usual).repeat(DRAWS, 1)
        noise, time = torch.randn_like(stance), torch.rand_like(stance[:, :1]) ** 0.6
        velocity = poser.velocity(context.repeat(DRAWS, 1), noise.lerp(stance, time), time)
        return {
            "place": surprise(mixture, batch["place"], batch["present"]),
            "pose": 10 * F.mse_loss(velocity, stance - noise),
        }

    fit(nn.ModuleList([placer, poser]), losses, STEPS, work / "egn.pt")
    batch = {name: values.cpu() for name, values in examples.batch(0).items()}
    inputs = {name: batch[name] for name in ("anchors", "offsets", "present")}
    export(placer, inputs, egn.PLACER, {"anchors": (0, 1), "offsets": (0, 1, 2), "present": (0, 1)})
    inputs = {name: batch[name] for name in ("around", "others")}
    inputs |= {"present": batch["present"][:, 1:], "noise": batch["stance"]}
    export(
        poser,
        inputs,
        egn.POSER,
        {"around": (0,), "others": (0, 1), "present": (0, 1), "noise": (0,)},
    )


if __name__ == "__main__":
    train(**options(__doc__))
