"""From a posed person to their pixels: the paper's second and third networks, through hooks."""

from dataclasses import replace

import numpy as np

from wearwhere.core import Context
from wearwhere.core.imaging import Window, area_of, grown, intersect_boxes, pixel_grid
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.heads import HeadMap, faces_away
from wearwhere.hooks.labels import Label, Labels
from wearwhere.hooks.modesty import keep_covered
from wearwhere.hooks.palette import LABEL_COLOURS, tinted
from wearwhere.hooks.people import Head
from wearwhere.hooks.renderings import Rendering
from wearwhere.plugins.person_insertion.frn_inputs import face_box
from wearwhere.plugins.person_insertion.posing import Posed


def render(context: Context, posed: Posed, seed: int) -> tuple[Rendering, np.ndarray]:
    """The person on the target's photo, and their layout once it has been made modest."""
    target = posed.target
    layout = keep_covered(
        posed.layout, replace(target, labels=target.labels * (posed.layout > 0)), posed.source
    )
    person: Rendering = context.call(
        "render_person",
        source=posed.source,
        target=replace(target, labels=np.zeros_like(layout)),
        warp=posed.warp,
        layout=Labels(layout, target.window),
        window=Window.over(intersect_boxes(target.window.box, target.photo.box)),
        seed=seed,
    )
    context.step("layout", lambda: tinted(np.zeros_like(target.pixels), layout, LABEL_COLOURS))
    return person, layout


def invented_in(posed: Posed, layout: np.ndarray) -> np.ndarray:
    """Where on the target's grid no piece has photographed pixels."""
    return (layout > 0) & ~grown(posed.warp.photographed(layout.shape), 0.01 * posed.target.metre)


def with_refined_face(
    context: Context,
    person: Rendering,
    layout: Labels,
    source: Figure,
    head: Head,
    to_source: HeadMap,
) -> Rendering:
    """`head` is the source's, and `layout` says where on the rendering a face shows."""
    x, y = (np.linalg.inv(to_source.matrix) @ (head.x, head.y, 1))[:2]
    left, top, width, height = face_box(Head(x, y, head.size * to_source.zoom))
    area = area_of(
        (left - person.window.box[0], top - person.window.box[1], width, height),
        person.window.shape,
    )
    window = person.window.part(area)
    field = to_source(window.to_photo(pixel_grid(window.shape)))
    at = (
        source.window.from_photo(field)
        .round()
        .astype(int)
        .clip(0, np.array(source.labels.shape[::-1]) - 1)
    )
    face = (layout.on(window) == Label.FACE) & (source.labels[at[..., 1], at[..., 0]] == Label.FACE)
    if not face.any() or faces_away(source.fit):
        return person
    pixels = person.pixels.copy()
    pixels[area] = context.call(
        "refine_face",
        photo=source.photo,
        head=head,
        rendered=pixels[area],
        real=source.photo.sample(field, to_source.zoom),
        face=grown(face, -0.04 * width),
        zoom=to_source.zoom,
    )
    return replace(person, pixels=pixels)
