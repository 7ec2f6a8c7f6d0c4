"""How large a person is in their photo, and where their ground is."""

from dataclasses import dataclass

import cv2
import numpy as np

from wearwhere.hooks.labels import Label
from wearwhere.hooks.people import SEEN, Head, Joint
from wearwhere.hooks.poses import POINTS, SHOULDERS, Pose
from wearwhere.hooks.subjects import Subject

FACE_WIDTH, FACE_LENGTH = 0.174, 0.189  # metres, as the detector and the face's hull measure them
STANDING, SEATED = 1.38, 0.98  # an adult's shoulders above the ground, in metres
GROWN_UP, SMALL_CHILD = 0.84, 0.62  # the body's scale over the head's
CHILDS_HEAD = 0.88  # of an adult's
CLEAR_OF_FRAME = 0.01  # metres


@dataclass(frozen=True, eq=False)
class Stature:
    """In photo pixels. `metre` comes mostly from the head, so a child is as short as they are.

    `ground` is the y of the ground under them: measured if they are `footed`, and else a guess.
    """

    head: Head
    pose: Pose
    neck: np.ndarray
    metre: float
    ground: float
    footed: bool

    @classmethod
    def of(cls, subject: Subject) -> "Stature":
        head, joints, hull = subject.person.head, subject.joints, subject.face.hull
        seen = joints.confidence[:POINTS] > SEEN
        seen[SHOULDERS] = True
        pose = Pose(joints.points[:POINTS].astype(float), seen)
        by_head = head.size / FACE_WIDTH
        if len(hull):
            by_head = float(np.sqrt(by_head * 2 * cv2.minEnclosingCircle(hull)[1] / FACE_LENGTH))
        build = pose.place[2] / by_head
        # Shoulders alone say too little: from the side they are no width at all.
        measured = seen[[Joint.LEFT_HIP, Joint.RIGHT_HIP]].any()
        child = np.clip((GROWN_UP - build) / (GROWN_UP - SMALL_CHILD), 0, 1) * measured
        metre = by_head * np.clip(build, 0.92, 1.15) ** (0.5 * (1 - child)) / CHILDS_HEAD**child

        neck, (_, top, _, height) = pose.place[:2], subject.box
        shoes = (
            np.count_nonzero(subject.labels.index == Label.SHOES) / subject.labels.window.scale**2
        )
        ankles = [Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE]
        on_feet = seen[ankles].any() and top + height > pose.points[ankles, 1].min()
        footed = shoes > (0.06 * metre) ** 2 or on_feet
        footed = footed and top + height < subject.photo.box[3] - CLEAR_OF_FRAME * metre
        tall = (SEATED if _sits(pose, metre) else STANDING) * (1 - 0.45 * child)
        ground = top + height if footed else max(neck[1] + tall * metre, top + height)
        return cls(head, pose, neck, float(metre), float(ground), bool(footed))


def _sits(pose: Pose, metre: float) -> bool:
    hips, knees = (
        [Joint[f"{side}_{name}"] for side in ("LEFT", "RIGHT")] for name in ("HIP", "KNEE")
    )
    thighs = (pose.points[knees, 1] - pose.points[hips, 1])[pose.seen[knees]]
    return bool(len(thighs) and thighs.max() < 0.22 * metre)
