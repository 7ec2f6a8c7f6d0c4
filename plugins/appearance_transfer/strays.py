"""What lies beside a piece and is labelled like it, but is no part of it."""

import numpy as np

from wearwhere.core.imaging import (
    Area,
    area_around,
    area_grid,
    area_of,
    box_around,
    distances_from,
    grown,
    opened,
    touching,
    without_specks,
)
from wearwhere.hooks.figures import Section
from wearwhere.hooks.labels import GARMENTS, Label, among, on_legs
from wearwhere.plugins.appearance_transfer.bones import ARMS, LEGS, Bone, Skeleton
from wearwhere.plugins.appearance_transfer.lookalikes import strangers

BADGE = 0.07  # metres into a sleeve
CUFF, SLEEVE, THIN = 0.17, 0.04, 0.02  # metres from the wrist; around it; from a strip's middle
CARRIED, SNUG = 0.05, 0.025  # metres from the legs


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
