"""The newcomer's layers: their shadow, themselves, and what the people before them hide."""

import cv2
import numpy as np

from wearwhere.core import Context
from wearwhere.core.imaging import (
    Layer,
    Photo,
    Window,
    box_holds,
    grow_box,
    intersect_boxes,
    specks,
)
from wearwhere.hooks.labels import Labels
from wearwhere.hooks.renderings import Rendering
from wearwhere.hooks.subjects import Subject
from wearwhere.hooks.synthesis import unfringed
from wearwhere.plugins.person_insertion.faces import with_faces
from wearwhere.plugins.person_insertion.in_front import in_front

SOLID = 235  # levels of alpha, from which someone keeps their exact pixels
SHADE, SHADE_SOFTNESS = 0.45, 0.03  # how dark a neighbour makes the newcomer, and over what metres
LABELS_SIZE = 1400
HOLE = 0.07  # metres a side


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
        rough = (in_front(before, table, grid).index > 0) * np.uint8(255)
        under = under.behind(
            grid.carry(rough, Window.over(under.box), smooth=True), Window.over(under.box)
        )
    if not own or not (near or table):
        return [layer for layer in (under, own) if layer]

    labels = in_front(near, table, window.resized(min(LABELS_SIZE / max(window.shape), 1)))
    cover = context.call("matte", photo=photo, labels=labels, window=window)
    cover = with_faces(cover.copy(), window, near)
    # A small hole in someone is the labels' mistake far more often than it is daylight.
    cover[specks(cover < SOLID, (HOLE * metre) ** 2)] = 255
    solid, alpha = cover >= SOLID, person.window.carry(person.alpha, window)
    # Their soft edges hold some of the old background, which would outline them on the newcomer.
    colours = unfringed(photo.pixels[window.slices], cover, metre)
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
        faces = with_faces(np.zeros(window.shape, np.uint8), window, near)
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
