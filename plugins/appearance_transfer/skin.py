"""Giving one person's skin another's tone, and keeping its shading."""

from collections.abc import Iterable

import cv2
import numpy as np

from wearwhere.core.imaging import LUMA, distance_to, grown, mean_nearby, picked, spread_smoothly
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import ALL_SKIN, ARM_PARTS, Label, among

FACE_TO_LIMB = np.array([0.93, 0.95, 0.95])  # a face is redder, and turned to the sky
RIM = np.array([0.8, 0.72, 0.7], np.float32)  # what is left of each channel where a limb turns away
MOST_GLARE, MOST_SHADE, MOST_TINT, MOST_DETAIL = 0.2, 0.5, 0.05, 0.06  # as log gains
SKIN_HUES, SKIN_SHADES, MOSTLY = 0.13, 0.35, 0.5  # log ratios within a foot; a share of a shoe
ARM_LIGHT, PALEST = 0.2, 235  # a log gain; the level that it stops at
BLEACHED, SHADED = (180, 230), np.array([0.93, 0.85, 0.8])  # levels; gains
LIMB_RADIUS = 0.04  # metres
SEAM = 0.016  # metres to each side of where new skin meets old, that may be redrawn
SEAM_REACH = 0.1  # metres over which a step in tone fades away


def skin_tone(
    figure: Figure, kinds: Iterable[Label] = ALL_SKIN | {Label.FACE}
) -> np.ndarray | None:
    """The typical colour (3,) of the lit skin that shows, or None if none does."""
    skin = grown(among(figure.labels, kinds), -2)
    if skin.sum() <= 10:
        return None
    on_face = (figure.labels[skin] == Label.FACE).mean()
    return typical_colour(picked(figure.pixels, skin)) * FACE_TO_LIMB**on_face


def unbleached(tone: np.ndarray | None) -> np.ndarray | None:
    """A face in full sun has clipped. Limbs in that colour, all over, would be a plaster cast's."""
    if tone is None or tone[0] < 1.02 * tone[2]:
        return tone
    return tone * SHADED ** np.interp(LUMA @ tone, BLEACHED, (0, 1))


def upper_tone(source: Figure, target: Figure) -> np.ndarray | None:
    """The target's tone (3,) for the skin that the source's clothes bare above the waist.

    Arms are out of the shade of hair and brows, and most often lighter than a face or legs.
    """
    tone = unbleached(skin_tone(target))
    bare = source.labels == Label.SKIN
    if tone is None or not bare.any():
        return tone
    own = grown(
        among(target.labels, (Label.SKIN, Label.HANDS)) & among(target.parts, ARM_PARTS), -2
    )
    evidence = own.sum() / (own.sum() + (LIMB_RADIUS * 2 * target.metre) ** 2)
    seen = np.log(LUMA @ typical_colour(target.pixels[own]) / (LUMA @ tone)) if own.any() else 0
    lift = np.clip(ARM_LIGHT + evidence * (seen - ARM_LIGHT), 0, 1.5 * ARM_LIGHT)
    lift = min(lift, max(np.log(PALEST / tone.max()) / 2, 0))
    return tone * np.exp(lift * among(source.parts[bare], ARM_PARTS).mean())


def typical_colour(colours: np.ndarray) -> np.ndarray:
    """Of `colours` (N, 3), leaving out shadows and highlights."""
    order = np.argsort(colours.sum(axis=1, dtype=np.int16), kind="stable")
    return colours[order[int(0.4 * len(order)) : int(0.85 * len(order)) + 1]].mean(axis=0) + 1


def retoned(colours: np.ndarray, was: np.ndarray, tone: np.ndarray) -> np.ndarray:
    """`colours` (H, W, 3) of typical colour `was`, with that made `tone`.

    Warm shadows keep skin alive, but brightened far, each channel's blotches would turn garish.
    """
    shading = np.outer(tone, LUMA) / (LUMA @ was)
    # Highlights stand out more on dark skin, and would glare if they were brightened with it.
    contrast = min(LUMA @ was / (LUMA @ tone), 1) ** 0.5
    hues = 0.3 + 0.6 * contrast**4
    linear = contrast * ((1 - hues) * shading + hues * np.diag(tone / was))
    return cv2.transform(colours, np.column_stack([linear, (1 - contrast) * tone]))


def tamed(colours: np.ndarray, tone: np.ndarray) -> np.ndarray:
    """Skin `colours` (N, 3) uint8 without another place's glare, hard shadows and reflections."""
    ratios = np.log((colours + 8.0) / (tone + 8))
    light = (ratios @ LUMA)[:, None]
    most = np.where(light > 0, MOST_GLARE, MOST_SHADE)
    ratios = most * np.tanh(light / most) + (ratios - light).clip(-MOST_TINT, MOST_TINT)
    return ((tone + 8) * np.exp(ratios) - 8).clip(0, 255).astype(np.uint8)


def between_straps(colours: np.ndarray, shoe: np.ndarray, tone: np.ndarray) -> np.ndarray:
    """From 0 to 1: the foot that shows through a sandal, which is all in the mask `shoe`."""
    ratios = cv2.log(cv2.blur(colours, (3, 3)) + np.float32(10)) - np.log(tone + 10).astype("f4")
    light = ratios.mean(axis=2)
    unlike = np.maximum(np.ptp(ratios, axis=2) / SKIN_HUES, np.abs(light + 0.1) / SKIN_SHADES)
    skin = (3 - 2 * unlike).clip(0, 1)
    return skin * (skin[shoe].sum() < MOSTLY * shoe.sum())  # or the leather is that colour


def with_detail(
    drawn: np.ndarray, real: np.ndarray, size: float, strength: np.ndarray
) -> np.ndarray:
    """`drawn` skin with what `real` skin has finer than `size` pixels, but for its hard marks.

    Both are (H, W, 3) uint8, and `strength` (H, W) runs from 0 to 1.
    """
    light = cv2.log(cv2.cvtColor(real, cv2.COLOR_RGB2GRAY) + np.float32(8))
    detail = light - cv2.GaussianBlur(light, (0, 0), max(0.7 * size, 0.3))
    gains = cv2.exp(MOST_DETAIL * np.tanh(detail / MOST_DETAIL) * strength)
    return cv2.multiply(drawn, cv2.merge([gains] * 3), dtype=cv2.CV_8U)


def roundness(limb: np.ndarray, metre: float) -> np.ndarray:
    """Gains (H, W, 3) that shade the mask `limb` as light from the front would."""
    inward = (distance_to(~limb) / (LIMB_RADIUS * metre)).clip(0, 1)
    facing = cv2.blur(np.sqrt(1 - (1 - inward) ** 2), (3, 3))
    return cv2.merge([rim + (1.04 - rim) * facing for rim in RIM])


def seam_gain(
    painted: np.ndarray, new: np.ndarray, original: np.ndarray, kept: np.ndarray, metre: float
) -> np.ndarray | None:
    """(H, W, 3): what to multiply the `new` skin of `painted` by, to meet the `kept` skin."""
    ours, theirs = grown(new, -1), grown(kept, -2)
    reach = SEAM * metre + 5
    seam = grown(ours, reach) & grown(theirs, reach)
    if not seam.any():
        return None

    wanted, has = (
        mean_nearby(*each, reach + 3)[seam] + 4 for each in ((original, theirs), (painted, ours))
    )
    ratios = np.zeros(painted.shape, np.float32)
    ratios[seam] = np.log(wanted / has).clip(-0.5, 0.5)
    brightness = ratios[seam].mean(axis=1, keepdims=True)
    ratios[seam] = brightness + (ratios[seam] - brightness).clip(-0.12, 0.12)  # skin has one hue
    far = ~grown(seam, 2 * SEAM_REACH * metre)
    return np.exp(cv2.blur(spread_smoothly(ratios, seam | far), (2 * round(reach) + 7,) * 2))
