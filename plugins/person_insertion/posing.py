"""A person's own body in a new pose, dressed in their own clothes: the paper's label map."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from wearwhere.core import Context
from wearwhere.core.imaging import (
    Photo,
    Window,
    area_around,
    area_grid,
    between,
    box_around,
    closed,
    distance_to,
    grow_box,
    grown,
    intersect_boxes,
    opened,
    pixel_grid,
    softened,
    specks,
    spread_nearest,
    touching,
    without_specks,
)
from wearwhere.hooks.bodies import Fit
from wearwhere.hooks.figures import FOREARMS, Figure, Piece, Section, Warp
from wearwhere.hooks.heads import ON_HEAD, HeadMap
from wearwhere.hooks.labels import BARE, GARMENTS, LIMB_OF_PART, SLEEVED, Label, Limb, Part, among
from wearwhere.hooks.staging import TARGET_ROOM, WORKING_SIZE
from wearwhere.plugins.person_insertion.body_labels import vertex_labels
from wearwhere.plugins.person_insertion.head import head_piece
from wearwhere.plugins.person_insertion.lower_body import lacks_legs, with_dressed_legs

# A bag would hang in the air from where a hand was, so it stays behind.
MOVED = frozenset(Label) - {Label.BACKGROUND, Label.BAG}
CLOTH, SLIT, TREMOR, CUFF = 0.002, 0.012, 0.008, 0.05  # metres
SKIN_SLACK, TRINKET_SLACK, MOST_SLACK = 0.003, 0.02, 0.05
PINHOLE, A_HAND, FINGER = 0.04, 0.05, 0.012  # metres: a side, a side, a radius
HANGING = GARMENTS - {Label.BOTTOM}


@dataclass(frozen=True, eq=False)
class Posed:
    """`target` has the labels of the bare mesh, and `layout` (H, W) those of the dressed person."""

    source: Figure
    target: Figure
    warp: Warp
    layout: np.ndarray
    head: HeadMap


def pose_person(
    context: Context, source: Figure, fit: Fit, canvas: Photo, drawn: np.ndarray | None = None
) -> Posed | None:
    """`source` as the body `fit` on `canvas`; None if that is off it. `drawn` labels its pixels."""
    box = grow_box(box_around(fit.points), TARGET_ROOM * fit.pixels_per_metre)
    box = intersect_boxes(
        box if drawn is None else grow_box(canvas.window.box_of(drawn), 8), canvas.box
    )
    if min(box[2:]) < 8:
        return None
    window = Window.over(box, WORKING_SIZE, enlarge=True)
    raster = context.call("rasterise", fit=fit, window=window)
    if not raster.mask.any():
        return None
    worn = raster.nearest(context.memo((__name__, source), lambda: vertex_labels(source)))
    metre, nobody = fit.pixels_per_metre * window.scale, np.zeros(window.shape, bool)
    layout = None if drawn is None else canvas.window.carry(drawn, window)
    outline = grown(raster.mask, CLOTH * metre) if layout is None else layout > 0
    labels = spread_nearest(worn, raster.mask) * outline
    target = Figure(canvas, fit, raster, labels, raster.parts, nobody, mannequin=layout is None)

    pair = {"source": source, "target": target}
    match = context.call("correspondence", **pair)
    warp: Warp = context.call("warp_garments", **pair, correspondence=match, moved=MOVED)
    head = HeadMap.between(source.fit, fit)
    if layout is not None:
        head = head.onto(source, layout == Label.FACE, target)
    pieces, slack = [], _slack(source)
    for piece in warp.pieces:
        if piece.section == Section.HEAD:
            piece = head_piece(source, target, head)
        elif not piece.shown.any():  # a limb that the photo lacks wears what the mesh says
            continue
        pieces.append(piece if layout is not None else _close_to_body(piece, target, *slack))
    warp = Warp(tuple(pieces))
    if layout is None:
        layout = _stacked(warp, target)
        if lacks_legs(source):
            layout = with_dressed_legs(layout, warp.photographed(layout.shape), source, target)
    return Posed(source, target, warp, layout, head)


def _slack(figure: Figure) -> tuple[np.ndarray, float]:
    """How far each label stands off the body in this photo, in metres; and a skirt's flare."""
    gaps = distance_to(figure.raster.mask)
    below = (
        pixel_grid(gaps.shape)[..., 1]
        - figure.project(figure.fit.joints[Part.LOWER_SPINE.joint])[1]
    )
    edge = (figure.labels > 0) & grown(figure.labels == 0, 1) & ~grown(figure.unseen, 2)
    slack = np.full(len(Label), SKIN_SLACK, np.float32)
    for label in GARMENTS:
        off = gaps[(figure.labels == label) & edge & ((below < 0) | (label not in SLEEVED))]
        # A flare or a turn-up stands off further than the rest of the leg, from any side.
        rank, most = (97, 2 * MOST_SLACK) if label == Label.BOTTOM else (50, MOST_SLACK)
        usual = np.percentile(off, rank) if len(off) else 0
        slack[label] = CLOTH + min(usual / figure.metre, most)
    slack[Label.ACCESSORIES], slack[Label.SHOES] = TRINKET_SLACK, MOST_SLACK
    hanging = edge & among(figure.labels, HANGING) & (below > 0.1 * figure.metre)
    return slack, float(np.percentile(gaps[hanging] / below[hanging], 80)) if hanging.any() else 0.0


def _limb_of(section: Section) -> Limb:
    whole = section in (Section.TRUNK, Section.LEGS)
    return Limb.TRUNK if whole else Limb(LIMB_OF_PART[Part[section.name]])


def _close_to_body(piece: Piece, target: Figure, slack: np.ndarray, flare: float) -> Piece:
    """A piece keeps the outline of the old view. What the new body could not fill is cut off."""
    if piece.section in (Section.HEAD, Section.LEGS):
        return piece
    limb = _limb_of(piece.section)
    surface, corner = target.fit.surface, (piece.area[1].start, piece.area[0].start)
    limbs = LIMB_OF_PART[surface.parts[surface.triangles]]
    own = (limbs == limb) | ((limbs >= Limb.LEFT_LEG) | (limbs == Limb.HEAD)) & (limb == Limb.TRUNK)
    body = np.zeros(piece.labels.shape, np.uint8)
    corners = (target.project(target.fit.vertices) - corner).round().astype(np.int32)
    for triangle in corners[surface.triangles[own.any(axis=1)]]:
        cv2.fillConvexPoly(body, triangle, 1)
    room = slack.take(piece.labels) * target.metre
    if limb == Limb.TRUNK:
        waist = target.project(target.fit.joints[Part.LOWER_SPINE.joint])[1]
        hanging = among(piece.labels, HANGING) & ((rows := area_grid(piece.area)[..., 1]) > waist)
        room = np.maximum(room, hanging * flare * (rows - waist))
        body |= between(body > 0) & hanging  # it spans both legs
    kept = distance_to(body.view(bool)) <= room
    kept |= grown(piece.labels == Label.HANDS, CUFF * target.metre)
    return replace(piece, labels=piece.labels * kept, shown=piece.shown & kept)


def _stacked(warp: Warp, target: Figure) -> np.ndarray:
    """The pieces from back to front, over the body, with slits closed and the outline smoothed."""
    metre, layout = target.metre, warp.labels(target.labels.shape, MOVED)
    # Beside a piece, the mesh is only the fit's error. Further off, it is body that nothing covers.
    bare = grown(target.raster.mask & ~grown(layout > 0, 0.02 * metre), 0.025 * metre)
    bare &= target.raster.mask & (layout == 0)
    bare &= (target.raster.parts != Part.HEAD) | ~among(layout, ON_HEAD).any()
    bare &= ~_spare_hands(warp, target)
    layout[bare] = target.labels[bare]
    for limb in (Limb.LEFT_ARM, Limb.RIGHT_ARM):
        _widen_arm(layout, bare | (layout == 0), warp, target, limb)
    person = (layout > 0) | (closed(layout > 0, 2 * SLIT * metre) & target.raster.mask)
    person |= touching(specks(~person, (PINHOLE * metre) ** 2), grown(layout == Label.HAIR, 2))
    person = without_specks(softened(person, TREMOR * metre) > 0.5, (0.07 * metre) ** 2)
    return spread_nearest(layout, layout > 0) * person


def _spare_hands(warp: Warp, target: Figure) -> np.ndarray:
    """The mesh's hands where real ones came along, and its splayed fingers in any case."""
    hands = target.raster.mask & (target.labels == Label.HANDS)
    spare = hands & ~opened(target.raster.mask, FINGER * target.metre)
    for piece in warp.pieces:
        real = piece.shown & (piece.labels == Label.HANDS)
        if piece.section in FOREARMS and real.sum() > (A_HAND * target.metre) ** 2:
            spare |= hands & (LIMB_OF_PART.take(target.raster.parts) == _limb_of(piece.section))
    return spare


def _widen_arm(layout: np.ndarray, gaps: np.ndarray, warp: Warp, target: Figure, arm: Limb) -> None:
    """The side of an arm that lay against the trunk wears what the rest of it does."""
    parts, own = target.raster.parts, np.zeros_like(layout)
    for piece in warp.pieces:
        if _limb_of(piece.section) == arm:
            np.copyto(own[piece.area], piece.labels, where=among(piece.labels, SLEEVED | BARE))
    if own.any():
        area = area_around(own > 0, 2 * MOST_SLACK * target.metre)
        flesh = (LIMB_OF_PART.take(parts[area]) == arm) & (parts[area] < Part.LEFT_HAND)
        np.copyto(layout[area], spread_nearest(own[area], own[area] > 0), where=gaps[area] & flesh)
