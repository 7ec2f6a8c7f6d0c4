"""Shoes: which of the source's goes on each foot, where it stands, and the shin that meets it."""

from itertools import product
from typing import NamedTuple

import numpy as np

from wearwhere.core.imaging import area_around, area_grid, grown, points_of
from wearwhere.hooks.figures import Section
from wearwhere.hooks.labels import GARMENTS, Label, among
from wearwhere.plugins.appearance_transfer.bones import FEET, LEGS, SHINS, Bone
from wearwhere.plugins.appearance_transfer.fields import (
    Map,
    blended,
    bone_map,
    pulled,
    ramp,
    read_at,
)
from wearwhere.plugins.appearance_transfer.pattern import Pattern

SQUEEZE = (0.92, 1.25)  # least and most shoe for each unit of foot
ANKLE, LEAST_FOOT, MOST_PULL, SIDEWAYS, TOE = 0.12, 0.05, 0.12, 0.04, 0.06  # metres
OVERLAP, TURNED = 0.05, 0.015  # metres of border between two shoes; from the ankles to their middle
SIDE_BY_SIDE, MOST_STEP = 0.085, 0.03  # metres between two shoes; that one may step aside
PROFILE = 0.05  # metres that a toe lies to one side
ALIKE = (0.065, 0.025)  # metres that an ankle may move: usually, and with care


class Foot(NamedTuple):
    """`collar` (2,) is where the shoe takes the leg in, on the target's grid, if it shows that."""

    donor: Section
    to_source: Map
    collar: np.ndarray | None


class _Shape(NamedTuple):
    """A foot in metres, along and across the end of its shin. `sole` is how far along it ends.

    `toe` is how far across its lower part lies from its upper.
    """

    centre: np.ndarray
    spread: np.ndarray
    area: float
    sole: float
    toe: float
    ankle: float | None


class _Way(NamedTuple):
    """Shoes come in mirrored pairs, so either `side`'s will do, with a `flip` of 1 or -1."""

    side: int
    flip: int


WAYS = [_Way(side, flip) for side in (0, 1) for flip in (1, -1)]


def feet_maps(source: Pattern, target: Pattern, zoom: float, shod: bool) -> list[Foot]:
    """For the target's left foot and their right. Only feet that are `shod` anew can step aside."""
    if together := _as_a_pair(source, target, zoom):
        return together
    pair, feet = ([_shape(each, side) for side in (0, 1)] for each in (source, target))
    chosen = min(product(WAYS, WAYS), key=lambda ways: _unlikeness(pair, feet, ways, target))
    if not any(feet):
        feet = [_under_hem(target, side, pair[way.side]) for side, way in enumerate(chosen)]
    placed = [
        _alone(source, target, side, way, pair[way.side], feet[side], zoom)
        for side, way in enumerate(chosen)
    ]
    if not shod or (Label.LEGS in _on_shins(target) and Label.BOTTOM not in _on_shins(source)):
        return placed
    return _apart(placed, source, target)


def _on_shins(pattern: Pattern) -> set[Label]:
    """What covers a good share of them."""
    worn = np.bincount(pattern.figure.labels[among(pattern.sections, SHINS)])
    return set(map(Label, np.flatnonzero(worn > 0.3 * worn.sum()).tolist()))


def _apart(feet: list[Foot], source: Pattern, target: Pattern) -> list[Foot]:
    """Two shoes that land on one spot would be one lump, so each steps aside."""
    metre, middles = target.figure.metre, []
    for foot, shin in zip(feet, SHINS, strict=True):
        grid = area_grid(target.skeleton.bones[shin].area(0.25 * metre, target.sections.shape))
        grid = grid[::3, ::3]
        if not grid.size:
            return feet
        shoe = read_at(source.sections, foot.to_source(grid).astype("f4")) == foot.donor
        if not shoe.any():
            return feet
        middles.append(grid[shoe].mean(axis=0))
    across, down = middles[0] - middles[1]
    lacking = np.sqrt(max((SIDE_BY_SIDE * metre) ** 2 - down**2 / 2, 0)) - abs(across)
    step = np.array([np.copysign(np.clip(lacking / 2, 0, MOST_STEP * metre), across), 0], "f4")
    return [_stepped(foot, way * step) for foot, way in zip(feet, (1, -1), strict=True)]


def _stepped(foot: Foot, step: np.ndarray) -> Foot:
    collar = None if foot.collar is None else foot.collar + step
    return Foot(foot.donor, lambda points: foot.to_source(points - step), collar)


def _as_a_pair(source: Pattern, target: Pattern, zoom: float) -> list[Foot] | None:
    """Shoes that overlap cannot be cut apart cleanly. In a like stance they need not be."""
    left, right = (source.sections == foot for foot in FEET)
    here, there = (
        np.array([each.skeleton.bones[shin].end for shin in SHINS]) for each in (target, source)
    )
    metre, shod = target.figure.metre, among(target.sections, FEET)
    if not shod.any() or (grown(left, 1) & right).sum() < OVERLAP * source.figure.metre:
        return None
    toes = [
        np.nonzero(mask)[1].mean() - ankles[:, 0].mean()
        for mask, ankles in ((shod, here), (left | right, there))
    ]
    opposed = toes[0] * toes[1] / zoom < -((TURNED * metre) ** 2)
    linear = np.array([-zoom if opposed else zoom, zoom], np.float32)
    start, place = (
        np.array([ankles[:, 0].mean(), area_around(mask)[0].stop], np.float32)
        for mask, ankles in ((shod, here), (left | right, there))
    )
    landed = (there - place) / linear + start
    others = min(((0, 1), (1, 0)), key=lambda order: np.square(landed[list(order)] - here).sum())
    misses = (landed[list(others)] - here) / metre
    # New trousers or legs bend to meet the shoes, but the target's own bare legs cannot.
    bare = Label.LEGS in _on_shins(target)
    abreast = abs(toes[1]) < TURNED * source.figure.metre  # those part well enough
    if (np.abs(misses) > (ALIKE[bool(bare or abreast)], ALIKE[bool(abreast)])).any():
        return None
    collars = [_collar(source, SHINS[other]) for other in others]
    return [
        Foot(
            FEET[other],
            lambda points: (points - start) * linear + place,
            None if collar is None else (collar - place) / linear + start,
        )
        for other, collar in zip(others, collars, strict=True)
    ]


def _unlikeness(
    pair: list[_Shape | None], feet: list[_Shape | None], ways: tuple[_Way, _Way], target: Pattern
) -> float:
    """How ill the source's `pair` suits the target's `feet`, worn in these `ways`."""
    largest, total, toes = max((shape.area for shape in pair if shape), default=1), 0.0, []
    for side, (other, flip) in enumerate(ways):
        theirs, ours, fellow, mirror = pair[other], feet[side], feet[1 - side], np.diag([1, flip])
        if theirs is None:
            total += 1 + 0.001 * (other != side)
            continue
        shin, beside = (target.skeleton.bones[SHINS[each]] for each in (side, 1 - side))
        inward = np.tanh((beside.end - shin.end) @ shin.across / (SIDEWAYS * target.figure.metre))
        toes.append(flip * theirs.toe)
        total += 0.004 * (other != side) + 0.003 * ((flip < 0) != (other != side))
        total += 0.12 * max(0.85 - theirs.area / largest, 0)  # the other shoe hides some of it
        if ours:
            total += 0.3 * np.abs(mirror @ theirs.centre - ours.centre).sum()
            total += np.abs(mirror @ theirs.spread @ mirror - ours.spread).sum()
            # A toe turned further out than the wearer's looks natural, and one turned in does not.
            total += max(inward * (toes[-1] - ours.toe), 0)
            if fellow and inward * ours.toe > 0 > inward * fellow.toe:
                total += 2 * max(inward * toes[-1] - TURNED, 0)
    # Two shoes in profile point the same way: nobody stands with them heel to heel.
    if len(toes) == 2 and toes[0] * toes[1] < 0:
        total += 8 * max(min(np.abs(toes)) - PROFILE, 0)
    return total


def _alone(
    source: Pattern,
    target: Pattern,
    side: int,
    way: _Way,
    theirs: _Shape | None,
    ours: _Shape | None,
    zoom: float,
) -> Foot:
    """A nearly rigid map from the foot on one `side` onto the shoe that it takes."""
    (other, flip), metre = way, target.figure.metre
    shin, their_shin = target.skeleton.bones[SHINS[side]], source.skeleton.bones[SHINS[other]]
    to_source = leg = bone_map(shin, their_shin, zoom, flip * zoom)
    if ours and theirs:
        mirror = np.diag([1, flip])
        unlike = mirror @ theirs.spread @ mirror @ np.linalg.inv(ours.spread)
        squeeze = mirror @ np.diag(np.sqrt(np.diag(unlike).clip(0)).clip(*SQUEEZE))
        linear = their_shin.frame.T @ squeeze @ shin.frame * zoom
        # Sole on sole, so that it stands on the ground; and ankle on ankle, where both show.
        by_middle = None in (ours.ankle, theirs.ankle)
        by_middle &= abs(flip * theirs.centre[1] - ours.centre[1]) < SIDEWAYS
        here, there = (
            (shape.sole, shape.centre[1] if by_middle else shape.ankle or 0)
            for shape in (ours, theirs)
        )
        start = shin.end + np.array(here) @ shin.frame * metre
        place = their_shin.end + np.array(there) @ their_shin.frame * source.figure.metre
        to_source = blended(
            leg,
            lambda points: (points - start) @ linear.T + place,
            lambda points: ramp(
                shin.coordinates(points)[0] - shin.length, -0.3 * metre, -0.05 * metre
            ),
        )
    collar = _collar(source, LEGS[other][1])
    if collar is None:
        return Foot(FEET[other], to_source, None)
    grid = area_grid(shin.area(0.2 * metre, target.sections.shape))[::2, ::2]
    misses = np.linalg.norm(to_source(grid) - collar, axis=2)
    landed = grid[misses == misses.min()][0] if misses.size and misses.min() < 4 * zoom else None
    return Foot(FEET[other], to_source, landed)


def _under_hem(target: Pattern, side: int, like: _Shape | None) -> _Shape | None:
    """A foot that a hem hides stands where that meets the ground."""
    figure, shin = target.figure, target.skeleton.bones[SHINS[side]]
    along, across = shin.coordinates(points_of(among(figure.labels, GARMENTS | {Label.SHOES})))
    below = (along[np.abs(across) < ANKLE * figure.metre] - shin.length) / figure.metre
    if not len(below) or below.max() < 0 or figure.unseen[shin.area(4, figure.labels.shape)].any():
        return None
    return like and like._replace(sole=float(below.max()), ankle=0)


def into_shoe(to_source: Map, foot: Foot, source: Pattern, donor: Section, shin: Bone) -> Map:
    """The map of a `shin`, drawn out or bent until the `donor`'s ends where the shoe starts."""
    collar = _collar(source, donor)
    if collar is None or foot.collar is None:
        return to_source
    return pulled(to_source, shin, foot.collar, collar, MOST_PULL * source.figure.metre)


def _collar(pattern: Pattern, shin: Section) -> np.ndarray | None:
    """The middle of the line on which a shin meets its foot."""
    area = pattern.skeleton.bones[shin].area(0.2 * pattern.figure.metre, pattern.sections.shape)
    sections = pattern.sections[area]
    if not sections.size:
        return None
    meeting = grown(sections == shin, 2) & (sections == FEET[shin == Section.RIGHT_SHIN])
    return area_grid(area)[meeting].mean(axis=0) if meeting.sum() > 8 else None


def _shape(pattern: Pattern, side: int) -> _Shape | None:
    shin, metre = pattern.skeleton.bones[LEGS[side][1]], pattern.figure.metre

    foot, calf = (
        (points_of(pattern.sections == section) - shin.end) @ shin.frame.T / metre
        for section in (FEET[side], SHINS[side])
    )
    leg = np.vstack([foot, calf])
    foot = foot[foot[:, 0] > 0]
    if len(foot) < (LEAST_FOOT * metre) ** 2 + 3:
        return None
    across = leg[np.abs(leg[:, 0] + 0.02) < 0.015, 1]
    ankle = float(across.mean()) if len(across) and 0.3 * ANKLE < np.ptp(across) < ANKLE else None
    variances, axes = np.linalg.eigh(np.cov(foot.T))
    spread = axes @ np.diag(np.sqrt(variances + 1e-5)) @ axes.T
    sole = np.percentile(foot[:, 0], 98)
    heights = sole - leg[:, 0]
    lower, upper = leg[heights < TOE, 1], leg[np.abs(heights - 2.5 * TOE) < TOE / 2, 1]
    toe = lower.mean() - upper.mean() if len(upper) else 0
    return _Shape(foot.mean(axis=0), spread, len(foot), sole, toe, ankle)
