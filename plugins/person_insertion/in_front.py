"""What hides a newcomer: the people before them, with what they hold."""

import cv2
import numpy as np

from wearwhere.core.imaging import (
    Window,
    closed,
    grow_box,
    grown,
    intersect_boxes,
    specks,
    touching,
)
from wearwhere.hooks.labels import Label, Labels, among
from wearwhere.hooks.people import SEEN, Joint
from wearwhere.hooks.poses import SHOULDERS
from wearwhere.hooks.subjects import Subject
from wearwhere.plugins.person_insertion.group import merged
from wearwhere.plugins.person_insertion.stature import HIPS

ELBOWS = [Joint.LEFT_ELBOW, Joint.RIGHT_ELBOW]
TRUNK, LIMB, RAIL, LARGEST_GAP = 2.6, 0.2, 0.17, 2.0  # in face widths
SIZE = 400
CLOTHED = (Label.TOP, Label.OUTER, Label.DRESS)


def in_front(people: list[Subject], table: Labels | None, grid: Window) -> Labels:
    index = merged(people, grid).index
    for subject in people:
        if min(intersect_boxes(subject.person.box, grid.box)[2:]) <= 0:
            continue
        # Over the whole person: cut by the grid's edge, a hole would seem open to the scenery.
        whole = Window.over(grow_box(subject.box, 2), SIZE)
        held = _held(subject, subject.labels.on(whole), merged(people, whole).index == 0, whole)
        index[whole.carry(grown(held, 1), grid) & (index == 0)] = Label.ACCESSORIES
    if table:
        np.copyto(index, table.on(grid), where=index == 0)
    return Labels(index, grid)


def _held(subject: Subject, own: np.ndarray, gaps: np.ndarray, grid: Window) -> np.ndarray:
    """Those `gaps` in their `own` labels that are a bouquet, a rail or a mistake, and not air."""
    size, joints = subject.person.head.size * grid.scale, subject.joints
    points, seen = grid.from_photo(joints.points), joints.confidence > SEEN
    body, core = np.zeros((2, *own.shape), np.uint8)
    if seen[SHOULDERS].all():
        shoulders = points[SHOULDERS]
        hips = points[HIPS] if seen[HIPS].all() else shoulders + (0, TRUNK * size)
        corners = np.vstack([shoulders, hips])
        inner = corners.mean(axis=0) + 0.7 * (corners - corners.mean(axis=0))
        cv2.fillConvexPoly(core, cv2.convexHull(inner.round().astype(np.int32)), 1)
        arms = np.where(seen[ELBOWS, None], (shoulders + points[ELBOWS]) / 2, shoulders)
        yoke = np.array([arms[0], *shoulders, arms[1]]).round().astype(np.int32)
        cv2.polylines(body, [yoke], False, 1, max(round(LIMB * size), 1))
    outside = touching(gaps, np.pad(np.zeros_like(gaps[1:-1, 1:-1]), 1, constant_values=True))
    enclosed = specks(gaps & ~outside, (LARGEST_GAP * size) ** 2)
    # Of a large gap, which is open to the scenery, only the part on the trunk counts.
    on_trunk = (core > 0) & seen[HIPS].all()
    # Padded, or the gap between them and the frame would close.
    reach = round(2 * RAIL * size) + 1
    narrow = closed(np.pad(among(own, CLOTHED), reach), RAIL * size)[reach:-reach, reach:-reach]
    return touching(enclosed, (body | core) > 0) | (gaps & (on_trunk | narrow))
