"""Replacing a person on their own canvas, which `repose` and `draw` share."""

from dataclasses import asdict, replace

import cv2
import numpy as np

from wearwhere.core import Context, Edit
from wearwhere.core.imaging import (
    distance_to,
    grown,
    softened,
)
from wearwhere.hooks.confidence import Confidence, doubt_of_size, doubts_of_fits, grade
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.heads import faces_away
from wearwhere.hooks.labels import Label, Labels
from wearwhere.hooks.palette import DISTINCT_COLOURS, LABEL_COLOURS, tinted
from wearwhere.hooks.renderings import Setting
from wearwhere.hooks.subjects import Subject
from wearwhere.plugins.person_insertion.clearing import HALO, STRANDS, cleared
from wearwhere.plugins.person_insertion.compose import off_faces, person_layers
from wearwhere.plugins.person_insertion.group import merged
from wearwhere.plugins.person_insertion.head import lacks_head
from wearwhere.plugins.person_insertion.posing import Posed
from wearwhere.plugins.person_insertion.rendering import invented_in, render, with_refined_face

A_STEP = 0.15  # metres up the photo, of feet that are clearly further off
SHADED = (0.15, 0.7)  # shares of the light
SAME_WAY, OPPOSITE_WAYS = 40, 150  # degrees


def redraw(
    context: Context, subject: Subject, posed: Posed, stays: np.ndarray | None = None
) -> Edit:
    """`stays`, on the target's grid, marks where the person keeps the pixels that they have."""
    source, target, photo = posed.source, posed.target, subject.photo
    kept = np.zeros(posed.layout.shape, bool) if stays is None else stays
    rendered, scenery = context.together(
        lambda: render(context, posed, context.seed),
        lambda: cleared(context, subject, posed, kept),
    )
    (person, layout), (background, on_wall) = rendered, scenery
    if not faces_away(target.fit):
        labels = Labels(layout, target.window)
        person = with_refined_face(context, person, labels, source, subject.person.head, posed.head)
    stays = kept & (layout == posed.layout)
    if stays.any():
        # New pixels fade out over kept ones, and stop dead where nothing is new.
        new = softened(grown((layout > 0) & ~stays, 1), 0.8)
        weight = target.window.carry(
            cv2.convertScaleAbs(new, alpha=255), person.window, smooth=True
        )
        person = replace(person, alpha=cv2.multiply(person.alpha, weight, scale=1 / 255))
    metre, shadow = target.fit.pixels_per_metre, None
    if not kept.any() and (depth := _shadow_depth(source)):
        setting = Setting(photo, merged([], target.window), None, subject.person.head, metre)
        shadow = context.call("shadow", person=person, setting=setting)
        shadow = replace(shadow, alpha=cv2.convertScaleAbs(shadow.alpha, alpha=depth))
    if on_wall and (cast := on_wall.cast_by(person, photo, metre)):
        background.append(cast)
    behind = [each for each in subject.neighbours if _stands_behind(each, subject)]
    before = [each for each in subject.neighbours if each not in behind]
    layers = background + off_faces(
        person_layers(context, photo, person, shadow, before, metre), behind
    )

    doubts = doubts_of_fits(source) | doubt_of_size(source, posed.head.zoom)
    turned = "the new pose shows a side of the person that their photo does not"
    doubts[turned] = grade(target.fit.turn_from(source.fit), OPPOSITE_WAYS, SAME_WAY)
    if (faces_away(source.fit) or lacks_head(source)) and not faces_away(target.fit):
        doubts["the photo does not show the face, so the head stays turned away"] = 0.1
    invented = (invented_in(posed, layout) & ~stays).sum() / max((layout > 0).sum(), 1)
    confidence = Confidence.of(context, f"redrawing {photo.name}", float(invented), doubts)
    details = {**asdict(confidence), "person": subject.summary()}
    edit = Edit(photo, layers, details, [f"Person: {subject}", str(confidence)])
    context.step("person-labels", lambda: tinted(source.pixels, source.labels, LABEL_COLOURS))
    context.step("pose", lambda: DISTINCT_COLOURS[target.raster.parts])
    context.step("result", lambda: edit.flattened().view(target.window))
    return edit


def _stands_behind(other: Subject, subject: Subject) -> bool:
    """Only feet can tell. Without them a neighbour stays in front, and keeps their pixels."""
    theirs, ours = (each.box[1] + each.box[3] for each in (other, subject))
    return (
        Label.SHOES in other.claim.index and ours - theirs > A_STEP * subject.fit.pixels_per_metre
    )


def _shadow_depth(figure: Figure) -> float:
    """From 0 to 1: how dark the ground is at their shoes. In a studio there may be no shadow."""
    gaps = distance_to(figure.labels == Label.SHOES) / figure.metre
    ground = (figure.labels == 0) & ~figure.unseen
    near, far = ground & (gaps < HALO), ground & (gaps > STRANDS) & (gaps < 4 * STRANDS)
    if not near.any() or not far.any():
        return 0
    grey = cv2.cvtColor(figure.pixels, cv2.COLOR_RGB2GRAY) + 1.0
    lost = 1 - np.percentile(grey[near], 20) / np.percentile(grey[far], 70)
    return float(np.interp(lost, SHADED, (0, 1)))
