"""The side of a top that the source's photo does not show."""

from dataclasses import replace

import cv2
import numpy as np

from wearwhere.core.imaging import (
    area_grid,
    between,
    grown,
    opened,
    points_of,
    regions_of,
    touching,
)
from wearwhere.hooks.figures import Figure, Piece
from wearwhere.hooks.labels import BARE, GARMENTS, SLEEVED, Label, Part, among
from wearwhere.hooks.poses import SHOULDERS
from wearwhere.plugins.appearance_transfer.bones import Skeleton
from wearwhere.plugins.appearance_transfer.fields import read_at
from wearwhere.plugins.appearance_transfer.inventing import ALL_OVER, INK

TURNED_ROUND = 85  # degrees
MOTIFS = 8  # the fewest that make a pattern
HEM = 0.9  # of the way from the shoulders to the hips
PLACKET = 0.06  # metres


def other_side(trunk: Piece, source: Skeleton, target: Figure) -> Piece:
    """A back has the cloth of the front, but not its buttons, print, neckline or open jacket."""
    labels, grid = trunk.labels, area_grid(trunk.area)
    top = target.project(target.fit.keypoints[SHOULDERS].mean(axis=0))
    spine = target.project(target.fit.joints[Part.PELVIS.joint]) - top
    down = (grid - top) @ spine / (spine @ spine + 1e-6)
    across = np.abs((grid - top) @ (spine[1], -spine[0])) / (np.hypot(*spine) + 1e-6)
    areas = np.bincount(labels[among(labels, SLEEVED) & (down < HEM)], minlength=len(Label))
    if not areas.any():
        return trunk
    outermost = (
        Label.OUTER if areas[Label.OUTER] > 0.25 * areas.sum() else Label(int(areas.argmax()))
    )
    covered = (
        (labels > 0)
        & ~among(labels, GARMENTS - SLEEVED - {Label.SCARF})
        & (down > -0.1)
        & (down < HEM)
    )
    shoulders = (labels > 0) & (np.abs(down) < 0.15) & (across > PLACKET * target.metre)
    if among(labels[shoulders], BARE).sum() > 0.5 * shoulders.sum():  # straps, or none
        covered &= ~among(labels, BARE)
    if outermost == Label.OUTER:  # however far down it hangs open, its back is closed
        covered |= between(labels == Label.OUTER) & (down > 0)
    changed = covered & (labels != outermost)
    at, cloth = source.figure.window.from_photo(trunk.field), among(labels, SLEEVED)
    off_centre = np.linalg.norm(at - source.mirrored(at), axis=2) / (2 * source.figure.metre)
    hidden = grown(changed, 2) | (cloth & (off_centre < PLACKET / 2))
    hidden |= _printed(read_at(source.figure.pixels, at), labels == outermost, trunk.shown)
    hidden |= among(labels, BARE) & (down < 0.4)  # a throat, with the chin's shadow on it
    return replace(
        trunk, labels=np.where(changed, np.uint8(outermost), labels), shown=trunk.shown & ~hidden
    )


def _printed(colours: np.ndarray, garment: np.ndarray, shown: np.ndarray) -> np.ndarray:
    """Marks that stand alone on it. A stripe, a panel or a shadow runs to the edge."""
    shown = grown(garment & shown, -2)
    if not shown.any():
        return shown
    marks = shown & (np.abs(colours - np.median(colours[shown], axis=0)).mean(axis=2) > INK)
    marks = grown(marks & ~touching(marks, ~grown(garment, -4)), 3)
    count = sum(1 for _ in regions_of(opened(marks, 4), 0))
    spread = cv2.contourArea(cv2.convexHull(points_of(marks))) if count >= MOTIFS else 0
    return marks & (spread < ALL_OVER * garment.sum())
