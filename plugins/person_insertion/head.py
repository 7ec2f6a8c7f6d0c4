"""A person's own head, in a new pose."""

import cv2
import numpy as np

from wearwhere.core.imaging import (
    Area,
    area_around,
    area_grid,
    between,
    closed,
    grown,
    opened,
    pixel_grid,
    points_of,
    softened,
    spread_nearest,
)
from wearwhere.hooks.figures import Figure, Piece, Section
from wearwhere.hooks.heads import ON_HEAD, WORN_ON_HEAD, HeadMap, faces_away
from wearwhere.hooks.labels import Label, Part, among
from wearwhere.hooks.people import Joint

CROWN, LEAST_CUT = 0.1, 0.03  # metres: a radius; across
NECK, LEAST_HEAD = 0.052, 0.06  # metres: from its middle; a side
NAPE, ROUNDING = (0.052, 0.1), 0.02  # metres: below the ears, and how it rises to them; a radius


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
    shown, labels = labels > 0, _with_crown(labels, field[..., 1] < 0, target.metre)
    if lacks_head(source):
        shown[:], labels = False, _from_behind(0 * labels, Label.HAIR, target, area)
    elif faces_away(target.fit) and not faces_away(source.fit):
        covering = next((n for n in (Label.HAIR, Label.HEADWEAR) if n in labels), Label.SKIN)
        shown &= ~grown(shown & ~among(labels, WORN_ON_HEAD), 2)
        labels = _from_behind(labels, covering, target, area)
    return Piece(Section.HEAD, area, labels, shown, field)


def lacks_head(figure: Figure) -> bool:
    return bool(among(figure.labels, ON_HEAD).sum() < (LEAST_HEAD * figure.metre) ** 2)


def _from_behind(labels: np.ndarray, covering: Label, target: Figure, area: Area) -> np.ndarray:
    """Their hair and hat, over the back of the body's own skull: a jaw would give the face away."""
    metre, worn = target.metre, among(labels, WORN_ON_HEAD)
    parts = target.raster.parts[area]
    skull = among(parts, (Part.HEAD, Part.NECK))
    nape = target.project(target.fit.keypoints[[Joint.LEFT_EAR, Joint.RIGHT_EAR]]).mean(axis=0)
    across, down = (area_grid(area) - nape).transpose(2, 0, 1) / metre
    scalp = skull | ((labels > 0) & (down < 0))
    scalp &= down < NAPE[0] - NAPE[1] * np.abs(across / CROWN) ** 3
    # Hair that hangs to both sides of the neck hangs behind it too.
    behind = opened(between(labels == Label.HAIR), 0.02 * metre)
    covered = softened(closed(scalp | behind | worn, ROUNDING * metre), ROUNDING * metre / 2) > 0.5
    neck = (parts == Part.HEAD) & ((np.abs(across) < NECK) | (down < NAPE[0] / 2))
    result = np.where(covered, np.uint8(covering), np.uint8(Label.SKIN) * neck)
    return np.where(worn, labels, result)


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
