"""The `complete_labels` hook without learning: the other side's label, or else the nearest."""

import cv2
import numpy as np

from wearwhere.core import Context, hookimpl
from wearwhere.core.imaging import grown, pixel_grid
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import GARMENTS, Label, Labels, among
from wearwhere.plugins.appearance_transfer.beneath import beneath_on_trunk
from wearwhere.plugins.appearance_transfer.bones import WAIST
from wearwhere.plugins.appearance_transfer.fields import read_at
from wearwhere.plugins.appearance_transfer.pattern import Pattern

PAIRED = GARMENTS - {Label.SCARF} | {Label.SKIN}
SQUARE_ON = 0.7  # the cosine of the furthest turn at which two sides still look alike
EASE = 0.025  # metres from the trunk


@hookimpl
def complete_labels(context: Context, figure: Figure, hidden: np.ndarray) -> Labels:
    skeleton, shown = Pattern.of(context, figure).skeleton, figure.labels * ~hidden
    grid, gap = pixel_grid(shown.shape), skeleton.trunk_gap
    level = skeleton.level(grid)
    beneath = beneath_on_trunk(shown, shown > 0, level, figure.metre)
    if abs(np.cos(np.radians(figure.fit.yaw()))) > SQUARE_ON:
        # Necklines, straps and lapels come in pairs.
        twins = read_at(shown, skeleton.mirrored(grid))
        np.copyto(beneath, twins, where=among(twins, PAIRED) & (level < 0))
    hanging = (level > WAIST) & among(shown, GARMENTS - {Label.BOTTOM})
    hips, air = (gap == 0) & (level > WAIST) & (level < 0), (shown == 0) & ~hidden
    beneath *= (gap <= EASE * figure.metre) | _drape(hanging, hips, air)
    return Labels(np.where(hidden, beneath, shown), figure.window)


def _drape(hanging: np.ndarray, hips: np.ndarray, air: np.ndarray) -> np.ndarray:
    """Where the `hanging` cloth would be with nothing before it: each side joins up what shows."""
    drape, known = np.zeros(hips.shape, np.uint8), hanging | hips
    if not hanging.any():
        return drape.view(bool)
    cv2.fillConvexPoly(drape, cv2.convexHull(cv2.findNonZero(known.view(np.uint8))), 1)
    rows, columns = np.flatnonzero(known.any(axis=1)), np.arange(hips.shape[1])
    for side in (np.s_[:, :], np.s_[:, ::-1]):
        ends = known[side][rows].argmax(axis=1)
        real = grown(air, 2)[side][rows, ends]
        if real.any():
            real[0] = True
            line = np.minimum(np.interp(rows, rows[real], ends[real]), ends)
            drape[side][rows] &= columns >= line[:, None]
    return drape.view(bool)
