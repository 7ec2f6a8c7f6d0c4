"""Flat poses: COCO's 17 keypoints in photo pixels, as placement sees people."""

from dataclasses import dataclass

import numpy as np

from wearwhere.core.imaging import Box
from wearwhere.hooks.people import Joint

POINTS = 17  # the first of `Joint`
SHOULDERS = [Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER]
_SIDED = {
    ("SHOULDER", "HIP"): 0.5,
    ("SHOULDER", "ELBOW"): 0.28,
    ("ELBOW", "WRIST"): 0.25,
    ("HIP", "KNEE"): 0.4,
    ("KNEE", "ANKLE"): 0.39,
    ("EYE", "SHOULDER"): 0.28,
    ("EAR", "SHOULDER"): 0.24,
}
_METRES = {
    (Joint[f"{side}_{start}"], Joint[f"{side}_{end}"]): metres
    for (start, end), metres in _SIDED.items()
    for side in ("LEFT", "RIGHT")
} | {(Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER): 0.34}
_STARTS, _ENDS = np.array(list(_METRES)).T


@dataclass(frozen=True, eq=False)
class Pose:
    """`points` (17, 2) are photo pixels. Where `seen` (17,) is False they are only a guess."""

    points: np.ndarray
    seen: np.ndarray

    def __post_init__(self) -> None:
        if self.points.shape != (POINTS, 2) or self.seen.shape != (POINTS,):
            raise ValueError(f"expected {POINTS} points, got {self.points.shape}")

    @property
    def place(self) -> np.ndarray:
        return places_of(self.points, self.seen)

    def shown_in(self, frame: Box) -> Pose:
        """With the points beyond a photo's `frame` unseen."""
        inside = (self.points >= frame[:2]) & (self.points < np.add(frame[:2], frame[2:]))
        return Pose(self.points, self.seen & inside.all(axis=1))


def places_of(points: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """(..., 3): the x and y between the shoulders, and pixels in a metre of an adult's body.

    `points` is (..., 17, 2). The scale is 0 where no shoulder, or no whole bone, is `seen`.
    """
    shoulders = seen[..., SHOULDERS, None]
    neck = (points[..., SHOULDERS, :] * shoulders).sum(-2) / shoulders.sum(-2).clip(1)
    lengths = np.linalg.norm(points[..., _STARTS, :] - points[..., _ENDS, :], axis=-1)
    ratios = lengths / list(_METRES.values()) * (seen[..., _STARTS] & seen[..., _ENDS])
    # Foreshortening only ever shortens, so the longer bones have more say.
    scale = (ratios**4).sum(-1) / ((ratios**3).sum(-1) + 1e-9) * shoulders.any((-1, -2))
    return np.concatenate([neck, scale[..., None]], axis=-1)
