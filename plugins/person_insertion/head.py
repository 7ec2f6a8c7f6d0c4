"""A person's own head, in a new pose."""

import cv2
import numpy as np

from wearwhere.core.imaging import (
    area_around,
    area_grid,
    between,
    grown,
    opened,
    pixel_grid,
    points_of,
    spread_nearest,
)
from wearwhere.hooks.figures import Figure, Piece, Section
from wearwhere.hooks.heads import ON_HEAD, WORN_ON_HEAD, HeadMap, faces_away
from wearwhere.hooks.labels import Label, Part, among

CROWN, LEAST_CUT = 0.1, 0.03  # metres: a radius; across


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
    labels = _with_crown(labels, field[..., 1] < 0, target.metre)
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
        behind = opened(between(hair), 0.02 * target.metre)
        face = shown & ~among(labels, (Label.HAIR, Label.HEADWEAR))
        shown &= ~grown(face, 2)
        labels = np.where(
            face,
            np.where(among(modelled, (Label.HAIR, Label.HEADWEAR)), covering, Label.SKIN),
            labels,
        ).astype("u1")
        labels[behind] = Label.HAIR
    return Piece(Section.HEAD, area, labels, shown, field)


def _with_crown(labels: np.ndarray, beyond: np.ndarray, metre: float) -> np.ndarray:
    """Hair or a hat that the frame cut off is rounded over, in the mask `beyond` its top."""
    cut = among(labels, WORN_ON_HEAD) & grown(beyond, 2)
    points = points_of(cut)
    if len(points) < 2 or np.ptp(points[:, 0]) < max(np.ptp(points[:, 1]), LEAST_CUT * metre):
        return labels
    left, right = points[[points[:, 0].argmin(), points[:, 0].argmax()]]
    half = np.hypot(*(right - left)) / 2
    # The cap of a sphere, as large as a head of hair.
    radius = max(CROWN * metre, 1.1 * half)
    down = np.array([left[1] - right[1], right[0] - left[0]]) / (2 * half)
    centre = (left + right) / 2 + down * np.sqrt(radius**2 - half**2)
    cap = beyond & (np.linalg.norm(pixel_grid(labels.shape) - centre, axis=2) < radius)
    return np.where(cap, spread_nearest(labels, cut), labels)
