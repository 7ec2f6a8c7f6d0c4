"""The `placement` hook without learning: a neighbour's pose and size, a step to one side."""

import numpy as np

from wearwhere.core import hookimpl
from wearwhere.core.imaging import Box, box_around
from wearwhere.hooks.poses import POINTS, Pose

STEPS = (0.35, 1.0)  # metres to the side
# Someone facing the camera, in metres from between the shoulders: the nose, then each left joint.
_LEFT = [
    (0.03, -0.22),
    (0.07, -0.2),
    (0.17, 0),
    (0.21, 0.27),
    (0.22, 0.51),
    (0.1, 0.5),
    (0.1, 0.9),
    (0.1, 1.29),
]
STANDING = Pose(
    np.array([(0, -0.18), *((s * x, y) for x, y in _LEFT for s in (1, -1))]), np.ones(POINTS, bool)
)


@hookimpl
def placement(frame: Box, people: list[Pose], box: Box | None, count: int, seed: int) -> list[Pose]:
    random, drawn = np.random.default_rng(seed), []
    for _ in range(count):
        model = people[random.integers(len(people))] if people else STANDING
        x, y, metre = model.place
        if box is None:
            zoom = random.uniform(0.9, 1.1)
            x += metre * random.uniform(*STEPS) * random.choice([-1, 1])
            at = np.clip((x, y + metre * random.normal(0, 0.08)), 1, np.subtract(frame[2:], 2))
        else:
            _, top, _, height = box_around(model.points[model.seen], 0.12 * metre)
            zoom = box[3] / height
            at = np.array([box[0] + box[2] / 2, box[1] + zoom * (y - top)])
        points = at + zoom * (model.points - model.place[:2])
        drawn.append(Pose(points, model.seen).shown_in(frame))
    return drawn
