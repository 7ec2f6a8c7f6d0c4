"""What hides a newcomer: the people before them, with what they hold."""

import cv2
import numpy as np

from wearwhere.core.imaging import (
    Window,
    specks,
    touching,
)
from wearwhere.hooks.labels import Label, Labels
from wearwhere.hooks.people import SEEN, Joint
from wearwhere.hooks.subjects import Subject
from wearwhere.plugins.person_insertion.group import merged

TRUNK = [Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER, Joint.LEFT_HIP, Joint.RIGHT_HIP]


def in_front(people: list[Subject], table: Labels | None, grid: Window) -> Labels:
    index = _with_held_things(merged(people, grid), people).index
    if table:
        np.copyto(index, table.on(grid), where=index == 0)
    return Labels(index, grid)


def _with_held_things(labels: Labels, people: list[Subject]) -> Labels:
    """A gap in somebody's trunk is a bouquet or a plate, and nobody is seen through it."""
    trunks, gaps = np.zeros_like(labels.index), labels.index == 0
    for subject in people:
        if subject.joints.confidence[TRUNK].mean() > SEEN:
            corners = labels.window.from_photo(subject.joints.points[TRUNK])
            inner = corners.mean(axis=0) + 0.7 * (corners - corners.mean(axis=0))
            cv2.fillConvexPoly(trunks, cv2.convexHull(inner.round().astype(np.int32)), 1)
    # Of a large gap, which is open to the scenery, only the part on the trunk counts.
    enclosed = specks(gaps, trunks.sum() / max(len(people), 1))
    held = touching(enclosed, trunks > 0) | (gaps & (trunks > 0))
    return Labels(np.where(held, np.uint8(Label.ACCESSORIES), labels.index), labels.window)
