"""`insert`: adding a person to a photo of others."""

from dataclasses import asdict

import numpy as np

from wearwhere.core import Context, Edit, InputError, Pick
from wearwhere.core.imaging import Box, Photo, Window, contact_sheet, in_colours_of, intersect_boxes
from wearwhere.hooks.choice import choose
from wearwhere.hooks.confidence import Confidence, doubt_of_size, doubts_of_fits, grade
from wearwhere.hooks.labels import Label, Labels
from wearwhere.hooks.palette import DISTINCT_COLOURS, LABEL_COLOURS, tinted
from wearwhere.hooks.people import Head
from wearwhere.hooks.renderings import Setting
from wearwhere.hooks.staging import as_source
from wearwhere.plugins.person_insertion.border import Framed
from wearwhere.plugins.person_insertion.compose import off_faces, person_layers
from wearwhere.plugins.person_insertion.group import Group
from wearwhere.plugins.person_insertion.newcomer import Newcomer
from wearwhere.plugins.person_insertion.silhouette import SPACING, Silhouette
from wearwhere.plugins.person_insertion.stands import Stand, among_group, in_box, proposals
from wearwhere.plugins.person_insertion.stature import Stature

POSES = 48
WIDE, AWKWARD, WORTH_IT, SUPPLIED = 0.9, 3.0, 1.5, 0.04  # metres; two costs; a share
LEAST_INVENTED = 0.004  # square metres
HARMLESS, RUINOUS = 1.5, 8.0  # costs
SMALLEST = 16  # pixels of a box's height


def insert(
    context: Context,
    person: Photo,
    scene: Photo,
    box: Box | None,
    order: str,
    pose: str,
    harmonize: float,
    candidates: int | None,
    who: Pick | None,
    labels: np.ndarray | None,
) -> Edit:
    if box and not SMALLEST <= box[3] <= 20 * scene.box[3]:
        raise InputError(f"{scene.name}: a box {box[3]:g} pixels high cannot hold a person there")

    def arriving() -> Newcomer:
        subject = choose(context, person, who, labels)
        source = as_source(subject, in_colours_of(person, scene), beyond=8)
        if not np.isin(source.labels, (Label.FACE, Label.HAIR, Label.HEADWEAR)).any():
            raise InputError(f"{person.name}: this person's head is not in the photo")
        stature = Stature.of(subject)
        body = Silhouette.of(source, stature.metre)
        body = body.seated(source) if stature.on_a_seat and stature.known else body
        return Newcomer(
            subject, source, source.fit, body if stature.known or box else body.upright()
        )

    framed = Framed.of(scene, None if box is None else scene.window)
    newcomer, group = context.together(arriving, lambda: Group(context, framed.picture))
    if not group.members and box is None:
        raise InputError(f"{scene.name}: found nobody to stand beside: say where with a box")

    def proposal(seed: int) -> Edit:
        placed, stand = _placed(context, newcomer, group, box, order, pose, seed)
        edit = _composed(context, placed, group, stand, harmonize, seed, order, box is None)
        at = edit.details["box"] = framed.box_of(edit.details["box"])
        edit.notes.append(f"Placed at {','.join(map(str, at))}")
        return framed.restored(edit)

    if candidates is None:
        return proposal(context.seed)
    seeds = range(context.seed, context.seed + candidates)
    edits = [proposal(seed) for seed in seeds]
    sheet = contact_sheet(
        (f"--seed {seed}", edit.flattened()) for seed, edit in zip(seeds, edits, strict=True)
    )
    listed = [{"seed": seed, **edit.details} for seed, edit in zip(seeds, edits, strict=True)]
    context.trace.warnings.clear()  # each proposal has its own reason
    return Edit(
        Photo(sheet, scene.name, scene.metadata),
        [],
        {"candidates": listed},
        ["Run again with the --seed that you like."],
    )


def _placed(
    context: Context, own: Newcomer, group: Group, box: Box | None, order: str, pose: str, seed: int
) -> tuple[Newcomer, Stand]:
    def stand_for(body: Silhouette) -> Stand:
        return (
            in_box(body, group, box, order)
            if box
            else among_group(context, body, group, order, seed)
        )

    stand = stand_for(own.body)
    in_the_way = own.body.box[2] > WIDE * own.body.metre and stand.cost > AWKWARD
    if pose == "keep" or (pose == "auto" and not in_the_way):
        return own, stand
    there = intersect_boxes(box or stand.move(own.body.whole), group.photo.box)
    if min(there[2:]) < 1:
        return own, stand
    posed = own.in_one_of(context, proposals(context, group, there, POSES, seed))
    other = stand_for(posed.body)
    better = posed.invented < SUPPLIED and other.cost < stand.cost - WORTH_IT
    return (posed, other) if pose == "scene" or better else (own, stand)


def _composed(
    context: Context,
    newcomer: Newcomer,
    group: Group,
    stand: Stand,
    harmonize: float,
    seed: int,
    order: str,
    chosen: bool,
) -> Edit:
    """A place that we have `chosen` is answerable for its faults. The user's box is theirs."""
    scene, body, own = group.photo, newcomer.body, newcomer.subject.person.head
    missing = (stand.shows & body.missing).sum()
    complete = missing * SPACING**2 > LEAST_INVENTED
    person, labels = newcomer.drawn(context, stand, scene, complete, seed)
    x, y = (stand.zoom * own.centre + stand.shift).tolist()
    head = Head(x, y, stand.zoom * own.size)
    setting = Setting(
        scene, group.labels, group.nearest_head(head.centre), head, stand.zoom * body.metre, labels
    )
    if harmonize:
        inputs = {"source": newcomer.source, "person": person, "setting": setting}
        person = context.call("harmonise_person", **inputs, amount=harmonize, seed=seed)
    before = [
        subject for subject, ahead in zip(group.people, stand.ahead, strict=True) if not ahead
    ]
    table = group.tables | (stand.kneeling & group.below_floor())
    layers = person_layers(
        context,
        scene,
        person,
        context.call("shadow", person=person, setting=setting),
        before,
        setting.metre,
        Labels(table * np.uint8(Label.ACCESSORIES), group.grid) if stand.tabled else None,
    )
    if order != "front":
        layers = off_faces(layers, group.people)
    if not any(layer.name == "Person" for layer in layers):
        raise InputError(f"{scene.name}: the newcomer would be wholly outside it")

    doubts = {
        why: grade(cost, RUINOUS, HARMLESS)
        for why, cost in stand.faults.items()
        if chosen or "face" in why
    }
    doubts |= doubts_of_fits(newcomer.source) | doubt_of_size(newcomer.source, stand.zoom)
    invented = max(missing / max(stand.shows.sum(), 1), newcomer.invented)
    confidence = Confidence.of(context, f"adding to {scene.name}", float(invented), doubts)
    filled = [round(value) for value in Window.over(stand.move(body.whole)).box]
    behind = sorted(
        s.number
        for s in before
        if s.number and min(intersect_boxes(s.person.box, person.window.box)[2:]) > 0
    )
    details = {
        "box": filled,
        "pose": "scene" if newcomer.reposed else "keep",
        "behind": behind,
        **asdict(confidence),
        "person": newcomer.subject.summary(),
    }
    notes = [f"Person: {newcomer.subject}", str(confidence)]
    edit = Edit(scene, layers, details, notes)
    context.step(
        "person-labels",
        lambda: tinted(newcomer.source.pixels, newcomer.source.labels, LABEL_COLOURS),
    )
    context.step(
        "scene-people", lambda: tinted(scene.view(group.grid), group.owners, DISTINCT_COLOURS)
    )
    context.step("person", lambda: person.pixels * (person.alpha[..., None] > 127))
    context.step("result", lambda: edit.flattened().view(group.grid))
    return edit
