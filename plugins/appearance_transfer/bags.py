"""Where the source's bags go: from hand to hand, or else with the trunk."""

from collections.abc import Iterator

import numpy as np

from wearwhere.core.imaging import area_grid, closed, points_of, regions_of
from wearwhere.hooks.figures import FOREARMS, Figure, Piece, Section
from wearwhere.hooks.labels import Label
from wearwhere.plugins.appearance_transfer.fields import Map
from wearwhere.plugins.appearance_transfer.hands import HANGING, STUB
from wearwhere.plugins.appearance_transfer.pattern import Pattern

LEAST, GRIP, FINGERS = 0.07, 0.12, 0.035  # metres: a side; from the hand; half their width
STRAP = -0.7  # the level that a bag reaches if it hangs from a shoulder
ASIDE = 0.1  # metres up or down from a hand to the middle of what it clutches


def bag_maps(source: Pattern, target: Pattern, trunk: Map) -> Iterator[tuple[Piece, Map]]:
    """A bag is left out if the target has no hand or crook of an arm to carry it as it was."""
    metre, theirs, ours = source.figure.metre, _hands(source), _hands(target)
    for piece in _bags(source.figure):
        points = area_grid(piece.area)[piece.shown]
        if source.skeleton.level(points).min() < STRAP:
            yield piece, trunk
            continue
        gaps = {arm: np.hypot(*(points - hand).T).min() for arm, hand in theirs.items()}
        holder = min(gaps, key=gaps.__getitem__, default=None)
        drop = (points[:, 1].mean() - theirs[holder][1]) / metre if holder else 0
        if holder and gaps[holder] < GRIP * metre and drop > -ASIDE:
            least = HANGING if drop > ASIDE else 0
            able = [arm for arm in ours if _hang(target, arm) > least]
            if able:
                hand, grip = ours.pop(holder if holder in able else able[0]), theirs[holder]
                # The labels miss thin handles, so it is drawn up to the hand.
                nearest = points[np.hypot(*(points - grip).T).argmin()]
                grip = grip + (nearest - grip) * max(1 - FINGERS * metre / (gaps[holder] + 1e-3), 0)
                yield piece, _rigid(hand, grip, metre / target.figure.metre)
        elif not any(_only_source_bends(source, target, arm, points) for arm in FOREARMS):
            yield piece, trunk


def _bags(figure: Figure) -> Iterator[Piece]:
    """Each one, continued under the fingers that hold it."""
    bags, metre = figure.labels == Label.BAG, figure.metre
    for area, bag in regions_of(closed(bags, LEAST / 4 * metre), 2 * FINGERS * metre):
        shown = bag & bags[area]
        if shown.sum() > (LEAST * metre) ** 2:
            whole = shown | (closed(shown, FINGERS * metre) & (figure.labels[area] == Label.HANDS))
            field = figure.window.to_photo(area_grid(area))
            yield Piece(Section.BAG, area, whole * np.uint8(Label.BAG), shown, field)


def _hang(pattern: Pattern, forearm: Section) -> float:
    """From -1, for one that points up, to 1."""
    bone = pattern.skeleton.bones[forearm]
    return float(bone.along[1] * bone.length / bone.true_length)


def _only_source_bends(source: Pattern, target: Pattern, arm: Section, bag: np.ndarray) -> bool:
    """Whether the points `bag` hang from the crook of an `arm` that the target holds straight."""
    near = source.skeleton.bones[arm].gap(bag).min() < FINGERS * source.figure.metre
    return bool(near) and _hang(source, arm) < HANGING and _hang(target, arm) > 2 * HANGING


def _hands(pattern: Pattern) -> dict[Section, np.ndarray]:
    """The middle of each hand that shows, by its forearm."""
    least = (STUB * pattern.figure.metre) ** 2
    found = {arm: points_of(pattern.hand(arm)) for arm in FOREARMS}
    return {arm: points.mean(axis=0) for arm, points in found.items() if len(points) > least}


def _rigid(here: np.ndarray, there: np.ndarray, zoom: float) -> Map:
    """It keeps upright, whatever the arm does."""
    return lambda points: there + zoom * (points - here)
