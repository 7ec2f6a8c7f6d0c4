"""A leg goes on to its foot, though the source's is in a boot that stays behind."""

import numpy as np

from wearwhere.core.imaging import area_grid, grown, touching
from wearwhere.hooks.labels import FOOT_PARTS, GARMENTS, Label, among
from wearwhere.plugins.appearance_transfer.bones import LEGS
from wearwhere.plugins.appearance_transfer.pattern import Pattern

ASIDE, JOIN, PADDING = 0.025, 0.05, 0.008  # metres: from the fitted leg; along it; too thick
STEP = 3  # working pixels along a bone
LEAST = 0.45  # of a leg's width


def with_whole_legs(layout: np.ndarray, target: Pattern, moved: frozenset[Label]) -> np.ndarray:
    """`layout` (H, W), with the target's own leg in any stretch that the old clothes left empty."""
    figure, metre, layout = target.figure, target.figure.metre, layout.copy()
    replaced = among(figure.labels, moved & (GARMENTS | {Label.SHOES}))
    for section in (*LEGS[0], *LEGS[1]):
        bone = target.skeleton.bones[section]
        area = bone.area(max(bone.radii) + 2 * JOIN * metre, layout.shape)
        labels, old = layout[area], figure.labels[area]
        if not replaced[area].any():
            continue
        along, gap = bone.coordinates(area_grid(area))[0], bone.gap(area_grid(area))
        there = (labels > 0) | ((old > 0) & ~among(old, moved)) | figure.blocked[area]
        steps = (along.clip(0, bone.length) / STEP).astype(np.intp)
        within = (along > 0) & (along < bone.length)
        flesh, near, under = (
            np.bincount(steps[within & mask], minlength=steps.max() + 1)
            for mask in (gap < 0, there & (gap < ASIDE * metre), replaced[area] & (gap < 0))
        )
        empty = ((near < LEAST * flesh) & (under > LEAST * flesh)).take(steps) & within
        if empty.any():
            wanted = grown(empty, JOIN * metre) & (gap < -PADDING * metre) & replaced[area]
            labels[wanted & (labels == 0)] = Label.LEGS
    if Label.SHOES not in moved:  # an instep that was in a stocking
        feet = grown(among(figure.raster.parts, FOOT_PARTS), ASIDE * metre)
        instep = feet & (figure.labels == Label.BOTTOM) & replaced & (layout == 0)
        layout[touching(instep, grown(layout == Label.LEGS, 2))] = Label.LEGS
    return layout
