"""Cutting from the warped pieces what would stick out, or lie on the wrong side of a leg."""

from dataclasses import replace

import cv2
import numpy as np

from wearwhere.core.imaging import area_grid, between, closed, grown, within_area
from wearwhere.hooks.figures import Piece, Section
from wearwhere.hooks.labels import GARMENTS, SKIRTED, Label, among
from wearwhere.plugins.appearance_transfer.bones import ARMS, LEGS
from wearwhere.plugins.appearance_transfer.fields import read_at
from wearwhere.plugins.appearance_transfer.pattern import LIMB_OF_SECTION, Pattern

WIDEST = (0.06, 0.13)  # metres from the flesh: a sleeve, and a trouser leg
PLUMP = 0.018  # and a bare arm
GUESSED = 0.012  # and what was hidden, which has no outline of its own
SHOULDER, WRIST, SLOPE = 0.04, 0.04, 0.1  # metres down the arm; from a hand; along a hem


def bare_below_hem(leg: Piece, trunk: Piece, metre: float) -> Piece:
    """A leg carries the skirt only to widen it. The hem is the trunk's."""
    skirt, on_leg = among(trunk.labels, SKIRTED), among(leg.labels, SKIRTED)
    if not skirt.any() or not on_leg.any():
        return leg
    columns = np.flatnonzero(skirt.any(axis=0))
    hems = trunk.area[0].stop - skirt[::-1, columns].argmax(axis=0)
    # A side that slopes inward is no hem.
    hems = cv2.dilate(hems[None].astype(np.float32), np.ones((1, round(2 * SLOPE * metre))))[0]
    x, y = cv2.split(area_grid(leg.area))
    below = on_leg & (y > np.interp(x, columns + trunk.area[1].start, hems) - 0.02 * metre)
    rest = leg.labels[(leg.labels > 0) & ~on_leg]
    worn = np.bincount(rest).argmax() if len(rest) else Label.LEGS
    return replace(leg, labels=np.where(below, np.uint8(worn), leg.labels))


def behind_legs(warped: dict[Section, Piece], source: Pattern) -> Piece:
    """The back of a coat or a dress, which the source shows between the legs, covers no leg."""
    trunk, legs = warped[Section.TRUNK], source.sections >= Section.LEFT_THIGH
    gap = between(legs) & (np.maximum.accumulate(legs, 0) | grown(legs, 0.04 * source.figure.metre))
    behind = read_at(gap, source.figure.window.from_photo(trunk.field))
    covered = np.zeros_like(behind)
    for leg in (warped[section] for section in (*LEGS[0], *LEGS[1])):
        covered |= read_at(leg.shown, within_area(area_grid(trunk.area), leg.area))
    kept = ~(behind & covered & among(trunk.labels, GARMENTS - {Label.BOTTOM}))
    return replace(trunk, labels=trunk.labels * kept, shown=trunk.shown & kept)


def trimmed(piece: Piece, target: Pattern, continuous: bool) -> Piece:
    """Cut from a limb's piece what would stick out: a bent joint's corner, or the trunk's cloth."""
    limb, skeleton, metre = LIMB_OF_SECTION[piece.section], target.skeleton, target.figure.metre
    grid = area_grid(piece.area)
    gap = skeleton.bones[piece.section].gap(grid)
    hand = piece.labels == Label.HANDS
    kept = gap < WIDEST[limb in LEGS] * metre
    kept &= (gap < GUESSED * metre) | closed(piece.shown, 0.05 * metre)
    if limb in ARMS:  # skin further off is the other arm's
        kept &= (gap < PLUMP * metre) | (piece.labels != Label.SKIN) | grown(hand, WRIST * metre)
    kept |= hand
    if limb in ARMS and piece.section == limb[0]:  # a bare shoulder is the target's own shape
        along = skeleton.bones[piece.section].coordinates(grid)[0]
        outside = ~target.figure.raster.mask[piece.area] & (along < SHOULDER * metre)
        kept &= ~(outside & (piece.labels == Label.SKIN))
    if limb in ARMS and not skeleton.in_front(piece.section):
        kept &= grown(target.figure.labels[piece.area] > 0, 0.015 * metre)
    if not continuous:
        upper, lower = (skeleton.bones[section] for section in limb)
        offsets = grid - lower.start
        past = offsets @ (upper.along if piece.section == limb[0] else -lower.along) > 0
        radius = max(upper.radii[1], lower.radii[0]) + 0.012 * metre
        kept &= ~past | (cv2.magnitude(*cv2.split(offsets)) < radius)
    return replace(piece, labels=piece.labels * kept, shown=piece.shown & kept)
