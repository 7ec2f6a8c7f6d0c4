"""Putting a person on a working grid, with their labels made fit for moving."""

from dataclasses import replace

import numpy as np

from wearwhere.core.imaging import (
    Photo,
    Window,
    box_around,
    grow_box,
    intersect_boxes,
    join_boxes,
    opened,
    without_specks,
)
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.mending import Mend, mended
from wearwhere.hooks.mending.body import without_cloth_on_body, without_loose_locks
from wearwhere.hooks.mending.clothes import (
    with_doubtful_bags,
    with_sheer_tights,
    with_whole_bags,
    without_holes,
)
from wearwhere.hooks.subjects import Subject

WORKING_SIZE = 600
TARGET_ROOM, SOURCE_ROOM = 0.22, 0.04  # metres around the person
SLIVER = 0.03  # metres a side


def as_target(subject: Subject) -> Figure:
    """With room for a wider outfit."""
    box = grow_box(subject.extent, TARGET_ROOM * subject.fit.pixels_per_metre)
    window = Window.over(intersect_boxes(box, subject.photo.box), WORKING_SIZE, enlarge=True)
    return _mended(
        subject, subject.photo, window, without_holes, without_cloth_on_body, without_loose_locks
    )


def as_source(subject: Subject, photo: Photo, beyond: float = 2) -> Figure:
    """With the body past the edge of its `photo`, up to `beyond` times the length that shows."""
    shown = subject.extent
    whole = intersect_boxes(
        box_around(subject.fit.points), grow_box(shown, beyond * max(shown[2:]))
    )
    box = grow_box(join_boxes(shown, whole), SOURCE_ROOM * subject.fit.pixels_per_metre)
    longest = WORKING_SIZE * min(max(box[2:]) / max(shown[2:]), 1.6)
    window = Window.over(box, longest, enlarge=True)
    return _mended(subject, photo, window, with_doubtful_bags, with_whole_bags, with_sheer_tights)


def _mended(subject: Subject, photo: Photo, window: Window, *also: Mend) -> Figure:
    raw = _figure(subject, photo, window)
    names = [mend.__name__ for mend in also]
    return replace(
        raw, labels=subject.context.stored(lambda: mended(raw, *also).labels, raw, names)
    )


def _figure(subject: Subject, photo: Photo, window: Window) -> Figure:
    labels = subject.labels.on(window)
    others = np.zeros(window.shape, bool)
    for neighbour in subject.neighbours:
        others |= neighbour.claim.on(window) > 0
    parts = subject.parts.on(window)
    # Where a neighbour's claim wrongly lay over this person, slivers of it are left along the edge.
    least = (SLIVER * subject.fit.pixels_per_metre * window.scale) ** 2
    others = without_specks(opened(others & (labels == 0), 1), least)
    bags = subject.labels.bag_chance
    bags = None if bags is None else subject.labels.window.carry(bags, window, smooth=True)
    return Figure(photo, subject.fit, subject.raster(window), labels, parts, others, bags)
