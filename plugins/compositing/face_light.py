"""Faces as a light meter: how strong the light on people is, and from which side it comes."""

from typing import NamedTuple

import cv2
import numpy as np

from wearwhere.core import Context
from wearwhere.core.imaging import Box, Photo, Window, grown
from wearwhere.hooks.labels import Label, Labels
from wearwhere.hooks.renderings import Rendering
from wearwhere.plugins.compositing.skin_tone import depth_of_skin

SIZE, LEAST_FACE, MOST_FACES = 40, 0.3, 6  # pixels; of the largest one's area
# As log gains: between light skin and dark, and the most that is made up.
DARK_SKIN, MOST_LIFT, MOST_SLANT = 0.55, 0.5, 0.3
SHARE = 0.8
ROUNDING = 0.05  # metres over which a body turns from the light


class FaceLight(NamedTuple):
    """`lit` is the grey of the skin, white being 1, and `tint` (3,) its colour.

    `slant` is the log of the picture's right cheek's brightness over the left's, and `contrast`
    that of bright skin over shaded. `box` holds the face.
    """

    lit: float
    slant: float
    contrast: float
    tint: np.ndarray
    box: Box


def faces_lit(photo: Photo, people: Labels, near: np.ndarray | None = None) -> list[FaceLight]:
    """The larger faces. Where there are many, those `near` a photo point."""
    _, regions, stats, centres = cv2.connectedComponentsWithStats(
        (people.index == Label.FACE).view(np.uint8)
    )
    areas, faces = stats[1:, cv2.CC_STAT_AREA], []
    gaps = -areas if near is None else np.hypot(*(people.window.to_photo(centres[1:]) - near).T)
    for number in [n for n in np.argsort(gaps) if areas[n] > LEAST_FACE * areas.max()][:MOST_FACES]:
        own = regions == number + 1
        window = Window.over(people.window.box_of(own), SIZE, enlarge=True)
        face = grown(np.pad(people.window.carry(own, window), 1), -3)[1:-1, 1:-1]
        if face.sum() > 4 * SIZE:
            faces.append(_metered(photo.view(window), face, window.box))
    return faces


def _metered(pixels: np.ndarray, face: np.ndarray, box: Box) -> FaceLight:
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)[face] + 8.0
    across = np.nonzero(face)[1]
    left, right = np.percentile(across, (33, 67))
    cheeks = [np.percentile(grey[side], 65) for side in (across <= left, across >= right)]
    shaded, middling, upper, bright = np.percentile(grey, (35, 50, 65, 90))
    lit = np.percentile(grey[grey > upper / 2], 65)  # not on dark glasses or a beard
    tint = np.median(tints_of(pixels[face][(grey >= middling) & (grey <= bright)]), 0)
    slant, contrast = np.log([cheeks[1] / cheeks[0], bright / shaded])
    return FaceLight(lit / 263, slant, contrast + 0.01, tint, box)


def usual(faces: list[FaceLight]) -> FaceLight:
    lit, slant, contrast, tint, _ = (np.median(each, axis=0) for each in zip(*faces, strict=True))
    return FaceLight(float(lit), float(slant), float(contrast), tint, faces[0].box)


def exposure(context: Context, photo: Photo, faces: list[FaceLight]) -> np.ndarray:
    """(2,): the least and the most that light skin would read there, as logs."""
    read = np.array([depth_of_skin(context, photo, face.box) for face in faces])
    # Brown skin is often read too light, and to lighten it is the worse mistake.
    depths = np.array([0.8 * read, np.minimum(1.4 * read**0.7, 1)])
    return np.median(np.log([face.lit for face in faces]) + DARK_SKIN * depths, axis=1)


def tints_of(colours: np.ndarray) -> np.ndarray:
    """`colours` (..., 3) from 0 to 255, as logs with their brightness taken out."""
    logs = np.log(colours + np.float32(10))
    return logs - (logs @ np.full(3, 1 / 3, np.float32))[..., None]


def lift_between(own: np.ndarray, theirs: np.ndarray) -> float:
    """The log gain from one `exposure` to another. What complexion may explain is left alone."""
    up, down = (max(a[0] - b[1], 0) for a, b in ((theirs, own), (own, theirs)))
    return float(np.clip(up - down, -MOST_LIFT, MOST_LIFT))


def lifted(levels: np.ndarray, lift: float) -> np.ndarray:
    """`levels` from 0 to 1 under a log gain, which spares the highlights if it brightens."""
    gain = np.exp(lift)
    return gain * levels / np.cbrt(1 + max(gain**3 - 1, 0) * levels**3)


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
