"""How large a person is in their photo, and where their ground is."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from wearwhere.core.imaging import Window, box_around
from wearwhere.hooks.labels import Label, among
from wearwhere.hooks.people import SEEN, Head, Joint
from wearwhere.hooks.poses import POINTS, SHOULDERS, Pose
from wearwhere.hooks.subjects import Subject

FACE_WIDTH, FACE_LENGTH = 0.174, 0.189  # metres, as the detector and the face's hull measure them
STANDING, SEATED = 1.46, 1.0  # an adult's shoulders above the ground, in metres
SHORT_ADULT = 0.92 * STANDING
GROWN_UP, SMALL_CHILD = 0.84, 0.62  # the body's scale over the head's
TALL_CHILD, BY_HEIGHT = 1.15, 0.6  # metres to the shoulders; how much say an adult's height has
CHILDS_HEAD = 0.88  # of an adult's
CLEAR_OF_FRAME, SEATED_THIGH, ROW_REACH, ROW_RISE = 0.01, 0.31, 0.6, 0.3  # metres
SEATED_HIP, DOUBLED_UP = 140, 65  # degrees between the trunk and the thighs
HIPS, KNEES, ANKLES, WRISTS = (
    [Joint[f"{side}_{name}"] for side in ("LEFT", "RIGHT")]
    for name in ("HIP", "KNEE", "ANKLE", "WRIST")
)
JUMP, TUCKED = 0.55, 0.2  # metres: from the lowest foot to the ground; from a knee to its ankle
ON_LEGS = (Label.BOTTOM, Label.SKIRT, Label.DRESS, Label.LEGS)


@dataclass(frozen=True, eq=False)
class Stature:
    """In photo pixels. `metre` comes mostly from the head, so a child is as short as they are.

    `ground` is the y of the ground under them: measured if they are `footed`, and else a guess.
    Whether they sit is `known` where their legs show.
    """

    head: Head
    pose: Pose
    neck: np.ndarray
    metre: float
    ground: float
    footed: bool
    on_a_seat: bool
    known: bool

    @classmethod
    def of(cls, subject: Subject) -> Stature:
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
        metre = by_head * np.clip(build, 0.92, 1.15) ** (0.3 * (1 - child)) / CHILDS_HEAD**child

        neck, (_, top, _, height) = pose.place[:2], subject.box
        shoes = (
            np.count_nonzero(subject.labels.index == Label.SHOES) / subject.labels.window.scale**2
        )
        on_feet = seen[ANKLES].any() and top + height > pose.points[ANKLES, 1].min()
        in_frame = top + height < subject.photo.box[3] - CLEAR_OF_FRAME * metre
        drop = _knee_drop(subject, pose, metre)
        growth = 1 - 0.45 * child
        # Thighs that point at the camera look short, and the detector's own depth says so too.
        bend = _hip_angle(subject)
        seated = bend < DOUBLED_UP and seen[KNEES].any()
        has_legs = drop is not None or bend > DOUBLED_UP
        if drop is not None:
            seated = (SEATED_THIGH * growth - drop) / 0.1 + (SEATED_HIP - bend) / 25 > 0
        tall = (SEATED if seated else STANDING) * growth
        # Someone who sits, and ends clear of the frame, may be on the floor with their feet hidden.
        footed = in_frame and (shoes > (0.06 * metre) ** 2 or ((on_feet or seated) and has_legs))
        ground = top + height if footed else max(neck[1] + tall * metre, top + height)
        if footed and not seated:
            # Adults differ less in height than a head's size can be misjudged.
            height = (ground - neck[1]) / metre
            metre *= (height / STANDING) ** (BY_HEIGHT * np.clip((height - TALL_CHILD) / 0.1, 0, 1))
        on_a_seat = seated and ground > neck[1] + 0.8 * tall * metre
        known = footed or drop is not None or child > 0.5
        return cls(
            head,
            pose,
            neck,
            float(metre),
            float(ground),
            bool(footed),
            bool(on_a_seat),
            bool(known),
        )

    @property
    def on_the_floor(self) -> bool:
        return self.footed and self.ground < self.neck[1] + 0.8 * SEATED * self.metre

    @property
    def leaping(self) -> bool:
        """With an arm flung up, and a foot tucked under a thigh that hangs."""
        down, seen = (self.pose.points[:, 1] - self.neck[1]) / self.metre, self.pose.seen
        tucked = (down[ANKLES] - down[KNEES] < TUCKED) & (down[KNEES] - down[HIPS] > TUCKED)
        return bool((tucked & seen[KNEES]).any() and (down[WRISTS] < 0).any())

    def among(self, others: list[Stature]) -> Stature:
        """Someone whose legs say nothing is seated, if a row of heads stands right behind, or if
        their shoulders are level with those of sitters alone.
        """
        offsets = np.array([(self.neck - other.neck) / self.metre for other in others])
        near = np.array([other.metre for other in others]) > 0.75 * self.metre
        behind = near & (np.abs(offsets[:, 0]) < ROW_REACH) & (offsets[:, 1] > ROW_RISE)
        ahead = near & (np.abs(offsets[:, 0]) < ROW_REACH) & (offsets[:, 1] < -ROW_RISE)
        short = self.on_a_seat or (self.footed and self.ground < self.neck[1] + SEATED * self.metre)
        if ahead.any() and short:  # the back row, whose knees were only imagined
            ground = self.neck[1] + STANDING * self.metre
            return replace(self, ground=ground, footed=False, on_a_seat=False, known=False)
        level = near & ~ahead.any() & (np.abs(offsets[:, 1]) < ROW_RISE)
        peers = [other for other, beside in zip(others, level, strict=True) if beside]
        seats = [peer.on_a_seat for peer in peers if peer.known or peer.on_a_seat]
        outvoted = not self.footed and sum(seats) >= max(len(seats) - 1, 2)
        if not outvoted and (self.known or not (behind.any() or (seats and all(seats)))):
            return self
        return replace(self, ground=self.neck[1] + SEATED * self.metre, on_a_seat=True)


def together(alone: list[Stature]) -> list[Stature]:
    """Each one's stature, corrected by the others'."""
    if 2 * sum(stature.leaping for stature in alone) <= len(alone):
        return [stature.among(alone) for stature in alone]
    metre = float(np.median([stature.metre for stature in alone]))
    ground = JUMP * metre + max(stature.pose.points[:, 1].max() for stature in alone)
    return [replace(s, metre=metre, ground=ground, footed=True, on_a_seat=False) for s in alone]


def _hip_angle(subject: Subject) -> float:
    world = subject.joints.world
    trunk, thighs = world[SHOULDERS].mean(0) - world[HIPS].mean(0), world[KNEES] - world[HIPS]
    cosines = thighs @ trunk / (np.linalg.norm(thighs, axis=1) * np.linalg.norm(trunk) + 1e-9)
    return float(np.degrees(np.arccos(cosines)).mean())


def _knee_drop(subject: Subject, pose: Pose, metre: float) -> float | None:
    """Metres from the hips down to the lower knee. A detector imagines knees, so they must show."""
    around = [Window.over(box_around(point[None], 0.05 * metre), 8) for point in pose.points[KNEES]]
    shows = [among(subject.labels.on(window), ON_LEGS).mean() > 0.4 for window in around]
    drops = (pose.points[KNEES, 1] - pose.points[HIPS, 1])[shows] / metre
    return float(drops.max()) if len(drops) else None
