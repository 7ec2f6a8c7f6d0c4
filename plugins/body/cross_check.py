"""Mending detected joints where the labels say that they are wrong."""

from dataclasses import replace

import cv2
import numpy as np

from wearwhere.core.imaging import Window, box_around
from wearwhere.hooks.labels import Label, Labels, among
from wearwhere.hooks.people import Joint, Joints

SURE = 0.75
# In metres.
HAND_REACH = 0.06
ON_A_SHOE, SOLE_HEIGHT, LEAST_SHOE, FARTHEST_SHOE = 0.03, 0.09, 0.05, 0.6
APART, BELOW_KNEE, HIGHEST_STEP = 0.12, 0.15, 0.25


def both(name: str) -> list[Joint]:
    return [Joint[f"LEFT_{name}"], Joint[f"RIGHT_{name}"]]


def cross_checked(joints: Joints, labels: Labels) -> Joints:
    return _with_feet_in_shoes(_without_imagined_hands(joints, labels), labels)


def _without_imagined_hands(joints: Joints, labels: Labels) -> Joints:
    """A detector folds arms that leave the frame back into it, with middling confidence."""
    confidence = joints.confidence.copy()
    reach = HAND_REACH * joints.pixels_per_metre
    for elbow, wrist, knuckles in zip(*map(both, ("ELBOW", "WRIST", "KNUCKLES")), strict=True):
        around = labels.on(Window.over(box_around(joints.points[[wrist, knuckles]], reach), 32))
        if confidence[[elbow, wrist]].max() < SURE and Label.HANDS not in around:
            confidence[[wrist, knuckles]] = 0
    return replace(joints, confidence=confidence)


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

    pixels = labels.window.to_photo(np.argwhere(shoes)[:, ::-1])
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
    owners = cv2.connectedComponents(mask.view(np.uint8))[1][mask]
    pixels = window.to_photo(np.argwhere(mask)[:, ::-1])
    regions = [pixels[owners == owner] for owner in np.unique(owners)]
    return [
        region[region[:, 1] > region[:, 1].max() - SOLE_HEIGHT * metre].mean(axis=0)
        for region in regions
        if len(region) > (LEAST_SHOE * metre * window.scale) ** 2
        and region[:, 1].max() > pixels[:, 1].max() - HIGHEST_STEP * metre
    ]


def _gaps(points: np.ndarray | list[np.ndarray], to: np.ndarray) -> np.ndarray:
    return np.hypot(*(np.asarray(points) - to).T)
