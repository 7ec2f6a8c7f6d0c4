"""What goes with the clothes: small things on them, and their shadows."""

from dataclasses import replace

import cv2
import numpy as np

from wearwhere.core.imaging import closed, grown, opened, specks, touching, without_specks
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import BARE, GARMENTS, Label, Part, among, on_legs
from wearwhere.plugins.appearance_transfer.lookalikes import common_in, shadows, showing_through

LEAST_BAG, ANKLE, SPECK, LETTER = 0.1, 0.105, 0.025, 0.06  # metres a side
NARROW, MOST = 0.035, 0.8  # metres from its middle; a share
CHEST = (Part.CHEST, Part.MIDDLE_SPINE, Part.NECK, Part.LEFT_COLLAR, Part.RIGHT_COLLAR)
THIGH, HUE, TAN = 0.12, 12, 0.4  # metres; 256ths of the colour wheel; a share of a garment
HEM_SHADOW, HANDLES, HELD, GLOVE = 0.05, 0.055, 0.018, 0.04  # metres


def without_trinkets(figure: Figure, corrected: bool) -> Figure:
    """With necklaces, brooches and scraps of strap counted as what they lie on, to go with it.

    Cut out of old clothes they would look like stains. What is in hand or on the head stays,
    and so does any bag in labels that the user has `corrected`.
    """
    labels, metre = figure.labels, figure.metre
    bags, trinkets = (labels == Label.BAG) & (not corrected), labels == Label.ACCESSORIES
    hands = figure.raster.parts >= Part.LEFT_HAND
    gloves = without_specks(trinkets & hands, (GLOVE * metre) ** 2)
    at_wrist = grown(gloves | (labels == Label.HANDS), 0.04 * metre)
    clothed = among(labels, GARMENTS)
    bags = specks(bags, (LEAST_BAG * metre) ** 2) & ~touching(bags, at_wrist)
    held = grown(touching(opened(trinkets, HELD * metre), at_wrist), 2 * HELD * metre)
    loose = bags | (trinkets & ~at_wrist & ~held & (figure.parts != Part.HEAD))
    if not corrected:
        loose |= showing_through(figure.pixels, labels == Label.BAG, clothed, HANDLES * metre)
    loose |= specks(~clothed, (SPECK * metre) ** 2) & (labels != Label.HANDS)
    beneath = among(labels, GARMENTS | BARE) & ~loose
    return figure.absorbing(loose, beneath)


def with_trimmings(figure: Figure) -> Figure:
    """With what lies on a source's chest, all surrounded by cloth, counted as that cloth.

    A badge or a pendant looks better moved than painted out. Lower down, a small one is a letter.
    """
    labels, chest = figure.labels, among(figure.raster.parts, CHEST)
    belly = among(figure.raster.parts, (Part.MIDDLE_SPINE, Part.LOWER_SPINE))
    left_out = (labels == 0) & closed(labels > 0, NARROW * figure.metre) & ~figure.unseen
    left_out &= grown(figure.raster.mask, -NARROW / 2 * figure.metre)
    trinkets, clothed = (labels == Label.ACCESSORIES) | (left_out & chest), among(labels, GARMENTS)
    count, numbers = cv2.connectedComponents(grown(trinkets, 2).view(np.uint8))

    def most(of: np.ndarray, are: np.ndarray) -> np.ndarray:
        whole, part = (np.bincount(numbers[mask], minlength=count) for mask in (of, of & are))
        return (part > MOST * whole).take(np.asarray(numbers, np.int32))

    placed = most(trinkets, chest) | specks(trinkets, (LETTER * figure.metre) ** 2) & belly
    trimmings = trinkets & placed & most(~trinkets & (labels > 0), clothed)
    return figure.absorbing(trimmings, clothed)


def with_shaded_legs(figure: Figure) -> Figure:
    """For a source: with a bare leg's shaded side, which the parser takes for cloth, as skin."""
    legs, cloth = figure.labels == Label.LEGS, among(figure.labels, GARMENTS)
    beside = np.maximum.accumulate(legs.any(axis=1))[:, None] & grown(legs, THIGH * figure.metre)
    beside &= cloth & on_legs(figure.raster.parts)
    if not beside.any():
        return figure
    hue, saturation, _ = cv2.split(cv2.cvtColor(figure.pixels, cv2.COLOR_RGB2HSV_FULL))
    turn = (hue - np.uint8(np.median(hue[legs] + np.uint8(128))) + np.uint8(128)).view(np.int8)
    skin = beside & (np.abs(turn.astype(int)) < HUE) & (saturation > np.median(saturation[legs]))
    for label in np.unique(figure.labels[skin]):
        garment = figure.labels == label
        skin &= ~common_in(figure.pixels, skin & garment, garment & ~beside, TAN)
    shaded = touching(opened(skin, SPECK / 3 * figure.metre), grown(legs, 2))
    return figure.absorbing(grown(shaded, 2) & beside, legs)


def with_hem_shadows(figure: Figure, moved: frozenset[Label]) -> Figure:
    """With the shadow that an old hem casts on trousers or legs counted as that garment."""
    labels, hems = figure.labels, among(figure.labels, moved & GARMENTS)
    above = np.maximum.accumulate(hems, axis=0)
    shaded = np.zeros_like(hems)
    for label in {Label.BOTTOM, Label.SKIRT, Label.LEGS} - moved:
        if (below := (labels == label) & above).any():
            shaded |= shadows(figure.pixels, hems, below, HEM_SHADOW * figure.metre)
    return figure.absorbing(shaded, hems)


def without_ankles(figure: Figure) -> Figure:
    """With a glimpse of ankle counted as shoe: new legs are better whole than joined to it."""
    legs = figure.labels == Label.LEGS
    glimpses = specks(legs, (ANKLE * figure.metre) ** 2)
    glimpses = touching(glimpses, grown(figure.labels == Label.SHOES, 2))
    return replace(figure, labels=np.where(glimpses, np.uint8(Label.SHOES), figure.labels))
