"""A person in a photo: where they are, their joints and their face. All in photo pixels."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from wearwhere.core.imaging import Box


class Head(NamedTuple):
    """The centre of a head, and the width of its face."""

    x: float
    y: float
    size: float

    @property
    def centre(self) -> np.ndarray:
        return np.array([self.x, self.y], np.float32)


@dataclass(frozen=True)
class Person:
    """`box` holds all that shows of them, roughly. `others` are their neighbours' heads.

    `rough` says that none of their clothes will move, so a plugin may look less closely.
    """

    box: Box
    head: Head
    score: float = 1.0
    others: tuple[Head, ...] = ()
    rough: bool = False


class Joint(IntEnum):
    """COCO's 17 keypoints, then feet and hands. Left is the person's own left."""

    NOSE = 0
    LEFT_EYE = 1
    RIGHT_EYE = 2
    LEFT_EAR = 3
    RIGHT_EAR = 4
    LEFT_SHOULDER = 5
    RIGHT_SHOULDER = 6
    LEFT_ELBOW = 7
    RIGHT_ELBOW = 8
    LEFT_WRIST = 9
    RIGHT_WRIST = 10
    LEFT_HIP = 11
    RIGHT_HIP = 12
    LEFT_KNEE = 13
    RIGHT_KNEE = 14
    LEFT_ANKLE = 15
    RIGHT_ANKLE = 16
    LEFT_HEEL = 17
    RIGHT_HEEL = 18
    LEFT_TOE = 19
    RIGHT_TOE = 20
    LEFT_KNUCKLES = 21
    RIGHT_KNUCKLES = 22


MIRRORED_JOINT = np.array([0, *(joint + (1 if joint % 2 else -1) for joint in range(1, 23))])
SEEN = 0.5
"""A joint with less confidence than this is a guess."""


@dataclass(frozen=True, eq=False)
class Joints:
    """One row for each `Joint`.

    `points` (23, 2) are photo pixels. `world` (23, 3) is metres from the middle of the hips, with x
    to the right, y down and z away from the camera. `confidence` (23,) runs from 0 to 1.
    """

    points: np.ndarray
    world: np.ndarray
    confidence: np.ndarray

    def __post_init__(self) -> None:
        count = len(Joint)
        shapes = self.points.shape, self.world.shape, self.confidence.shape
        if shapes != ((count, 2), (count, 3), (count,)):
            raise ValueError(f"expected {count} points, world points and confidences, got {shapes}")

    @property
    def pixels_per_metre(self) -> float:
        """The scale that best lays `world` over `points`."""
        weights = self.confidence + 0.02
        spreads = [
            np.average(np.square(xy - np.average(xy, 0, weights)).sum(axis=1), weights=weights)
            for xy in (self.points, self.world[:, :2])
        ]
        return float(np.sqrt(spreads[0] / max(spreads[1], 1e-9)))


@dataclass(frozen=True, eq=False)
class Face:
    """`hull` (N, 2) is the face's convex outline in photo pixels; N is 0 where none shows.

    `landmarks` (M, 2), if the plugin has any, are the same spots of every face, in any fixed order.
    """

    hull: np.ndarray
    landmarks: np.ndarray | None = None
