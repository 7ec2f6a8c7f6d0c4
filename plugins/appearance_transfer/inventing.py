"""What neither photo shows: a smooth guess at its colours, and cloth quilted to follow a guess."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from wearwhere.core import Context
from wearwhere.core.imaging import Area, area_around, closed, grown, spread_nearest, spread_smoothly
from wearwhere.core.imaging.quilt import plan_quilt
from wearwhere.hooks.labels import ALL_SKIN, Label, among
from wearwhere.plugins.appearance_transfer.canvas import Canvas
from wearwhere.plugins.appearance_transfer.cloth import MATERIAL, OVERHANG
from wearwhere.plugins.appearance_transfer.folds import folds
from wearwhere.plugins.appearance_transfer.panels import panels

FLESH = ALL_SKIN | {Label.FACE}  # never quilted, or a forehead would get eyes
BLOCK_RADII = (5, 2)  # the smaller serves where little of a garment shows
LEVEL = 0.7  # stripes, hems and light all run across a garment
DONOR_REACH, LEAST_DONORS, MOTIF = 50, 100, 20  # working pixels
INK, ALL_OVER, SPARSE = 36, 0.4, 0.8  # levels by which a mark stands out; shares of the cloth


class Gap(NamedTuple):
    """Masks over `area`: what is `missing`, the real cloth `beside` it, and all its `donors`."""

    area: Area
    missing: np.ndarray
    beside: np.ndarray
    donors: np.ndarray


def continued(
    colours: np.ndarray,
    hole: np.ndarray,
    real: np.ndarray,
    labels: np.ndarray,
    fallback: np.ndarray,
    arms: np.ndarray,
) -> np.ndarray:
    """`colours` (H, W, 3) uint8 with each garment's `real` ones spread into its part of `hole`."""
    guess = colours.copy()
    for area, missing, donors, _ in _gaps(colours, hole, real, labels, arms):
        marks = _marks_on(colours[area], donors)  # a few would cloud the ground's colour
        seeds = donors & ~marks if marks.sum() < SPARSE * donors.sum() else donors
        spread = spread_smoothly(colours[area], seeds) if seeds.any() else fallback[area]
        cv2.copyTo(spread.astype(np.uint8), missing.view(np.uint8), guess[area])
    return guess


def invent(
    context: Context,
    canvas: Canvas,
    guess: np.ndarray,
    hole: np.ndarray,
    real: np.ndarray,
    labels: np.ndarray,
    arms: np.ndarray,
    trust: float,
    metre: float,
    seed: int,
) -> None:
    """Paint `hole`. Skin is the `guess` itself, and cloth follows it as far as `trust`, 0 to 1."""
    skin = hole & among(labels, FLESH)

    def patch(gap: Gap) -> tuple[Area, np.ndarray, np.ndarray]:
        area, missing, beside, donors = gap
        reach, grid = grown(missing, OVERHANG + 1), canvas.grid.part(area)
        blurred = grown((hole & ~skin)[area] & ~missing, 3)  # with the next cloth, in the guess
        own = spread_nearest(guess[area], (missing & ~blurred) | donors)
        donors = donors & ~_print_on(own, donors)
        colours, full = canvas.enlarged(area, own).copy(), canvas.under(area)
        for radius in BLOCK_RADII:
            if quilt := plan_quilt(
                own, reach & ~real[area], donors, grid, radius, seed, LEVEL, trust, cloth=True
            ):
                window = canvas.window.part(full)
                quilt.draw(canvas.pixels[full], colours, grid.carry(reach, window), window)
                steps = canvas.enlarged(area, quilt.tiling(own, reach))
                colours = cv2.subtract(colours, steps, dtype=cv2.CV_8U)
                break
        if not arms[area][missing].any() and grown(missing, -5).any():
            gains = folds(own, missing, beside & donors, metre)
            colours = cv2.multiply(
                colours, cv2.merge([canvas.enlarged(area, gains)] * 3), dtype=cv2.CV_8U
            )
        # Over the rim of the real cloth, or another's overhang would show in the join.
        return area, colours, missing | (grown(missing, 2) & grown(donors, 1) & real[area])

    for made in context.each(patch, list(_gaps(guess, hole & ~skin, real, labels, arms))):
        canvas.lay_cloth(*made)
    if skin.any():
        area = area_around(skin, 2 * OVERHANG)
        colours = spread_nearest(guess[area], among(labels[area], FLESH))
        canvas.lay_skin(area, canvas.enlarged(area, colours), skin[area])


def _marks_on(colours: np.ndarray, cloth: np.ndarray) -> np.ndarray:
    """What stands out from the cloth's ground."""
    ground = cv2.medianBlur(spread_nearest(colours[::4, ::4], cloth[::4, ::4]), MOTIF // 2 + 1)
    unlike = cv2.absdiff(colours, cv2.resize(ground, cloth.shape[::-1]))
    return grown(cloth & (cv2.transform(unlike, np.full((1, 3), 1 / 3)) > INK), 2) & cloth


def _print_on(colours: np.ndarray, cloth: np.ndarray) -> np.ndarray:
    """Lettering or a picture, which must not be repeated. Marks all over are a pattern."""
    near = closed(_marks_on(colours, cloth), MOTIF / 2) & cloth
    return near & (near.sum() < ALL_OVER * cloth.sum())


def _gaps(
    colours: np.ndarray, hole: np.ndarray, real: np.ndarray, labels: np.ndarray, arms: np.ndarray
) -> Iterator[Gap]:
    """One for each cloth in `hole`. A sleeve need not be the colour of the trunk beside it."""
    cloths = labels + np.uint8(len(Label)) * arms
    for cloth in np.flatnonzero(np.bincount(cloths[hole])).tolist():
        label, own = cloth % len(Label), cloths == cloth
        missing, donors = hole & own, real & (labels == label)
        if np.count_nonzero(donors) < LEAST_DONORS:
            donors = real & (MATERIAL.take(labels) == MATERIAL[label])
        area = area_around(hole & (labels == label) if cloth == label else missing, DONOR_REACH)
        if np.count_nonzero(donors[area]) < 4 * LEAST_DONORS:
            area = area_around(missing | donors, 2 * OVERHANG)
        missing, donors = missing[area], grown(donors[area], -1)
        beside = grown(own[area], -2) & donors
        if np.count_nonzero(beside) < max(LEAST_DONORS, np.count_nonzero(missing) / 5):
            beside = donors
        for place, alike in panels(colours[area], missing, beside):
            if place.any():
                yield Gap(area, place, beside & alike, donors & alike)
