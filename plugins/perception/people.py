"""The `find_people` hook: heads from two detectors, each then framed by its own pose."""

from functools import partial

import numpy as np

from wearwhere.core import Context, hookimpl
from wearwhere.core.imaging import (
    Box,
    Photo,
    Window,
    box_around,
    box_holds,
    grow_box,
    intersect_boxes,
    join_boxes,
)
from wearwhere.hooks.people import SEEN, Head, Joint, Person
from wearwhere.plugins.perception.backbone import PATCH
from wearwhere.plugins.perception.blazeface import find_faces, tiles_over
from wearwhere.plugins.perception.headless import find_headless
from wearwhere.plugins.perception.joints import follow
from wearwhere.plugins.perception.network import find_heads

GLANCE_PATCHES, SEARCH_PATCHES = 170, 760
PORTRAIT_HEAD = 0.04  # of the photo's longer side: a smaller head leaves room for a crowd
BYSTANDER = 0.5  # of the largest head
SMALLEST_TILE = 160
CLOSE_TILES, CLOSE_LOOKS = 70, 4
BEHIND, CROWD = 0.75, 6  # a few short figures may be passers-by behind someone cut off at the neck
MOST_PEOPLE = 250
SURE_FACE, SURE_HEAD, LIKELY_HEAD, DOUBTFUL_HEAD = 0.75, 0.55, 0.35, 0.25

Hit = tuple[float, Head]


@hookimpl
def find_people(context: Context, photo: Photo, at: tuple[float, ...] | None) -> list[Person]:
    if at is not None:
        return _person_at(context, photo, at) or find_headless(context, photo)
    faces = find_faces(context.models, photo, list(tiles_over(photo.box, max(photo.box))))
    several = sum(score > SURE_FACE for score, _ in _merged(faces)) > 2
    heads = [] if several else find_heads(context, photo, _crop(photo.box, GLANCE_PATCHES))
    if several or not _is_portrait(photo, _merged(faces + heads)) or not _believed(faces, heads):
        more, heads = context.together(
            partial(_search_faces, context, photo, faces + heads),
            partial(find_heads, context, photo, _crop(photo.box, SEARCH_PATCHES)),
        )
        faces += more
        heads += _small_heads(context, photo, faces + heads)
    people = _people(context, photo, _believed(faces, heads) or _search_closely(context, photo))
    if all(person.box[3] < BEHIND * photo.box[3] for person in people) and len(people) < CROWD:
        people += find_headless(context, photo)
    return people or _turned_away(context, photo)


def _turned_away(context: Context, photo: Photo) -> list[Person]:
    """The back of a head is a doubtful find, and more so close up. A pose under it settles that."""
    heads = find_heads(context, photo, _crop(grow_box(photo.box, 0.4 * max(photo.box)), 400))
    best = [hit for hit in _merged(heads)[:1] if hit[0] > DOUBTFUL_HEAD]
    return _people(context, photo, [hit for hit in best if follow(context, photo, hit[1], ())[1]])


def _is_portrait(photo: Photo, hits: list[Hit]) -> bool:
    """Whether a glance shows one large person, so that a closer search would be wasted."""
    size = max((head.size for score, head in hits if score > SURE_HEAD), default=0)
    large = PORTRAIT_HEAD * max(photo.box)
    comparable = [head for _, head in hits if head.size > min(BYSTANDER * size, large)]
    return size > large and len(comparable) == 1


def _search_faces(context: Context, photo: Photo, known: list[Hit]) -> list[Hit]:
    """Halve the tiles until they show the smallest face so far at a comfortable size."""
    faces: list[Hit] = []
    side = float(max(photo.box))
    for _ in range(4):
        side *= 0.55
        faces += find_faces(context.models, photo, list(tiles_over(photo.box, side)))
        sizes = [head.size for score, head in known + faces if score > SURE_HEAD]
        if side * 0.55 < SMALLEST_TILE or min(sizes, default=side / 20) > side / 10:
            break
    return faces


def _small_heads(context: Context, photo: Photo, known: list[Hit]) -> list[Hit]:
    """In tiles, if the search of the whole photo left heads under one patch wide."""
    sizes = [head.size for score, head in _merged(known) if score > LIKELY_HEAD]
    if sizes and np.percentile(sizes, 25) * _crop(photo.box, SEARCH_PATCHES).scale >= 1.1 * PATCH:
        return []
    tiles = [intersect_boxes(t, photo.box) for t in tiles_over(photo.box, 0.56 * max(photo.box))]
    found = context.each(lambda tile: find_heads(context, photo, _crop(tile, 600)), tiles)
    return [hit for hits in found for hit in hits]


def _search_closely(context: Context, photo: Photo) -> list[Hit]:
    """Before saying that nobody is there: small tiles, and a second look at their best faces."""
    side = max(
        (photo.box[2] * photo.box[3] / CLOSE_TILES) ** 0.5,
        SMALLEST_TILE,
        max(photo.box) / CLOSE_TILES,
    )
    faces = _merged(find_faces(context.models, photo, list(tiles_over(photo.box, side))))[
        :CLOSE_LOOKS
    ]
    around = [grow_box((x, y + size, 0, 0), 5 * size) for _, (x, y, size) in faces]
    return _believed(
        faces, [hit for box in around for hit in find_heads(context, photo, _crop(box, 200))]
    )


def _crop(box: Box, patches: int) -> Window:
    """About `patches` patches over `box`."""
    side = max((box[2] * box[3] / patches) ** 0.5, max(box[2:]) / patches * 4)
    columns, rows = (max(round(length / side), 4) for length in box[2:])
    return Window(box, columns * PATCH, rows * PATCH)


def _same(a: Head, b: Head) -> bool:
    return bool(np.hypot(a.x - b.x, a.y - b.y) < 0.65 * max(a.size, b.size))


def _merged(hits: list[Hit]) -> list[Hit]:
    """The best hit on each head."""
    kept: list[Hit] = []
    for score, head in sorted(hits, reverse=True):
        if head.size > 0 and not any(_same(head, other) for _, other in kept):
            kept.append((score, head))
    return kept


def _believed(faces: list[Hit], heads: list[Hit]) -> list[Hit]:
    """BlazeFace places a head more exactly, but takes hands for faces, so it needs a second."""
    likely = [hit for hit in heads if hit[0] > LIKELY_HEAD]
    agreed = [
        (1.0, face)
        for score, face in _merged(faces)
        if any(
            _same(face, head) and face.size > head.size / 2
            for _, head in (heads if score > SURE_FACE else likely)
        )
    ]
    return _merged(agreed + likely)


def _people(context: Context, photo: Photo, hits: list[Hit]) -> list[Person]:
    hits = [hit for hit in hits if box_holds(photo.box, hit[1].centre)][:MOST_PEOPLE]

    def framed(number: int) -> Person:
        context.progress(f"Finding people ({number + 1} of {len(hits)})")
        score, head = hits[number]
        return _framed(context, photo, head, score, tuple(h for _, h in hits if h is not head))

    return context.each(framed, range(len(hits)))


def _framed(
    context: Context, photo: Photo, head: Head, score: float, others: tuple[Head, ...]
) -> Person:
    joints, posed = follow(context, photo, head, others)
    x, y, size = head
    box = (x - 1.6 * size, y - 1.5 * size, 3.2 * size, 4.2 * size)
    if posed:
        trusted = joints.confidence > SEEN
        trusted[Joint.LEFT_HIP : Joint.RIGHT_TOE + 1] = True  # a long skirt hides legs, not height
        x, y, width, height = box_around(joints.points[trusted], 0.75 * size)
        room = 0.35 * size  # for bags, skirts and hems
        box = join_boxes(box, (x - room, y, width + 2 * room, height + room))
    else:
        box = (x - 2.2 * size, box[1], 4.4 * size, 10 * size)
    return Person(intersect_boxes(box, photo.box), head, score, others)


def _person_at(context: Context, photo: Photo, at: tuple[float, ...]) -> list[Person]:
    """Take the user's word that someone is there: the likeliest head above the spot will do."""
    if len(at) == 4:
        x, y = at[0] + at[2] / 2, at[1] + at[3] / 2
        regions = [grow_box((at[0], at[1], at[2], at[3]), 0.15 * max(at[2:]))]
    else:
        x, y = at
        reaches = [
            share * min(max(photo.box), 2 * min(photo.box[2:])) for share in (0.1, 0.25, 0.6)
        ]
        regions = [(x - reach / 2, y - 0.75 * reach, reach, reach) for reach in reaches]
    faces, heads = [], []
    for region in regions:
        faces += find_faces(context.models, photo, list(tiles_over(region, max(region[2:]))))
        heads += find_heads(context, photo, _crop(region, 400))
    hits = _merged(_believed(faces, heads) + heads)
    near = []
    for score, head in hits:
        across, down = abs(x - head.x) / head.size, (y - head.y) / head.size
        if across < 3 and -1.5 < down < 12 and box_holds(photo.box, head.centre):
            near.append((across + 0.15 * abs(down) - 3 * score, score, head))
    if not near:
        return []
    _, score, head = min(near)
    others = tuple(other for _, other in hits if other is not head)
    return [_framed(context, photo, head, score, others)]
