"""The `warp_layout` hook with the paper's translation network, which corrects a rough layout."""

from pathlib import Path

import cv2
import numpy as np

from wearwhere.core import Context, hookimpl
from wearwhere.core.imaging import Area, area_around, area_grid, grown, nearest_in, opened, specks
from wearwhere.hooks.figures import Figure, Warp
from wearwhere.hooks.labels import ALL_SKIN, SKIRTED, Label, Labels, among
from wearwhere.plugins.appearance_transfer import layout
from wearwhere.plugins.appearance_transfer.bones import ARMS
from wearwhere.plugins.appearance_transfer.image_network import run_padded
from wearwhere.plugins.appearance_transfer.layout_inputs import (
    KIND_OF_LABEL,
    KINDS,
    STRIDE,
    at_network_scale,
    describe,
)
from wearwhere.plugins.appearance_transfer.lines import real_lines
from wearwhere.plugins.appearance_transfer.pattern import Pattern

WEIGHTS = Path(__file__).parent / "weights" / "layout.onnx"
REACH, SPECK, BROAD = 0.08, 0.02, 0.07  # metres that a label may spread; a side; a radius
RELUCTANCE = 0.3  # the log of the odds that it takes to change a pixel


@hookimpl
def warp_layout(
    context: Context, source: Figure, target: Figure, warp: Warp, moved: frozenset[Label], cut: str
) -> Labels:
    rough = layout.warp_layout(context, target, warp, moved, cut)
    new = (rough.index > 0) & ~target.kept_in(rough.index, moved)
    if cut == "target" or not new.any():  # the paper's bypass: this layout is a real one already
        return rough
    index, area = rough.index.copy(), area_around(new, 2 * REACH * target.metre)
    own, new, old = index[area], new[area], target.labels[area]
    kinds = KIND_OF_LABEL.take(own)
    inputs = at_network_scale(describe(source, target, warp, index, moved)[area], target.metre)
    scores = run_padded(WEIGHTS, inputs, STRIDE, "edge")[:-1]  # shoes are rigid, and stay
    scores = cv2.resize(cv2.merge(list(scores)), own.shape[::-1])

    free = (new & (kinds < len(KINDS) - 1)) | ((own == 0) & ~target.blocked[area])
    free &= grown(new, REACH * target.metre)
    chosen = kinds.copy()
    chosen[free] = (scores[free] + RELUCTANCE * np.eye(len(KINDS) - 1)[kinds[free]]).argmax(axis=1)
    # No garment is slimmer than the limb in it, and a neckline that was photographed is right.
    real = real_lines(warp, target)[area]
    refused = np.where(chosen == 0, among(old, ALL_SKIN), real)
    # It cannot tell a skirt from wide trousers, and would slit it between the legs.
    refused |= real & opened(among(own, SKIRTED | {Label.OUTER}), BROAD * target.metre)
    refused |= _forearms(Pattern.of(context, target), own, area)  # it would cut through a wrist
    chosen[refused] = kinds[refused]
    donors = own * (new | among(own, ALL_SKIN)) * (own != Label.HANDS)
    own[(chosen == 0) & free] = 0
    for kind in range(1, len(KINDS) - 1):
        turned, given = (chosen == kind) & (kinds != kind), (kinds == kind) & (donors > 0)
        if turned.any() and given.any():
            nearest, distance = nearest_in(given)
            # Clothes that stay do not grow into the open air.
            turned &= (old > 0) | among(donors.take(nearest), moved | ALL_SKIN)
            turned &= distance < REACH * target.metre
            own[turned] = donors.take(nearest[turned])
    painted = (own > 0) & ~target.kept_in(index, moved)[area]
    crumbs = specks(painted, (SPECK * target.metre) ** 2)
    own[crumbs] = rough.index[area][crumbs]
    return Labels(index, target.window)


def _forearms(pattern: Pattern, labels: np.ndarray, area: Area) -> np.ndarray:
    """The middles of the bare forearms in `labels`, which are over `area`, and the hands."""
    metre, grid = pattern.figure.metre, area_grid(area)
    gap = np.minimum(*(pattern.skeleton.bones[forearm].gap(grid) for _, forearm in ARMS))
    solid = grown(among(labels, (Label.SKIN, Label.HANDS)), -SPECK / 3 * metre)
    return solid & ((gap < 2 * SPECK * metre) | (labels == Label.HANDS))
