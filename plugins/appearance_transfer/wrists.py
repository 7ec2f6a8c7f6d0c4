"""A hand that the old sleeve reached, and the new one does not, must not hang in the air."""

import numpy as np

from wearwhere.core.imaging import (
    closed,
    distance_to,
    grown,
    pixel_grid,
    points_of,
    regions_of,
    spread_into,
)
from wearwhere.hooks.figures import FOREARMS, Figure, Warp
from wearwhere.hooks.labels import SLEEVED, Label, among
from wearwhere.plugins.appearance_transfer.bones import Bone
from wearwhere.plugins.appearance_transfer.hands import STUB

LONGEST, WRIST, CLOSE = 0.13, 0.024, 0.012  # metres: of a gap; from its middle; that is no gap
CUFF, MOST_MARKED = 0.015, 0.4  # metres; a share of a hand


def with_joined_hands(
    layout: np.ndarray, target: Figure, moved: frozenset[Label], warp: Warp
) -> np.ndarray:
    """`layout` (H, W), with each arm run on to its hand. A lone fingertip is covered over."""
    layout, metre = layout.copy(), target.metre
    kept = target.kept_in(layout, moved)
    arms = among(warp.sections(layout.shape), FOREARMS) & among(layout, SLEEVED | {Label.SKIN})
    hands = kept & among(layout, (Label.HANDS, Label.ACCESSORIES))
    for area, hand in regions_of(grown(hands, 1), LONGEST * metre):
        labels, old, arm = layout[area], target.labels[area], arms[area] & ~kept[area]
        hand &= hands[area]
        around = grown(hand, CLOSE * metre) & ~hand
        lent = (labels == Label.HANDS) & ~kept[area]
        joined = (arm | lent | (labels == Label.SKIN) | target.unseen[area])[around].any()
        if joined or Label.HANDS not in labels[hand] or not among(old[around], moved).any():
            continue
        if hand.sum() < (STUB * metre) ** 2 and not kept[area][around].any():
            labels[:] = spread_into(labels, ~hand, hand)
            continue
        gaps, others = distance_to(arm), hands[area] & ~hand
        # If the arm has its hand already, this is a finger of that.
        if gaps[hand].min() < LONGEST * metre and not (gaps[others] < 2 * CLOSE * metre).any():
            start = points_of(hand & (gaps < gaps[hand].min() + CLOSE * metre)).mean(axis=0)
            reaches = distance_to(hand)
            end = points_of(arm & (reaches < reaches[arm].min() + WRIST * metre)).mean(axis=0)
            wrist = Bone.between(start, end, 0).gap(pixel_grid(hand.shape)) < WRIST * metre
            wrist &= among(old, moved) & ~kept[area]
            np.copyto(labels, spread_into(labels, arm, wrist), where=wrist)
    return layout


def without_cuff_marks(
    layout: np.ndarray, target: Figure, moved: frozenset[Label], warp: Warp
) -> np.ndarray:
    """Where a bared arm meets its hand, the old cuff's edge and shadow are drawn over too."""
    layout, reach = layout.copy(), CUFF * target.metre
    bared = (layout == Label.SKIN) & among(target.labels, moved & SLEEVED)
    bared &= among(warp.sections(layout.shape), FOREARMS)
    hands = (layout == Label.HANDS) & target.kept_in(layout, moved)
    for area, hand in regions_of(hands, 4 * reach):
        labels, marked = layout[area], hand & grown(bared[area], reach)
        if 0 < marked.sum() < MOST_MARKED * hand.sum():
            wrist = closed(bared[area] | (hand & ~marked), 2 * reach)  # a cuff is wider
            labels[:] = spread_into(labels, ~hand & ~bared[area], marked)
            labels[marked & wrist] = Label.SKIN
    return layout
