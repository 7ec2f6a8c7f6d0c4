"""A sleeveless top hangs from its straps, which the labels miss, or hair hides, or a warp cuts."""

from typing import NamedTuple

import numpy as np

from wearwhere.core.imaging import area_grid, grown, opened, specks, spread_nearest, touching
from wearwhere.hooks.figures import Piece, Section, Warp
from wearwhere.hooks.labels import SLEEVED, Label, Part, among
from wearwhere.plugins.appearance_transfer.bones import ARMS, Skeleton

OUTWARD, SIDEWAYS = 0.62, 0.045  # of the way from the neck to the shoulder joint; metres from there
PEAK, ROOT, ABOVE = 0.035, 0.16, -0.1  # metres below that joint
WIDTHS, TIP, TAPER, FLARE = (0.011, 0.04), 0.018, 0.05, 0.022  # metres
SCRAP = 0.06  # metres a side
HIDDEN, FACING = 0.35, 55  # a share of a strap's way; degrees


class _Shoulder(NamedTuple):
    """Metres (h, w) across from a strap's usual place, and down from the joint."""

    across: np.ndarray
    down: np.ndarray

    @property
    def way(self) -> np.ndarray:
        return (np.abs(self.across) < SIDEWAYS) & (self.down > ABOVE) & (self.down < ROOT)

    def strap_in(self, cloth: np.ndarray, neckline: float) -> float:
        """The width of the strap to which the mask `cloth` rises, or 0 if it does not.

        A top worn off the shoulder is as high, but no higher than its `neckline`.
        """
        own = cloth & self.way
        if not own.any() or (top := self.down[own].min()) > np.clip(neckline - TIP, -PEAK, PEAK):
            return 0
        width = np.ptp(np.percentile(self.across[own & (self.down < top + TIP)], (5, 95)))
        return float(np.clip(0.8 * width, *WIDTHS))

    def strap_from(self, cloth: np.ndarray, width: float) -> np.ndarray:
        """From the top of the mask `cloth`, over the shoulder."""
        own = cloth & self.way
        if not own.any():
            return own
        top = self.down[own].min()
        start = np.median(self.across[own & (self.down < top + TIP)])
        rise = top + TAPER / 2 - self.down
        middle = start * (1 - 0.6 * (rise / ROOT).clip(0, 1))
        half = width / 2 + FLARE * (1 - rise / (2 * TAPER)).clip(0, 1) ** 2
        return (np.abs(self.across - middle) < half) & (rise > 0) & (self.down > ABOVE)


def with_shoulder_straps(
    layout: np.ndarray, skeleton: Skeleton, moved: frozenset[Label], warp: Warp
) -> np.ndarray:
    """`layout` (H, W), with a strap wherever the top rises to one, or to its hidden fellow."""
    pieces, metre = {piece.section: piece for piece in warp.pieces}, skeleton.figure.metre
    arms = [pieces[upper] for upper, _ in ARMS if upper in pieces]
    sideways = FACING < abs(skeleton.figure.fit.yaw()) < 180 - FACING
    if Section.TRUNK not in pieces or sideways or not all(map(_is_bare, arms)):
        return layout
    trunk, layout = pieces[Section.TRUNK], layout.copy()
    labels, grid = layout[trunk.area], area_grid(trunk.area)
    cloth, skin = among(labels, SLEEVED & moved), labels == Label.SKIN
    scraps = specks(cloth, (SCRAP * metre) ** 2) & (skeleton.level(grid) < -0.7)
    scraps = touching(scraps, grown(skin, 1))
    solid = opened(cloth & ~scraps, WIDTHS[0] * metre)
    shoulders = [_shoulder(skeleton, upper, grid) for upper, _ in ARMS]
    real = among(trunk.labels, SLEEVED & moved) & trunk.shown
    middle = real & (np.abs(shoulders[0].across + shoulders[1].across) < SIDEWAYS)
    neckline = shoulders[0].down[middle].min(initial=ROOT)
    widths = [shoulder.strap_in(real, neckline) for shoulder in shoulders]
    worn = spread_nearest(labels, solid)
    labels[scraps] = Label.SKIN
    for shoulder, width in zip(shoulders, widths, strict=True):
        way = shoulder.way & (skin | scraps) & (trunk.labels > 0)
        unseen = (way & ~trunk.shown).sum() > HIDDEN * way.sum()
        if width or (unseen and max(widths)):
            strap = shoulder.strap_from(solid, max(widths))
            np.copyto(labels, worn, where=strap & (skin | scraps))
    return layout


def _is_bare(arm: Piece) -> bool:
    return bool((arm.labels == Label.SKIN).sum() > among(arm.labels, SLEEVED).sum())


def _shoulder(skeleton: Skeleton, arm: Section, grid: np.ndarray) -> _Shoulder:
    spine, metre = skeleton.spine, skeleton.figure.metre
    down, across = spine.coordinates(grid)
    level, side = spine.coordinates(skeleton.joints[Part[arm.name].joint])
    return _Shoulder((across - OUTWARD * side) / metre, (down - level) / metre)
