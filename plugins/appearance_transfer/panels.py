"""A garment of a dark and a light cloth, whose seam runs on through what was hidden."""

from functools import reduce

import cv2
import numpy as np

from wearwhere.core.imaging import grown, opened, spread_along, touching

NEAR, RIM, NARROWEST = 20, 7, 2  # working pixels from the gap, twice; from a panel's middle
APART, LEAST, SOLID = 85, 0.08, 0.8  # levels; two shares
STRAIGHT = 1.3  # times as far as a seam runs one way as the other


def panels(
    colours: np.ndarray, missing: np.ndarray, donors: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray]]:
    """The masks `missing` and `donors` for each cloth. Blended, the two would be a grey smear."""
    value, near = reduce(cv2.max, cv2.split(colours)), donors & grown(missing, NEAR)
    if np.count_nonzero(near) < NEAR**2:
        return [(missing, donors)]
    light = value > cv2.threshold(value[near], 0, 1, cv2.THRESH_OTSU)[0]
    sides = [donors & light, donors & ~light]
    solid = [opened(side, NARROWEST) & near for side in sides]
    if any(
        core.sum() < max(LEAST * near.sum(), SOLID * (side & near).sum())
        for core, side in zip(solid, sides, strict=True)
    ) or (value[solid[0]].mean() - value[solid[1]].mean() < APART):
        return [(missing, donors)]
    seams = [
        np.count_nonzero(np.diff(light, axis=axis) & np.delete(near, 0, axis)) for axis in (0, 1)
    ]
    if max(seams) < STRAIGHT * min(seams):  # they are the flowers of a large print
        return [(missing, donors)]
    rim = grown(missing, RIM)
    if min(np.count_nonzero(core & rim) for core in solid) < LEAST * np.count_nonzero(donors & rim):
        return [(missing, donors)]  # one of them is a print nearby
    lighter = spread_along(
        light.view(np.uint8), (solid[0] | solid[1]) & rim, int(seams[0] > seams[1])
    )
    lighter = cv2.medianBlur(lighter, 9).view(bool) & touching(rim, solid[0])
    lighter |= ~touching(rim, solid[1])
    return [(missing & own, side) for own, side in zip((lighter, ~lighter), sides, strict=True)]
