"""The `warp_garments` hook: each piece of the outfit by its own nearly rigid map."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from wearwhere.core import Context, hookimpl
from wearwhere.core.imaging import (
    Area,
    area_around,
    area_grid,
    closed,
    grown,
    pixel_grid,
    within_area,
    without_specks,
)
from wearwhere.hooks.figures import Correspondence, Figure, Piece, Section, Warp
from wearwhere.hooks.labels import BARE, GARMENTS, Label, among
from wearwhere.plugins.appearance_transfer.bones import ARMS, FEET, LEGS
from wearwhere.plugins.appearance_transfer.feet import foot_map, into_shoe
from wearwhere.plugins.appearance_transfer.fields import (
    COARSE,
    Map,
    coarsely,
    read_at,
    stretch_to,
)
from wearwhere.plugins.appearance_transfer.limb_maps import (
    best_side,
    head_map,
    joined_to_trunk,
    limb_maps,
    onto_hand,
)
from wearwhere.plugins.appearance_transfer.other_side import TURNED_ROUND, other_side
from wearwhere.plugins.appearance_transfer.pattern import LIMB_OF_SECTION, SKIRTED, Pattern
from wearwhere.plugins.appearance_transfer.selection import lying_over
from wearwhere.plugins.appearance_transfer.trunk_map import trunk_map

# Metres that an edge moves to meet the target's own. That takes up the error of the two fits, and
# saves inventing a sliver of background.
GROW, SHRINK, SMOOTHNESS = 0.03, 0.015, 0.04
WIDEST = (0.06, 0.13)  # metres from the flesh: a sleeve, and a trouser leg
SHOULDER, SLOPE = 0.04, 0.1  # metres down the arm; along a hem
GUESSED = 0.012  # and what was hidden, which has no outline of its own


@hookimpl
def warp_garments(
    context: Context,
    source: Figure,
    target: Figure,
    correspondence: Correspondence,
    moved: frozenset[Label],
) -> Warp:
    theirs, ours = context.each(lambda figure: Pattern.of(context, figure), (source, target))
    cut = context.each(lambda section: theirs.piece(section, lying_over(moved)), list(Section))
    pieces = {piece.section: piece for piece in cut}
    outline = grown((target.labels == 0) & ~target.blocked, 1) & (target.labels > 0)
    outline &= ~among(target.labels, (Label.BAG, Label.HANDS, Label.ACCESSORIES))
    # Far from the body a coat's outline is its own, and cloth drawn out to it looks padded.
    outline &= (target.labels != Label.OUTER) | grown(target.raster.mask, 0.012 * target.metre)

    def follow(route: _Route) -> Piece:
        piece = _carried(route.donor, route.to_source, source, ours, route.section, outline)
        return (
            _trimmed(piece, ours, route.continuous) if route.section in LIMB_OF_SECTION else piece
        )

    routes = list(_routes(theirs, ours, pieces, correspondence))
    warped = {piece.section: piece for piece in context.each(follow, routes)}
    for section in (*LEGS[0], *LEGS[1]):
        warped[section] = _bare_below_hem(warped[section], warped[Section.TRUNK], target.metre)
    warped[Section.TRUNK] = _behind_legs(warped, theirs)
    if theirs.skeleton.faces_camera != ours.skeleton.faces_camera and (
        target.fit.turn_from(source.fit) > TURNED_ROUND
    ):
        warped[Section.TRUNK] = other_side(warped[Section.TRUNK], target)
    return Warp(tuple(warped[section] for section in ours.skeleton.order))


class _Route(NamedTuple):
    """The source's `donor` dresses `section`. A `continuous` limb has one smooth map."""

    section: Section
    donor: Piece
    to_source: Map
    continuous: bool = True


def _routes(
    source: Pattern, target: Pattern, pieces: dict[Section, Piece], match: Correspondence
) -> Iterator[_Route]:
    theirs, ours = source.skeleton, target.skeleton
    zoom = source.figure.metre / target.figure.metre
    trunk = trunk_map(source, target, match, zoom)
    yield _Route(Section.TRUNK, pieces[Section.TRUNK], trunk)
    yield _Route(Section.HEAD, pieces[Section.HEAD], head_map(theirs, ours))
    for side in (0, 1):
        # The trunk is never mirrored, so from a front view to a back view the limbs change sides.
        own = side if theirs.faces_camera == ours.faces_camera else 1 - side
        foot = foot_map(source, target, side, zoom)
        yield _Route(FEET[side], pieces[foot.donor], foot.to_source)
        for limbs in (ARMS, LEGS):
            bend = float(np.dot(*(ours.bones[section].along for section in limbs[side])))
            donor = limbs[best_side(source, pieces, limbs, own, bend)]
            mirrored = donor != limbs[own] and all(source.is_plain(pieces[s]) for s in donor)
            upper, lower, continuous = limb_maps(theirs, ours, donor, limbs[side], zoom, mirrored)
            top = pieces[donor[0]]
            if limbs is LEGS:
                lower = into_shoe(lower, foot, source, donor[1], ours.bones[LEGS[side][1]])
            else:
                lower = onto_hand(lower, source, target, donor[1], ARMS[side][1])
            if donor == limbs[own]:
                upper = joined_to_trunk(trunk, upper, theirs, ours, donor[0], limbs[side][0])
            elif limbs is ARMS and not mirrored:  # that shoulder slopes the wrong way
                below = theirs.bones[donor[0]].coordinates(area_grid(top.area))[0] > 0
                top = replace(top, labels=top.labels * below)
            yield _Route(limbs[side][0], top, upper, continuous)
            yield _Route(limbs[side][1], pieces[donor[1]], lower, continuous)


def _carried(
    piece: Piece,
    to_source: Map,
    source: Figure,
    target: Pattern,
    section: Section,
    outline: np.ndarray,
) -> Piece:
    """`piece` on the target's grid, with its edge drawn to the target's `outline` where near."""
    metre = target.figure.metre
    area = _landing_area(piece, to_source, target, section)
    field = coarsely(to_source, area_grid(area))
    if section not in (Section.HEAD, *FEET):  # those keep their shape
        worn = read_at(piece.labels, within_area(field, piece.area))
        region = worn > 0
        own = outline[area] & among(target.sections[area], LIMB_OF_SECTION.get(section, [section]))
        own &= grown(target.sections[area] == section, 2)
        # A bare limb is not as thick as the sleeve that it comes out of.
        bared = grown(among(worn, BARE), GROW * metre) & among(target.figure.labels[area], GARMENTS)
        own &= ~bared
        # And it must meet the target's own skin exactly, or there is a step in the limb.
        skin = among(target.figure.labels[area], BARE) & grown(among(worn, BARE), 2)
        shrink = np.where(skin, GROW, SHRINK) * metre
        field = read_at(field, stretch_to(region, own, GROW * metre, shrink, SMOOTHNESS * metre))
    at = within_area(field, piece.area)
    labels = read_at(piece.labels, at)
    if section != Section.HEAD:  # a scrap cut off from the rest was never this section's
        labels *= without_specks(labels > 0, 0.08 * np.count_nonzero(labels))
    shown = read_at(piece.shown, at) & (labels > 0)
    return Piece(section, area, labels, shown, source.window.to_photo(field))


def _landing_area(piece: Piece, to_source: Map, target: Pattern, section: Section) -> Area:
    """Holds the warped piece and the target's own section."""
    shape, step = target.sections.shape, 2 * COARSE
    nodes = pixel_grid((shape[0] // step + 1, shape[1] // step + 1)) * step
    hit = read_at(grown(piece.labels > 0, COARSE), within_area(to_source(nodes), piece.area))
    reached = target.sections == section
    reached[::step, ::step] |= hit[: (shape[0] - 1) // step + 1, : (shape[1] - 1) // step + 1]
    return area_around(reached, step + GROW * target.figure.metre)


def _bare_below_hem(leg: Piece, trunk: Piece, metre: float) -> Piece:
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


def _behind_legs(warped: dict[Section, Piece], source: Pattern) -> Piece:
    """The back of a coat or a dress, which the source shows between the legs, covers no leg."""
    trunk, legs = warped[Section.TRUNK], source.sections >= Section.LEFT_THIGH
    between = np.maximum.accumulate(legs, 1) & np.maximum.accumulate(legs[:, ::-1], 1)[:, ::-1]
    between &= np.maximum.accumulate(legs, 0) | grown(legs, 0.04 * source.figure.metre)
    behind = read_at(between, source.figure.window.from_photo(trunk.field))
    covered = np.zeros_like(behind)
    for leg in (warped[section] for section in (*LEGS[0], *LEGS[1])):
        covered |= read_at(leg.shown, within_area(area_grid(trunk.area), leg.area))
    kept = ~(behind & covered & among(trunk.labels, GARMENTS - {Label.BOTTOM}))
    return replace(trunk, labels=trunk.labels * kept, shown=trunk.shown & kept)


def _trimmed(piece: Piece, target: Pattern, continuous: bool) -> Piece:
    """Cut from a limb's piece what would stick out: a bent joint's corner, or the trunk's cloth."""
    limb, skeleton, metre = LIMB_OF_SECTION[piece.section], target.skeleton, target.figure.metre
    grid = area_grid(piece.area)
    gap = skeleton.bones[piece.section].gap(grid)
    kept = gap < WIDEST[limb in LEGS] * metre
    kept &= (gap < GUESSED * metre) | closed(piece.shown, 0.05 * metre)
    kept |= piece.labels == Label.HANDS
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
