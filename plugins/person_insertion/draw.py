"""`draw`: a person rendered into a painted label map."""

from dataclasses import replace

import cv2
import numpy as np

from wearwhere.core import Context, Edit, InputError, Pick
from wearwhere.core.imaging import (
    Photo,
    Window,
    closed,
    distance_to,
    grown,
    intersect_boxes,
    spread_nearest,
)
from wearwhere.core.imaging.edges import enlarge_index
from wearwhere.hooks.bodies import Fit
from wearwhere.hooks.choice import choose
from wearwhere.hooks.figures import Figure, Section
from wearwhere.hooks.heads import ON_HEAD
from wearwhere.hooks.labels import GARMENTS, PUBLIC_LABEL, WORN_THINGS, Label, Labels, Parts, among
from wearwhere.hooks.people import Head, Person
from wearwhere.hooks.staging import as_source
from wearwhere.hooks.subjects import Subject
from wearwhere.plugins.person_insertion.posing import MOVED, Posed, pose_person
from wearwhere.plugins.person_insertion.redraw import redraw

SIZE = 512
RETOUCHED = 0.75  # the overlap with the person's own outline, from which they are in their own pose
IN_PLACE, SMALL = 0.05, 0.05  # metres
SAME_FACE = 0.8  # the share of a drawn face that lies on their own, if the head has not moved
LEAST_AREA = 200  # pixels


def draw(
    context: Context, person: Photo, layout: np.ndarray, who: Pick | None, labels: np.ndarray | None
) -> Edit:
    if layout.max() > Label.BAG or np.count_nonzero(layout) < LEAST_AREA:
        raise InputError(
            f"{person.name}: the layout must draw a person with labels 1 to {Label.BAG}, and it "
            "has "
            f"{np.count_nonzero(layout)} pixels with labels up to {layout.max()}"
        )
    subject = choose(context, person, who, labels)
    source, grid = as_source(subject, person), Window.over(person.box, SIZE)
    drawn, own = person.window.carry(layout, grid), subject.labels.on(grid)
    overlap = ((drawn > 0) & (own > 0)).sum() / ((drawn > 0) | (own > 0)).sum()
    fit = source.fit if overlap > RETOUCHED else _fit_to(context, subject, source, drawn, grid)
    if Label.DRESS in own and Label.BOTTOM not in PUBLIC_LABEL[own]:  # there is only that cloth
        layout = np.where(layout == Label.BOTTOM, np.uint8(Label.DRESS), layout)
    posed = pose_person(context, source, fit, person, layout)
    if posed is None:
        raise InputError(f"{person.name}: no body could be fitted to the layout")

    target = posed.target
    moves = (
        np.linalg.norm(fit.points - source.fit.points, axis=1, keepdims=True) / fit.pixels_per_metre
    )
    in_place = spread_nearest(
        target.raster.interpolate(moves)[..., 0] < IN_PLACE, target.raster.mask
    )
    # The map that they were given to start from, with its borders on the photo's edges.
    full = Window.over(intersect_boxes(subject.labels.window.box, person.box))
    given = enlarge_index(subject.labels.index, subject.labels.window, person, full)
    before = PUBLIC_LABEL.take(full.carry(given, target.window))
    changed = grown(grown(before != posed.layout, -2), 3) & (before != posed.layout)
    stays = in_place & ~changed & ((before > 0) | (posed.layout > 0))
    beneath_face = own[drawn == Label.FACE]
    if (beneath_face == Label.FACE).sum() < SAME_FACE * len(beneath_face):
        posed = _with_own_face(posed)
        stays &= ~grown(among(before, ON_HEAD) | among(posed.layout, ON_HEAD), 2)
    return redraw(context, subject, _without_inventions(context, posed, stays), stays)


def _with_own_face(posed: Posed) -> Posed:
    """In its own outline: stretched to a drawn one, it would be somebody else's."""
    head = next((piece for piece in posed.warp.pieces if piece.section == Section.HEAD), None)
    if head is None:
        return posed
    layout, face = posed.layout.copy(), head.labels == Label.FACE
    labels = layout[head.area]
    drawn = labels == Label.FACE
    if drawn.any() and face.any():
        beside = np.where(head.labels > 0, head.labels, spread_nearest(labels, ~drawn))
        labels[:] = np.where(drawn | face, beside, labels)
    return replace(posed, layout=layout)


def _without_inventions(context: Context, posed: Posed, stays: np.ndarray) -> Posed:
    """Cloth can be continued, but a bag, a jewel or a hat that nobody photographed is a blot."""
    drawn, target = posed.layout, posed.target
    lacking = {Label.BAG, Label.ACCESSORIES, Label.HEADWEAR}
    lacking -= {Label.HEADWEAR} if Label.HEADWEAR in posed.source.labels else set()
    things = among(drawn, lacking) & ~stays
    if not things.any():
        return posed
    real = posed.warp.labels(drawn.shape, MOVED)
    rest = (drawn > 0) & ~among(drawn, lacking)
    # Beside a hand, the nearest label would bare what the thing covered.
    nearest, cloth = (spread_nearest(drawn, known) for known in (rest, among(drawn, GARMENTS)))
    around = np.where(among(target.labels, GARMENTS) & among(cloth, GARMENTS), cloth, nearest)
    around *= target.raster.mask | closed(rest, 2 * SMALL * target.metre)
    real *= among(real, ON_HEAD | WORN_THINGS)
    layout = np.where(things, np.where(real > 0, real, around), drawn)
    if np.count_nonzero(PUBLIC_LABEL.take(layout) != drawn) > (SMALL * target.metre) ** 2:
        context.warn(f"{target.photo.name}: a bag, hat or accessory that it lacks is left out")
    return replace(posed, layout=layout)


def _fit_to(
    context: Context, subject: Subject, source: Figure, drawn: np.ndarray, grid: Window
) -> Fit:
    """Colour the drawing in, with the person's real head, so that joints can be found on it."""
    colours = np.full((len(Label), 3), 70, np.uint8)
    public = PUBLIC_LABEL.take(source.labels)
    for label, like in [
        (Label.SKIN, Label.FACE),
        (Label.LEGS, Label.FACE),
        *((n, n) for n in Label),
    ]:
        if (public == like).any():
            colours[label] = np.median(source.pixels[public == like], axis=0)
    shading = 0.6 + 0.4 * np.minimum(distance_to(drawn == 0) / 6, 1)[..., None]
    picture = np.where(drawn[..., None] > 0, colours[drawn] * shading, 235).astype(np.uint8)

    x, y, width, height = cv2.boundingRect(drawn)
    face, own = drawn == Label.FACE, source.labels == Label.FACE
    head = Head(x + width / 2, y + height / 14, max(height / 11, width / 3))
    if face.any() and own.any():
        zoom = np.sqrt(face.sum() / own.sum())
        shift = np.argwhere(face).mean(0)[::-1] - zoom * np.argwhere(own).mean(0)[::-1]
        real = cv2.warpAffine(
            source.pixels, np.column_stack([zoom * np.eye(2), shift]), drawn.shape[::-1]
        )
        np.copyto(picture, real, where=face[..., None])
        was = subject.person.head
        across, down = (zoom * source.window.from_photo(was.centre) + shift).tolist()
        head = Head(across, down, zoom * was.size * source.window.scale)
    photo = Photo(picture)
    joints = context.call("joints", photo=photo, person=Person((x, y, width, height), head))
    maps = {
        "labels": Labels(drawn, photo.window),
        "parts": Parts(np.zeros_like(drawn), photo.window),
    }
    fit: Fit = context.call(
        "fit", photo=photo, body=context.call("body_model"), joints=joints, **maps
    )
    return fit.moved(1 / grid.scale, grid.to_photo(np.zeros(2)))
