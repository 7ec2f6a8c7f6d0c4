"""The side of a top that the source's photo does not show."""

from dataclasses import replace

import numpy as np

from wearwhere.core.imaging import area_grid, grown
from wearwhere.hooks.figures import Figure, Piece
from wearwhere.hooks.labels import BARE, GARMENTS, SLEEVED, Label, Part, among
from wearwhere.hooks.poses import SHOULDERS

TURNED_ROUND = 85  # degrees
PLACKET = 0.06  # metres


def other_side(trunk: Piece, target: Figure) -> Piece:
    """A back has the cloth of the front, but not its buttons, neckline or open jacket."""
    labels, grid = trunk.labels, area_grid(trunk.area)
    top = target.project(target.fit.keypoints[SHOULDERS].mean(axis=0))
    spine = target.project(target.fit.joints[Part.PELVIS.joint]) - top
    down = (grid - top) @ spine / (spine @ spine + 1e-6)
    across = np.abs((grid - top) @ (spine[1], -spine[0])) / (np.hypot(*spine) + 1e-6)
    areas = np.bincount(labels[among(labels, SLEEVED)], minlength=len(Label))
    if not areas.any():
        return trunk
    outermost = (
        Label.OUTER if areas[Label.OUTER] > 0.25 * areas.sum() else Label(int(areas.argmax()))
    )
    covered = (
        (labels > 0)
        & ~among(labels, GARMENTS - SLEEVED - {Label.SCARF})
        & (down > -0.1)
        & (down < 0.9)
    )
    shoulders = (labels > 0) & (np.abs(down) < 0.15) & (across > PLACKET * target.metre)
    if among(labels[shoulders], BARE).sum() > 0.5 * shoulders.sum():  # straps, or none
        covered &= ~among(labels, BARE)
    changed = covered & (labels != outermost)
    hidden = grown(changed, 2) | (covered & (across < PLACKET * target.metre / 2))
    return replace(
        trunk, labels=np.where(changed, np.uint8(outermost), labels), shown=trunk.shown & ~hidden
    )
