"""What the network that completes labels sees: a trunk, upright, with gaps where it was hidden."""

from typing import NamedTuple

import cv2
import numpy as np

from wearwhere.core.imaging import pixel_grid
from wearwhere.hooks.labels import Label, Part
from wearwhere.plugins.appearance_transfer.bones import LEGS, Skeleton
from wearwhere.plugins.appearance_transfer.fields import read_at

PIXELS_PER_METRE, SHAPE = 120, (192, 112)
ABOVE_NECK = 0.16  # metres
KINDS = np.array(
    [
        *(Label.BACKGROUND, Label.SKIN, Label.LEGS, Label.TOP, Label.OUTER, Label.DRESS),
        *(Label.SKIRT, Label.BOTTOM, Label.BELT, Label.SCARF),
    ],
    np.uint8,
)
HIDDEN = len(KINDS)
KIND_OF_LABEL = np.full(len(Label), HIDDEN, np.uint8)
KIND_OF_LABEL[KINDS] = range(HIDDEN)
CHANNELS = 2 * (HIDDEN + 1) + 7


class Upright(NamedTuple):
    """Maps of `SHAPE`: `kinds` indexes `KINDS` or is `HIDDEN`, and `body` has 7 uint8 planes.

    `twins` (h, w, 2) is each pixel's reflection in the breastbone.
    """

    kinds: np.ndarray
    body: np.ndarray
    twins: np.ndarray

    @classmethod
    def of(cls, skeleton: Skeleton, hidden: np.ndarray) -> Upright:
        """`hidden` is a mask on the figure's grid."""
        figure, matrix = skeleton.figure, to_grid(skeleton)
        points = cv2.transform(pixel_grid(SHAPE), matrix)
        twins = cv2.transform(skeleton.mirrored(points), cv2.invertAffineTransform(matrix))
        kinds = np.where(hidden, np.uint8(HIDDEN), KIND_OF_LABEL.take(figure.labels))
        legs = np.minimum.reduce([skeleton.bones[s].gap(points) for leg in LEGS for s in leg])
        planes = [
            read_at(skeleton.trunk_gap + 1, points) / (0.2 * figure.metre),
            read_at(skeleton.trunk, points),
            0.3 + legs / (0.3 * figure.metre),
            0.4 + skeleton.level(points) / 3,
            np.abs(twins[..., 0] - np.arange(SHAPE[1])) / (0.6 * PIXELS_PER_METRE),
            read_at(figure.raster.parts == Part.HEAD, points),
            np.full(SHAPE, (1 + np.cos(np.radians(figure.fit.yaw()))) / 2),
        ]
        body = (255 * np.dstack(planes).clip(0, 1)).astype(np.uint8)
        return cls(read_at(kinds, points), body, twins)

    def inputs(self) -> np.ndarray:
        """(h, w, CHANNELS) uint8. A convolution cannot reflect, so the reflection is given too."""
        planes = np.eye(HIDDEN + 1, dtype=np.uint8) * 255
        both = self.kinds, read_at(self.kinds, self.twins)
        return np.dstack([*(planes.take(kinds, axis=0) for kinds in both), self.body])


def to_grid(skeleton: Skeleton) -> np.ndarray:
    """The matrix (2, 3) from the network's pixels to the figure's grid."""
    spine, metre = skeleton.spine, skeleton.figure.metre
    linear = np.column_stack([spine.across, spine.along]) * metre / PIXELS_PER_METRE
    neck = (SHAPE[1] - 1) / 2, ABOVE_NECK * PIXELS_PER_METRE
    return np.column_stack([linear, spine.start - linear @ neck])
