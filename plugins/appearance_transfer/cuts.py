"""Whether two outfits are cut alike, so that the target's outlines can stand for the source's."""

import numpy as np

from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import BARE, GARMENTS, LIMB_OF_PART, Label, Limb, among
from wearwhere.plugins.appearance_transfer.trinkets import CHEST

SAME_LENGTH, SAME_SHOE, SAME_BULK = 0.14, 0.035, 0.06  # of a limb, twice; of the clothes' area
SAME_NECKLINE = 0.006  # square metres


def cuts_alike(source: Figure, target: Figure, moved: frozenset[Label]) -> bool:
    """The paper's rule: the same kinds of garment, to about the same lengths."""
    kinds = sorted(moved & (GARMENTS | {Label.SHOES}) - {Label.BELT})
    if not kinds or abs(_looseness(source, kinds) - _looseness(target, kinds)) > SAME_BULK:
        return False  # to the labels, a cape is a coat
    if Label.TOP in kinds and abs(_neckline(source) - _neckline(target)) > SAME_NECKLINE:
        return False
    limits = np.where(np.equal(kinds, Label.SHOES), SAME_SHOE, SAME_LENGTH)
    return bool((np.abs(_coverage(source, kinds) - _coverage(target, kinds)) < limits).all())


def _neckline(figure: Figure) -> float:
    """Square metres of the neck and chest that are bare."""
    bare = (figure.labels == Label.SKIN) & among(figure.raster.parts, CHEST)
    return float(np.count_nonzero(bare) / figure.metre**2)


def _looseness(figure: Figure, kinds: list[Label]) -> float:
    """How much cloth stands off the body, for each unit on it."""
    cloth = among(figure.labels, kinds)
    return float((cloth & ~figure.raster.mask).sum() / max((cloth & figure.raster.mask).sum(), 1))


def _coverage(figure: Figure, kinds: list[Label]) -> np.ndarray:
    """(limbs, kinds): the share of the trunk, arms and legs that each kind of garment covers."""
    cells = LIMB_OF_PART.take(figure.raster.parts[::2, ::2]) * len(Label) + figure.labels[::2, ::2]
    table = np.bincount(cells.ravel(), minlength=(len(Limb) + 1) * len(Label)).reshape(
        -1, len(Label)
    )
    table *= among(np.arange(len(Label)), GARMENTS | BARE | {Label.SHOES})
    groups = [(Limb.TRUNK,), (Limb.LEFT_ARM, Limb.RIGHT_ARM), (Limb.LEFT_LEG, Limb.RIGHT_LEG)]
    table = np.array([table[list(group)].sum(axis=0) for group in groups])
    return (table / table.sum(axis=1, keepdims=True).clip(1))[:, kinds]
