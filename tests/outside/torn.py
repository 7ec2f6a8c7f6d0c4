"""A layout with a small hole in the chest."""

import cv2

from wearwhere.core import hookimpl
from wearwhere.hooks.labels import Labels

HOLE = (400, 520)  # in the photo


@hookimpl
def warp_layout(target):
    index = target.labels.copy()
    centre = target.window.from_photo(HOLE).round().astype(int)
    cv2.circle(index, centre.tolist(), round(0.03 * target.metre), 0, cv2.FILLED)
    return Labels(index, target.window)
