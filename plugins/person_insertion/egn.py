"""The `placement` hook with the paper's EGN (given a box) and EGN′ (without).

One network draws a place from a mixture around the people present. Another then draws a pose for
it.
"""

from pathlib import Path

import numpy as np

from wearwhere.core import hookimpl, onnx_session
from wearwhere.core.imaging import Box
from wearwhere.hooks.poses import POINTS, SHOULDERS, Pose, places_of
from wearwhere.plugins.person_insertion import egn_inputs as seen_as

PLACER = Path(__file__).parent / "weights" / "egn_place.onnx"
POSER = Path(__file__).parent / "weights" / "egn_pose.onnx"
LEAST_SPREAD = 0.03
SPARE = 4  # places drawn for each one wanted, since some fall off the photo


@hookimpl
def placement(frame: Box, people: list[Pose], box: Box | None, count: int, seed: int) -> list[Pose]:
    random = np.random.default_rng(seed)
    boxes, boxed = np.array([box or frame], float), np.array([box is not None])
    if people:
        points, seen = np.array([[p.points for p in people]]), np.array([[p.seen for p in people]])
        places, stances = places_of(points, seen), seen_as.stances(points, seen)
    else:  # nobody, whom the network is told to ignore
        places, stances = seen_as.box_places(boxes)[None], np.zeros((1, 1, seen_as.STANCE))
    present = np.array([[box is not None, *[bool(people)] * places.shape[1]]], np.float32)
    scene = np.array([frame], float), places, stances, boxes, boxed

    newcomers = _draw_places(*seen_as.for_placing(*scene), present, SPARE * count, random)
    inside = ((newcomers[:, :2] > 0) & (newcomers[:, :2] < frame[2:])).all(axis=1)
    newcomers = newcomers[np.argsort(~inside, kind="stable")[:count]]
    around, others = seen_as.for_posing(newcomers, *(np.repeat(a, count, axis=0) for a in scene))
    noise = random.standard_normal((count, seen_as.STANCE), np.float32)
    inputs = {"around": around, "others": others, "noise": noise}
    (drawn,) = onnx_session(POSER).run(None, {**inputs, "present": present[:, 1:].repeat(count, 0)})

    points, seen = drawn[:, : 2 * POINTS].reshape(count, POINTS, 2), drawn[:, 2 * POINTS :] > 0
    seen[np.ix_(places_of(points, seen)[:, 2] == 0, SHOULDERS)] = True
    own, new = places_of(points, seen)[:, None], newcomers[:, None]
    points = (points - own[..., :2]) / own[..., 2:] * new[..., 2:] + new[..., :2]
    return [Pose(*pose).shown_in(frame) for pose in zip(points, seen, strict=True)]


def _draw_places(
    anchors: np.ndarray,
    described: np.ndarray,
    offsets: np.ndarray,
    present: np.ndarray,
    count: int,
    random: np.random.Generator,
) -> np.ndarray:
    inputs = {"anchors": described, "offsets": offsets, "present": present}
    mixture = onnx_session(PLACER).run(None, inputs)[0][0].astype(float)
    logits = np.where(present.T > 0, mixture[..., 0], -np.inf)
    chances = np.exp(logits - logits.max())
    chosen = random.choice(chances.size, count, p=chances.ravel() / chances.sum())
    means, spreads, leans = np.split(mixture.reshape(-1, 10)[chosen, 1:], 3, axis=1)
    x, y, scale = (random.standard_normal((count, 3)) * (np.logaddexp(0, spreads) + LEAST_SPREAD)).T
    y = y + leans[:, 2] * scale
    x = x + leans[:, 0] * scale + leans[:, 1] * y
    drawn = means + np.column_stack([x, y, scale])
    return seen_as.absolute(drawn, anchors[0, chosen // chances.shape[1]])
