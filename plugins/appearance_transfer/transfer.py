"""`transfer`: choosing the two people and what moves, and giving an account of the result."""

from dataclasses import asdict, replace

import numpy as np

from wearwhere.core import Context, Edit, InputError, Pick
from wearwhere.core.imaging import Photo, in_colours_of
from wearwhere.hooks.choice import choose
from wearwhere.hooks.confidence import Confidence, doubt_of_size, doubts_of_fits, grade
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.heads import ON_HEAD
from wearwhere.hooks.labels import Label
from wearwhere.hooks.staging import as_source, as_target
from wearwhere.hooks.subjects import Subject
from wearwhere.plugins.appearance_transfer.cuts import cuts_alike
from wearwhere.plugins.appearance_transfer.dress import dress
from wearwhere.plugins.appearance_transfer.face import moves_alone
from wearwhere.plugins.appearance_transfer.hands import without_stubs
from wearwhere.plugins.appearance_transfer.pockets import with_hands_behind
from wearwhere.plugins.appearance_transfer.selection import select
from wearwhere.plugins.appearance_transfer.stance import with_stance_of
from wearwhere.plugins.appearance_transfer.trinkets import without_ankles

SAME_WAY, OPPOSITE_WAYS = 40, 130  # degrees between the ways that two people face
HEADS = (70, 25)  # degrees between two heads that are hopeless, and harmless


def transfer(
    context: Context,
    source: Photo,
    target: Photo,
    parts: tuple[str, ...],
    cut: str,
    harmonize: float,
    both: bool = False,
    stance: str = "auto",
    source_person: Pick | None = None,
    target_person: Pick | None = None,
    source_labels: np.ndarray | None = None,
    target_labels: np.ndarray | None = None,
) -> Edit:
    def giving() -> tuple[Subject, Figure]:
        subject = choose(context, source, source_person, source_labels)
        return subject, as_source(subject, in_colours_of(source, target))

    def wearing() -> tuple[Subject, Figure]:
        subject = choose(context, target, target_person, target_labels)
        return subject, as_target(subject)

    def one_way(giver: tuple[Subject, Figure], wearer: tuple[Subject, Figure], steps: str) -> Edit:
        corrected = giver[0].corrected is not None, wearer[0].corrected is not None
        moving, moved, theirs, ours = select(context, parts, giver[1], wearer[1], corrected)
        outline = cut
        if cut == "auto":
            outline = "target" if cuts_alike(theirs, ours, moved) else "source"
        if outline == "source" and Label.TOP in moved and not corrected[1]:
            ours = without_stubs(theirs, ours, moved)
        if outline == "source" and {Label.SHOES, Label.BOTTOM} <= moved:
            ours = without_ankles(ours)
            ours = with_stance_of(context, theirs, ours) if stance == "auto" else ours
        legs = "target" if ours.fit is wearer[1].fit else "source"
        if outline == "source" and Label.TOP in moved and stance == "auto":
            ours = with_hands_behind(context, theirs, ours, moved)
        if moves_alone(moved):
            theirs = replace(theirs, landmarks=giver[0].face.landmarks)
            ours = replace(ours, landmarks=wearer[0].face.landmarks)
        dressed, people = context.together(
            lambda: dress(context, theirs, ours, moved, outline, harmonize, wearer[0].face, steps),
            lambda: {"source_person": giver[0].summary(), "target_person": wearer[0].summary()},
        )
        if not dressed.layers:
            raise InputError(
                f"{ours.photo.name}: this person shows nowhere to put the {' or '.join(moving)}"
            )
        zoom = ours.fit.pixels_per_metre / theirs.fit.pixels_per_metre
        doubts = doubts_of_fits(theirs, ours) | doubt_of_size(theirs, zoom)
        turned = "the two people face different ways, so the clothes show from the wrong side"
        doubts[turned] = grade(theirs.fit.turn_from(ours.fit), OPPOSITE_WAYS, SAME_WAY)
        if moved & ON_HEAD:
            turns = [abs(figure.fit.yaw("EAR")) for figure in (theirs, ours)]  # it can be mirrored
            doubts["the two heads are turned differently"] = grade(abs(turns[0] - turns[1]), *HEADS)
        invented = float(dressed.invented.sum() / max(dressed.new.sum(), 1))
        confidence = Confidence.of(context, f"dressing {ours.photo.name}", invented, doubts)
        details = {
            "parts": moving,
            "cut": outline,
            "stance": legs,
            **asdict(confidence),
            **people,
        }
        notes = [f"Source: {giver[0]}", f"Target: {wearer[0]}"]
        also = " and stance" if legs == "source" else ""
        notes.append(f"Moved: {', '.join(moving)}, with the {outline}'s cut{also}")
        notes.append(str(confidence))
        edit = Edit(ours.photo, dressed.layers, details, notes)
        context.step(f"{steps}result", lambda: Photo(edit.image).view(ours.window))
        return edit

    giver, wearer = context.together(giving, wearing)
    edit = one_way(giver, wearer, "")
    if both:
        back = (wearer[0], as_source(wearer[0], in_colours_of(target, source)))
        edit.companions["reverse"] = one_way(back, (giver[0], as_target(giver[0])), "reverse-")
    return edit
