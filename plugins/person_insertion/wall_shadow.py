"""The shadow that someone casts on a plain wall behind them, which must follow their new pose."""

from dataclasses import dataclass, replace
from itertools import product

import cv2
import numpy as np
from numpy.polynomial.legendre import legvander2d

from wearwhere.core.imaging import (
    Box,
    Layer,
    Photo,
    Window,
    grow_box,
    grown,
    intersect_boxes,
    specks,
    spread_smoothly,
)
from wearwhere.hooks.renderings import Rendering
from wearwhere.hooks.subjects import Subject

PIXELS_PER_METRE, REACH = 50, 0.9
# Metres: how far it may lie across and down, and how soft it may be.
ACROSS, DOWN, SOFTNESS = np.linspace(-0.4, 0.4, 21), (0, 0.06, 0.14), (0.02, 0.04, 0.07, 0.11)
EDGE, DEEPEST = 0.2, 0.8  # logs of the light: a step or a darkness past them is not a shadow
HALO = 2  # pixels of the finer grid
PLAIN, LEAST_WALL = 0.75, 300  # a share of the scenery; pixels
FAINT = 0.03  # a share of its depth
EXPLAINED, FAINTEST = 0.4, 0.03  # a share of the wall's unevenness; a log of the light


@dataclass(frozen=True)
class WallShadow:
    """Their outline, moved by `offset` and blurred by `softness`, both in metres.

    `depth` is the log of the light that it takes.
    """

    offset: tuple[float, float]
    softness: float
    depth: float = 1.0

    def darkness(self, body: np.ndarray) -> np.ndarray:
        """(H, W) float32 logs, for a `body` from 0 to 1 that runs on past the frame."""
        matrix = np.column_stack([np.eye(2), np.multiply(self.offset, PIXELS_PER_METRE)])
        moved = cv2.warpAffine(body, matrix, body.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
        sigma = self.softness * PIXELS_PER_METRE
        return self.depth * cv2.GaussianBlur(moved, (0, 0), sigma, borderType=cv2.BORDER_REPLICATE)

    def cast_by(self, person: Rendering, photo: Photo, metre: float) -> Layer | None:
        window, grid = _around(person.window.box, photo, metre)
        body = person.window.shrink(person.alpha, grid) / np.float32(255)
        lost = grid.carry(1 - np.exp(-self.darkness(body)), window, smooth=True, extend=True)
        black, alpha = np.zeros((*window.shape, 3), np.uint8), cv2.convertScaleAbs(lost, alpha=255)
        return Layer.cropped("Shadow on the wall", black, alpha, window)


def find_wall_shadow(subject: Subject) -> tuple[WallShadow, Layer] | None:
    """Their shadow, if one shows, and the wall without it."""
    photo = subject.photo
    window, grid = _around(subject.box, photo, subject.fit.pixels_per_metre)
    fine = grid.resized(2)
    own = subject.labels.on(fine) > 0
    body = fine.shrink(own.astype(np.float32), grid)
    grey = cv2.log(cv2.cvtColor(photo.view(grid), cv2.COLOR_RGB2GRAY) + np.float32(8))
    scenery = ~grown(body > 0.05, 1)
    steps = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3))) > EDGE
    things = grown(steps & grown(scenery, -1), 1)
    things |= specks(~things, LEAST_WALL) | (grey < np.percentile(grey, 90) - DEEPEST) & scenery
    wall = scenery & ~things
    if wall.sum() < max(LEAST_WALL, PLAIN * scenery.sum()):
        return None

    # A lamp's own falloff is smooth across the whole wall, and does not follow their outline.
    y, x = np.nonzero(wall)
    smooth = legvander2d(2 * x / grid.width - 1, 2 * y / grid.height - 1, (2, 4))
    smooth = np.linalg.qr(smooth)[0].astype(np.float32)
    tried = [
        WallShadow((a, b), c) for a, b, c in product(ACROSS, DOWN, SOFTNESS) if abs(a) > 0.7 * c
    ]
    shapes = np.array([each.darkness(body)[wall] for each in tried])
    shadow, explained = _best(tried, *(v - v @ smooth @ smooth.T for v in (shapes, -grey[wall])))
    if explained < EXPLAINED or shadow.depth < FAINTEST:
        return None

    # No real shadow is just that shape, so the wall's light is continued from around it.
    unshaded = wall & ~grown(shadow.darkness(body) > FAINT * shadow.depth, 3)
    if unshaded.sum() < LEAST_WALL / 2:
        return None
    logs = cv2.log(photo.view(fine) + np.float32(8))
    lost = (spread_smoothly(logs, grid.carry(unshaded, fine), hold=4) - logs).clip(0)
    lost = spread_smoothly(lost, ~grid.carry(things, fine) & ~grown(own, HALO), hold=8)
    shadow = _best(tried, shapes, fine.shrink(lost.mean(axis=2), grid)[wall])[0]
    gains = fine.carry(cv2.exp(cv2.blur(lost, (3, 3))), window, smooth=True, extend=True)
    pixels = photo.pixels[window.slices]
    lit = cv2.multiply(pixels, gains, dtype=cv2.CV_8U)
    changed = (lit != pixels).any(axis=2) * np.uint8(255)
    layer = Layer.cropped("Wall", lit, changed, window)
    return (shadow, layer) if layer else None


def _around(box: Box, photo: Photo, metre: float) -> tuple[Window, Window]:
    """At full size, and small."""
    window = Window.over(intersect_boxes(grow_box(box, REACH * metre), photo.box))
    return window, window.resized(PIXELS_PER_METRE / metre)


def _best(
    tried: list[WallShadow], shapes: np.ndarray, seen: np.ndarray
) -> tuple[WallShadow, float]:
    """Whichever of `shapes` (shadows, N) explains the darkness `seen` (N,) best, and what share."""
    matches = (shapes @ seen).clip(0)
    depths = matches / (np.square(shapes).sum(axis=1) + 1)
    best = int((matches * depths).argmax())
    share = matches[best] * depths[best] / (seen @ seen + 1e-6)
    return replace(tried[best], depth=float(depths[best])), float(share)
