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
    points_of,
    softened,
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
DEEPER, TINT = 3, 1.4  # times: than the fitted shadow; in one colour than another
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


TRIED = [
    WallShadow((across, down), softness)
    for across, down, softness in product(ACROSS.tolist(), DOWN, SOFTNESS)
    if abs(across) > 0.7 * softness  # or it would be only a halo
]


def find_wall_shadow(subject: Subject) -> tuple[WallShadow, Layer] | None:
    """Their shadow, if one shows, and the wall without it."""
    photo = subject.photo
    if photo.stored.shape[2] == 4 and not photo.stored[..., 3].all():  # a cut-out has no wall
        return None
    window, grid = _around(subject.box, photo, subject.fit.pixels_per_metre)
    fine = grid.resized(2)
    own = subject.labels.on(fine) > 0
    body = fine.shrink(own.astype(np.float32), grid)
    grey = cv2.log(cv2.cvtColor(photo.view(grid), cv2.COLOR_RGB2GRAY) + np.float32(8))
    scenery = ~grown(body > 0.05, 1)
    things = _things_in(grey, scenery)
    wall = scenery & ~things
    if wall.sum() < max(LEAST_WALL, PLAIN * scenery.sum()):
        return None

    shapes = np.array([each.darkness(body)[wall] for each in TRIED])
    uneven = _less_falloff(np.vstack([shapes, -grey[wall]]), wall)
    shadow, explained = _best(uneven[:-1], uneven[-1])
    darkness = shadow.darkness(body)
    unshaded = wall & ~grown(darkness > FAINT * shadow.depth, 3)
    if explained < EXPLAINED or shadow.depth < FAINTEST or unshaded.sum() < LEAST_WALL / 2:
        return None

    most = DEEPER * grid.carry(softened(darkness, 3), fine, smooth=True, extend=True)
    lost = _light_lost(photo.view(fine), grid.carry(unshaded, fine), most)
    lost = spread_smoothly(lost, ~grid.carry(things, fine) & ~grown(own, HALO), hold=8)
    gains = fine.carry(cv2.exp(cv2.blur(lost, (3, 3))), window, smooth=True, extend=True)
    pixels = photo.pixels[window.slices]
    lit = cv2.multiply(pixels, gains, dtype=cv2.CV_8U)
    layer = Layer.cropped("Wall", lit, (lit != pixels).any(axis=2) * np.uint8(255), window)
    shadow = _best(shapes, fine.shrink(lost.mean(axis=2), grid)[wall])[0]
    return (shadow, layer) if layer else None


def _things_in(grey: np.ndarray, scenery: np.ndarray) -> np.ndarray:
    """What of the mask `scenery` is not plain wall. `grey` (H, W) is the log of the light."""
    steps = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3))) > EDGE
    edges = grown(steps & grown(scenery, -1), 1)
    dark = scenery & (grey < np.percentile(grey, 90) - DEEPEST)
    return np.asarray(edges | specks(~edges, LEAST_WALL) | dark)


def _less_falloff(values: np.ndarray, wall: np.ndarray) -> np.ndarray:
    """`values` (..., N) at the mask `wall`, less what is as smooth as a lamp's own light."""
    x, y = (2 * points_of(wall) / wall.shape[::-1] - 1).T
    smooth = np.linalg.qr(legvander2d(x, y, (2, 4)))[0].astype(np.float32)
    return np.asarray(values - values @ smooth @ smooth.T)


def _light_lost(pixels: np.ndarray, unshaded: np.ndarray, most: np.ndarray) -> np.ndarray:
    """(H, W, 3) logs. No real shadow is just the fitted shape, so the light is continued across it.

    Past `most` (H, W), or in one colour alone, it is a darker floor or other paint.
    """
    logs = cv2.log(pixels + np.float32(8))
    lost = (spread_smoothly(logs, unshaded, hold=4) - logs).clip(0)
    return np.minimum(lost, np.minimum(most, TINT * lost.min(axis=2) + FAINTEST)[..., None])


def _around(box: Box, photo: Photo, metre: float) -> tuple[Window, Window]:
    """At full size, and small."""
    window = Window.over(intersect_boxes(grow_box(box, REACH * metre), photo.box))
    return window, window.resized(PIXELS_PER_METRE / metre)


def _best(shapes: np.ndarray, seen: np.ndarray) -> tuple[WallShadow, float]:
    """Which of `TRIED`, as `shapes` (shadows, N), explains the darkness `seen`, and how far."""
    matches = (shapes @ seen).clip(0)
    depths = matches / (np.square(shapes).sum(axis=1) + 1)
    best = int((matches * depths).argmax())
    share = matches[best] * depths[best] / (seen @ seen + 1e-6)
    return replace(TRIED[best], depth=float(depths[best])), float(share)
