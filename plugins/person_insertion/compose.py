"""The newcomer's layers: their shadow, themselves, and what the people before them hide."""

import cv2
import numpy as np

from wearwhere.core import Context
from wearwhere.core.imaging import (
    Layer,
    Photo,
    Window,
    box_around,
    box_holds,
    grow_box,
    grown,
    intersect_boxes,
    own_colours,
    touching,
    without_specks,
)
from wearwhere.hooks.labels import Label, Labels
from wearwhere.hooks.people import SEEN, Joint
from wearwhere.hooks.renderings import Rendering
from wearwhere.hooks.subjects import Subject
from wearwhere.plugins.person_insertion.group import merged

SOLID = 235  # levels of alpha, from which someone keeps their exact pixels
SHADE, SHADE_SOFTNESS = 0.45, 0.03  # how dark a neighbour makes the newcomer, and over what metres
LABELS_SIZE = 1400
AIR, HOLE = 0.2, 0.07  # of a face's width; metres a side
TRUNK = [Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER, Joint.LEFT_HIP, Joint.RIGHT_HIP]


def person_layers(
    context: Context,
    photo: Photo,
    person: Rendering,
    shadow: Rendering | None,
    before: list[Subject],
    metre: float,
    table: Labels | None = None,
) -> list[Layer]:
    """From the bottom up. Those `before`, and the `table`, are nearer the camera than `person`."""
    own = Layer.cropped("Person", person.pixels, person.alpha, person.window)
    under = shadow and Layer.cropped("Shadow", shadow.pixels, shadow.alpha, shadow.window)
    window = Window.over(intersect_boxes(grow_box(person.window.box, 12), photo.box))
    near = [s for s in before if min(intersect_boxes(s.box, window.box)[2:]) > 0]
    if under and (before or table):
        grid = Window.over(under.box, LABELS_SIZE)
        rough = (_in_front(before, table, grid).index > 0) * np.uint8(255)
        under = under.behind(
            grid.carry(rough, Window.over(under.box), smooth=True), Window.over(under.box)
        )
    if not own or not (near or table):
        return [layer for layer in (under, own) if layer]

    labels = _in_front(near, table, window.resized(min(LABELS_SIZE / max(window.shape), 1)))
    cover = context.call("matte", photo=photo, labels=labels, window=window)
    cover = _with_faces(cover.copy(), window, near)
    # A small hole in someone is the labels' mistake far more often than it is daylight.
    cover[(cover < SOLID) & ~without_specks(cover < SOLID, (HOLE * metre) ** 2)] = 255
    solid, alpha = cover >= SOLID, person.window.carry(person.alpha, window)
    # Their soft edges hold some of the old background, which would outline them on the newcomer.
    colours = own_colours(photo.pixels[window.slices], cover, max(0.006 * metre, 2))
    edges = cv2.multiply(cover * ~solid, alpha, scale=1 / 255)
    grid = window.resized(min(100 / metre, 1))
    shade = cv2.GaussianBlur(
        window.shrink(cover, grid), (0, 0), SHADE_SOFTNESS * metre * grid.scale
    )
    shade = cv2.multiply(grid.carry(shade, window, True, True), alpha * ~solid, scale=SHADE / 255)
    if under and under.hidden is not None:
        np.maximum(
            under.hidden,
            window.carry(solid * np.uint8(255), Window.over(under.box)),
            out=under.hidden,
        )
    layers = [
        under,
        own.behind(solid * np.uint8(255), window),
        Layer.cropped("Shade", np.zeros_like(colours), shade, window),
        Layer.cropped("Edges in front", colours, edges, window),
    ]
    return [layer for layer in layers if layer]


def off_faces(layers: list[Layer], people: list[Subject]) -> list[Layer]:
    """The order keeps bodies off faces. This keeps a shadow or a strand of hair off them too."""
    guarded = []
    for layer in layers:
        window = Window.over(layer.box)
        near = [
            s
            for s in people
            if box_holds(grow_box(layer.box, s.person.head.size), s.person.head.centre)
        ]
        faces = _with_faces(np.zeros(window.shape, np.uint8), window, near)
        if (faces & layer.pixels[..., 3]).any():
            if layer.name in ("Shadow", "Shade"):  # it fades out, or the face would show as a patch
                soft = 2 * round(0.1 * near[0].person.head.size) + 1
                faces = np.maximum(
                    faces, cv2.blur(cv2.dilate(faces, np.ones((soft, soft))), (soft, soft))
                )
            layer = layer.behind(
                faces if layer.hidden is None else np.maximum(faces, layer.hidden), window
            )
        guarded.append(layer)
    return guarded


def _in_front(people: list[Subject], table: Labels | None, grid: Window) -> Labels:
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
    enclosed = gaps & ~without_specks(gaps, trunks.sum() / max(len(people), 1))
    held = touching(enclosed, trunks > 0) | (gaps & (trunks > 0))
    return Labels(np.where(held, np.uint8(Label.ACCESSORIES), labels.index), labels.window)


def _with_faces(alpha: np.ndarray, window: Window, people: list[Subject]) -> np.ndarray:
    for subject in people:
        if len(hull := subject.face.hull):
            area = window.area_under(Window.over(box_around(hull, 3)))
            part, face = window.part(area), np.zeros_like(alpha[area])
            outline = part.from_photo(hull).round().astype(np.int32)
            cv2.polylines(cv2.fillConvexPoly(face, outline, 255), [outline], True, 255, 2)
            # In profile the outline takes in air from the nose to the chin, which would be a halo.
            inner = grown(face > 0, -AIR * subject.person.head.size)
            np.maximum(alpha[area], face * (inner | (subject.claim.on(part) > 0)), out=alpha[area])
    return alpha
