"""The `part_feet` hook without learning: shoes that touch are parted at their narrows."""

from collections.abc import Callable

import cv2
import numpy as np

from wearwhere.core import hookimpl
from wearwhere.core.imaging import area_around, distance_to, grown, opened, spread_nearest, touching
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import IndexMap, among, on_legs
from wearwhere.plugins.appearance_transfer.bones import FEET, SHINS, Skeleton

SHAFT = 0.08  # metres above the ankles
NARROWS, SHOE = 0.035, 0.03  # metres: half the widest neck between two shoes; from foot to leather
FLOOD = 6  # pixels for each step of depth
LESSER_FOOT, ABREAST = 0.3, 0.07  # of the other; metres across between ankles

type Split = Callable[[np.ndarray, np.ndarray, Skeleton], None]


@hookimpl
def part_feet(figure: Figure, sections: np.ndarray) -> IndexMap:
    return parted(figure, sections, _split)


def parted(figure: Figure, sections: np.ndarray, split: Split) -> IndexMap:
    """Shoes that stand apart are one each. `split` mends `sections` over a mask of two."""
    sections, skeleton = sections.copy(), Skeleton(figure)
    low = among(sections, FEET)
    ankle = min(skeleton.bones[foot].start[1] for foot in FEET) - SHAFT * figure.metre
    low[: max(int(ankle) + 1, 0)] = False
    count, regions = cv2.connectedComponents(low.view(np.uint8))
    masks = sorted((regions == number for number in range(1, count)), key=np.count_nonzero)
    for feet in masks:
        if np.count_nonzero(low & ~feet) > 2 * LESSER_FOOT * np.count_nonzero(feet):
            sections[feet] = np.bincount(sections[feet]).argmax()
        else:
            split(sections, feet, skeleton)
    if len(masks) > 1 and masks[-2].sum() > LESSER_FOOT * masks[-1].sum():
        _one_each(sections, masks[-2:], skeleton)
    return IndexMap(sections, figure.window)


def _split(sections: np.ndarray, feet: np.ndarray, skeleton: Skeleton) -> None:
    area, metre = area_around(among(sections, FEET), 2), skeleton.figure.metre
    own, feet = sections[area], feet[area]
    left, right = (skeleton.bones[foot].start[0] for foot in FEET)
    if not _parted_at_narrows(own, feet, metre) and abs(left - right) < ABREAST * metre:
        # Only the mesh says what is the nearer one's.
        flesh = on_legs(skeleton.figure.raster.parts[area])
        off = distance_to(flesh | np.roll(flesh, round(SHOE * metre), axis=0)) / metre
        own[touching(feet & (off > SHOE / 3), off > SHOE)] = 0
    for foot, other in (FEET, FEET[::-1]):  # what is thin and runs into it is its edge
        thin = (own == foot) & ~grown(opened(own == foot, 0.4 * NARROWS * metre), 2)
        own[touching(thin, grown(own == other, 1))] = other


def _one_each(sections: np.ndarray, shoes: list[np.ndarray], skeleton: Skeleton) -> None:
    """Two shoes that stand apart are on two feet, though the fit has lost one."""
    if len({np.bincount(sections[shoe]).argmax() for shoe in shoes}) > 1:
        return
    feet = sorted(FEET, key=lambda foot: skeleton.bones[SHINS[FEET.index(foot)]].start[0])
    shoes = sorted(shoes, key=lambda shoe: np.nonzero(shoe)[1].mean())
    for shoe, other, foot in zip(shoes, shoes[::-1], feet, strict=True):
        sections[touching(among(sections, FEET) & ~other, shoe)] = foot


def _parted_at_narrows(sections: np.ndarray, feet: np.ndarray, metre: float) -> bool:
    depth = distance_to(~feet)
    for neck in np.arange(1, NARROWS * metre):
        count, regions, stats, _ = cv2.connectedComponentsWithStats((depth > neck).view(np.uint8))
        sizes = stats[1:, cv2.CC_STAT_AREA]
        if count > 2 and np.sort(sizes)[-2] > LESSER_FOOT * sizes.max():
            seeds = np.select([regions == n + 1 for n in np.argsort(sizes)[-2:]], [1, 2]).astype(
                "u1"
            )
            for level in np.arange(neck - 1, -1, -1):  # flooded, they meet where it is narrowest
                reached = touching(depth > level, seeds > 0)
                for _ in range(FLOOD):
                    np.copyto(
                        seeds, cv2.dilate(seeds, np.ones((3, 3))), where=reached & (seeds == 0)
                    )
            first = spread_nearest(seeds, seeds > 0) == 1
            lefts = [(sections[feet & side] == FEET[0]).mean() for side in (first, ~first)]
            if abs(lefts[0] - lefts[1]) < 0.3:  # they are the heel and the toe of one
                return False
            sections[feet] = np.where(first == (lefts[0] > lefts[1]), *FEET)[feet]
            return True
    return False
