"""A target who stands much as the source does takes that stance, so that both legs move as one.

Cut apart, they show seams and scraps of each other.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from wearwhere.core import Context
from wearwhere.core.imaging import grown, points_of, transform_points
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import (
    ANKLES,
    HIPS,
    KNEES,
    SHIN_PARTS,
    SKIRTED,
    TOES,
    Label,
    Part,
    among,
    on_legs,
)
from wearwhere.hooks.people import Joint
from wearwhere.plugins.appearance_transfer.bones import (
    BELOW_HIPS,
    CROTCH,
    FEET,
    LEGS,
    SHINS,
    Skeleton,
)
from wearwhere.plugins.appearance_transfer.fields import ramp
from wearwhere.plugins.appearance_transfer.pattern import Pattern

HANGING = SKIRTED | {Label.OUTER}
# Metres that a knee or an ankle may move: usually; if it cannot be cut out; if it is a guess; and
# under cloth that hangs to the calves.
ALIKE, NEAR, FAR = 0.06, (0.09, 0.13), 0.2
RISE = 0.07  # metres that one foot may lift
FOOTING, TOUCHING, SLACK = 0.15, 0.08, 0.055  # metres above the ground; of border; from a leg
UPRIGHT, MOST_LEAN = 0.75, 0.22  # of a leg's length; a slope
SAME_WAY = (65, 80)  # degrees: usually, and under a long skirt
PEEPING = 0.3  # of the other shoe
WIDTHS = (0.95, 1.15)  # times as wide as the legs' length alone would make them
BARE, GOWNED, LOOSE, LONG = 0.2, 0.8, 1.7, 1.2  # times the shins' area
HIDDEN = 0.05  # a share of the legs


def with_stance_of(context: Context, source: Figure, target: Figure) -> Figure:
    """`target` with the source's knees and feet, if the two stand much alike. Else `target`."""
    # Shoes that peep from a long skirt must stay under it, and it hides where the legs were.
    gowned = _on_shins(source, SKIRTED) > GOWNED
    plain_to_see = _on_shins(target, {Label.LEGS}) > BARE and not gowned
    if plain_to_see or target.fit.turn_from(source.fit) > SAME_WAY[gowned]:
        return target
    theirs, ours = Pattern.of(context, source), Skeleton(target)
    if not (_stands(theirs.skeleton) and _stands(ours)):
        return target
    if not gowned and (_carries(theirs) or _on_one_foot(theirs)):
        return target
    matrix = _onto(theirs.skeleton, ours)
    landed, own = transform_points(matrix, theirs.skeleton.joints), ours.joints
    unseen = gowned or _on_shins(target, HANGING) > 0.5 or _baggy(target)
    entwined = _entwined(theirs)
    misses = np.sort(landed[ANKLES, 0]) - np.sort(own[ANKLES, 0])
    # A wider stride would tear a long coat open.
    if (gowned or _beside_shins(source, HANGING) > LONG) and misses[0] > misses[1]:
        alike = np.abs(misses).max() < FAR * target.metre
    elif unseen or (entwined and _crossed(ours) == _crossed(theirs.skeleton)):
        roomy = unseen or _baggy(source) or _on_shins(source, HANGING) > 0.5
        alike = np.abs(misses).max() < NEAR[int(roomy)] * target.metre
    else:
        alike = np.abs(landed - own)[[*KNEES, *ANKLES], 0].max() < ALIKE * target.metre
    # A foot that stands apart would be left hovering over its old shadow.
    alike &= entwined or gowned or abs(_rise(theirs.skeleton) - _rise(ours)) < RISE
    alike &= abs(matrix[0, 1]) < MOST_LEAN * matrix[1, 1]
    return _posed(context, source, target, matrix) if alike else target


def _stands(skeleton: Skeleton) -> bool:
    """On two feet, which the photo shows."""
    figure, feet = skeleton.figure, skeleton.joints[[*ANKLES, *TOES]]
    legs = [[skeleton.bones[section] for section in leg] for leg in LEGS]
    return bool(
        all(
            shin.end[1] - thigh.start[1] > UPRIGHT * (thigh.true_length + shin.true_length)
            for thigh, shin in legs
        )
        and ((feet >= 0) & (feet < figure.labels.shape[::-1])).all()
        and figure.blocked[on_legs(figure.raster.parts)].mean() < HIDDEN
    )


def _on_shins(figure: Figure, labels: Iterable[Label]) -> float:
    """The share of the shins that shows these."""
    shins = among(figure.raster.parts, SHIN_PARTS)
    return float(among(figure.labels[shins], labels).sum() / max(shins.sum(), 1))


def _beside_shins(figure: Figure, labels: Iterable[Label]) -> float:
    """The area of these at the shins' height, as a multiple of the shins' own."""
    shins = among(figure.raster.parts, SHIN_PARTS)
    return float(among(figure.labels[shins.any(axis=1)], labels).sum() / max(shins.sum(), 1))


def _baggy(figure: Figure) -> bool:
    return _beside_shins(figure, {Label.BOTTOM}) > LOOSE


def _on_one_foot(pattern: Pattern) -> bool:
    """Whether one shoe hides most of the other, which on someone else looks like a lost leg."""
    less, more = sorted(np.count_nonzero(pattern.sections == foot) for foot in FEET)
    return bool(less < PEEPING * more)


def _carries(pattern: Pattern) -> bool:
    """Whether a bag hides one leg, or is taken for part of it. The other can then stand in."""
    skeleton, labels, metre = pattern.skeleton, pattern.figure.labels, pattern.figure.metre
    points = np.argwhere(on_legs(pattern.figure.raster.parts))
    low = points[skeleton.level(points[:, ::-1]) > 2.5 * CROTCH]
    if (labels[tuple(low.T)] == Label.BAG).sum() > HIDDEN * len(low):
        return True
    loose = []
    for leg in LEGS:
        points = points_of(among(pattern.sections, leg))
        gaps = np.minimum(*(skeleton.bones[section].gap(points) for section in leg))
        loose.append((gaps > SLACK * metre).sum())
    return bool(max(loose) > 4 * min(loose) + (SLACK * metre) ** 2)


def _rise(skeleton: Skeleton) -> float:
    """Metres by which the shoe on the image's left ends above the other, if both show."""
    shoes = points_of(skeleton.figure.labels == Label.SHOES)
    left, right = sorted((skeleton.bones[foot] for foot in FEET), key=lambda bone: bone.start[0])
    on_left = left.gap(shoes) < right.gap(shoes)
    if on_left.all() or not on_left.any():
        return 0
    return float(shoes[~on_left, 1].max() - shoes[on_left, 1].max()) / skeleton.figure.metre


def _crossed(skeleton: Skeleton) -> bool:
    hips, ankles = (np.diff(skeleton.joints[pair, 0])[0] for pair in (HIPS, ANKLES))
    return bool(hips * ankles < 0)


def _entwined(pattern: Pattern) -> bool:
    """Whether the legs touch below the knees."""
    left, right = (among(pattern.sections, own) for own in zip(SHINS, FEET, strict=True))
    return bool((grown(left, 1) & right).sum() > TOUCHING * pattern.figure.metre)


def _onto(source: Skeleton, target: Skeleton) -> np.ndarray:
    """(2, 3), from grid to grid: hips onto hips, and feet onto the ground where the feet are."""
    there, here = (_footing(each.figure) - each.spine.end for each in (source, target))
    down = here[1] / there[1]
    girths = [sum(sum(each.bones[leg[0]].radii) for leg in LEGS) for each in (source, target)]
    across = down * np.clip(girths[1] / girths[0] / down, *WIDTHS)
    linear = np.array([[across, (here[0] - across * there[0]) / there[1]], [0, down]])
    return np.column_stack([linear, target.spine.end - linear @ source.spine.end])


def _footing(figure: Figure) -> np.ndarray:
    """The point on the ground between the feet."""
    rows, columns = np.nonzero(
        ~among(figure.labels, (Label.BACKGROUND, Label.BAG, Label.ACCESSORIES))
    )
    low = columns[rows > rows.max() - FOOTING * figure.metre]
    return np.array([np.percentile(low, (10, 90)).mean(), rows.max()])


def _posed(context: Context, source: Figure, target: Figure, matrix: np.ndarray) -> Figure:
    theirs, ours = source.fit, target.fit

    def carried(points: np.ndarray) -> np.ndarray:
        seen = target.window.to_photo(transform_points(matrix, source.project(points)))
        depth = points[:, 2:] - theirs.joints[0, 2] + ours.joints[0, 2]
        return np.hstack([(seen - ours.camera.centre) * depth / ours.camera.focal, depth])

    hips, thighs = (
        ours.surface.rest[ours.surface.parts == p, 1].mean() for p in (Part.PELVIS, Part.LEFT_THIGH)
    )
    share = ramp(ours.surface.rest[:, 1], hips, thighs)
    share *= on_legs(ours.surface.parts)[:, None]
    joints, keypoints = ours.joints.copy(), ours.keypoints.copy()
    joints[BELOW_HIPS] = carried(theirs.joints[BELOW_HIPS])
    low = slice(Joint.LEFT_KNEE, Joint.RIGHT_TOE + 1)
    keypoints[low] = carried(theirs.keypoints[low])
    vertices = ours.vertices + share * (carried(theirs.vertices) - ours.vertices)
    fit = replace(
        ours, vertices=vertices.astype(ours.vertices.dtype), joints=joints, keypoints=keypoints
    )
    raster = context.call("rasterise", fit=fit, window=target.window)
    # Bare ankles go with the old stance, and the scenery does not stand in front of the new one.
    gone = on_legs(raster.parts) & (target.labels == 0) & ~target.blocked
    gone |= target.labels == Label.LEGS
    labels = np.where(gone, np.uint8(Label.BOTTOM), target.labels)
    return replace(target, fit=fit, raster=raster, labels=labels)
