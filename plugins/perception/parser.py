"""The `clothing_labels` and `body_parts` hooks: our head on DINOv2, prompted with the joints."""

import cv2
import numpy as np

from wearwhere.core import Context, hookimpl
from wearwhere.core.imaging import (
    Box,
    Photo,
    Window,
    area_around,
    grow_box,
    grown,
    intersect_boxes,
    join_boxes,
    specks,
    spread_nearest,
    touching,
    without_specks,
)
from wearwhere.core.imaging.edges import decide_finely
from wearwhere.hooks.labels import GARMENTS, Label, Labels, Parts
from wearwhere.hooks.people import Joints, Person
from wearwhere.plugins.perception.network import Chances, parse
from wearwhere.plugins.perception.prompt import crop_around, grids_for

LONGEST = 1024
EDGE_CELLS, CLEAR = 4, 0.3  # of the network's grid; a chance
FLECK = 0.3  # of a face's width
# Labels that split one kind of thing. Their chances are pooled, or a split vote would lose.
KIN = (
    (Label.TOP, Label.OUTER),
    (Label.BOTTOM, Label.SKIRT),
    (Label.FACE, Label.SKIN, Label.LEGS, Label.HANDS),
    (Label.ACCESSORIES, Label.HEADWEAR, Label.BAG, Label.BELT, Label.SCARF),
)


@hookimpl
def clothing_labels(context: Context, photo: Photo, person: Person, joints: Joints) -> Labels:
    chances, mask = _parsed(context, photo, person, joints)
    box = grow_box(chances.window.box_of(mask), 2 / chances.window.scale)
    window = Window.over(intersect_boxes(box, photo.box) if mask.any() else person.box, LONGEST)
    own = chances.person * grown(mask, 2)
    scores = _pooled(chances.labels)
    kinds = scores.argmax(axis=2)[..., None]
    scores *= own[..., None] / np.take_along_axis(scores, kinds, axis=2)
    coarse = _without_flecks(
        (kinds[..., 0] + 1).astype(np.uint8) * mask, person.head.size * chances.window.scale
    )
    index = decide_finely(coarse, np.dstack([1 - own, scores]), chances.window, photo, window)
    certainty, bag_chance = (
        chances.window.carry(cv2.convertScaleAbs(chance, alpha=255), window, smooth=True)
        for chance in (own, chances.labels[..., Label.BAG - 1])
    )
    # The median takes away lone pixels that happened to have the other side's colour.
    return Labels(cv2.medianBlur(index, 3), window, certainty, bag_chance)


@hookimpl
def body_parts(context: Context, photo: Photo, person: Person, joints: Joints) -> Parts:
    chances, mask = _parsed(context, photo, person, joints)
    window = chances.window.resized(0.5)
    parts = (chances.parts.argmax(axis=2) + 1).astype(np.uint8)
    return Parts(parts * chances.window.carry(grown(mask, 1), window), window)


def _parsed(
    context: Context, photo: Photo, person: Person, joints: Joints
) -> tuple[Chances, np.ndarray]:
    """The network's answer and the person's mask on its grid, from a crop that holds them."""

    def compute() -> tuple[Chances, np.ndarray]:
        box = person.box
        for _ in range(3):
            chances = _out_to_frame(
                parse(context, photo, crop_around(box, grids_for(person)), person, joints), photo
            )
            mask = _own_mask(chances, photo)
            wider = _wider_box(chances.window, mask, photo)
            if wider is None:
                break
            box = wider
        return chances, mask

    return context.memo((__name__, photo, person, joints), compute)


def _out_to_frame(chances: Chances, photo: Photo) -> Chances:
    """The network rounds a person off where the photo ends, so what is just inside stands in."""
    window = chances.window
    sure = area_around(grown(photo.inside(window), -EDGE_CELLS))
    margins = [
        (span.start, size - span.stop) for span, size in zip(sure, window.shape, strict=True)
    ]
    if not np.any(margins):
        return chances
    person = np.pad(chances.person[sure], margins, "edge")
    # But at the sides and the top, a head or a shoulder may really end just short of the frame.
    np.copyto(person, chances.person, where=chances.person < CLEAR)
    person[sure[0].stop :] = person[sure[0].stop - 1]
    labels = np.pad(chances.labels[sure], [*margins, (0, 0)], "edge")
    return chances._replace(person=person, labels=labels)


def _own_mask(chances: Chances, photo: Photo) -> np.ndarray:
    """Leave out what lies beyond the photo, and small or doubtful islands."""
    mask = (chances.person > 0.5) & grown(photo.inside(chances.window), 1)
    return without_specks(touching(mask, chances.person > 0.8), 0.004 * mask.sum())


def _wider_box(window: Window, mask: np.ndarray, photo: Photo) -> Box | None:
    """A box with more room on each side where the crop cut the person short, if it did."""
    x, y, width, height = found = window.box_of(mask)
    reach = 0.3 * max(width, height)
    left, top, right, bottom = (
        reach * (edge.sum() > 0.06 * max(mask.shape))
        for edge in (mask[:, 0], mask[0], mask[:, -1], mask[-1])
    )
    wanted = (x - left, y - top, width + left + right, height + top + bottom)
    wanted = intersect_boxes(wanted, photo.box)
    gained = np.prod(join_boxes(wanted, window.box)[2:]) / np.prod(window.box[2:])
    return grow_box(wanted, 0.03 * max(found[2:])) if gained > 1.04 else None


def _without_flecks(labels: np.ndarray, face_width: float) -> np.ndarray:
    """A garment is never a fleck: those take the label around them."""
    flecks = np.zeros(labels.shape, bool)
    for garment in GARMENTS - {Label.BELT}:
        flecks |= specks(labels == garment, (FLECK * face_width) ** 2)
    return spread_nearest(labels, (labels > 0) & ~flecks) * (labels > 0)


def _pooled(chances: np.ndarray) -> np.ndarray:
    """Scores (H, W, 16) whose greatest is the likeliest label of the likeliest kin."""
    pooling = np.eye(chances.shape[2], dtype=np.float32)
    for kin in KIN:
        channels = np.array(kin) - 1
        pooling[np.ix_(channels, channels)] = 0.95
    np.fill_diagonal(pooling, 1)
    return (chances.reshape(-1, len(pooling)) @ pooling).reshape(chances.shape)
