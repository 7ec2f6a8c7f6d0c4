"""Correcting the labels of clothes and bags, where the fitted body shows them wrong."""

from dataclasses import replace

import cv2
import numpy as np

from wearwhere.core.imaging import (
    area_around,
    closed,
    grown,
    opened,
    pixel_grid,
    points_of,
    regions_of,
    touching,
)
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import (
    ANKLES,
    ARM_PARTS,
    GARMENTS,
    KNEES,
    SHIN_PARTS,
    SLEEVED,
    Label,
    Part,
    among,
    on_legs,
)

BAG_CHANCES = (0.08, 0.2)
UPPER_ARMS = (Part.LEFT_UPPER_ARM, Part.RIGHT_UPPER_ARM)
TIGHTS = (Label.LEGS, Label.BOTTOM)
SAME_WAIST, PRINT, OFF_BODY, SLIVER, FLANK = 0.05, 0.12, 0.06, 0.016, 0.12  # metres
SAME_TIGHTS = 0.35  # a log ratio of colours
SHIRT_TAIL = 0.18  # metres a side
ON_BODY, ALL_ROUND = 0.5, 0.12  # shares
WORN = 0.12  # the least share of the chest and upper arms that a worn jacket covers


def without_holes(figure: Figure) -> Figure:
    """A badge or a zip that the parser left out must go with the garment that it is on."""
    worn = among(figure.labels, GARMENTS)
    inside = closed(figure.labels > 0, 0.035 * figure.metre) | ~figure.things(figure.labels == 0)
    inside &= grown(figure.raster.mask, -0.02 * figure.metre)
    holes = inside & (figure.labels == 0) & ~figure.unseen
    return figure.absorbing(touching(holes, grown(worn, 1)), worn)


def with_doubtful_bags(figure: Figure) -> Figure:
    """For a source. Cloth that is left behind can be continued, but a bag cannot be taken back."""
    if figure.bag_chance is None:
        return figure
    possible, likely = (figure.bag_chance > 255 * chance for chance in BAG_CHANCES)
    possible &= among(figure.labels, GARMENTS - {Label.BELT})
    likely &= ~grown(figure.labels == Label.BAG, 3)  # every real bag has a halo of doubt
    bags = possible & grown(touching(opened(possible, 2), likely), 8)
    # Wholly on the body, with no bag in sight, it is a lapel or a waistcoat's strap.
    carried = opened(bags & ~figure.raster.mask, 3) | grown(figure.labels == Label.BAG, 2)
    return replace(
        figure, labels=np.where(touching(bags, carried), np.uint8(Label.BAG), figure.labels)
    )


def with_whole_bags(figure: Figure) -> Figure:
    """For a source. A thin rim around a bag, of no garment nearby, is the bag's."""
    bags = figure.labels == Label.BAG
    area, labels = area_around(bags, PRINT * figure.metre), figure.labels.copy()
    near = grown(bags[area], 2 * SLIVER * figure.metre)
    for label in set(np.unique(labels[area][near]).tolist()) & GARMENTS - {Label.BELT}:
        cloth = labels[area] == label
        labels[area][cloth & ~touching(cloth, ~near)] = Label.BAG
    return replace(figure, labels=labels)


def printed_faces_as_cloth(figure: Figure) -> Figure:
    """A face far from the head, and its hair, are a picture on the clothes."""
    labels, head = figure.labels, grown(figure.raster.parts == Part.HEAD, 0.04 * figure.metre)
    face, cloth = labels == Label.FACE, among(labels, GARMENTS)
    printed = touching(face & ~touching(face, head), grown(cloth, 2))
    if not printed.any():
        return figure
    real = head | grown(among(labels, (Label.BACKGROUND, Label.HANDS)), 1)
    near = grown(printed, PRINT * figure.metre)
    for own in (labels == label for label in (Label.HAIR, Label.SKIN, Label.ACCESSORIES)):
        printed |= touching(own & ~touching(own, real), near)
    return figure.absorbing(printed, cloth)


def without_trousers_above(figure: Figure) -> Figure:
    """Trousers on the arms are a denim jacket. With nothing else on the chest, a jumpsuit's top."""
    trousers, upper = figure.labels == Label.BOTTOM, among(figure.labels, SLEEVED)
    arms = among(figure.parts, UPPER_ARMS) & among(figure.raster.parts, UPPER_ARMS)
    sleeves = (trousers & arms).sum() > WORN * (among(figure.labels, GARMENTS) & arms).sum()
    chest = figure.raster.parts == Part.CHEST
    if not sleeves and (trousers & chest).sum() <= (upper & chest).sum():
        return figure
    joints = figure.project(figure.fit.joints)
    waist, neck = joints[[Part.LOWER_SPINE.joint, Part.NECK.joint]]
    above = (pixel_grid(chest.shape) - waist) @ (neck - waist) > 0
    above |= among(figure.parts, ARM_PARTS) & sleeves
    # Over a top, it is a jacket or a bib.
    label = Label.OUTER if (upper & chest).sum() > WORN * (trousers & chest).sum() else Label.TOP
    return replace(figure, labels=np.where(trousers & above, np.uint8(label), figure.labels))


def with_one_dress(figure: Figure) -> Figure:
    """A top that starts in the midst of a dress, or hangs from it over the legs, is its print."""
    top, dress = figure.labels == Label.TOP, figure.labels == Label.DRESS
    worn = among(figure.raster.parts, (Part.CHEST, Part.NECK, *ARM_PARTS))
    low = (figure.parts == Part.PELVIS) | on_legs(figure.parts)
    printed = top & (low | ~touching(top, worn)) & np.maximum.accumulate(dress, axis=0)
    return replace(figure, labels=np.where(printed, np.uint8(Label.DRESS), figure.labels))


def with_one_lower_garment(figure: Figure) -> Figure:
    """No skirt starts below trousers, so the two are one garment, and the larger part names it."""
    trousers, skirted = (
        figure.labels == Label.BOTTOM,
        among(figure.labels, (Label.DRESS, Label.SKIRT)),
    )
    if not trousers.any() or not skirted.any():
        return figure
    under = skirted & np.maximum.accumulate(trousers, axis=0)
    over = trousers & np.maximum.accumulate(skirted[::-1], axis=0)[::-1]
    # Nor does one hang beside them, from the same waist.
    tops = [mask.any(axis=1).argmax() for mask in (trousers, skirted)]
    if abs(tops[0] - tops[1]) < SAME_WAIST * figure.metre:
        under, over = skirted, trousers
    wrong, label = (over, Label.SKIRT) if under.sum() > over.sum() else (under, Label.BOTTOM)
    return replace(figure, labels=np.where(wrong, np.uint8(label), figure.labels))


def without_legs_above_trousers(figure: Figure) -> Figure:
    """Between a jacket's flaps, a patch of leg with trousers below it is a shirt tail."""
    labels, tails = figure.labels, np.zeros(figure.labels.shape, bool)
    for area, patch in regions_of(labels == Label.LEGS, 3, (SHIRT_TAIL * figure.metre) ** 2):
        around = labels[area][grown(patch, 2) & ~patch]
        under = labels[area][np.roll(patch, 2, axis=0) & ~patch]
        framed = among(around, (Label.TOP, Label.OUTER)).mean() > 0.5
        tails[area] |= patch & (framed and (under == Label.BOTTOM).mean() > 0.5)
    return figure.absorbing(tails, among(labels, (Label.TOP, Label.OUTER)))


def with_trouser_legs(figure: Figure) -> Figure:
    """A dress or skirt with daylight between its two shins is a jumpsuit, or wide trousers."""
    skirted = among(figure.labels, (Label.DRESS, Label.SKIRT))
    joints = figure.project(figure.fit.joints)
    shins = np.linspace(joints[KNEES], joints[ANKLES], 12)[1:-2]
    ladder = np.linspace(shins[:, 0], shins[:, 1], 21, dtype=np.float32)
    rungs = cv2.remap(figure.labels, ladder, None, cv2.INTER_NEAREST)
    parted = among(rungs[[0, -1]], (Label.DRESS, Label.SKIRT)).all(axis=0)
    if not skirted.any() or (parted & (rungs == 0).any(axis=0)).mean() < 0.5:
        return figure
    skirted[: max(round(joints[Part.LOWER_SPINE.joint, 1]), 0)] = False
    skirted &= figure.parts <= Part.HEAD
    return replace(figure, labels=np.where(skirted, np.uint8(Label.BOTTOM), figure.labels))


def without_top_below(figure: Figure) -> Figure:
    """No top reaches down both shins. That is trousers, in the same cloth."""
    top, shins = figure.labels == Label.TOP, among(figure.raster.parts, SHIN_PARTS)
    if (top & shins).sum() <= ON_BODY * shins.sum():
        return figure
    below = top & (on_legs(figure.parts) | (figure.parts == Part.PELVIS))
    return replace(figure, labels=np.where(below, np.uint8(Label.BOTTOM), figure.labels))


def carried_coat_as_bag(figure: Figure) -> Figure:
    """A jacket that is on neither shoulder hangs over an arm."""
    coat = figure.labels == Label.OUTER
    chest = among(figure.raster.parts, (Part.CHEST, Part.LEFT_COLLAR, Part.RIGHT_COLLAR))
    chest |= among(figure.raster.parts, UPPER_ARMS)
    if (coat & chest).sum() > WORN * (chest & among(figure.labels, GARMENTS)).sum():
        return figure
    carried = touching(coat, ~grown(figure.raster.mask, OFF_BODY * figure.metre))
    # What lies mostly on the body, or all round it, is part of a dress or a skirt.
    aside = points_of(carried)[:, 0] - figure.project(figure.fit.joints[0])[0]
    if not len(aside) or figure.raster.mask[carried].mean() > ON_BODY:
        return figure
    if min(np.mean(way * aside > FLANK * figure.metre) for way in (-1, 1)) > ALL_ROUND:
        return figure
    return replace(figure, labels=np.where(carried, np.uint8(Label.BAG), figure.labels))


def with_sheer_tights(figure: Figure) -> Figure:
    """For a source. They are labelled now as legs, now as cloth.

    Dark ones are cloth throughout. Otherwise slivers go with the rest.
    """
    width, (legs, cloth) = SLIVER * figure.metre, (figure.labels == each for each in TIGHTS)
    if not legs.any() or not cloth.any():
        return figure

    on_shins = among(figure.raster.parts, SHIN_PARTS) & among(figure.parts, SHIN_PARTS)
    face = figure.labels == Label.FACE
    if face.any() and min((legs & on_shins).sum(), (cloth & on_shins).sum()) > width**2:
        bare, worn, skin = (
            np.log(np.median(figure.pixels[mask], axis=0) + 16)
            for mask in (legs & on_shins, cloth & on_shins, face)
        )
        if np.abs(bare - worn).max() < SAME_TIGHTS < (skin - bare).mean():
            return figure.absorbing(legs & on_legs(figure.parts), cloth)

    def slivers(own: np.ndarray, beside: np.ndarray) -> np.ndarray:
        return own & ~grown(opened(own, width), width) & grown(opened(beside, width), 2 * width)

    streaks = slivers(cloth, legs) & among(figure.parts, SHIN_PARTS)
    holes = slivers(legs, cloth)
    holes &= ~touching(holes, grown(figure.labels == Label.SHOES, 1))  # that is an ankle
    return figure.absorbing(streaks, legs).absorbing(holes, cloth)


def with_whole_boots(figure: Figure) -> Figure:
    """Trousers do not start again halfway down a boot."""
    shoes, trousers = figure.labels == Label.SHOES, figure.labels == Label.BOTTOM
    knees = figure.project(figure.fit.joints[KNEES])
    above = np.indices(shoes.shape)[0] < knees[:, 1].min()
    cut_off = trousers & ~touching(trousers, above)
    shafts = touching(cut_off, grown(shoes, 1) & np.maximum.accumulate(shoes, axis=0))
    shafts &= ~touching(shafts, grown(among(figure.labels, GARMENTS) & ~trousers, 2))
    return replace(figure, labels=np.where(shafts, np.uint8(Label.SHOES), figure.labels))
