"""The warps of limbs and the head, and which of the source's two limbs each one uses."""

import numpy as np

from wearwhere.core.imaging import area_grid, area_of, box_around, grown, points_of
from wearwhere.hooks.figures import Figure, Piece, Section
from wearwhere.hooks.heads import HeadMap
from wearwhere.hooks.labels import ARM_PARTS, SLEEVED, Label, among
from wearwhere.plugins.appearance_transfer.bones import ARMS, CROTCH, LEGS, Skeleton
from wearwhere.plugins.appearance_transfer.fields import Map, blended, bone_map, pulled, ramp
from wearwhere.plugins.appearance_transfer.hands import hand_shown
from wearwhere.plugins.appearance_transfer.pattern import Pattern

Pair = tuple[Section, Section]
OWN_SIDE = 0.22  # how much better the other limb must be to stand in for one that shows well
UNBENDING = 0.5  # a bent sleeve is creased, and keeps a kink when it is straightened
ALIKE = 0.88  # the cosine between two arms that hang much the same way
NARROWED = 0.72  # the width of one chest in the picture, over the other's
MOST_PULL, LOOSE = 0.06, 0.045  # metres
CARRYING, A_HAND = 1.2, 0.3
SHORT_HAND, AT_EASE = 0.035, 0.15  # metres from a wrist to the middle of a hand; radians
STRAIGHT = 0.65  # the cosine of the sharpest bend that one smooth map can follow


def best_side(
    source: Pattern,
    pieces: dict[Section, Piece],
    limbs: tuple[Pair, ...],
    own: int,
    bend: float,
    handless: bool,
) -> int:
    """Which of the source's two `limbs` to use: `own`, unless it is hidden or foreshortened.

    `bend` is the cosine at the joint of the limb that will wear it, which may be `handless`.
    """

    def worth(limb: Pair) -> float:
        upper, lower = (source.skeleton.bones[section] for section in limb)
        total, smooth = 0.0, max(1 - UNBENDING * max(bend - upper.along @ lower.along, 0), 0.4)
        for section in limb:
            piece, bone = pieces[section], source.skeleton.bones[section]
            expected = max(
                float(np.count_nonzero(piece.labels)), 0.9 * bone.length * sum(bone.radii)
            )
            # Over the trunk, only the fit says which cloth is the sleeve's. The parser may differ.
            cloth = piece.shown & among(piece.labels, SLEEVED)
            denied = cloth & ~among(source.figure.parts[piece.area], ARM_PARTS) & (limbs is ARMS)
            guessed = cloth & source.skeleton.trunk[piece.area] | denied
            seen = np.count_nonzero(piece.shown) - 0.5 * guessed.sum() - 0.4 * denied.sum()
            total += smooth * seen / expected * min(bone.length / bone.true_length, 1) / 2
            # Legs are dressed alike, so much more cloth on one is a coat carried beside it.
            loose = piece.shown & (bone.gap(area_grid(piece.area)) > LOOSE * source.figure.metre)
            total -= CARRYING * (limbs is LEGS) * np.count_nonzero(loose) / expected
        return total + A_HAND * handless * hand_shown(pieces[limb[1]], source.figure.metre)

    ours, other = worth(limbs[own]), worth(limbs[1 - own])
    return 1 - own if other - ours > np.clip(ours, OWN_SIDE / 4, OWN_SIDE) else own


def limb_maps(
    source: Skeleton, target: Skeleton, theirs: Pair, ours: Pair, zoom: float, mirrored: bool
) -> tuple[Map, Map, bool]:
    """A map for each of the limb's two bones, and whether they are one continuous map."""
    here, there = [target.bones[s] for s in ours], [source.bones[s] for s in theirs]
    girth = sum(sum(bone.radii) for bone in there) / sum(sum(bone.radii) for bone in here)
    width = float(np.clip(girth, 0.8 * zoom, 1.25 * zoom)) * (-1 if mirrored else 1)
    upper, lower = (bone_map(a, b, zoom, width) for a, b in zip(here, there, strict=True))
    if min(here[0].along @ here[1].along, there[0].along @ there[1].along) < STRAIGHT:
        return upper, lower, False
    joint, onward, ease = here[1].start, here[0].along + here[1].along, 0.15 * target.figure.metre
    both = blended(upper, lower, lambda points: ramp((points - joint) @ onward, -ease, ease))
    return both, both, True


def onto_hand(
    to_source: Map, source: Pattern, target: Pattern, theirs: Section, ours: Section
) -> Map:
    """A forearm's map, bent until the cuff or the wrist meets the target's own hand."""
    there, here = _wrist(source, theirs), _wrist(target, ours)
    if here is None or there is None:
        return to_source
    most = MOST_PULL * source.figure.metre
    return pulled(to_source, target.skeleton.bones[ours], here, there, most)


def with_straight_wrist(to_source: Map, source: Pattern, theirs: Section) -> Map:
    """A forearm's map, with a hand that was bent to a hip or a pocket turned back into line."""
    if (wrist := _wrist(source, theirs)) is None:
        return to_source
    bone, metre = source.skeleton.bones[theirs], source.figure.metre
    hand = points_of(source.hand(theirs))
    along, across = bone.frame @ (hand.mean(axis=0) - wrist)
    bend = np.arctan2(across, max(along, SHORT_HAND * metre))
    bend -= bend.clip(-AT_EASE, AT_EASE)

    def straightened(points: np.ndarray) -> np.ndarray:
        offsets = to_source(points) - wrist
        turn = bend * ramp(offsets @ bone.along, -SHORT_HAND * metre, SHORT_HAND * metre)
        return wrist + offsets * np.cos(turn) + offsets[..., ::-1] * (1, -1) * np.sin(turn)

    return straightened


def _wrist(pattern: Pattern, forearm: Section) -> np.ndarray | None:
    """The middle of the line on which a hand leaves its arm."""
    bone, reach = pattern.skeleton.bones[forearm], 2 * MOST_PULL * pattern.figure.metre
    area = area_of(box_around(bone.end[None], reach), pattern.sections.shape)
    own, hands = pattern.sections[area] == forearm, pattern.figure.labels[area] == Label.HANDS
    points = area_grid(area)[own & hands & grown(own & ~hands, 2)]
    if len(points) < 8:
        return None
    along = bone.coordinates(points)[0]  # further down, a sleeve only lies beside it
    return points[along < along.min() + 0.3 * reach].mean(axis=0)


def joined_to_trunk(
    trunk: Map, limb: Map, source: Skeleton, target: Skeleton, theirs: Section, ours: Section
) -> Map:
    """A limb's upper map, running into the trunk's at its root so that no seam shows."""
    if ours in (leg[0] for leg in LEGS):
        return blended(trunk, limb, lambda points: ramp(target.level(points), 0, 2.5 * CROTCH))
    bone, metre = target.bones[ours], target.figure.metre
    raised = target.spine.frame @ bone.along, source.spine.frame @ source.bones[theirs].along
    # A trunk narrows as it turns, and an arm does not.
    squares = [abs(np.cos(np.radians(each.figure.fit.yaw()))) for each in (source, target)]
    if raised[0] @ raised[1] < ALIKE or min(squares) < NARROWED * max(squares):
        return limb
    return blended(trunk, limb, lambda points: ramp(bone.coordinates(points)[0], 0, 0.2 * metre))


def head_map(source: Figure, target: Figure) -> Map:
    """A hat is never mirrored, since it may have lettering."""
    head = HeadMap.between(source.fit, target.fit, may_mirror=Label.HEADWEAR not in source.labels)
    return lambda points: source.window.from_photo(head(target.window.to_photo(points)))
