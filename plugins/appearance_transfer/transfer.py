"""`transfer`: the first paper's pipeline, each stage through its hook."""

from dataclasses import replace

import cv2
import numpy as np

from wearwhere.core import Context, Edit, Pick
from wearwhere.core.imaging import (
    Photo,
    Window,
    grow_box,
    in_colours_of,
    intersect_boxes,
    spread_nearest,
)
from wearwhere.hooks.figures import Correspondence, Figure, Warp
from wearwhere.hooks.labels import Label, among
from wearwhere.hooks.modesty import keep_covered
from wearwhere.hooks.palette import DISTINCT_COLOURS, LABEL_COLOURS, tinted
from wearwhere.hooks.subjects import Subject, choose
from wearwhere.plugins.appearance_transfer.bones import Skeleton
from wearwhere.plugins.appearance_transfer.fields import read_at
from wearwhere.plugins.appearance_transfer.geodesic import source_vertices
from wearwhere.plugins.appearance_transfer.layers import cut_layers
from wearwhere.plugins.appearance_transfer.selection import cuts_alike, lying_over, select

WORKING_SIZE = 600
# Metres around a person that the working grid takes in: the target needs room for a wider outfit,
# and the source for continuing a garment past the edge of its photo.
ROOM = {"source": 0.06, "target": 0.22}


def transfer(
    context: Context,
    source: Photo,
    target: Photo,
    parts: tuple[str, ...],
    cut: str,
    source_person: Pick | None = None,
    target_person: Pick | None = None,
    source_labels: np.ndarray | None = None,
    target_labels: np.ndarray | None = None,
) -> Edit:
    (donor, giver), (host, wearer) = context.together(
        lambda: _figure(choose(context, source, source_person, source_labels), "source"),
        lambda: _figure(choose(context, target, target_person, target_labels), "target"),
    )
    subjects = {"source": donor, "target": host}
    _offer_steps(context, "source", giver)
    _offer_steps(context, "target", wearer)
    giver = replace(giver, photo=in_colours_of(source, target))
    moving, moved, giver, wearer = select(context, parts, giver, wearer)
    if cut == "auto":
        cut = "target" if cuts_alike(giver, wearer, moved) else "source"
    if Skeleton(giver).faces_camera != Skeleton(wearer).faces_camera and _both_square_on(
        giver, wearer
    ):
        context.warn(
            "one person faces the camera and the other away, so the clothes are back to front"
        )

    pair = {"source": giver, "target": wearer}
    match: Correspondence = context.call("correspondence", **pair)
    body_colours = _barycentric_transfer(context, giver, wearer, match, moved)
    warp: Warp = context.call("warp_garments", **pair, correspondence=match, moved=moved)
    proposed = context.call("warp_layout", **pair, warp=warp, moved=moved, cut=cut)
    index = keep_covered(
        proposed.on(wearer.window), wearer, giver if Label.FACE in moved else wearer
    )
    window = Window.over(intersect_boxes(wearer.window.box, target.box))
    painting = context.call(
        "synthesise",
        **pair,
        warp=warp,
        layout=replace(proposed, index=index, window=wearer.window, certainty=None),
        moved=moved,
        body_colours=body_colours,
        window=window,
        seed=context.seed,
    )
    on_head = moved & {Label.FACE, Label.HAIR, Label.HEADWEAR, Label.ACCESSORIES}
    face = None if on_head else subjects["target"].face
    layers = cut_layers(context, wearer, index, moved, painting, face)

    people = {role: subject.summary() for role, subject in subjects.items()}
    details = {"parts": moving, "cut": cut, **{f"{role}_person": p for role, p in people.items()}}
    notes = [_introduce(role, subject) for role, subject in subjects.items()]
    notes.append(f"Moved: {', '.join(moving)}, with the {cut}'s cut")
    edit = Edit(target, layers, details, notes)
    context.step(
        "barycentric", lambda: cv2.copyTo(body_colours, wearer.raster.parts, wearer.pixels // 2)
    )
    context.step("warp", lambda: _draw_warp(warp, giver, wearer))
    context.step("layout", lambda: tinted(wearer.pixels, index, LABEL_COLOURS))
    context.step("result", lambda: Photo(edit.image).view(wearer.window))
    return edit


def _figure(subject: Subject, role: str) -> tuple[Subject, Figure]:
    box = grow_box(subject.extent, ROOM[role] * subject.fit.pixels_per_metre)
    if role == "target":
        box = intersect_boxes(box, subject.photo.box)
    window = Window.over(box, WORKING_SIZE, enlarge=True)
    labels = subject.labels.on(window)
    others = np.zeros(window.shape, bool)
    for neighbour in subject.neighbours:
        others |= neighbour.claim.on(window) > 0
    raster = subject.raster(window)
    figure = Figure(
        subject.photo, subject.fit, raster, labels, subject.parts.on(window), others & (labels == 0)
    )
    return subject, figure


def _offer_steps(context: Context, role: str, figure: Figure) -> None:
    context.step(f"{role}-labels", lambda: tinted(figure.pixels, figure.labels, LABEL_COLOURS))
    context.step(
        f"{role}-fit", lambda: tinted(figure.pixels, figure.raster.parts, DISTINCT_COLOURS)
    )


def _both_square_on(*figures: Figure) -> bool:
    """In profile, facing towards or away means little."""
    spans = [np.ptp(figure.fit.keypoints[5:7], axis=0) for figure in figures]
    return all(span[0] > span[2] for span in spans)


def _barycentric_transfer(
    context: Context, source: Figure, target: Figure, match: Correspondence, moved: frozenset[Label]
) -> np.ndarray:
    """(H, W, 3) uint8: the source's colours where both cameras see them, the rest completed."""
    hiding = lying_over(moved) | {Label.BACKGROUND}
    at, known = source_vertices(source, hiding)
    colours = source.pixels[at].astype(np.float32)
    colours = context.call(
        "complete_colours", surface=source.fit.surface, colours=colours, known=known
    )
    picture = cv2.convertScaleAbs(target.raster.interpolate(colours))
    points = source.window.from_photo(match.points)
    seen = match.seen & read_at(~among(source.labels, hiding), points)
    cv2.copyTo(cv2.remap(source.pixels, points, None, cv2.INTER_LINEAR), seen.view("u1"), picture)
    return spread_nearest(picture, target.raster.mask)


def _draw_warp(warp: Warp, source: Figure, target: Figure) -> np.ndarray:
    """Real pixels, and label colours where a piece was hidden."""
    picture = target.pixels // 3
    for piece in warp.pieces:
        real = source.photo.sample(piece.field, target.metre / source.fit.pixels_per_metre)
        colours = np.where(piece.shown[..., None], real, LABEL_COLOURS[piece.labels])
        np.copyto(picture[piece.area], colours, where=piece.labels[..., None] > 0)
    return picture


def _introduce(role: str, subject: Subject) -> str:
    who = (
        f"person {subject.number} of {len(subject.company)}" if subject.number else "as pointed at"
    )
    return f"{role.capitalize()}: {who}, fit IoU {subject.fit_iou:.2f}"
