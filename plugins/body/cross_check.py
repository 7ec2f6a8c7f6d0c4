"""Mending detected joints where the labels say that they are wrong."""

from dataclasses import replace

import cv2
import numpy as np

from wearwhere.core.imaging import Box, Window, box_around, box_holds, points_of
from wearwhere.hooks.labels import ARM_PARTS, IndexMap, Label, Labels, Parts, among
from wearwhere.hooks.people import SEEN, Joint, Joints

SURE = 0.75
# In metres.
HAND_REACH, FOREARM_REACH, CLASPED = 0.06, 0.42, 0.125
ON_A_SHOE, SOLE_HEIGHT, LEAST_SIDE, FARTHEST_SHOE = 0.03, 0.09, 0.05, 0.6
ROOT, STUMP, RAISED, TRUNK, ARM = 0.03, 0.08, 0.18, 0.46, np.array([0.27, 0.52, 0.6])
FOLDED = 0.35  # of a trunk
APART, BELOW_KNEE, HIGHEST_STEP = 0.12, 0.15, 0.33


def both(name: str) -> list[Joint]:
    return [Joint[f"LEFT_{name}"], Joint[f"RIGHT_{name}"]]


ARMS = [list(arm) for arm in zip(*map(both, ("ELBOW", "WRIST", "KNUCKLES")), strict=True)]


def cross_checked(joints: Joints, labels: Labels, parts: Parts, frame: Box) -> Joints:
    joints = _without_stray_arms(_with_a_trunk(joints), labels, parts, frame)
    joints = _without_imagined_hands(_with_wrists_at_hands(joints, labels), labels)
    return _with_feet_in_shoes(joints, labels)


def _with_a_trunk(joints: Joints) -> Joints:
    """A detector can fold a hidden body into the shoulders. Fitted so, it points anywhere."""
    points, world, confidence = (a.copy() for a in (joints.points, joints.world, joints.confidence))
    shoulders, hips, metre = both("SHOULDER"), both("HIP"), joints.pixels_per_metre
    down = points[shoulders].mean(axis=0) - points[both("EAR")].mean(axis=0)
    if np.hypot(*(points[hips] - points[shoulders]).mean(axis=0)) > FOLDED * TRUNK * metre:
        return joints
    down = TRUNK * down / (np.hypot(*down) + 1e-6)
    legs = range(Joint.LEFT_HIP, Joint.RIGHT_TOE + 1)
    for joint in legs:
        above = shoulders[joint % 2 == 0]
        reach = 1 + min((joint - Joint.LEFT_HIP) // 2, 2)
        points[joint] = points[above] + reach * down * metre
        world[joint] = world[above] + (*(reach * down), 0)
    confidence[legs], confidence[hips] = 0, SURE
    return Joints(points, world, confidence)


def _with_wrists_at_hands(joints: Joints, labels: Labels) -> Joints:
    """A hand that no wrist is near belongs to the arm near no hand. So does half of a pair."""
    metre, points, confidence = (
        joints.pixels_per_metre,
        joints.points.copy(),
        joints.confidence.copy(),
    )
    hands = _regions(labels.index == Label.HANDS, labels.window, LEAST_SIDE * metre)
    if not hands:
        return joints
    gaps = np.array([[_gaps(hand, points[arm[2]]).min() for arm in ARMS] for hand in hands]) / metre
    for hand, away in zip(hands, gaps, strict=True):
        if away.min() < APART and len(hand) < (CLASPED * metre * labels.window.scale) ** 2:
            if np.count_nonzero(gaps[:, away.argmin()] < APART) == 1 and away.max() > HAND_REACH:
                elbow, *ends = ARMS[away.argmin()]
                points[ends] += _onto_root(hand, points[elbow], points[ends[0]], metre)
            continue
        centre = hand.mean(axis=0)
        reaches = _gaps(points[both("ELBOW")], centre) / metre + (gaps.min(axis=0) < APART)
        if reaches.min() < FOREARM_REACH:
            elbow, *ends = ARMS[reaches.argmin()]
            points[ends] = centre + np.outer((0.2, 0), points[elbow] - centre)
            confidence[ends] = SURE
    return replace(joints, points=points, confidence=confidence)


def _onto_root(hand: np.ndarray, elbow: np.ndarray, wrist: np.ndarray, metre: float) -> np.ndarray:
    """The step sideways that aims a forearm at where its `hand` (N, 2) starts."""
    reaches, length = _gaps(hand, elbow), np.hypot(*(wrist - elbow))
    way = hand[reaches < reaches.min() + ROOT * metre].mean(axis=0) - elbow
    step = elbow + way * length / (np.hypot(*way) + 1e-6) - wrist
    return step * (length > APART * metre and np.hypot(*step) < APART * metre)


def _without_imagined_hands(joints: Joints, labels: Labels) -> Joints:
    """A detector folds arms that leave the frame back into it, with middling confidence."""
    confidence = joints.confidence.copy()
    for elbow, wrist, knuckles in ARMS:
        doubtful = confidence[[elbow, wrist]].max() < SURE
        if doubtful and not _at_hand(joints, labels, wrist, knuckles):
            confidence[[wrist, knuckles]] = 0
    return replace(joints, confidence=confidence)


def _without_stray_arms(joints: Joints, labels: Labels, parts: Parts, frame: Box) -> Joints:
    """A detector can be sure of a passer-by's arm, or of a raised one that is not there."""
    points, confidence = joints.points.copy(), joints.confidence.copy()
    metre = joints.pixels_per_metre
    down = (points[both("HIP")] - points[both("SHOULDER")]).mean(axis=0)
    down *= metre / (np.hypot(*down) + 1e-6)
    for shoulder, arm in zip(both("SHOULDER"), ARMS, strict=True):
        line = np.linspace(points[arm[0]], points[arm[2]], 8)
        own, framed = _under(labels, line) > 0, box_holds(frame, line)
        lifted = (points[arm[:2]] - points[shoulder]) @ down / metre**2 < RAISED
        if lifted[1] and parts.index.any():
            own &= among(_under(parts, line), ARM_PARTS)
        folded = np.hypot(*(points[arm[0]] - points[shoulder])) < STUMP * metre
        folded &= confidence[arm[1]] < SEEN
        if (own[3:].any() and not folded) or _at_hand(joints, labels, *arm[1:]):
            continue
        if lifted[0] and framed[0]:
            points[arm], confidence[arm] = points[shoulder] + np.outer(ARM, down), 0
        elif lifted[1] and framed.all():
            points[arm], confidence[arm[1:]] = points[arm[0]] + np.outer(ARM - ARM[0], down), 0
    return replace(joints, points=points, confidence=confidence)


def _at_hand(joints: Joints, labels: Labels, wrist: Joint, knuckles: Joint) -> bool:
    box = box_around(joints.points[[wrist, knuckles]], HAND_REACH * joints.pixels_per_metre)
    return Label.HANDS in labels.on(Window.over(box, 32))


def _under(index: IndexMap, points: np.ndarray) -> np.ndarray:
    """(N,) values at photo `points` (N, 2)."""
    at = index.window.from_photo(points)[None]
    return cv2.remap(index.index, at, None, cv2.INTER_NEAREST)[0]


def _with_feet_in_shoes(joints: Joints, labels: Labels) -> Joints:
    """A detector guesses covered legs: feet land short of the shoes, or both in one of them."""
    metre = joints.pixels_per_metre
    shoes = labels.index == Label.SHOES
    soles = _soles(shoes, labels.window, metre)
    if not soles:
        return joints
    knees = labels.window.from_photo(joints.points[both("KNEE")])[:, 1].max()
    shins = among(labels.index, (Label.SHOES, Label.LEGS, Label.BOTTOM))
    shins[: max(int(knees + BELOW_KNEE * metre * labels.window.scale), 0)] = False
    for end in _soles(shins, labels.window, metre):  # a wide hem can hide its shoe
        if (
            end[1] > max(sole[1] for sole in soles) - APART * metre
            and _gaps(soles, end).min() > APART * metre
        ):
            soles.append(end)

    pixels = labels.window.to_photo(points_of(shoes))
    points, confidence = joints.points.copy(), joints.confidence.copy()
    legs = [list(leg) for leg in zip(*map(both, ("KNEE", "ANKLE", "HEEL", "TOE")), strict=True)]
    legs.sort(key=lambda leg: confidence[leg].sum())
    for leg, other in (legs, legs[::-1]):
        here, there = points[leg[2:]].mean(axis=0), points[other[2:]].mean(axis=0)
        free = [sole for sole in soles if _gaps([here, there], sole).min() > APART * metre]
        if len(soles) == 2:  # one each, whichever way round is nearer
            near, far = (np.square(_gaps(soles, foot)) for foot in (here, there))
            own = soles[(near + far[::-1]).argmin()]
            choices = [own] if np.hypot(*(own - here)) > SOLE_HEIGHT * metre else []
        elif _gaps(pixels, here).min() < ON_A_SHOE * metre:
            choices = free if np.hypot(*(here - there)) < APART * metre else []
        else:  # a shoe that the other foot has may be both shoes, if this foot is short of it
            choices = [sole for sole in soles if np.hypot(*(sole - there)) > SOLE_HEIGHT * metre]
            choices = choices or [sole for sole in soles if sole[1] > here[1] + SOLE_HEIGHT * metre]
        if choices and _gaps(choices, here).min() < FARTHEST_SHOE * metre:
            points[leg] += np.outer((0.5, 1, 1, 1), choices[_gaps(choices, here).argmin()] - here)
            confidence[leg[1:]] = np.maximum(confidence[leg[1:]], SURE)
    return replace(joints, points=points, confidence=confidence)


def _soles(mask: np.ndarray, window: Window, metre: float) -> list[np.ndarray]:
    """The middle of the lowest part of each sizeable region, in photo pixels."""
    regions = _regions(mask, window, LEAST_SIDE * metre)
    lowest = [region[:, 1].max() for region in regions]
    return [
        region[region[:, 1] > bottom - SOLE_HEIGHT * metre].mean(axis=0)
        for region, bottom in zip(regions, lowest, strict=True)
        if bottom > max(lowest) - HIGHEST_STEP * metre
    ]


def _regions(mask: np.ndarray, window: Window, least: float) -> list[np.ndarray]:
    """The photo points (N, 2) of each region that would fill a square of `least` photo pixels."""
    owners = cv2.connectedComponents(mask.view(np.uint8))[1][mask]
    pixels = window.to_photo(points_of(mask))
    regions = [pixels[owners == owner] for owner in np.unique(owners)]
    return [region for region in regions if len(region) > (least * window.scale) ** 2]


def _gaps(points: np.ndarray | list[np.ndarray], to: np.ndarray) -> np.ndarray:
    return np.hypot(*(np.asarray(points) - to).T)
