"""Mending detected joints where the labels say that they are wrong."""

from dataclasses import replace

import cv2
import numpy as np

from wearwhere.core.imaging import Window, box_around
from wearwhere.hooks.labels import Label, Labels
from wearwhere.hooks.people import Joint, Joints

SURE = 0.75
# In metres.
HAND_REACH = 0.06
ON_A_SHOE, SOLE_HEIGHT, LEAST_SHOE, FARTHEST_SHOE = 0.03, 0.09, 0.05, 0.45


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
    """Under a long skirt a detector guesses the legs, and the feet land short of the shoes."""
    window, metre = labels.window, joints.pixels_per_metre
    shoes = labels.index == Label.SHOES
    _, regions = cv2.connectedComponents(shoes.view(np.uint8))
    pixels, owners = window.to_photo(np.argwhere(shoes)[:, ::-1]), regions[shoes]
    soles = []
    for owner in np.unique(owners):
        shoe = pixels[owners == owner]
        if len(shoe) > (LEAST_SHOE * metre * window.scale) ** 2:
            soles.append(shoe[shoe[:, 1] > shoe[:, 1].max() - SOLE_HEIGHT * metre].mean(axis=0))
    if not soles:
        return joints
    points, confidence = joints.points.copy(), joints.confidence.copy()
    feet = [list(foot) for foot in zip(*map(both, ("ANKLE", "HEEL", "TOE")), strict=True)]
    for foot, other in (feet, feet[::-1]):
        here, there = points[foot[1:]].mean(axis=0), points[other[1:]].mean(axis=0)
        if np.hypot(*(pixels - here).T).min() < ON_A_SHOE * metre:
            continue
        # One shoe that the other foot has may be both of them, or this foot may just be hidden.
        free = [sole for sole in soles if np.hypot(*(sole - there)) > SOLE_HEIGHT * metre]
        below = [sole for sole in soles if sole[1] > here[1] + SOLE_HEIGHT * metre]
        sole = min(free or below, key=lambda sole: np.hypot(*(sole - here)), default=None)
        if sole is not None and np.hypot(*(sole - here)) < FARTHEST_SHOE * metre:
            points[foot] += sole - here
            confidence[foot] = np.maximum(confidence[foot], SURE)
    return replace(joints, points=points, confidence=confidence)
