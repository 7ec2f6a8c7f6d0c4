"""A bag's strap or handle is too thin for the labels. Without it, the bag would float."""

from dataclasses import replace

import cv2
import numpy as np

from wearwhere.core.imaging import (
    area_around,
    grown,
    points_of,
    regions_of,
    spread_nearest,
    touching,
    without_specks,
)
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import GARMENTS, Label, among
from wearwhere.hooks.poses import SHOULDERS
from wearwhere.plugins.appearance_transfer.fields import read_at
from wearwhere.plugins.appearance_transfer.lookalikes import common_in

# Metres: a bag's side; the least strap; from its middle to beside it; its width; its sag.
LEAST_BAG, SHORTEST, BESIDE, WIDTH, SAG = 0.09, 0.12, 0.018, 0.011, 0.015
ABOVE_JOINTS = 0.055  # metres from the shoulders' joints to their top
LONGEST_HANDLE, AT_THE_TOP, LARGEST_SCRAP = 0.3, 0.03, 0.17  # metres
MOST, SURE = 0.86, 0.96  # a share of what is around a scrap; a chance
STEPS, STARTS, ENDS = 24, 24, 64
CLEAR, PLAIN = 7, 32  # levels by which it stands out: the least on average, and the most that count
OLD_CLOTH = 0.3  # the share of the cloth beside it in a colour, from which that is no strap
DOUBT = 16  # of 255: the chance of being a bag from which a pixel counts in full


def with_straps(figure: Figure, corrected: bool) -> Figure:
    """With the likeliest line from each bag to a shoulder, or to a hand above it, counted as bag.

    A doubtful scrap of bag that hangs from nothing goes with the clothes, unless `corrected`.
    """
    if figure.bag_chance is None:
        return figure
    labels, metre = figure.labels.copy(), figure.metre
    bags = without_specks(labels == Label.BAG, (LEAST_BAG * metre) ** 2)
    clothed = among(labels, GARMENTS)
    shoulders = figure.project(figure.fit.keypoints[SHOULDERS]) - (0, ABOVE_JOINTS * metre)
    ends = np.linspace(shoulders[0], shoulders[1], ENDS)
    bags, scraps = touching(bags, grown(clothed, 2)), np.zeros_like(bags)
    high = np.arange(len(bags))[:, None] < shoulders[:, 1].max() + SHORTEST * metre
    bags &= ~touching(bags, high & bags)
    if not bags.any():
        return figure
    evidence = _evidence(figure, figure.bag_chance, clothed)
    for _, bag in regions_of(bags, max(bags.shape)):  # over the whole grid
        rows, columns = area_around(bag)
        across = np.linspace(columns.start, columns.stop - 1, STARTS).astype(int)
        starts = np.column_stack([across, bag[:, across].argmax(axis=0)])
        line, clarity = _clearest(evidence, clothed, starts, ends, metre)
        if clarity > CLEAR:
            strap = _drawn(_snapped(line, evidence, metre), figure)
            beside = clothed & grown(strap, 3 * BESIDE * metre) & ~grown(strap, 1)
            strap &= ~common_in(figure.pixels, strap, beside, OLD_CLOTH)
            labels[strap & among(labels, GARMENTS | {Label.SKIN})] = Label.BAG
        elif not corrected and _is_scrap(bag, figure, figure.bag_chance):
            scraps |= bag
        elif len(grips := _grips_above(bag, figure)):
            # Even a line of the old cloth passes for a handle.
            tops = starts[starts[:, 1] < rows.start + AT_THE_TOP * metre]
            line, _ = _clearest(evidence, clothed, tops, grips, metre)
            labels[_drawn(line, figure) & clothed] = Label.BAG
    return replace(figure, labels=labels).absorbing(scraps, clothed)


def _drawn(line: np.ndarray, figure: Figure) -> np.ndarray:
    points, width = line.round().astype(np.int32), max(round(WIDTH * figure.metre), 1)
    return cv2.polylines(np.zeros_like(figure.labels), [points], False, 1, width) > 0


def _is_scrap(bag: np.ndarray, figure: Figure, chance: np.ndarray) -> bool:
    around = figure.labels[grown(bag, 3) & ~bag]
    return bool(
        bag.sum() < (LARGEST_SCRAP * figure.metre) ** 2
        and Label.HANDS not in around
        and among(around, GARMENTS).mean() > MOST
        and np.percentile(chance[bag], 80) < SURE * 255
    )


def _grips_above(bag: np.ndarray, figure: Figure) -> np.ndarray:
    """Points (N, 2) low on a hand that a `bag` hangs below, without touching it."""
    hands, metre = points_of(figure.labels == Label.HANDS), figure.metre
    rows, columns = area_around(bag)
    x, y = hands.T
    above = (np.abs(x - x.clip(columns.start, columns.stop)) < 3 * BESIDE * metre) & (
        y < rows.start
    )
    above &= y > rows.start - LONGEST_HANDLE * metre
    if not above.any() or (grown(bag, 3) & (figure.labels == Label.HANDS)).any():
        return hands[:0]
    grips = hands[above & (y > y[above].max() - BESIDE * metre)]
    return grips[:: len(grips) // STARTS + 1]


def _evidence(figure: Figure, chance: np.ndarray, clothed: np.ndarray) -> np.ndarray:
    """Levels by which each pixel is unlike both its sides, as far as it may be a bag's."""
    pixels, reach = cv2.blur(figure.pixels, (2, 3)), round(BESIDE * figure.metre)
    left, right = (cv2.absdiff(pixels, np.roll(pixels, n, axis=1)) for n in (reach, -reach))
    # Between a strap and the open air, a strip of the cloth itself is unlike both its sides.
    cloth = cv2.medianBlur(spread_nearest(pixels[::4, ::4], clothed[::4, ::4]), 5)
    unusual = cv2.absdiff(pixels, cv2.resize(cloth, clothed.shape[::-1]))
    bands = cv2.transform(cv2.min(cv2.min(left, right), unusual), np.full((1, 3), 1 / 3))
    bands -= np.minimum(bands, np.uint8(np.median(bands[clothed])))
    return cv2.multiply(bands, np.minimum(chance, DOUBT), scale=1 / DOUBT)


def _clearest(
    evidence: np.ndarray, clothed: np.ndarray, starts: np.ndarray, ends: np.ndarray, metre: float
) -> tuple[np.ndarray, float]:
    """Points (STEPS, 2) from one of `starts` to one of `ends`, and how clear that is."""
    share = np.linspace(0, 1, STEPS)[:, None]
    bows = np.array([-1, 0, 1])[:, None, None] * 4 * share * (1 - share) * (SAG * metre, 0)
    lines = starts[:, None, None] + share * (ends[:, None] - starts[:, None, None])
    lines = (lines[:, :, None] + bows).reshape(-1, STEPS, 2).astype(np.float32)
    seen = read_at(clothed, lines)  # hair or an arm may hide some of it
    strengths = np.sqrt(read_at(evidence, lines).clip(0, PLAIN) * seen)
    scores = (strengths.sum(axis=1) / (seen.sum(axis=1) + STEPS / 6)) ** 2
    return lines[scores.argmax()], float(scores.max())


def _snapped(line: np.ndarray, evidence: np.ndarray, metre: float) -> np.ndarray:
    """A strap bends over the body, and beside it the old cloth would be kept."""
    offsets = np.arange(-round(BESIDE * metre), round(BESIDE * metre) + 1, dtype=np.float32)
    beside = line[:, None] + offsets[:, None] * np.array([1, 0], np.float32)
    strengths = cv2.blur(read_at(evidence, beside), (3, 1)) - np.abs(offsets)
    line[:, 0] += cv2.medianBlur(offsets[strengths.argmax(axis=1)], 3).ravel()
    return line
