"""Tables and seats. No detector finds them: they are known by what they do to people's bodies."""

import cv2
import numpy as np

from wearwhere.core.imaging import Window, grown, opened, pixel_grid, spread_nearest, touching
from wearwhere.plugins.person_insertion.stature import Stature

SIZE = 200  # pixels along the photo, on which a table's colours are followed
# In metres.
TRUNK_WIDTH, LEAST_SHOWN, LEAST_TABLE, TABLE_REACH, TABLE_SLOPE = 0.2, 0.1, 0.1, 0.6, 0.12
ON_A_TABLE = 0.3  # the widest thing whose place is still the table's
SEAT_REACH, BACKREST, BEHIND = 0.9, 0.15, 0.15


def tables(
    pixels: np.ndarray, owners: np.ndarray, statures: list[Stature], grid: Window
) -> np.ndarray:
    """The mask of what stands before the group: what looks like the place where a body ends.

    `pixels` (H, W, 3) and `owners` (H, W), which numbers `statures` from 1, are on `grid`.
    """
    small = grid.resized(min(SIZE / max(grid.shape), 1))
    people, (x, y) = grid.carry(owners, small), cv2.split(small.to_photo(pixel_grid(small.shape)))
    sure, likely, possible = np.zeros((3, *small.shape), bool)
    for number, stature in enumerate(statures, 1):
        metre, (middle, neck) = stature.metre, stature.neck
        under = (np.abs(x - middle) < TRUNK_WIDTH * metre / 2) & (y > neck + LEAST_SHOWN * metre)
        body = touching(people == number, y < neck)
        # Narrower than a trunk, it is a cake or a bottle that the labels took for more of them.
        body &= body.sum(axis=1, keepdims=True) > TRUNK_WIDTH * metre * small.scale
        end = y[touching(body, y < neck + LEAST_SHOWN * metre) & under].max(initial=0)
        hiding = under & (y > end) & (y < min(end + 2.5 * LEAST_TABLE * metre, stature.ground))
        others = (people > 0) & (people != number)
        if stature.known or not end or not hiding.any() or others[hiding].mean() > 0.25:
            continue
        if np.ptp(y[hiding]) > LEAST_TABLE * metre:
            sure |= grown(hiding, 3) & (y > end) & ~grown(people > 0, 1)
            likely |= (y > end) & (y < stature.ground) & (np.abs(x - middle) < TABLE_REACH * metre)
            possible |= (y > end - TABLE_SLOPE * metre) & (y < stature.ground)
    if not sure.any() or possible.all():
        return np.zeros(grid.shape, bool)
    kinds = np.select([sure, likely, possible], [cv2.GC_FGD, cv2.GC_PR_FGD, cv2.GC_PR_BGD]).astype(
        "u1"
    )
    scenery = spread_nearest(grid.shrink(pixels, small), ~grown(people > 0, 1))
    cv2.setRNGSeed(0)
    cv2.grabCut(
        scenery, kinds, (0, 0, 0, 0), np.zeros((1, 65)), np.zeros((1, 65)), 2, cv2.GC_INIT_WITH_MASK
    )
    table = touching(opened((kinds & 1 > 0) & (people == 0), 2), sure)
    # What is on a table or under it hides a person just as well.
    table = np.maximum.accumulate(table, axis=0)
    across = round(ON_A_TABLE * max(each.metre for each in statures) * small.scale) | 1
    closing = cv2.morphologyEx(table.view(np.uint8), cv2.MORPH_CLOSE, np.ones((1, across)))
    table = closing.view(bool) & possible
    return small.carry(table * np.uint8(255), grid, smooth=True, extend=True) > 127


def floor(statures: list[Stature]) -> float:
    """The y of the floor just behind a group that all sits on it. Else infinity."""
    if not statures or not all(stature.on_the_floor for stature in statures):
        return np.inf
    return float(np.median([stature.ground - BEHIND * stature.metre for stature in statures]))


def seats(statures: list[Stature], grid: Window) -> np.ndarray:
    """(H, W) float32: where a chair or a bench may be, the y at which one stands clear of it."""
    x, y = cv2.split(grid.to_photo(pixel_grid(grid.shape)))
    fronts = np.zeros(grid.shape, np.float32)
    for stature in statures:
        if stature.on_a_seat:
            beside = np.abs(x - stature.neck[0]) < SEAT_REACH * stature.metre
            beside &= (y > stature.neck[1] + BACKREST * stature.metre) & (y < stature.ground)
            np.maximum(fronts, beside * np.float32(stature.ground), out=fronts)
    return fronts
