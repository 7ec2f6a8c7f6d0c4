"""Moving a head. It stays nearly rigid: squeezed or sheared, it is somebody else's."""

from dataclasses import dataclass

import cv2
import numpy as np

from wearwhere.core.imaging import area_around, area_grid, grown, opened, transform_points
from wearwhere.hooks.bodies import Fit
from wearwhere.hooks.figures import Figure, Piece, Section
from wearwhere.hooks.labels import Label, Part, among
from wearwhere.hooks.people import Joint

ON_HEAD = frozenset({Label.HAIR, Label.FACE, Label.HEADWEAR})
TURNED = 18  # degrees from the camera, or from straight away, past which a head has a side
FROM_BEHIND = 115
MOST_TILT = 20  # degrees: long hair hangs down however the head leans
NOSE_REACH, MOST_NOSE = 0.06, 0.012  # metres


@dataclass(frozen=True, eq=False)
class HeadMap:
    """From photo points of the new pose to those of the source. `matrix` (3, 3) is a similarity."""

    matrix: np.ndarray
    nose: np.ndarray
    slide: np.ndarray
    metre: float

    @classmethod
    def between(cls, source: Fit, target: Fit) -> HeadMap:
        sides = [np.sin(np.radians(fit.yaw("EAR"))) for fit in (source, target)]
        # Faces are nearly symmetrical, and the other profile was never photographed.
        mirrored = sides[0] * sides[1] < 0 and min(map(abs, sides)) > np.sin(np.radians(TURNED))
        flip = np.diag([-1.0 if mirrored else 1.0, 1.0])
        skull = source.surface.parts == Part.HEAD
        # Where both look the same way the features can meet. Otherwise only the skulls can.
        alike = np.clip(1.3 - abs(flip[0, 0] * source.yaw("EAR") - target.yaw("EAR")) / 50, 0, 1)
        centres, tilts = [], []
        for fit in (source, target):
            middle = (fit.points[skull].min(axis=0) + fit.points[skull].max(axis=0)) / 2
            features = fit.camera.project(fit.keypoints[: Joint.RIGHT_EAR + 1]).mean(axis=0)
            centres.append(middle + alike * (features - middle))
            at_rest = np.column_stack([fit.surface.rest[skull], np.ones(skull.sum())])
            tilts.append(np.degrees(np.arctan2(*np.linalg.lstsq(at_rest, fit.points[skull])[0][1])))
        turn = np.clip(flip[0, 0] * tilts[0] - tilts[1], -MOST_TILT, MOST_TILT)
        zoom = source.pixels_per_metre / target.pixels_per_metre
        linear = flip @ cv2.getRotationMatrix2D((0, 0), turn, zoom)[:, :2]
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


def head_piece(source: Figure, target: Figure, to_source: HeadMap) -> Piece:
    """The source's head on the target's grid.

    Seen from behind it is all hair. No face is made up.
    """
    area = area_around(target.raster.parts == Part.HEAD, 0.42 * target.metre)
    field = to_source(target.window.to_photo(area_grid(area)))
    on_head = among(source.labels, ON_HEAD) | (
        (source.labels == Label.ACCESSORIES) & (source.parts == Part.HEAD)
    )
    labels = cv2.remap(
        source.labels * on_head, source.window.from_photo(field), None, cv2.INTER_NEAREST
    )
    shown, modelled = labels > 0, target.labels[area] * (target.raster.parts[area] == Part.HEAD)
    if faces_away(target.fit) and not faces_away(source.fit):
        hair = labels == Label.HAIR
        covering = (
            Label.HAIR
            if hair.any()
            else Label.HEADWEAR
            if (labels == Label.HEADWEAR).any()
            else Label.SKIN
        )
        # Hair that hangs to both sides of the neck hangs behind it too.
        between = np.maximum.accumulate(hair, 1) & np.maximum.accumulate(hair[:, ::-1], 1)[:, ::-1]
        face = shown & ~among(labels, (Label.HAIR, Label.HEADWEAR))
        shown &= ~grown(face, 2)
        labels = np.where(
            face,
            np.where(among(modelled, (Label.HAIR, Label.HEADWEAR)), covering, Label.SKIN),
            labels,
        ).astype("u1")
        labels[opened(between, 0.02 * target.metre)] = Label.HAIR
    return Piece(Section.HEAD, area, labels, shown, field)
