"""Putting a person on a working grid, with their labels as the transfer needs them."""

from dataclasses import replace

import numpy as np

from wearwhere.core.imaging import (
    Photo,
    Window,
    box_around,
    closed,
    grow_box,
    grown,
    intersect_boxes,
    join_boxes,
    pixel_grid,
    spread_nearest,
    touching,
)
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import GARMENTS, Label, Part, among
from wearwhere.hooks.people import Joint
from wearwhere.hooks.subjects import Subject
from wearwhere.plugins.appearance_transfer.bones import Skeleton

WORKING_SIZE = 600
TARGET_ROOM, SOURCE_ROOM = 0.22, 0.04  # metres around the person


def as_target(subject: Subject) -> Figure:
    """With room for a wider outfit."""
    box = grow_box(subject.extent, TARGET_ROOM * subject.fit.pixels_per_metre)
    window = Window.over(intersect_boxes(box, subject.photo.box), WORKING_SIZE, enlarge=True)
    return _without_holes(_figure(subject, subject.photo, window))


def as_source(subject: Subject, photo: Photo) -> Figure:
    """With the whole body, so that a garment can be continued past the edge of its `photo`."""
    shown = subject.extent
    whole = intersect_boxes(box_around(subject.fit.points), grow_box(shown, 2 * max(shown[2:])))
    box = grow_box(join_boxes(shown, whole), SOURCE_ROOM * subject.fit.pixels_per_metre)
    longest = WORKING_SIZE * min(max(box[2:]) / max(shown[2:]), 1.6)
    return _figure(subject, photo, Window.over(box, longest, enlarge=True))


def _figure(subject: Subject, photo: Photo, window: Window) -> Figure:
    labels = subject.labels.on(window)
    others = np.zeros(window.shape, bool)
    for neighbour in subject.neighbours:
        others |= neighbour.claim.on(window) > 0
    parts = subject.parts.on(window)
    figure = Figure(
        photo, subject.fit, subject.raster(window), labels, parts, others & (labels == 0)
    )
    return _glasses_as_face(_with_covered_head(figure))


def _without_holes(figure: Figure) -> Figure:
    """A badge or a zip that the parser left out must go with the garment that it is on."""
    worn = among(figure.labels, GARMENTS)
    inside = closed(figure.labels > 0, 0.035 * figure.metre) & grown(
        figure.raster.mask, -0.02 * figure.metre
    )
    holes = inside & (figure.labels == 0) & ~figure.unseen
    if not holes.any():
        return figure
    holes = touching(holes, grown(worn, 1))
    return replace(
        figure, labels=np.where(holes, spread_nearest(figure.labels, worn), figure.labels)
    )


def _with_covered_head(figure: Figure) -> Figure:
    """With a hood or headscarf as headwear: changing clothes never uncovers someone's head."""
    skeleton, labels = Skeleton(figure), figure.labels
    head, cloth = figure.raster.parts == Part.HEAD, among(labels, GARMENTS | {Label.HEADWEAR})
    level = skeleton.level(pixel_grid(labels.shape))
    eyes = figure.project(figure.fit.keypoints[[Joint.LEFT_EYE, Joint.RIGHT_EYE]].mean(axis=0))
    crown = grown(head, 0.03 * figure.metre) & (level < skeleton.level(eyes))
    if (cloth & crown).sum() <= (labels[crown] == Label.HAIR).sum():
        return figure
    # A hat alone has hair or skin below it. Cloth that runs on from it is the same covering.
    around = cloth & grown(head, 0.1 * figure.metre) & (level < -1)
    covering = touching(around, crown)
    covering |= touching(labels == Label.SCARF, grown(covering, 2))
    return replace(figure, labels=np.where(covering, np.uint8(Label.HEADWEAR), labels))


def _glasses_as_face(figure: Figure) -> Figure:
    """What is worn on the face goes with it: the eyes behind glasses cannot be invented."""
    face, worn = figure.labels == Label.FACE, figure.labels == Label.ACCESSORIES
    glasses = touching(worn, closed(face, 0.04 * figure.metre)) & grown(face, 0.04 * figure.metre)
    return replace(figure, labels=np.where(glasses, np.uint8(Label.FACE), figure.labels))
