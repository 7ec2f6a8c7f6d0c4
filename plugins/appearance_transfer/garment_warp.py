"""The `warp_garments` hook: each piece of the outfit by its own nearly rigid map."""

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
from wearwhere.plugins.appearance_transfer.bones import FEET, LEGS
from wearwhere.plugins.appearance_transfer.fields import (
    COARSE,
    Map,
    coarsely,
    read_at,
    stretch_to,
)
from wearwhere.plugins.appearance_transfer.other_side import TURNED_ROUND, other_side
from wearwhere.plugins.appearance_transfer.pattern import LIMB_OF_SECTION, Pattern
from wearwhere.plugins.appearance_transfer.routes import Route, routes
from wearwhere.plugins.appearance_transfer.trimming import bare_below_hem, behind_legs, trimmed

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
    outline = grown((target.labels == 0) & ~target.blocked, 1) & (target.labels > 0)
    outline &= ~among(target.labels, (Label.BAG, Label.HANDS, Label.ACCESSORIES))
    # Far from the body a coat's outline is its own, and cloth drawn out to it looks padded.
    outline &= (target.labels != Label.OUTER) | grown(target.raster.mask, 0.012 * target.metre)

    def follow(route: Route) -> Piece:
        piece = _carried(route.donor, route.to_source, source, ours, route.section, outline)
        return trimmed(piece, ours, route.continuous) if route.section in LIMB_OF_SECTION else piece

    found = routes(theirs, ours, correspondence, moved)
    pieces = context.each(follow, found)
    warped = {piece.section: piece for piece in pieces}
    if Section.LEFT_THIGH in warped:
        for section in (*LEGS[0], *LEGS[1]):
            warped[section] = bare_below_hem(warped[section], warped[Section.TRUNK], target.metre)
        warped[Section.TRUNK] = behind_legs(warped, theirs)
    if theirs.skeleton.faces_camera != ours.skeleton.faces_camera and (
        target.fit.turn_from(source.fit) > TURNED_ROUND
    ):
        warped[Section.TRUNK] = other_side(warped[Section.TRUNK], theirs.skeleton, target)
    order = ours.skeleton.order.copy()
    order.insert(order.index(Section.TRUNK), Section.LEGS)
    ordered = [warped[section] for section in order if section in warped]
    over = next(n for n, piece in enumerate(ordered, 1) if piece.section == Section.TRUNK)
    ordered[over:over] = [piece for piece in pieces if piece.section == Section.BAG]
    return Warp(tuple(ordered))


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
    if section not in (Section.HEAD, Section.LEGS, Section.BAG, *FEET):  # those keep their shape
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
    # A scrap cut off from the rest was never this section's.
    if section not in (Section.HEAD, Section.LEGS, Section.BAG):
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
