"""A retoucher's last pass on skin: as much colour as the others have, and shadows as soft."""

from dataclasses import replace

import cv2
import numpy as np

from wearwhere.core.imaging import LUMA, Photo, Window, grown, mean_nearby, softened
from wearwhere.hooks.labels import ALL_SKIN, Label, Labels, among
from wearwhere.hooks.renderings import Rendering
from wearwhere.plugins.compositing.face_light import FaceLight, faces_lit, tints_of

PIXELS_PER_METRE = 300
SKIN_TINTS = 0.25  # how far a person's own skin strays from their face's tint
# Part of a tint's strength is the person's own. Ashen skin looks worse than warm.
HUE_SHARE, WARMING, PALING, MOST_TINT = 0.8, 0.75, 0.4, 0.22
CAST = 0.25  # how much of a difference in skin is the light's colour, and so on the clothes too
ASHEN, BLEACHED = 0.24, 1.6  # a strength of tint; times that a flash may have thinned the others'
DARKER = (0.1, 0.35)  # log ratios of two faces in one light
GREEN = np.array([-1, 2, -1], np.float32) / np.float32(6**0.5)
MOST_FLATTENING, HARD_EDGE, PORES = 0.5, 0.35, 0.008  # a share; a log ratio; metres


def with_skin_like(
    person: Rendering, labels: Labels, metre: float, theirs: FaceLight, lift: float, amount: float
) -> Rendering:
    """`labels` are the `person`'s, and `theirs` is the light on the faces around them.

    `lift` is a log gain for the skin.
    """
    grid = person.window.resized(min(PIXELS_PER_METRE / metre, 1))
    small, index = person.window.shrink(person.pixels, grid), labels.on(grid)
    faces = faces_lit(Photo(small), Labels(index, Window.over((0, 0, grid.width, grid.height))))
    if not faces:
        return person
    ours, small = faces[0], cv2.blur(small, (3, 3))
    skin = softened(grown(among(index, ALL_SKIN | {Label.FACE}), 1), 1)
    strays = np.zeros(small.shape, np.float32)
    strays[skin > 0] = tints_of(small[skin > 0]) - ours.tint
    skin *= np.exp(-((np.square(strays).sum(axis=2) / SKIN_TINTS**2) ** 2) / 2)
    gains = (CAST + (1 - CAST) * skin[..., None]) * _toward(ours, theirs)
    # Grass and leaves tinge a brow or a jaw, which away from them looks ill.
    green = mean_nearby(strays @ GREEN, skin > 0.5, PORES * metre * grid.scale).clip(0)
    gains -= (green * skin)[..., None] * (GREEN - GREEN @ LUMA)

    if flattening := np.clip(1 - theirs.contrast / ours.contrast, 0, MOST_FLATTENING):
        light = cv2.log(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY) + np.float32(8))
        shade = cv2.bilateralFilter(light, 0, HARD_EDGE, PORES * metre * grid.scale)
        lit = np.percentile(shade[index == Label.FACE], 70)
        # Past the face's own contrast it is an eyebrow or a beard, not a shadow.
        fill = np.interp(lit - shade, np.array([0, 1, 3]) * ours.contrast, (0, 1, 0))
        gains += (flattening * ours.contrast * fill * skin)[..., None]
    room = -cv2.log(small.max(axis=2) / np.float32(256) + 1e-3)
    gains = amount * gains + (np.minimum(lift, room / 2) * skin)[..., None].astype(np.float32)
    gains = grid.carry(np.exp(gains), person.window, smooth=True, extend=True)
    return replace(person, pixels=cv2.multiply(person.pixels, gains, dtype=cv2.CV_8U))


def _toward(face: FaceLight, others: FaceLight) -> np.ndarray:
    """Log gains (3,), of no brightness, from the tint of a `face` toward that of `others`."""
    ours, theirs = face.tint, others.tint
    own, wanted = np.linalg.norm(ours) + 1e-3, np.linalg.norm(theirs) + 1e-3
    # Darker skin is richer in colour, and that is no more the light's doing than its depth is.
    warming = np.interp(np.log(face.lit / others.lit), DARKER, (WARMING, PALING / 2))
    strength = own + (wanted - own) * (warming if wanted > own else PALING)
    strength = max(strength, min(ASHEN, BLEACHED * wanted))
    step = strength * ((1 - HUE_SHARE) * ours / own + HUE_SHARE * theirs / wanted) - ours
    step *= min(MOST_TINT / (np.linalg.norm(step) + 1e-6), 1)
    return (step - step @ LUMA).astype(np.float32)
