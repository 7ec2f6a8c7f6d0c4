"""Moving a head. It stays nearly rigid: squeezed or sheared, it is somebody else's."""

from dataclasses import dataclass

import cv2
import numpy as np

from wearwhere.core.imaging import transform_points
from wearwhere.hooks.bodies import Fit
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import Label, Part
from wearwhere.hooks.people import Joint

ON_HEAD = frozenset({Label.HAIR, Label.FACE, Label.HEADWEAR})
WORN_ON_HEAD = ON_HEAD - {Label.FACE}
TURNED = 18  # degrees from the camera, or from straight away, past which a head has a side
FROM_BEHIND = 115
MOST_TILT = 20  # degrees: long hair hangs down however the head leans
NOSE_REACH, MOST_NOSE = 0.06, 0.012  # metres


@dataclass(frozen=True, eq=False)
class HeadMap:
    """From photo points of the target to those of the source. `matrix` (3, 3) is a similarity."""

    matrix: np.ndarray
    nose: np.ndarray
    slide: np.ndarray
    metre: float

    @classmethod
    def between(cls, source: Fit, target: Fit, may_mirror: bool = True) -> HeadMap:
        sides = [np.sin(np.radians(fit.yaw("EAR"))) for fit in (source, target)]
        # Faces are nearly symmetrical, and the other profile was never photographed.
        mirrored = sides[0] * sides[1] < 0 and min(map(abs, sides)) > np.sin(np.radians(TURNED))
        flip = np.diag([-1.0 if mirrored and may_mirror else 1.0, 1.0])
        skull = source.surface.parts == Part.HEAD
        # Where both look the same way the features can meet. Otherwise only the skulls can.
        alike = np.clip(1.3 - abs(flip[0, 0] * source.yaw("EAR") - target.yaw("EAR")) / 50, 0, 1)
        centres, tilts, sizes = [], [], []
        for fit in (source, target):
            middle = (fit.points[skull].min(axis=0) + fit.points[skull].max(axis=0)) / 2
            features = fit.camera.project(fit.keypoints[: Joint.RIGHT_EAR + 1]).mean(axis=0)
            centres.append(middle + alike * (features - middle))
            sizes.append(np.sqrt(fit.vertices[skull].var(axis=0).sum()) * fit.pixels_per_metre)
            at_rest = np.column_stack([fit.surface.rest[skull], np.ones(skull.sum())])
            tilts.append(np.degrees(np.arctan2(*np.linalg.lstsq(at_rest, fit.points[skull])[0][1])))
        turn = np.clip(flip[0, 0] * tilts[0] - tilts[1], -MOST_TILT, MOST_TILT)
        linear = flip @ cv2.getRotationMatrix2D((0, 0), turn, sizes[0] / sizes[1])[:, :2]
        matrix = np.vstack([np.column_stack([linear, centres[0] - linear @ centres[1]]), (0, 0, 1)])
        noses = [fit.camera.project(fit.keypoints[Joint.NOSE]) for fit in (source, target)]
        most = (
            MOST_NOSE
            * source.pixels_per_metre
            * (not faces_away(source) and not faces_away(target))
        )
        slide = (0.5 * (noses[0] - transform_points(matrix, noses[1]))).clip(-most, most) * (1, 0)
        return cls(matrix, noses[1], slide, target.pixels_per_metre)

    @classmethod
    def undoing(cls, zoom: float, shift: np.ndarray) -> HeadMap:
        """For a head whose points have simply gone to `zoom * point + shift`."""
        matrix = np.diag([1 / zoom, 1 / zoom, 1])
        matrix[:2, 2] = -shift / zoom
        return cls(matrix, np.zeros(2), np.zeros(2), 1)

    @property
    def zoom(self) -> float:
        """New pixels for each of the source's."""
        return float(abs(np.linalg.det(self.matrix)) ** -0.5)

    def __call__(self, points: np.ndarray) -> np.ndarray:
        near = np.exp(-np.square((points - self.nose) / (NOSE_REACH * self.metre)).sum(-1) / 2)
        return (transform_points(self.matrix, points) + near[..., None] * self.slide).astype("f4")

    def onto(self, source: Figure, face: np.ndarray, target: Figure) -> HeadMap:
        """Shifted so that the source's face lands on the mask `face`, on the target's grid."""
        own = source.labels == Label.FACE
        if not own.any() or not face.any():
            return self
        here, there = (
            f.window.to_photo(np.argwhere(m).mean(0)[::-1])
            for f, m in ((target, face), (source, own))
        )
        zoom = np.sqrt(own.sum() / face.sum()) * target.window.scale / source.window.scale
        linear = self.matrix[:2, :2] * self.zoom * zoom
        matrix = np.vstack([np.column_stack([linear, there - linear @ here]), (0, 0, 1)])
        return HeadMap(matrix, self.nose, 0 * self.slide, self.metre)


def faces_away(fit: Fit) -> bool:
    return abs(fit.yaw("EAR")) > FROM_BEHIND
