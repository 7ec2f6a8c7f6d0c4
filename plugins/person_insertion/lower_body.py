"""Legs that a half-length photo lacks. The mesh alone would wear leggings and socks."""

import cv2
import numpy as np

from wearwhere.core.imaging import (
    grown,
    hull_of,
    pixel_grid,
    points_of,
    softened,
    specks,
    spread_nearest,
    touching,
)
from wearwhere.hooks.figures import Figure, Painting
from wearwhere.hooks.labels import (
    ANKLES,
    FOOT_PARTS,
    HIPS,
    KNEES,
    LIMB_OF_PART,
    SHIN_PARTS,
    SKIRTED,
    Label,
    Limb,
    among,
    on_legs,
)

LEGS = (Limb.LEFT_LEG, Limb.RIGHT_LEG)
# All in metres.
CUT_OFF = 0.08  # between the last of the person and their ankles
TROUSERS = (0.085, 0.059, 0.044)  # half widths at the hip, knee and ankle; in street photos
SLIT = 0.08  # a side
REACH = 0.2  # of a skirt, from the legs
EASE, SAG = 0.015, 0.012  # between a thigh and a skirt; of the middle of a hem
SHOE_TOP, SOLE = 0.03, 0.014  # below the ankle; thick
SHADE, SHADE_SOFTNESS, SOLE_SHADE = 0.9, 0.01, 0.45  # a share of the light; metres; a share


def lacks_legs(figure: Figure) -> bool:
    ankles = figure.project(figure.fit.joints[ANKLES])[:, 1]
    return not figure.labels[max(int(ankles.min() - CUT_OFF * figure.metre), 0) :].any()


def with_dressed_legs(
    layout: np.ndarray, real: np.ndarray, source: Figure, target: Figure
) -> np.ndarray:
    """`layout` with trouser legs or a level hem, and shoes. The mask `real` is photographed."""
    parts = target.raster.parts
    if not (shins := among(parts, SHIN_PARTS)).any():
        return layout
    layout, free = layout.copy(), ~real & grown(on_legs(parts), REACH * target.metre)
    trousers = (layout[shins] == Label.BOTTOM).mean() > 0.5
    layout[layout == Label.SHOES] = 0
    layout[np.logical_or(*_shoes(target))] = Label.SHOES
    above_shoes = target.raster.interpolate(_below_ankle(target)[:, None])[..., 0] < SHOE_TOP
    above_shoes &= among(parts, (*SHIN_PARTS, *FOOT_PARTS)) & among(layout, (0, Label.SHOES))
    layout[above_shoes] = Label.BOTTOM if trousers else Label.LEGS
    if trousers:
        uncovered = free & among(layout, (0, Label.LEGS, Label.SHOES))
        layout[_trouser_legs(real & (layout == Label.BOTTOM), target) & uncovered] = Label.BOTTOM
        slits = specks(layout == 0, (SLIT * target.metre) ** 2)
        beside = grown((layout == Label.BOTTOM) & on_legs(parts), 2)
        layout[touching(slits, beside)] = Label.BOTTOM
    elif _ends_in_skirt(source) and among(layout, SKIRTED).any():
        _hang(layout, free, target)
    return layout


def _ends_in_skirt(figure: Figure) -> bool:
    """Whether the photo ends before the hem does."""
    last = figure.labels[np.flatnonzero(figure.labels.any(axis=1))[-4:]]
    return bool(among(last, SKIRTED).sum() > (last == Label.LEGS).sum())


def _below_ankle(target: Figure) -> np.ndarray:
    """(V,): metres, on the body at rest."""
    height = target.fit.surface.rest[:, 1]
    return np.asarray(height - height[among(target.fit.surface.parts, SHIN_PARTS)].max())


def _shoes(target: Figure) -> list[np.ndarray]:
    """A mask for the left and one for the right."""
    points, shod = target.project(target.fit.vertices), _below_ankle(target) > SHOE_TOP
    limbs = LIMB_OF_PART[target.fit.surface.parts]
    return [hull_of(points[shod & (limbs == leg)], target.labels.shape) for leg in LEGS]


def _limbs(target: Figure) -> np.ndarray:
    """(H, W): the nearest `Limb`."""
    return spread_nearest(LIMB_OF_PART.take(target.raster.parts), target.raster.mask)


def _trouser_legs(real: np.ndarray, target: Figure) -> np.ndarray:
    """They taper from the mask of the `real` trousers, however wide those are."""
    legs, limbs = np.zeros_like(real), _limbs(target)
    chains = target.project(target.fit.joints[np.transpose([HIPS, KNEES, ANKLES])])
    for leg, joints in zip(LEGS, chains, strict=True):
        along, cloth = np.gradient(joints, axis=0), points_of(real & (limbs == leg))
        across = along[:, ::-1] * (1, -1) / (np.linalg.norm(along, axis=1, keepdims=True) + 1e-6)
        across *= np.multiply(TROUSERS, target.metre)[:, None]
        for ends, halves in ((joints[:2], across[:2]), (joints[1:], across[1:])):
            beside = ((cloth - ends[0]) @ (ends[1] - ends[0]) > 0) & (cloth[:, 1] < ends[1, 1])
            legs |= hull_of(np.vstack([ends + halves, ends - halves, cloth[beside]]), real.shape)
    return legs


def _hang(layout: np.ndarray, free: np.ndarray, target: Figure) -> None:
    """A skirt that the frame cut off falls around both legs, to the knee at least."""
    metre, skirt = target.metre, among(layout, SKIRTED)
    hips, knees = (target.project(target.fit.joints[each]).mean(axis=0) for each in (HIPS, KNEES))
    down = (knees - hips) / (np.hypot(*(knees - hips)) + 1e-6) + (0, 1.01)
    down /= np.hypot(*down)
    offsets = pixel_grid(layout.shape) - knees
    levels, across = offsets @ down, offsets[..., 0] / (0.2 * metre)
    hem = levels[skirt & ~free].max(initial=0) + SAG * metre * (1 - across**2).clip(0)
    legs = grown(on_legs(target.raster.parts), EASE * metre)
    around = (skirt | legs) & (levels <= hem) & (offsets[..., 1] > (hips - knees)[1] / 2)
    if around.any():
        points = points_of(around)
        hull = hull_of(np.vstack([points, points + down * metre]), layout.shape) & (levels <= hem)
        inside = hull & free & among(layout, (0, Label.LEGS))
        layout[inside] = spread_nearest(layout, skirt)[inside]
        below = skirt & free & (levels > hem)
        layout[below] = Label.LEGS * target.raster.mask[below]


def shade_legs(painting: Painting, layout: np.ndarray, source: Figure, target: Figure) -> None:
    """Where they were made up, one leg shades the other, and each shoe has a sole."""
    if not (target.mannequin and lacks_legs(source)):
        return
    metre, limbs, shoes = target.metre, _limbs(target), _shoes(target)
    depths = [target.fit.joints[[KNEES[side], ANKLES[side]], 2].mean() for side in (0, 1)]
    near = int(np.argmin(depths))
    worn = among(layout, (Label.BOTTOM, Label.LEGS, Label.SHOES)) & painting.invented
    front = (((limbs == LEGS[near]) & ~shoes[1 - near]) | shoes[near]) & worn
    shade = SHADE * softened(front, SHADE_SOFTNESS * metre) * ~front
    rise = max(round(SOLE * metre), 1)
    for shoe in (shoes[1 - near] & ~front, shoes[near]):
        shade[:-rise] += SOLE_SHADE * (shoe[:-rise] & ~shoe[rise:] & (layout[rise:] == 0))
    painting.shade(cv2.GaussianBlur(1 - shade.clip(0, 0.8) * worn, (0, 0), 0.7), target.window)
