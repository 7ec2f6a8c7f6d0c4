"""The `joints` hook: BlazePose, shown one person at a time."""

import numpy as np

from wearwhere.core import Context, hookimpl
from wearwhere.core.imaging import Photo, box_holds, grow_box
from wearwhere.hooks.people import Head, Joint, Joints, Person
from wearwhere.plugins.perception import blazepose
from wearwhere.plugins.perception.blazepose import Sighting
from wearwhere.plugins.perception.network import parse
from wearwhere.plugins.perception.prompt import crop_around, grids_for

# An adult facing the camera, in metres from the hips: the left one of each pair of joints.
_STANDING = [
    (0.03, -0.68, -0.1),
    (0.07, -0.66, -0.02),
    (0.17, -0.47, 0),
    (0.21, -0.21, 0),
    (0.22, 0.02, -0.04),
    (0.1, 0, 0),
    (0.1, 0.4, 0),
    (0.1, 0.78, 0.03),
    (0.1, 0.83, 0.06),
    (0.12, 0.85, -0.12),
    (0.22, 0.1, -0.05),
]


@hookimpl
def joints(context: Context, photo: Photo, person: Person) -> Joints:
    found, posed = follow(context, photo, person.head, person.others)
    reach = grow_box(person.box, 1.5 * person.head.size)
    rivals = [head for head in person.others if head.size > person.head.size / 2]
    if posed and not any(box_holds(reach, head.centre) for head in rivals):
        return found
    # BlazePose borrows limbs from whoever is near, so look again with all but this person erased.
    crop = crop_around(person.box, grids_for(person))
    chances = parse(context, photo, crop, person, found if posed else None)
    only = (np.uint8(255) * (chances.person > 0.4), chances.window)
    axis = blazepose.axis_below(person.head)
    for _ in range(2):
        sighting = blazepose.look(context.models, photo, axis, only=only)
        if not _belongs(sighting, person.head):
            break
        found, axis = sighting.joints, sighting.axis
    return found


def follow(
    context: Context, photo: Photo, head: Head, others: tuple[Head, ...]
) -> tuple[Joints, bool]:
    """The joints under `head`, and whether BlazePose saw them. If not, they are a guess."""

    def compute() -> tuple[Joints, bool]:
        first = blazepose.look(context.models, photo, blazepose.axis_below(head), others)
        second = blazepose.look(context.models, photo, first.axis, others)
        for sighting in (second, first):
            if _belongs(sighting, head):
                return sighting.joints, True
        return _standing_under(head), False

    return context.memo((__name__, photo, head, others), compute)


def _belongs(sighting: Sighting, head: Head) -> bool:
    seen = blazepose.head_of(sighting.joints)
    near = np.hypot(seen.x - head.x, seen.y - head.y) < 0.7 * head.size
    return bool(sighting.presence > 0.5 and near and 0.4 < seen.size / head.size < 2)


def _standing_under(head: Head) -> Joints:
    world = np.array(
        [(0, -0.65, -0.12), *((s * x, y, z) for x, y, z in _STANDING for s in (1, -1))]
    )
    points = head.centre + (world[:, :2] - world[0, :2]) * head.size / blazepose.FACE_WIDTH
    confidence = np.where(np.arange(len(Joint)) <= Joint.RIGHT_SHOULDER, 0.45, 0.1)
    return Joints(points, world, confidence)
