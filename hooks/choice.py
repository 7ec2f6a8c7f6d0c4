"""Which person of a photo the user means."""

from dataclasses import replace

import numpy as np

from wearwhere.core import Context, InputError, Pick
from wearwhere.core.imaging import Photo, Window, grow_box, intersect_boxes
from wearwhere.hooks.labels import Label, among
from wearwhere.hooks.subjects import Subject, everyone

LEADING = 3


def choose(
    context: Context,
    photo: Photo,
    pick: Pick | None,
    corrected: np.ndarray | None = None,
    rough: bool = False,
) -> Subject:
    """The person whom the user picked, or the most prominent. `corrected` is their label map.

    `rough` is as in `Person`.
    """
    company = everyone(context, photo, rough)
    if isinstance(pick, tuple):
        chosen = _pointed_at(context, photo, company, pick)
    elif not company:
        raise InputError(
            f"{photo.name}: found nobody in this photo (clothes must be worn, not laid flat; "
            "point at someone who is very small)"
        )
    elif pick is None:
        marked = [s for s in company if corrected is not None and s.has_head_in(corrected)]
        leading = sorted(marked or company, key=_prominence, reverse=True)[:LEADING]
        chosen = next((each for each in leading if _has_a_body(each)), leading[0])
    elif pick <= len(company):
        chosen = company[pick - 1]
    else:
        found = "1 person" if len(company) == 1 else f"{len(company)} people"
        raise InputError(f"{photo.name}: there is no person {pick}: found {found}")
    if corrected is not None:
        chosen = replace(chosen, corrected=corrected)
    if not chosen.labels.index.any():
        raise InputError(f"{photo.name}: too little of that person shows to work with")
    return chosen


def _has_a_body(subject: Subject) -> bool:
    """A face on a poster can be the largest in the photo."""
    labels = subject.claim.index
    return bool(among(labels, (Label.FACE, Label.HAIR)).sum() < 0.85 * np.count_nonzero(labels))


def _prominence(subject: Subject) -> float:
    """Large, near the camera, and near the middle."""
    person = subject.person
    off_centre = abs(person.head.x / subject.photo.box[2] - 0.5)
    return person.head.size * person.box[3] * person.score * (1 - off_centre)


def _pointed_at(
    context: Context, photo: Photo, company: list[Subject], at: tuple[float, ...]
) -> Subject:
    if len(at) == 2:
        spot = Window.over(grow_box((at[0], at[1], 1, 1), max(photo.box) / 200), 16)
    else:
        spot = Window.over((at[0], at[1], at[2], at[3]), 64)

    def match(subject: Subject) -> float:
        """From 0 to 1: how well the person fills the spot, and a box holds the person."""
        reach = grow_box(subject.person.box, subject.person.head.size)
        if min(intersect_boxes(reach, spot.box)[2:]) == 0:
            return 0
        filled = float(subject.claim.certainty_on(spot).mean()) / 255
        if len(at) == 2:
            return filled
        box = subject.claim.window.box_of(subject.claim.index)
        held = np.prod(intersect_boxes(box, spot.box)[2:]) / max(np.prod(box[2:]), 1)
        return float(filled * (0.5 + 0.5 * held))

    best = max(company, key=match, default=None)
    if best is not None and match(best) > 0.15:
        return best
    found = context.call("find_people", photo=photo, at=at)
    missed = [Subject(context, photo, person, None, company) for person in found]
    for subject in missed:
        head = subject.person.head
        known = [s for s in company if np.hypot(*(s.person.head.centre - head.centre)) < head.size]
        if match(subject := known[0] if known else subject) > 0:
            return subject
    if best is not None and match(best) > 0:
        return best
    raise InputError(f"{photo.name}: found nobody at {','.join(f'{value:g}' for value in at)}")
