"""What each vertex of a person's body wears, those that their photo does not show included."""

import cv2
import numpy as np

from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import (
    ALL_SKIN,
    BARE,
    FOOT_PARTS,
    GARMENTS,
    LIMB_OF_PART,
    SHIN_PARTS,
    SLEEVED,
    Label,
    Limb,
    Part,
    among,
)

# Clothes change more down the body than across it, and least from front to back.
UNLIKE = np.array([0.7, 2.0, 0.25], np.float32)
HANDS = range(Part.LEFT_HAND, Part.RIGHT_FINGERS + 1)
WAIST = 0.04  # metres above the pelvis's middle, where a top may end


def vertex_labels(figure: Figure) -> np.ndarray:
    """(V,) uint8 `Label`s."""
    surface = figure.fit.surface
    parts, rest = surface.parts, surface.rest
    limit = np.array(figure.labels.shape[::-1]) - 1
    x, y = figure.project(figure.fit.vertices).round().astype(int).clip(0, limit).T
    seen = figure.labels[y, x] * figure.raster.visible
    limbs = LIMB_OF_PART[parts]
    arms, legs = among(limbs, (Limb.LEFT_ARM, Limb.RIGHT_ARM)), limbs >= Limb.LEFT_LEG
    below = (rest[:, 1] > rest[parts == Part.PELVIS, 1].mean() - WAIST) & ~arms
    folded = np.column_stack([np.abs(rest[:, 0]), rest[:, 1:]]).astype(np.float32) * UNLIKE

    labels = np.zeros(len(rest), np.uint8)
    worn = np.bincount(seen * among(seen, SLEEVED), minlength=len(Label))[1:].argmax() + 1
    top = Label(int(worn)) if worn in SLEEVED else Label.TOP
    for region, allowed, otherwise in (
        (~arms & ~below, SLEEVED | {Label.SKIN}, top),
        (arms, SLEEVED | {Label.SKIN}, top),
        (below, GARMENTS - {Label.SCARF, Label.BELT} | {Label.LEGS}, Label.BOTTOM),
        (among(parts, FOOT_PARTS), {Label.SHOES, Label.LEGS}, Label.SHOES),
    ):
        known = region & among(seen, allowed)
        labels[region] = otherwise
        if known.any():
            nearest = cv2.batchDistance(folded[region], folded[known], cv2.CV_32F, K=1)[1][:, 0]
            labels[region] = seen[known][nearest]
    # A photo that ends at a hem says nothing of the legs, but they do not wear the top.
    unseen = legs & (rest[:, 1] > rest[seen > 0, 1].max(initial=-9) + 0.05)
    labels[unseen & among(labels, (Label.TOP, Label.OUTER))] = Label.BOTTOM
    shins = among(parts, SHIN_PARTS)
    labels[unseen & shins & among(labels, (Label.DRESS, Label.SKIRT))] = Label.LEGS
    labels[among(parts, HANDS)] = Label.HANDS
    labels[parts == Part.NECK] = Label.SKIN
    labels[parts == Part.HEAD] = _head_labels(figure, rest[parts == Part.HEAD])
    private = (surface.private > 0).any(axis=1) & (seen == 0) & among(labels, BARE & ALL_SKIN)
    labels[private] = np.where(below[private], Label.BOTTOM, top)
    return labels


def _head_labels(figure: Figure, skull: np.ndarray) -> np.ndarray:
    """The face is the lower front of the skull. The rest has whatever covers most of the head."""
    _, down, back = ((skull - skull.min(axis=0)) / np.ptp(skull, axis=0)).T
    areas = np.bincount(figure.labels.ravel(), minlength=len(Label))
    covering = max((Label.HAIR, Label.HEADWEAR), key=lambda label: areas[label])
    covering = covering if areas[covering] > 0.08 * areas[Label.FACE] else Label.FACE
    lower = np.where(down > 0.78, Label.SKIN, covering)
    return np.where((down > 0.25) & (back < 0.25 + 0.4 * down), Label.FACE, lower)
