"""What `parts` and `cut` come to for one pair of people."""

import numpy as np

from wearwhere.core import Context, InputError
from wearwhere.core.imaging import points_of
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import (
    ANKLES,
    FOOT_PARTS,
    HIPS,
    KNEES,
    Label,
    Part,
    among,
)
from wearwhere.plugins.appearance_transfer.bones import WAIST, Skeleton
from wearwhere.plugins.appearance_transfer.straps import with_straps
from wearwhere.plugins.appearance_transfer.trinkets import (
    with_hem_shadows,
    with_shaded_legs,
    with_trimmings,
    without_trinkets,
)
from wearwhere.plugins.appearance_transfer.waists import (
    LOW_HEM,
    divided,
    waistband,
    with_belt_of_top,
    without_stray_tops,
)

LABELS = {
    "top": {Label.TOP, Label.OUTER, Label.SCARF},
    "outer": {Label.OUTER},
    "bottom": {Label.BOTTOM, Label.SKIRT},
    "shoes": {Label.SHOES},
    "headwear": {Label.HEADWEAR},
    "accessories": {Label.ACCESSORIES, Label.BAG, Label.BELT, Label.SCARF},
    "hair": {Label.HAIR},
    "face": {Label.FACE},
    "skin": {Label.SKIN, Label.LEGS, Label.HANDS},
}
OUTFIT = ("top", "bottom", "shoes")
LEAST_AREA = 0.002  # square metres: anything smaller is the parser's noise
LEAST_ACCESSORY = {
    Label.ACCESSORIES: 0.0003,
    Label.BAG: 0.01,
    Label.BELT: 0.002,
    Label.SCARF: 0.002,
}
BARE_LEGS = 0.03  # square metres
GLIMPSE = 0.01  # square metres
HEAD_SHOT = 0.02  # square metres of the trunk in view


def lying_over(moved: frozenset[Label]) -> frozenset[Label]:
    """The source's labels that hide what is moved and are not moved themselves."""
    over = {Label.HAIR, Label.FACE, Label.HEADWEAR, Label.BAG, Label.ACCESSORIES, Label.SCARF}
    if Label.BOTTOM in moved:
        over |= {Label.TOP, Label.OUTER}
    return frozenset(over - moved)


def select(
    context: Context,
    parts: tuple[str, ...],
    source: Figure,
    target: Figure,
    corrected: tuple[bool, bool],
) -> tuple[list[str], frozenset[Label], Figure, Figure]:
    """The parts that can move, their labels, and the figures with dresses divided if need be.

    `corrected` is whether the source's labels, and the target's, are the user's own.
    """
    everything = "all" in parts
    wanted = [*LABELS] if everything else [p for part in parts for p in _expanded(part)]
    named = [part for part in LABELS if part in wanted and (part != "outer" or "top" not in wanted)]
    areas, worn = _areas(source), _areas(target)
    lacking = {label for label, least in LEAST_ACCESSORY.items() if areas[label] < least}
    moving = []
    for part in named:
        shown = sum(areas[label] for label in LABELS[part]) > LEAST_AREA
        if part == "accessories":
            shown = lacking != LABELS[part]
        if part == "bottom":
            # Bare legs or boots under a long coat are what goes with it.
            shown |= "top" in moving and areas[[Label.LEGS, Label.SHOES]].sum() > BARE_LEGS
            shown &= not _cut_shorter(source, target)
        if part == "shoes" and "bottom" not in moving:  # a toe cap needs its hem
            shown &= not _hem_hides_shoes(source, target)
        if part == "hair" and "headwear" not in named:  # the rest of it would have to be invented
            shown &= areas[Label.HAIR] > areas[Label.HEADWEAR]
        if part in ("top", "outer") and _only_a_collar(source, target):
            shown = False
        # In a full transfer, having no hat or no hair is part of the look, if the head shows.
        bare = part in ("headwear", "hair") and areas[Label.FACE] > LEAST_AREA
        if shown or (everything and (bare or part == "accessories")):
            moving.append(part)
    if not moving:
        why = "; a hem hides them" * (named == ["shoes"] and _hem_hides_shoes(source, target))
        if _only_a_collar(source, target):
            why = "; little more than the head is in the photo"
        what = " or ".join(named)
        raise InputError(f"{source.photo.name}: this person shows no {what} to move{why}")
    for part in named:
        if part not in moving and (worn[list(LABELS[part])].sum() > LEAST_AREA or part in parts):
            context.warn(f"{source.photo.name} does not show the {part}, so the target's stays")

    # What the target's old clothes hid cannot be uncovered, so the source's comes too.
    if "bottom" in moving and "shoes" not in named and _hem_hides_shoes(target, source):
        context.warn(f"{target.photo.name} does not show the shoes, so the source's come too")
        moving.append("shoes")
    closed = worn[Label.OUTER] > GLIMPSE > worn[Label.TOP]
    if "outer" in moving and closed and areas[Label.TOP] > GLIMPSE:
        context.warn(
            f"{target.photo.name} shows no top under the jacket, so the source's comes too"
        )
        moving[moving.index("outer")] = "top"

    moved = {label for part in moving for label in LABELS[part]}
    if not everything:  # a bag or a belt is taken off only for another
        moved -= lacking - (LABELS["top"] if "top" in moving else set())
    if "bottom" in moving:
        moved |= {Label.BELT}
    whole = "top" in moving and "bottom" in moving
    if whole:
        moved |= {Label.DRESS}
    else:
        target = divided(target)
    half = not whole and "accessories" not in moving and {"top", "outer", "bottom"} & {*moving}
    unknown_below = "bottom" not in moving and worn[list(LABELS["bottom"])].sum() < LEAST_AREA

    def giver(figure: Figure) -> Figure:
        if not corrected[0]:
            figure = figure if Label.ACCESSORIES in moved else with_trimmings(figure)
            figure = with_shaded_legs(figure)
        if not whole and Label.DRESS in figure.labels:
            # It has cloth enough to reach the target's trousers, which need then not be invented.
            figure = divided(figure, level=waistband(target) if "top" in moving else WAIST)
        return with_belt_of_top(figure) if half else figure

    def wearer(figure: Figure) -> Figure:
        if unknown_below:  # a long garment's lower part stays, to cover the legs
            figure = divided(figure, frozenset(moved) & {Label.TOP, Label.OUTER}, LOW_HEM)
        figure = with_belt_of_top(figure) if half else figure
        if "bottom" in moving and not whole and not corrected[1]:
            figure = without_stray_tops(figure)
        if Label.ACCESSORIES not in moved:
            figure = without_trinkets(figure, corrected[1])
        figure = with_straps(figure, corrected[1])
        return with_hem_shadows(figure, frozenset(moved))

    theirs, ours = context.together(lambda: giver(source), lambda: wearer(target))
    return moving, frozenset(moved), theirs, ours


def _expanded(part: str) -> tuple[str, ...]:
    return OUTFIT if part == "outfit" else (part,)


def _areas(figure: Figure) -> np.ndarray:
    """Square metres of each label, with a dress as a top above the waist and a skirt below."""
    labels = figure.labels[::2, ::2].copy()
    dress = labels == Label.DRESS
    if dress.any():
        below = Skeleton(figure).level(2 * points_of(dress)) > WAIST
        labels[dress] = np.where(below, Label.SKIRT, Label.TOP)
    return np.bincount(labels.ravel(), minlength=len(Label)) * (2 / figure.metre) ** 2


def _legs_in_view(figure: Figure) -> float:
    """The share of the legs' length that the photo shows, on the better side."""
    shares = []
    for hip, knee, ankle in zip(HIPS, KNEES, ANKLES, strict=True):
        joints = figure.project(figure.fit.joints)
        line = np.concatenate(
            [np.linspace(joints[a], joints[b], 10) for a, b in ((hip, knee), (knee, ankle))]
        )
        columns, rows = line.round().astype(int).T
        inside = (
            (rows >= 0)
            & (rows < figure.window.height)
            & (columns >= 0)
            & (columns < figure.window.width)
        )
        shares.append(np.count_nonzero(figure.labels[rows[inside], columns[inside]]) / len(line))
    return max(shares)


def _cut_shorter(source: Figure, target: Figure) -> bool:
    """Whether the source's photo ends, with the garment still going, well above the target's."""
    ended = among(source.labels, (Label.LEGS, Label.SHOES)).sum() > LEAST_AREA * source.metre**2
    return not ended and _legs_in_view(source) < _legs_in_view(target) - 0.3


def _hem_hides_shoes(figure: Figure, other: Figure) -> bool:
    """Whether it does for this figure, and not for the `other`."""
    shoes = [(each.labels == Label.SHOES).sum() / each.metre**2 for each in (other, figure)]
    feet = figure.labels[among(figure.raster.parts, FOOT_PARTS)]
    hidden = among(feet, LABELS["bottom"] | {Label.DRESS}).sum() > (feet == Label.SHOES).sum()
    return bool(hidden and shoes[1] < min(shoes[0] / 2, GLIMPSE))


def _only_a_collar(source: Figure, target: Figure) -> bool:
    """Whether the source is a head shot, and the target needs far more cloth than it shows."""

    def seen(figure: Figure) -> float:
        body = among(figure.raster.parts, (Part.CHEST, Part.MIDDLE_SPINE, Part.LOWER_SPINE))
        return float(np.count_nonzero(body & (figure.labels > 0)) / figure.metre**2)

    return (theirs := seen(source)) < HEAD_SHOT and seen(target) > 3 * theirs
