"""A hand that neither photo shows goes behind the back."""

from dataclasses import replace

import cv2
import numpy as np

from wearwhere.core import Context
from wearwhere.core.imaging import distances_from, grown, points_of, transform_points
from wearwhere.hooks.figures import FOREARMS, Figure, Section
from wearwhere.hooks.labels import SIDES, Label, Part, among, on_legs
from wearwhere.hooks.people import Joint
from wearwhere.plugins.appearance_transfer.bones import BEHIND, FACING
from wearwhere.plugins.appearance_transfer.hands import has_hand_to_lend, lacks_hand
from wearwhere.plugins.appearance_transfer.pattern import Pattern

INSIDE, AROUND, BARE = 0.025, 0.09, 0.07  # metres: within the hips; about a wrist; a side of skin
TURNS = range(-27, 43, 3)  # degrees at the elbow, inward


def with_hands_behind(
    context: Context, source: Figure, target: Figure, moved: frozenset[Label]
) -> Figure:
    """`target` with each forearm that would be bare, and end in nothing, behind the hips."""
    theirs, ours = context.each(lambda figure: Pattern.of(context, figure), (source, target))
    bare = np.count_nonzero(among(theirs.sections[source.labels == Label.SKIN], FOREARMS))
    sleeved = bare < (BARE * source.metre) ** 2  # that passes for being in a pocket
    if sleeved or abs(target.fit.yaw()) > FACING or has_hand_to_lend(theirs):
        return target
    figure = target
    for side, forearm in zip(SIDES, FOREARMS, strict=True):
        if _pocketed(ours, forearm, moved) and (turn := _turn(ours, forearm)) is not None:
            figure = _swung(figure, side, turn)
    if figure is target:
        return target
    return replace(figure, raster=context.call("rasterise", fit=figure.fit, window=target.window))


def _pocketed(pattern: Pattern, forearm: Section, moved: frozenset[Label]) -> bool:
    """Whether all of it goes with the old clothes, and it holds nothing."""
    figure, bone = pattern.figure, pattern.skeleton.bones[forearm]
    area = bone.area(AROUND * figure.metre, figure.labels.shape)
    near = distances_from(bone.end, area) < AROUND * figure.metre
    worn = figure.labels[area][near | (pattern.sections[area] == forearm)]
    stays = np.count_nonzero(~among(worn, moved | {Label.BACKGROUND}))
    return bool(stays < (AROUND / 3 * figure.metre) ** 2) and lacks_hand(pattern, forearm)


def _turn(pattern: Pattern, forearm: Section) -> np.ndarray | None:
    """The turn (2, 3) about the elbow that only just hides the wrist, if a small one does."""
    figure, skeleton = pattern.figure, pattern.skeleton
    hips = grown(skeleton.trunk | on_legs(figure.raster.parts), -INSIDE * figure.metre)
    bone, inside = skeleton.bones[forearm], points_of(hips)
    inward = np.sign(skeleton.spine.end[0] - bone.start[0])
    for degrees in TURNS:
        turn = cv2.getRotationMatrix2D(bone.start.tolist(), inward * degrees, 1)
        if (np.abs(inside - transform_points(turn, bone.end)).max(axis=1) < 1).any():
            return turn
    return None


def _swung(figure: Figure, side: str, turn: np.ndarray) -> Figure:
    fit = figure.fit
    parts = [Part[f"{side}_{name}"].joint for name in ("FOREARM", "HAND", "FINGERS")]
    elbow, wrist = fit.joints[parts[:2]]
    back = fit.joints[0, 2] + 1.1 * BEHIND - wrist[2]

    def swing(points: np.ndarray, share: np.ndarray | float = 1) -> np.ndarray:
        seen = figure.window.to_photo(transform_points(turn, figure.project(points)))
        along = (points - elbow) @ (wrist - elbow) / np.square(wrist - elbow).sum()
        depth = points[:, 2:] + back * along.clip(0, 1)[:, None]
        swung = np.hstack([(seen - fit.camera.centre) * depth / fit.camera.focal, depth])
        return (points + share * (swung - points)).astype(points.dtype)

    joints, keypoints = fit.joints.copy(), fit.keypoints.copy()
    hand = [Joint[f"{side}_WRIST"], Joint[f"{side}_KNUCKLES"]]
    joints[parts], keypoints[hand] = swing(joints[parts]), swing(keypoints[hand])
    vertices = swing(fit.vertices, fit.surface.skinning[:, parts].sum(axis=1, keepdims=True))
    return replace(figure, fit=replace(fit, vertices=vertices, joints=joints, keypoints=keypoints))
