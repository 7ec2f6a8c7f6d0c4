"""The `warp_garments` hook: each piece of the outfit by its own nearly rigid map."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from wearwhere.core import Context, hookimpl
from wearwhere.core.imaging import (
    Area,
    area_around,
    area_grid,
    grown,
    pixel_grid,
    within_area,
    without_specks,
)
from wearwhere.hooks.figures import Correspondence, Figure, Piece, Section, Warp
from wearwhere.hooks.labels import BARE, GARMENTS, Label, among
from wearwhere.plugins.appearance_transfer.bones import ARMS, FEET, LEGS
from wearwhere.plugins.appearance_transfer.feet import feet_maps, into_shoe
from wearwhere.plugins.appearance_transfer.fields import (
    COARSE,
    Map,
    coarsely,
    read_at,
    stretch_to,
)
from wearwhere.plugins.appearance_transfer.hands import lacks_hand
from wearwhere.plugins.appearance_transfer.limb_maps import (
    best_side,
    head_map,
    joined_to_trunk,
    limb_maps,
    onto_hand,
)
from wearwhere.plugins.appearance_transfer.other_side import TURNED_ROUND, other_side
from wearwhere.plugins.appearance_transfer.pattern import LIMB_OF_SECTION, Pattern
from wearwhere.plugins.appearance_transfer.selection import lying_over
from wearwhere.plugins.appearance_transfer.stance import as_one, both_legs
from wearwhere.plugins.appearance_transfer.trimming import bare_below_hem, behind_legs, trimmed
from wearwhere.plugins.appearance_transfer.trunk_map import trunk_map

# Metres that an edge moves to meet the target's own. That takes up the error of the two fits, and
# saves inventing a sliver of background.
GROW, SHRINK, SMOOTHNESS = 0.03, 0.015, 0.04


@hookimpl
def warp_garments(
    context: Context,
    source: Figure,
    target: Figure,
    correspondence: Correspondence,
    moved: frozenset[Label],
) -> Warp:
    theirs, ours = context.each(lambda figure: Pattern.of(context, figure), (source, target))
    cut = context.each(
        lambda section: theirs.piece(section, lying_over(moved)), theirs.skeleton.order
    )
    pieces = {piece.section: piece for piece in cut}
    outline = grown((target.labels == 0) & ~target.blocked, 1) & (target.labels > 0)
    outline &= ~among(target.labels, (Label.BAG, Label.HANDS, Label.ACCESSORIES))
    # Far from the body a coat's outline is its own, and cloth drawn out to it looks padded.
    outline &= (target.labels != Label.OUTER) | grown(target.raster.mask, 0.012 * target.metre)

    def follow(route: _Route) -> Piece:
        piece = _carried(route.donor, route.to_source, source, ours, route.section, outline)
        return trimmed(piece, ours, route.continuous) if route.section in LIMB_OF_SECTION else piece

    routes = list(_routes(theirs, ours, pieces, correspondence, moved))
    warped = {piece.section: piece for piece in context.each(follow, routes)}
    if Section.LEGS not in warped:
        for section in (*LEGS[0], *LEGS[1]):
            warped[section] = bare_below_hem(warped[section], warped[Section.TRUNK], target.metre)
        warped[Section.TRUNK] = behind_legs(warped, theirs)
    if theirs.skeleton.faces_camera != ours.skeleton.faces_camera and (
        target.fit.turn_from(source.fit) > TURNED_ROUND
    ):
        warped[Section.TRUNK] = other_side(warped[Section.TRUNK], target)
    order = ours.skeleton.order.copy()
    order.insert(order.index(Section.TRUNK), Section.LEGS)
    return Warp(tuple(warped[section] for section in order if section in warped))


class _Route(NamedTuple):
    """The source's `donor` dresses `section`. A `continuous` limb has one smooth map."""

    section: Section
    donor: Piece
    to_source: Map
    continuous: bool = True


def _routes(
    source: Pattern,
    target: Pattern,
    pieces: dict[Section, Piece],
    match: Correspondence,
    moved: frozenset[Label],
) -> Iterator[_Route]:
    theirs, ours = source.skeleton, target.skeleton
    zoom = source.figure.metre / target.figure.metre
    trunk = trunk_map(source, target, match, zoom, moved)
    whole = as_one(theirs, ours, trunk)
    yield _Route(Section.TRUNK, pieces[Section.TRUNK], whole or trunk)
    yield _Route(Section.HEAD, pieces[Section.HEAD], head_map(theirs, ours))
    feet = [] if whole else feet_maps(source, target, zoom)
    for section, foot in zip(FEET, feet, strict=False):
        yield _Route(section, pieces[foot.donor], foot.to_source)
    if whole:
        yield _Route(Section.LEGS, both_legs(source, pieces, lying_over(moved)), whole)
    for side, limbs in product((0, 1), [ARMS] if whole else [ARMS, LEGS]):
        # The trunk is never mirrored, so from a front view to a back view the limbs change sides.
        own = side if theirs.faces_camera == ours.faces_camera else 1 - side
        bend = float(np.dot(*(ours.bones[section].along for section in limbs[side])))
        handless = limbs is ARMS and lacks_hand(target, limbs[side][1])
        donor = limbs[best_side(source, pieces, limbs, own, bend, handless)]
        mirrored = donor != limbs[own] and all(source.is_plain(pieces[s]) for s in donor)
        upper, lower, continuous = limb_maps(theirs, ours, donor, limbs[side], zoom, mirrored)
        top = pieces[donor[0]]
        if limbs is LEGS:
            lower = into_shoe(lower, feet[side], source, donor[1], ours.bones[LEGS[side][1]])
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
    if section not in (Section.HEAD, Section.LEGS, *FEET):  # those keep their shape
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
    if section not in (
        Section.HEAD,
        Section.LEGS,
    ):  # a scrap cut off from the rest was never this section's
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
