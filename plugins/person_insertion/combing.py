"""Hair that nobody photographed. Blocks of the real hair would lie every way, so it is combed."""

import cv2
import numpy as np

from wearwhere.core.imaging import (
    area_around,
    between,
    blend,
    grown,
    mean_nearby,
    pixel_grid,
    points_of,
    softened,
    spread_smoothly,
    without_specks,
)
from wearwhere.hooks.figures import Figure, Painting
from wearwhere.hooks.labels import Label

HALF_HEAD, JOIN, ENDS = 0.09, 0.008, 0.03  # metres
LEAST, LONG = 0.06, 0.28  # metres: a side; from the crown
# Single hairs, strands, and locks: metres across and down, and how much each shows.
STRANDS = ((0.0015, 0.04), (0.004, 0.07), (0.012, 0.12))
WEIGHTS = np.array([0.7, 0.6, 0.4], np.float32)
LENGTHS = (0.08, 0.3), (0.1, 1)  # shares of the hair that are real, and of those lengths
WAVE = (0.03, 0.05, 0.003)  # metres across, down, and to each side
CONTRAST = (0.07, 0.22)  # the least and most, as logs of the light
# The sheen, and the shade at the nape: a log of the light, metres from the crown, and metres tall.
BANDS = ((0.25, 0.06, 0.03), (-0.25, 0.2, 0.06))


def comb(painting: Painting, layout: np.ndarray, target: Figure, seed: int) -> None:
    """Repaint the hair of `layout` (H, W) that the `painting` had to invent."""
    metre = target.metre
    area = area_around(layout == Label.HAIR, ENDS * metre)
    hair, grid = layout[area] == Label.HAIR, target.window.part(area)
    made = without_specks(hair & painting.invented[area], (LEAST * metre) ** 2)
    if not made.any():
        return
    real = grown(hair & ~made, -1)
    real = real if real.any() else hair  # then the renderer's guess gives the colour
    # Little of a close crop shows in a photo, and it does not hang.
    hangs = np.ptp(points_of(hair)[:, 1]) > LONG * metre
    length = 1 if hangs else float(np.interp(real.sum() / hair.sum(), *LENGTHS))
    logs = cv2.log(painting.window.shrink(painting.pixels, grid) + np.float32(8))
    colours = cv2.GaussianBlur(spread_smoothly(logs, real), (0, 0), 0.02 * metre)
    detail = (logs - mean_nearby(logs, real, 0.01 * metre))[real]
    contrast = np.clip(1.5 * np.median(np.abs(detail)), *CONTRAST)
    weight = softened(grown(made, 1.5 * JOIN * metre), JOIN * metre / 2) * softened(hair, 0.7)
    fall = round(length * ENDS * metre) + 1
    ends = cv2.blur(made.astype(np.float32), (1, fall), anchor=(0, fall - 1))
    ends *= layout[area] != Label.FACE

    under = painting.window.area_under(grid)
    colours, places, weight, ends = (
        grid.carry(each, painting.window.part(under), smooth=True, extend=True)
        for each in (colours, _places(hair, metre), weight, ends)
    )
    strands = _strands(places, length, grid.scale / metre, seed)
    down = places[..., 1] + 0.012 * strands
    light = contrast * strands + sum(
        gain * np.exp(-np.square((down - below) / height)) for gain, below, height in BANDS
    )
    drawn = (cv2.exp(colours + light[..., None].astype(np.float32)) - 8).clip(0, 255)
    # Each strand ends at its own length, over the neck or the back.
    weight = np.maximum(weight, (ends * (2.5 * ends + 0.8 * strands)).clip(0, 1))
    painting.pixels[under] = blend(painting.pixels[under], drawn.astype(np.uint8), weight)


def _strands(places: np.ndarray, length: float, pixel: float, seed: int) -> np.ndarray:
    """(H, W) with a deviation of about 1, and nothing finer than a `pixel`, which is in metres."""
    random = np.random.default_rng(seed)
    waved = places + np.multiply.outer(_noise(places / WAVE[:2], random), (WAVE[2], 0))
    sizes = [(max(across, 1.2 * pixel), length * down) for across, down in STRANDS]
    return np.dstack([_noise(waved / size, random) for size in sizes]) @ WEIGHTS


def _places(hair: np.ndarray, metre: float) -> np.ndarray:
    """(H, W, 2) metres around the head and from the crown. Strands follow the hair's outline."""
    spans, (x, y) = between(hair), pixel_grid(hair.shape).transpose(2, 0, 1)
    rows = np.flatnonzero(spans.any(axis=1))
    widths = spans[rows].sum(axis=1)
    middles = (spans * x)[rows].sum(axis=1) / widths
    # Below its widest, hair hangs: it does not gather to a point.
    widths = np.maximum(widths, 0.8 * np.maximum.accumulate(widths))
    middles, widths = (
        cv2.GaussianBlur(np.interp(y[:, :1], rows, each), (0, 0), reach * metre)
        for each, reach in ((middles, 0.04), (widths, 0.015))
    )
    side = 2 * (x - middles) / widths
    down = (y - rows[0]) / metre - 0.02 * side**2
    return np.dstack([HALF_HEAD * (side + 0.3 * side**3), down]).astype(np.float32)


def _noise(places: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """(H, W): smooth between whole `places` (H, W, 2), with a deviation of about 1."""
    knots, at = random.standard_normal((64, 256), np.float32), places.astype(np.float32)
    return cv2.remap(knots, at, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_WRAP)
