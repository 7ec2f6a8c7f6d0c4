"""The warps of limbs, feet and the head, and which of the source's two limbs each one uses."""

import cv2
import numpy as np

from wearwhere.core.imaging import transform_points
from wearwhere.hooks.figures import Piece, Section
from wearwhere.hooks.labels import Part
from wearwhere.hooks.people import Joint
from wearwhere.plugins.appearance_transfer.bones import CROTCH, FEET, LEGS, Bone, Skeleton
from wearwhere.plugins.appearance_transfer.fields import Map, blended, bone_map, ramp
from wearwhere.plugins.appearance_transfer.pattern import Pattern

Pair = tuple[Section, Section]
OWN_SIDE = 0.25  # how much better the other limb must be to stand in
ALIKE = 0.88  # the cosine between two arms that hang much the same way
MOST_TILT = 20  # degrees: long hair hangs down however the head leans
STRAIGHT = 0.65  # the cosine of the sharpest bend that one smooth map can follow


def best_side(
    source: Pattern, pieces: dict[Section, Piece], limbs: tuple[Pair, ...], own: int
) -> int:
    """Which of the source's two `limbs` to use: `own`, unless it is hidden or foreshortened."""

    def worth(limb: Pair) -> float:
        total = 0.0
        for section in limb:
            piece, bone = pieces[section], source.skeleton.bones[section]
            expected = max(np.count_nonzero(piece.labels), 0.9 * bone.length * sum(bone.radii))
            total += piece.shown.sum() / expected * min(bone.length / bone.true_length, 1) / 2
        return total

    return 1 - own if worth(limbs[1 - own]) > worth(limbs[own]) + OWN_SIDE else own


def limb_maps(
    source: Skeleton, target: Skeleton, theirs: Pair, ours: Pair, zoom: float
) -> tuple[Map, Map, bool]:
    """A map for each of the limb's two bones, and whether they are one continuous map."""
    here, there = [target.bones[s] for s in ours], [source.bones[s] for s in theirs]
    girth = sum(sum(bone.radii) for bone in there) / sum(sum(bone.radii) for bone in here)
    width = float(np.clip(girth, 0.8 * zoom, 1.25 * zoom))
    upper, lower = (bone_map(a, b, zoom, width) for a, b in zip(here, there, strict=True))
    if min(here[0].along @ here[1].along, there[0].along @ there[1].along) < STRAIGHT:
        return upper, lower, False
    joint, onward, ease = here[1].start, here[0].along + here[1].along, 0.15 * target.figure.metre
    both = blended(upper, lower, lambda points: ramp((points - joint) @ onward, -ease, ease))
    return both, both, True


def joined_to_trunk(
    trunk: Map, limb: Map, source: Skeleton, target: Skeleton, theirs: Section, ours: Section
) -> Map:
    """A limb's upper map, running into the trunk's at its root so that no seam shows."""
    if ours in (leg[0] for leg in LEGS):
        return blended(trunk, limb, lambda points: ramp(target.level(points), 0, 2.5 * CROTCH))
    bone, metre = target.bones[ours], target.figure.metre
    raised = _frame(target.spine) @ bone.along, _frame(source.spine) @ source.bones[theirs].along
    if raised[0] @ raised[1] < ALIKE:
        return limb
    return blended(trunk, limb, lambda points: ramp(bone.coordinates(points)[0], 0, 0.2 * metre))


def foot_map(source: Pattern, target: Pattern, side: int, zoom: float) -> tuple[Section, Map]:
    """The source's shoe that looks most like this foot, and a nearly rigid map onto it.

    Shoes come in mirrored pairs, so either one, either way round, is a candidate.
    """
    shin = target.skeleton.bones[LEGS[side][1]]
    ours = _foot_moments(target, side)
    candidates = []
    for other in (side, 1 - side):
        theirs = _foot_moments(source, other)
        for flip in (1, -1):
            cost = 0.004 * (other != side) + 0.003 * ((flip < 0) != (other != side))
            if theirs is None:
                cost += 1
            elif ours is not None:
                mirror = np.diag([1, flip])
                cost += 0.3 * np.abs(mirror @ theirs[0] - ours[0]).sum()
                cost += np.abs(mirror @ theirs[1] @ mirror - ours[1]).sum()
            candidates.append((cost, other, flip, theirs))
    _, other, flip, theirs = min(candidates, key=lambda candidate: candidate[0])
    their_shin = source.skeleton.bones[LEGS[other][1]]
    leg = bone_map(shin, their_shin, zoom, flip * zoom)
    if ours is None or theirs is None:
        return FEET[other], leg

    mirror = np.diag([1, flip])
    left, stretch, right = np.linalg.svd(mirror @ theirs[1] @ mirror @ np.linalg.inv(ours[1]))
    shape = mirror @ left @ np.diag(np.sqrt(stretch).clip(0.9, 1.35)) @ right
    linear = _frame(their_shin).T @ shape @ _frame(shin) * source.figure.metre / target.figure.metre
    centre = shin.end + ours[0] @ _frame(shin) * target.figure.metre
    place = their_shin.end + theirs[0] @ _frame(their_shin) * source.figure.metre
    metre = target.figure.metre
    return FEET[other], blended(
        leg,
        lambda points: (points - centre) @ linear.T + place,
        lambda points: ramp(shin.coordinates(points)[0] - shin.length, -0.2 * metre, 0),
    )


def _frame(bone: Bone) -> np.ndarray:
    return np.array([bone.along, bone.across])


def _foot_moments(pattern: Pattern, side: int) -> tuple[np.ndarray, np.ndarray] | None:
    """The foot's centre (2,) and spread (2, 2), in metres along and across the shin's end."""
    shin, metre = pattern.skeleton.bones[LEGS[side][1]], pattern.figure.metre
    pixels = cv2.findNonZero((pattern.sections == FEET[side]).view(np.uint8))
    if pixels is None:
        return None
    points = (pixels.reshape(-1, 2) - shin.end) @ _frame(shin).T / metre
    points = points[points[:, 0] > 0]
    if len(points) < (0.05 * metre) ** 2 + 3:
        return None
    variances, axes = np.linalg.eigh(np.cov(points.T))
    return points.mean(axis=0), axes @ np.diag(np.sqrt(variances + 1e-5)) @ axes.T


def head_map(source: Skeleton, target: Skeleton) -> Map:
    """A similarity: a head that is squeezed or sheared is somebody else's."""
    centres, sizes, tilts = [], [], []
    for skeleton in (target, source):
        figure, fit = skeleton.figure, skeleton.figure.fit
        skull = fit.surface.parts == Part.HEAD
        centres.append(figure.project(fit.keypoints[Joint.LEFT_EYE : Joint.RIGHT_EAR + 1].mean(0)))
        sizes.append(np.sqrt(fit.vertices[skull].var(axis=0).sum()) * figure.metre)
        at_rest = np.column_stack([fit.surface.rest[skull], np.ones(skull.sum())])
        tilts.append(np.arctan2(*np.linalg.lstsq(at_rest, skeleton.points[skull])[0][1]))
    turn = np.clip(np.degrees(tilts[1] - tilts[0]), -MOST_TILT, MOST_TILT)
    linear = cv2.getRotationMatrix2D((0, 0), turn, sizes[1] / sizes[0])[:, :2]
    matrix = np.column_stack([linear, centres[1] - linear @ centres[0]])
    return lambda points: transform_points(matrix, points)
