"""A garment of two cloths, whose seam runs on through what was hidden."""

from functools import reduce

import cv2
import numpy as np

from wearwhere.core.imaging import closed, grown, opened, picked, softened, spread_along, touching

NEAR, RIM, NARROWEST = 20, 7, 2  # working pixels from the gap, twice; from a panel's middle
APART, OTHER_HUE = 85, 0.45  # levels; a difference of log colour ratios
LEAST, MINOR, SOLID = 0.08, 0.4, 0.8  # shares
STRAIGHT, BUSY = 1.3, 0.055  # times as far as a seam runs one way as the other; seam to area
ONWARD = 4  # times as far as a seam is carried along as across


def panels(
    colours: np.ndarray, missing: np.ndarray, donors: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each cloth: its part of `missing`, and the mask of what looks like it.

    Blended, two would be a grey smear.
    """
    near = donors & grown(missing, NEAR)
    if np.count_nonzero(near) >= NEAR**2:
        found = _two_in(reduce(cv2.max, cv2.split(colours)), missing, near)
        if found := found or _two_in(_hue(colours, near), missing, near):
            return found
    return [(missing, np.ones_like(donors))]


def _hue(colours: np.ndarray, near: np.ndarray) -> np.ndarray:
    """(H, W) uint8: along the line on which those `near` differ most, scaled as a value is."""
    logs = cv2.log(cv2.blur(colours, (3, 3)) + np.float32(30))
    hues = cv2.transform(logs, np.array([[1.0, 0, -1], [-0.58, 1.16, -0.58]]))
    mean, axes = cv2.PCACompute(picked(hues, near), np.empty(0), maxComponents=1)
    # The folds of a vivid cloth differ in hue too.
    apart = max(OTHER_HUE, 0.8 * float(np.linalg.norm(mean)))
    axis = axes * (APART / apart)
    return cv2.transform(hues, np.hstack([axis, 128 - axis @ mean.T])).clip(0, 255).astype(np.uint8)


def _two_in(
    value: np.ndarray, missing: np.ndarray, near: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray]]:
    light = value > cv2.threshold(value[near], 0, 1, cv2.THRESH_OTSU)[0]
    sides = [near & light, near & ~light]
    solid = [opened(side, NARROWEST) for side in sides]
    if any(
        core.sum() < max(LEAST * near.sum(), SOLID * side.sum())
        for core, side in zip(solid, sides, strict=True)
    ) or (value[solid[0]].mean() - value[solid[1]].mean() < APART):
        return []
    inner = grown(near, -1)
    seams = [
        np.count_nonzero(np.diff(light, axis=axis) & np.delete(inner, 0, axis)) for axis in (0, 1)
    ]
    straight = max(seams) > STRAIGHT * min(seams)
    if sum(seams) > BUSY * near.sum():  # they are the colours of a print
        return []
    rim = grown(missing, RIM)
    shares = [np.count_nonzero(core & rim) for core in solid]
    if min(shares) < LEAST * np.count_nonzero(near & rim):  # one of them is a print nearby
        return [(missing, light == (shares[0] > shares[1]))]
    lighter = _carried(light, (solid[0] | solid[1]) & rim, bool(straight and seams[0] > seams[1]))
    lighter = lighter & touching(rim, solid[0]) | ~touching(rim, solid[1])
    for core, other, own in zip(solid, solid[::-1], (True, False), strict=True):
        if not straight and core.sum() < MINOR * other.sum():  # a motif ends somewhere
            reach = grown(closed(core, NEAR), 2 * RIM)
            lighter = np.where(softened(reach, RIM) > 0.5, lighter, not own)
    return [(missing & lighter, light), (missing & ~lighter, ~light)]


def _carried(mask: np.ndarray, known: np.ndarray, level: bool) -> np.ndarray:
    """`mask` beyond `known`, with its border going on smoothly: `level`, or else up and down."""
    nearest = spread_along(mask.view(np.uint8), known, int(level), ONWARD)
    return softened(nearest, RIM) > 0.5
