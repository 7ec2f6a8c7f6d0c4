"""What the trunk wears where an arm, hair or a bag hides it."""

import cv2
import numpy as np

from wearwhere.core.imaging import distance_to, spread_along, spread_nearest
from wearwhere.hooks.labels import SLEEVED, Label, among
from wearwhere.plugins.appearance_transfer.bones import WAIST
from wearwhere.plugins.appearance_transfer.sections import LOWER

BIB = -0.5  # the level above which trousers are a jumpsuit
GLIMPSE = 0.025  # metres


def beneath_on_trunk(
    labels: np.ndarray, visible: np.ndarray, level: np.ndarray, metre: float
) -> np.ndarray:
    """The likeliest label under each pixel: the nearest garment that can be worn at that level."""
    beneath = np.full(labels.shape, Label.SKIN, np.uint8)
    side = 2 * round(GLIMPSE * metre) + 1  # of a lining, say, which must not spread
    visible = visible & (cv2.medianBlur(spread_nearest(labels, visible), side) == labels)
    upper, worn = (visible & among(labels, kinds) for kinds in (SLEEVED, SLEEVED | LOWER))
    upper |= worn & (level < BIB)
    if worn.any():
        jacket = (labels[worn] == Label.OUTER).any()  # without one, all borders here are hems
        below = spread_nearest(labels, worn) if jacket else spread_along(labels, worn, 1)
        np.copyto(beneath, below, where=level > WAIST)
    if upper.any():
        to_cloth = distance_to(upper)
        # The edges of an open jacket run up and down.
        np.copyto(beneath, spread_along(labels, upper, 0), where=level <= WAIST)
        # Hair more often hides a collar than a bare shoulder, but above the collar is the neck.
        to_skin = distance_to(visible & (labels == Label.SKIN))
        beneath[(3 * to_skin + 0.01 * metre < to_cloth) | (level < -1.03)] = Label.SKIN
    return cv2.medianBlur(beneath, side)
