"""Which of the source's pieces dresses each of the target's sections, and by what map."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wearwhere.core.imaging import area_around, area_grid, points_of, transform_points
from wearwhere.hooks.figures import FOREARMS, Correspondence, Piece, Section
from wearwhere.hooks.labels import Label, among
from wearwhere.plugins.appearance_transfer.bags import bag_maps
from wearwhere.plugins.appearance_transfer.bones import (
    ARMS,
    BELOW_HIPS,
    CROTCH,
    FEET,
    LEGS,
    Skeleton,
)
from wearwhere.plugins.appearance_transfer.feet import Foot, feet_maps, into_shoe
from wearwhere.plugins.appearance_transfer.fields import Map, blended, ramp
from wearwhere.plugins.appearance_transfer.hands import (
    ending_in_cuff,
    has_bag_below,
    holds_something,
    lacks_hand,
    with_real_cuff,
)
from wearwhere.plugins.appearance_transfer.limb_maps import (
    best_side,
    head_map,
    joined_to_trunk,
    limb_maps,
    onto_hand,
    with_straight_wrist,
)
from wearwhere.plugins.appearance_transfer.pattern import Pattern
from wearwhere.plugins.appearance_transfer.selection import lying_over
from wearwhere.plugins.appearance_transfer.trunk_map import trunk_map

SAME = 0.002  # metres of rounding


class Route(NamedTuple):
    """The source's `donor` dresses `section`. A `continuous` limb has one smooth map."""

    section: Section
    donor: Piece
    to_source: Map
    continuous: bool = True


def routes(
    source: Pattern,
    target: Pattern,
    match: Correspondence,
    moved: frozenset[Label],
) -> list[Route]:
    theirs, ours, lifted = source.skeleton, target.skeleton, lying_over(moved) | {Label.BAG}
    trunk = trunk_map(source, target, match, _zoom(source, target), moved)
    whole = _as_one(theirs, ours, trunk)
    pieces = source.pieces((Section.TRUNK, Section.HEAD, *ARMS[0], *ARMS[1]), lifted)
    found = [
        Route(Section.TRUNK, pieces[Section.TRUNK], whole or trunk),
        Route(Section.HEAD, pieces[Section.HEAD], head_map(source.figure, target.figure)),
    ]
    for side in (0, 1):
        found += _limb(source, target, pieces, trunk, side)
    if Label.BAG in moved:
        found += [Route(Section.BAG, *each) for each in bag_maps(source, target, whole or trunk)]
    if whole:
        found.append(Route(Section.LEGS, _both_legs(source, lifted), whole))
    elif any(_worn_on_legs(each, moved) for each in (source, target)):
        pieces = source.pieces((*LEGS[0], *LEGS[1], *FEET), lifted)
        feet = feet_maps(source, target, _zoom(source, target), Label.SHOES in moved)
        for side, foot in enumerate(feet):
            found.append(Route(FEET[side], pieces[foot.donor], foot.to_source))
            found += _limb(source, target, pieces, trunk, side, foot)
    return found


def _as_one(source: Skeleton, target: Skeleton, trunk: Map) -> Map | None:
    """The `trunk`'s map, run on down both legs, if one affine map takes them onto the source's."""
    here = np.column_stack([target.joints[BELOW_HIPS], np.ones(len(BELOW_HIPS))])
    here = np.vstack([here, [*target.spine.end, 1]])
    there = np.vstack([source.joints[BELOW_HIPS], source.spine.end])
    matrix = np.linalg.lstsq(here, there)[0]
    if np.abs(here @ matrix - there).max() > SAME * source.figure.metre:
        return None
    return blended(
        trunk,
        lambda points: transform_points(matrix.T, points),
        lambda points: ramp(target.level(points), -CROTCH, 2.5 * CROTCH),
    )


def _both_legs(source: Pattern, lifted: frozenset[Label]) -> Piece:
    """The legs and feet in one piece, with the `lifted` labels taken off."""
    figure = source.figure
    labels = np.zeros_like(figure.labels)
    for area, beneath, _ in (source.cut(section, lifted) for section in (*LEGS[0], *LEGS[1])):
        np.copyto(labels[area], beneath, where=beneath > 0)
    real = (source.sections >= Section.LEFT_THIGH) & ~among(figure.labels, lifted)
    labels[real] = figure.labels[real]
    area = area_around(labels > 0, 4)
    shown = source.unstained(area, real[area], lifted)
    return Piece(Section.LEGS, area, labels[area], shown, figure.window.to_photo(area_grid(area)))


def _zoom(source: Pattern, target: Pattern) -> float:
    return source.figure.metre / target.figure.metre


def _worn_on_legs(pattern: Pattern, moved: frozenset[Label]) -> bool:
    """Whether anything that is `moved` is worn below the crotch. If not, the legs need no warp."""
    sections = pattern.sections[::2, ::2]
    worn = among(pattern.figure.labels[::2, ::2], moved) & ~among(sections, FOREARMS)
    low = pattern.skeleton.level(2 * points_of(worn)) > CROTCH
    return bool(Label.LEGS in moved or low.any() or (sections[worn] >= Section.LEFT_THIGH).any())


def _limb(
    source: Pattern,
    target: Pattern,
    pieces: dict[Section, Piece],
    trunk: Map,
    side: int,
    foot: Foot | None = None,
) -> list[Route]:
    """Of the leg that ends in `foot`, or else of the arm."""
    theirs, ours, limbs = source.skeleton, target.skeleton, LEGS if foot else ARMS
    root, end = limbs[side]
    # The trunk is never mirrored, so from a front view to a back view the limbs change sides.
    own = side if theirs.faces_camera == ours.faces_camera else 1 - side
    bend = float(ours.bones[root].along @ ours.bones[end].along)
    handless = not foot and lacks_hand(target, end)
    modelled = not foot and target.figure.mannequin  # its hand will be the source's too
    donor = limbs[best_side(source, pieces, limbs, own, bend, handless or modelled)]
    mirrored = donor != limbs[own] and all(source.is_plain(pieces[s]) for s in donor)
    upper, lower, continuous = limb_maps(
        theirs, ours, donor, limbs[side], _zoom(source, target), mirrored
    )
    top, bottom = (pieces[section] for section in donor)
    if handless and holds_something(source, donor[1]) and not has_bag_below(target, end):
        bottom = ending_in_cuff(bottom, source.figure.metre)
    if foot:
        lower = into_shoe(lower, foot, source, donor[1], ours.bones[end])
    else:
        lower = onto_hand(lower, source, target, donor[1], end)
    if modelled:
        lower, bottom = with_straight_wrist(lower, source, donor[1]), with_real_cuff(source, bottom)
    if donor == limbs[own]:
        upper = joined_to_trunk(trunk, upper, theirs, ours, donor[0], root)
    elif not foot and not mirrored:  # that shoulder slopes the wrong way
        below = theirs.bones[donor[0]].coordinates(area_grid(top.area))[0] > 0
        top = replace(top, labels=top.labels * below)
    return [Route(root, top, upper, continuous), Route(end, bottom, lower, continuous)]
