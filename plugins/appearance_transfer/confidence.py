"""How far to trust a transfer, and why not."""

from dataclasses import dataclass

import numpy as np

from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import WORN_THINGS, Label, among
from wearwhere.hooks.people import Joint

LOW = 0.5
LOOSE = frozenset({Label.OUTER, Label.DRESS, Label.SKIRT, Label.HAIR})
GOOD_FIT, BAD_FIT = 0.85, 0.55
FEW_INVENTED, MOSTLY_INVENTED = 0.1, 0.7
SAME_WAY, OPPOSITE_WAYS = 40, 130  # degrees between the ways that two people face


@dataclass(frozen=True)
class Confidence:
    """`score` runs from 0 to 1. `reason` names the worst thing when it is low."""

    score: float
    invented: float
    reason: str | None


def rate(source: Figure, target: Figure, invented: float) -> Confidence:
    """`invented` is the share of the new pixels that neither photo showed."""
    turn = np.degrees(np.arccos(np.clip(_facing(source) @ _facing(target), -1, 1)))
    doubts = {
        f"the body in {figure.photo.name} could not be fitted well": _grade(
            fit_score(figure), BAD_FIT, GOOD_FIT
        )
        for figure in (source, target)
    }
    hidden = f"{invented:.0%} of the clothes is hidden in the source, and had to be invented"
    doubts[hidden] = _grade(invented, MOSTLY_INVENTED, FEW_INVENTED)
    turned = "the two people face different ways, so the clothes show from the wrong side"
    doubts[turned] = _grade(turn, OPPOSITE_WAYS, SAME_WAY)
    score = float(np.prod(list(doubts.values())))
    reason = min(doubts, key=lambda doubt: doubts[doubt]) if score < LOW else None
    return Confidence(round(score, 2), round(invented, 3), reason)


def fit_score(figure: Figure) -> float:
    """The fit's IoU, with no blame for loose cloth or hair beyond the body."""
    mesh, labels = figure.raster.mask, figure.labels
    counted = ~among(labels, WORN_THINGS) & ~figure.unseen & (mesh | ~among(labels, LOOSE))
    mesh, person = mesh & counted, (labels > 0) & counted
    return float((mesh & person).sum() / max((mesh | person).sum(), 1))


def _facing(figure: Figure) -> np.ndarray:
    """The level direction (2,) of the line through the shoulders."""
    left, right = figure.fit.keypoints[[Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER]][:, [0, 2]]
    return (left - right) / (np.hypot(*(left - right)) + 1e-9)


def _grade(value: float, bad: float, good: float) -> float:
    return float(np.clip((value - bad) / (good - bad), 0.1, 1))
