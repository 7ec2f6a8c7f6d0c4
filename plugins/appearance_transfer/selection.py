"""What `parts` and `cut` come to for one pair of people."""

from dataclasses import replace

import numpy as np

from wearwhere.core import Context, InputError
from wearwhere.core.imaging import closed, grown, pixel_grid, touching
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import GARMENTS, LIMB_OF_PART, Label, Limb, Part, among
from wearwhere.hooks.people import Joint
from wearwhere.plugins.appearance_transfer.bones import WAIST, Skeleton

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
LEAST_SMALL_AREA = 0.0003  # for jewellery
SAME_LENGTH = 0.07  # of a limb


def lying_over(moved: frozenset[Label]) -> frozenset[Label]:
    """The source's labels that hide what is moved and are not moved themselves."""
    over = {Label.HAIR, Label.FACE, Label.HEADWEAR, Label.BAG, Label.ACCESSORIES, Label.SCARF}
    if Label.BOTTOM in moved:
        over |= {Label.TOP, Label.OUTER}
    return frozenset(over - moved)


def select(
    context: Context, parts: tuple[str, ...], source: Figure, target: Figure
) -> tuple[list[str], frozenset[Label], Figure, Figure]:
    """The parts that can move, their labels, and the figures with dresses divided if need be."""
    source, target = _with_covered_head(source), _with_covered_head(target)
    everything = "all" in parts
    source, target = _glasses_as_face(source), _glasses_as_face(target)
    wanted = [*LABELS] if everything else [p for part in parts for p in _expanded(part)]
    named = [part for part in LABELS if part in wanted and (part != "outer" or "top" not in wanted)]
    areas = np.bincount(_divided(source).labels.ravel(), minlength=len(Label)) / source.metre**2
    moving = []
    for part in named:
        least = LEAST_SMALL_AREA if part == "accessories" else LEAST_AREA
        shown = sum(areas[label] for label in LABELS[part]) > least
        if part == "bottom" and _cut_shorter(source, target):
            shown = False
        # In a full transfer, having no hat is part of the look.
        if shown or (everything and part in ("headwear", "accessories")):
            moving.append(part)
    if not moving:
        raise InputError(f"{source.photo.name}: this person shows no {' or '.join(named)} to move")
    for part in named:
        worn = among(_divided(target).labels, LABELS[part]).sum() > LEAST_AREA * target.metre**2
        if part not in moving and (worn or part in parts):
            context.warn(f"{source.photo.name} does not show the {part}, so the target's stays")

    moved = {label for part in moving for label in LABELS[part]}
    if "top" in moving and "bottom" in moving:
        return moving, frozenset(moved | {Label.DRESS, Label.BELT}), source, target
    if "bottom" in moving:
        moved |= {Label.BELT}
    return moving, frozenset(moved), _divided(source), _divided(target)


def cuts_alike(source: Figure, target: Figure, moved: frozenset[Label]) -> bool:
    """The paper's rule: the same kinds of garment, to about the same lengths."""
    kinds = sorted(moved & (GARMENTS | {Label.SHOES}) - {Label.BELT})
    return bool(kinds) and bool(
        np.abs(_coverage(source, kinds) - _coverage(target, kinds)).max() < SAME_LENGTH * 2
    )


def _expanded(part: str) -> tuple[str, ...]:
    return OUTFIT if part == "outfit" else (part,)


def _with_covered_head(figure: Figure) -> Figure:
    """With a hood or headscarf as headwear: changing clothes never uncovers someone's head."""
    skeleton, labels = Skeleton(figure), figure.labels
    head, cloth = figure.raster.parts == Part.HEAD, among(labels, GARMENTS | {Label.HEADWEAR})
    grid = pixel_grid(labels.shape)
    eyes = figure.project(figure.fit.keypoints[[Joint.LEFT_EYE, Joint.RIGHT_EYE]].mean(axis=0))
    crown = grown(head, 0.03 * figure.metre) & (skeleton.level(grid) < skeleton.level(eyes))
    if (cloth & crown).sum() <= (labels[crown] == Label.HAIR).sum():
        return figure
    # A hat alone has hair or skin below it. Cloth that runs on from it is the same covering.
    around = cloth & grown(head, 0.1 * figure.metre) & (skeleton.level(grid) < -1)
    covering = touching(around, crown)
    covering |= touching(labels == Label.SCARF, grown(covering, 2))
    return replace(figure, labels=np.where(covering, np.uint8(Label.HEADWEAR), labels))


def _glasses_as_face(figure: Figure) -> Figure:
    """What is worn on the face goes with it: the eyes behind glasses cannot be invented."""
    face, worn = figure.labels == Label.FACE, figure.labels == Label.ACCESSORIES
    glasses = touching(worn, closed(face, 0.04 * figure.metre)) & grown(face, 0.04 * figure.metre)
    return replace(figure, labels=np.where(glasses, np.uint8(Label.FACE), figure.labels))


def _divided(figure: Figure) -> Figure:
    """With any dress as a top and a skirt that meet at the waist."""
    dress = figure.labels == Label.DRESS
    if not dress.any():
        return figure
    labels = figure.labels.copy()
    below = Skeleton(figure).level(pixel_grid(dress.shape)[dress]) > WAIST
    on_arms = among(LIMB_OF_PART[figure.parts[dress]], (Limb.LEFT_ARM, Limb.RIGHT_ARM))
    labels[dress] = np.where(below & ~on_arms, Label.SKIRT, Label.TOP)
    return replace(figure, labels=labels)


def _legs_in_view(figure: Figure) -> float:
    """The share of the legs' length that the photo shows, on the better side."""
    shares = []
    for side in ("LEFT", "RIGHT"):
        hip, knee, ankle = (Part[f"{side}_{name}"].joint for name in ("THIGH", "SHIN", "FOOT"))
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


def _coverage(figure: Figure, kinds: list[Label]) -> np.ndarray:
    """(limbs, kinds): the share of the trunk, arms and legs that each kind of garment covers."""
    limbs = LIMB_OF_PART[figure.raster.parts]
    counted = among(figure.labels, GARMENTS | {Label.SHOES, Label.SKIN, Label.LEGS})
    table = np.zeros((len(Limb) + 1, len(Label)))
    np.add.at(table, (limbs[counted], figure.labels[counted]), 1)
    groups = [(Limb.TRUNK,), (Limb.LEFT_ARM, Limb.RIGHT_ARM), (Limb.LEFT_LEG, Limb.RIGHT_LEG)]
    table = np.array([table[list(group)].sum(axis=0) for group in groups])
    return (table / table.sum(axis=1, keepdims=True).clip(1))[:, kinds]
