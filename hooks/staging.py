"""Putting a person on a working grid, with their labels made fit for moving."""

from dataclasses import replace

import numpy as np

from wearwhere.core.imaging import (
    Photo,
    Window,
    area_around,
    area_grid,
    box_around,
    closed,
    grow_box,
    grown,
    intersect_boxes,
    join_boxes,
    spread_nearest,
    touching,
    without_specks,
)
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import GARMENTS, Label, Part, among
from wearwhere.hooks.people import Joint
from wearwhere.hooks.subjects import Subject

WORKING_SIZE = 600
LARGEST_HAND = 0.14  # metres a side
TARGET_ROOM, SOURCE_ROOM = 0.22, 0.04  # metres around the person


def as_target(subject: Subject) -> Figure:
    """With room for a wider outfit."""
    box = grow_box(subject.extent, TARGET_ROOM * subject.fit.pixels_per_metre)
    window = Window.over(intersect_boxes(box, subject.photo.box), WORKING_SIZE, enlarge=True)
    return _without_holes(_figure(subject, subject.photo, window))


def as_source(subject: Subject, photo: Photo, beyond: float = 2) -> Figure:
    """With the body past the edge of its `photo`, up to `beyond` times the length that shows."""
    shown = subject.extent
    whole = intersect_boxes(
        box_around(subject.fit.points), grow_box(shown, beyond * max(shown[2:]))
    )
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
    return _with_whole_hands(_glasses_as_face(_with_covered_head(figure)))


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
    metre, keypoints = figure.metre, figure.project(figure.fit.keypoints)
    area = area_around(figure.raster.parts == Part.HEAD, 0.1 * metre)
    labels, head = figure.labels[area], figure.raster.parts[area] == Part.HEAD
    eyes = keypoints[[Joint.LEFT_EYE, Joint.RIGHT_EYE]].mean(axis=0)
    to_neck = figure.project(figure.fit.joints[Part.NECK.joint]) - eyes
    down = (area_grid(area) - eyes) @ to_neck / (to_neck @ to_neck + 1e-6)
    cloth, crown = (
        among(labels, GARMENTS | {Label.HEADWEAR}),
        grown(head, 0.03 * metre) & (down < 0),
    )
    if (cloth & crown).sum() <= (labels[crown] == Label.HAIR).sum():
        return figure
    # A hat has hair or skin below it. Cloth that runs on from the crown is the same covering.
    covering = np.zeros(figure.labels.shape, bool)
    covering[area] = touching(cloth & (down < 1), crown)
    covering |= touching(figure.labels == Label.SCARF, grown(covering, 2))
    return replace(figure, labels=np.where(covering, np.uint8(Label.HEADWEAR), figure.labels))


def _with_whole_hands(figure: Figure) -> Figure:
    """The parser can split a hand between hand and arm, and a sleeve would then cover half."""
    hands = figure.labels == Label.HANDS
    skin = touching(hands | (figure.labels == Label.SKIN), hands)
    whole = skin & ~without_specks(skin, (LARGEST_HAND * figure.metre) ** 2)
    whole |= skin & closed(hands, 0.025 * figure.metre)
    return replace(figure, labels=np.where(whole, np.uint8(Label.HANDS), figure.labels))


def _glasses_as_face(figure: Figure) -> Figure:
    """What is worn on the face goes with it: the eyes behind glasses cannot be invented."""
    face, worn = figure.labels == Label.FACE, figure.labels == Label.ACCESSORIES
    if not worn.any():
        return figure
    glasses = touching(worn, closed(face, 0.04 * figure.metre)) & grown(face, 0.04 * figure.metre)
    return replace(figure, labels=np.where(glasses, np.uint8(Label.FACE), figure.labels))
