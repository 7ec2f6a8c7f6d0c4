"""Faces as a light meter: how strong the light on people is, and from which side it comes."""

from typing import NamedTuple

import cv2
import numpy as np

from wearwhere.core.imaging import Photo, Window, grown
from wearwhere.hooks.labels import Label, Labels
from wearwhere.hooks.renderings import Rendering

SIZE, LEAST_FACE, MOST_FACES = 40, 0.3, 12  # pixels; of the largest one's area
# As log gains: the difference that complexions make by themselves, and the most that is made up.
COMPLEXION, MOST_LIFT, MOST_SLANT = 0.15, 0.55, 0.3
SHARE, CLIPPED = 0.8, 0.93
ROUNDING = 0.05  # metres over which a body turns from the light


class FaceLight(NamedTuple):
    """`glint` is the grey of eyes, teeth and sheen, white being 1. Complexion changes it little.

    `lit` is the grey of the skin, and `tint` (3,) its colour. `slant` is the log of the picture's
    right cheek's brightness over the left's, and `contrast` that of bright skin over shaded.
    """

    glint: float
    lit: float
    slant: float
    contrast: float
    tint: np.ndarray

    @classmethod
    def on(cls, photo: Photo, people: Labels) -> "FaceLight | None":
        _, regions, stats, _ = cv2.connectedComponentsWithStats(
            (people.index == Label.FACE).view(np.uint8)
        )
        areas, readings = stats[1:, cv2.CC_STAT_AREA], []
        for number in np.argsort(-areas)[:MOST_FACES]:
            own = regions == number + 1
            window = Window.over(people.window.box_of(own), SIZE, enlarge=True)
            face = grown(np.pad(people.window.carry(own, window), 1), -3)[1:-1, 1:-1]
            if areas[number] > LEAST_FACE * areas.max() and face.sum() > 4 * SIZE:
                pixels = photo.view(window)
                grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)[face] + 8.0
                across = np.nonzero(face)[1]
                left, right = np.percentile(across, (33, 67))
                cheeks = [
                    np.percentile(grey[side], 65) for side in (across <= left, across >= right)
                ]
                lit, glint = np.percentile(grey, (70, 99)) / 263
                glint = max(glint, lit / 0.75) if glint > CLIPPED else glint
                shaded, middling, bright = np.percentile(grey, (35, 50, 90))
                tint = np.median(tints_of(pixels[face][(grey >= middling) & (grey <= bright)]), 0)
                slant, contrast = np.log([cheeks[1] / cheeks[0], bright / shaded])
                readings.append((glint, lit, slant, contrast, *tint))
        if not readings:
            return None
        glint, lit, slant, contrast, *tint = np.median(readings, axis=0).tolist()
        return cls(glint, lit, slant, contrast + 0.01, np.array(tint, np.float32))


def tints_of(colours: np.ndarray) -> np.ndarray:
    """`colours` (..., 3) from 0 to 255, as logs with their brightness taken out."""
    logs = np.log(colours + np.float32(10))
    return logs - (logs @ np.full(3, 1 / 3, np.float32))[..., None]


def lift_between(own: FaceLight, greys: np.ndarray, theirs: FaceLight) -> float:
    """The log gain that takes one's `own` glint toward `theirs`, after the curve `greys` (256,)."""
    glint, lit = np.interp((own.glint, own.lit), np.linspace(0, 1, 256), greys).clip(0.01)
    gap = np.log(theirs.glint / glint)
    # Between like complexions, all of it is the light.
    unlike = min(abs(np.log(own.lit / own.glint * theirs.glint / theirs.lit)), COMPLEXION)
    lift = np.sign(gap) * min(SHARE * max(abs(gap) - unlike, 0), MOST_LIFT)
    # Lit from behind, a face has bright rims and a bright street, and is dark enough already.
    return float(max(lift, np.log(min(own.lit, theirs.lit) / lit) - COMPLEXION))


def lifted(levels: np.ndarray, lift: float) -> np.ndarray:
    """`levels` from 0 to 1 under a log gain, which spares the highlights if it brightens."""
    gain = np.exp(lift)
    return gain * levels / (1 + max(gain - 1, 0) * levels**3)


def slanted(person: Rendering, slant: float, metre: float) -> np.ndarray:
    """Their pixels with `slant` more light on the right of every limb, and less on the left."""
    grid = person.window.resized(min(4 / (ROUNDING * metre), 1))
    sigma = ROUNDING * metre * grid.scale
    body = cv2.GaussianBlur(
        person.window.shrink(person.alpha, grid) / np.float32(255), (0, 0), sigma
    )
    facing = (-cv2.Sobel(body, -1, 1, 0, scale=1 / 8) * sigma / 0.35).clip(-1, 1)
    gains = np.exp(np.clip(SHARE * slant * 0.75, -MOST_SLANT, MOST_SLANT) * facing)
    gains = grid.carry(gains.astype(np.float32), person.window, smooth=True, extend=True)
    return cv2.multiply(person.pixels, cv2.merge([gains] * 3), dtype=cv2.CV_8U)
