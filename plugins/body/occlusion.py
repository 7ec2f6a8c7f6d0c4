"""What stands in front of a person. Its edge is no outline, and a body drawn to it would shrink."""

import cv2
import numpy as np

from wearwhere.core.imaging import distance_to, grown, opened, touching
from wearwhere.hooks.labels import LIMB_OF_PART, Limb, on_legs

# Metres. Joints alone put a trunk, or a leg, no further than these outside the person.
TRUNK_ASTRAY, LEG_ASTRAY = 0.06, 0.17
SLIVER, SLACK = 0.025, 0.06  # metres


def in_front(
    person: np.ndarray, framed: np.ndarray, points: np.ndarray, parts: np.ndarray, metre: float
) -> np.ndarray:
    """Around where a body must be, within the mask `framed` (H, W), and `person` is not.

    The body was fitted to the joints alone: its vertices have `parts` (V,), and `points` (V, 2).
    """
    drawn = np.zeros(person.shape, np.uint8)
    for part in sorted(np.unique(parts).tolist(), reverse=True):
        hull = cv2.convexHull(points[parts == part].round().astype(np.int32))
        cv2.fillConvexPoly(drawn, hull, part)
    drawn *= framed
    gaps = distance_to(person) / metre
    sure = (LIMB_OF_PART.take(drawn) == Limb.TRUNK) & (gaps > TRUNK_ASTRAY)
    sure |= on_legs(drawn) & (gaps > LEG_ASTRAY)
    if not sure.any():
        return sure
    hidden = touching(opened((drawn > 0) & ~person, SLIVER * metre), sure)
    return grown(hidden, SLACK * metre) & ~person
