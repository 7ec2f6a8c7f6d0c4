"""What lies beside a piece and is labelled like it, but is no part of it."""

import cv2
import numpy as np

from wearwhere.core.imaging import (
    Area,
    area_around,
    area_grid,
    area_of,
    box_around,
    distance_to,
    distances_from,
    grown,
    opened,
    spread_nearest,
    touching,
    without_specks,
)
from wearwhere.hooks.figures import Section
from wearwhere.hooks.labels import GARMENTS, Label, among, on_legs
from wearwhere.plugins.appearance_transfer.bones import ARMS, FEET, LEGS, SHINS, Bone, Skeleton
from wearwhere.plugins.appearance_transfer.lookalikes import strangers

BADGE, SHAFT = 0.07, 0.08  # metres into a sleeve; above the ankles
CUFF, SLEEVE, THIN = 0.17, 0.04, 0.02  # metres from the wrist; around it; from a strip's middle
CARRIED, SNUG = 0.05, 0.025  # metres from the legs
NARROWS, SHOE = 0.035, 0.03  # metres: half the widest neck between two shoes; from foot to leather
FLOOD = 6  # pixels for each step of depth
LESSER_FOOT, ABREAST = 0.3, 0.07  # of the other; metres across between ankles


def carried(skeleton: Skeleton, hanging: np.ndarray, area: Area) -> np.ndarray:
    """What hangs out on one side of the legs alone is a bag, or a coat over the arm."""
    figure, margin = skeleton.figure, CARRIED * skeleton.figure.metre
    body = skeleton.trunk[area] | on_legs(figure.raster.parts[area])
    columns = np.arange(body.shape[1])
    left, right = body.argmax(axis=1), len(columns) - body[:, ::-1].argmax(axis=1)
    on_left = columns < (left + right)[:, None] / 2
    beyond = (columns < left[:, None] - margin) | (columns > right[:, None] + margin)
    # Whatever hides the other side may hide the rest of a real garment.
    other = hanging | figure.blocked[area] | (figure.labels[area] == Label.BAG)
    lefts, rights = ((other & side).any(axis=1)[:, None] for side in (on_left, ~on_left))
    out = hanging & beyond & np.where(on_left, ~rights, ~lefts) & body.any(axis=1)[:, None]
    out = without_specks(out, (2 * margin) ** 2)
    return hanging & grown(out, 2 * margin) & ~body if out.any() else out


def of_the_other_leg(
    own: np.ndarray,
    sections: np.ndarray,
    leg: tuple[Section, Section],
    gap: np.ndarray,
    under: np.ndarray,
    metre: float,
) -> np.ndarray:
    """Where two legs meet, one reaches no further from its flesh than it does in the open.

    `under` is the other's flesh, which it may be crossing.
    """
    other = among(sections, LEGS[leg == LEGS[0]]) | under
    meeting, free = (own & grown(beside, 1) for beside in (other, sections == 0))
    if not meeting.any() or not free.any():
        return meeting
    ease = max(np.median(gap[free]), 0) + 0.008 * metre
    snug = ease < SNUG * metre  # wide trousers hang where they like
    return touching(own & (gap > ease), meeting) & grown(other, 0.1 * metre) & snug


def return_badges(sections: np.ndarray, skeleton: Skeleton) -> None:
    """Give the trunk all of a badge or a print that a sleeve hanging beside it has cut into."""
    figure, metre = skeleton.figure, skeleton.figure.metre
    for arm in (upper for upper, _ in ARMS if not skeleton.crosses_trunk(upper)):
        area = area_around(sections == arm, 4)
        own, cloth = sections[area], among(figure.labels[area], GARMENTS)
        sleeve, trunk = (cloth & (own == section) for section in (arm, Section.TRUNK))
        odd = strangers(figure.pixels[area], trunk, sleeve, BADGE * metre)
        own[grown(odd, 0.01 * metre) & sleeve & (skeleton.trunk_gap[area] < SNUG * metre)] = (
            Section.TRUNK
        )


def return_cuffs(sections: np.ndarray, skeleton: Skeleton) -> None:
    """Give a forearm the end of its sleeve, which would hang from the hem without it."""
    figure, metre = skeleton.figure, skeleton.figure.metre
    for _, forearm in ARMS:
        wrist = skeleton.bones[forearm].end
        area = area_of(box_around(wrist[None], 1.6 * CUFF * metre), sections.shape)
        own, labels = sections[area], figure.labels[area]
        sleeve = (own == forearm) & among(labels, (Label.TOP, Label.OUTER))
        if sleeve.any():
            cloth = (own == Section.TRUNK) & (labels == np.bincount(labels[sleeve]).argmax())
            grid = area_grid(area)
            far = distances_from(wrist, area) > CUFF * metre
            body = touching(opened(cloth, THIN * metre), far)
            loose = cloth & ~grown(body, THIN * metre)
            loose &= ~touching(loose, far)
            if len(hand := grid[(own == forearm) & (labels == Label.HANDS)]):
                # The sleeve runs on to the hand, however short the fit has made the arm.
                start = hand[np.linalg.norm(hand - wrist, axis=1).argmin()]
                loose |= cloth & (Bone.between(wrist, start, 0).gap(grid) < SLEEVE * metre)
            own[touching(loose, grown(own == forearm, 3))] = forearm


def part_feet(sections: np.ndarray, skeleton: Skeleton) -> None:
    """Mend the two feet in `sections`. The fit is least sure of where they point."""
    area, metre = area_around(among(sections, FEET), 2), skeleton.figure.metre
    own = sections[area]
    ankle = min(skeleton.bones[foot].start[1] for foot in FEET) - SHAFT * metre - area[0].start
    low = among(own, FEET) & (np.indices(own.shape)[0] > ankle)
    count, regions = cv2.connectedComponents(low.view(np.uint8))
    masks = sorted((regions == number for number in range(1, count)), key=np.count_nonzero)
    for feet in masks:
        others = low & ~feet
        if others.sum() > 2 * LESSER_FOOT * feet.sum():  # the other shoe stands apart
            own[feet] = np.bincount(own[feet]).argmax()
            continue
        left, right = (skeleton.bones[foot].start[0] for foot in FEET)
        if not _parted_at_narrows(own, feet, metre) and abs(left - right) < ABREAST * metre:
            # Only the mesh says what is the nearer one's.
            flesh = on_legs(skeleton.figure.raster.parts[area])
            off = distance_to(flesh | np.roll(flesh, round(SHOE * metre), axis=0)) / metre
            own[touching(feet & (off > SHOE / 3), off > SHOE)] = 0
        for foot, other in (FEET, FEET[::-1]):  # what is thin and runs into it is its edge
            thin = (own == foot) & ~grown(opened(own == foot, 0.4 * NARROWS * metre), 2)
            own[touching(thin, grown(own == other, 1))] = other
    if len(masks) > 1 and masks[-2].sum() > LESSER_FOOT * masks[-1].sum():
        _one_each(own, masks[-2:], skeleton)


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
